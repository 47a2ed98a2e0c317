# Each command with its operands, and its flags. A list holds values that the flag must take.
flags:
  run job:
    --provider: &providers [local, ssh, gce, ec2, kind, kubeconfig, process, auto]
    --target: [name]
    --rounds: [1, 1000]
    --seed: [0, 2147483647]
    --variant: ['name:kubernetes=1.33']
    --out: [dir]
    --resume:
    --timeout: [90s, 1h]
  plan job:
    --provider: *providers
    --target: [name]
    --rounds: [1, 1000]
    --seed: [0, 2147483647]
    --variant: ['name:kubernetes=1.33']
    --render:
  compare dir later-dir:
    --baseline: [name]
    --threshold: [5%]
    --format: [table, markdown, json]
    --force:
  check dir:
    --baseline: [name]
    --threshold: [5%]
    --strict:
    --allow-unpaired:
    --junit: [file]
  report dir:
    --out: [file]
    --baseline: [name]
  history dir:
    --format: [table, json]
    --threshold: [5%]
    --check:
    --baseline: [run]
    --html: [file]
  export dir --format csv:
    --format:
      - csv
      - summary-csv
      - perfdata
      - junit
      - benchstat
      - github-action-benchmark
      - github-action-benchmark-bigger
      - bencher
      - openmetrics
      - svg
    --out: [dir]
  import old new --out dir:
    --decimal: [point, comma]
  bisect job 1.33 1.34:
    --provider: *providers
    --target: [name]
    --rounds: [1, 1000]
    --seed: [0, 2147483647]
    --variant: [name]
    --only: [regression, behaviour]
    --threshold: [5%]
    --out: [dir]
    --git:
  doctor job:
    --provider: *providers
    --target: [name]
  up job:
    --provider: *providers
    --target: [name]
    --variant: [name]
    --kubeconfig: [file]
  cleanup job:
    --target: [name]
    --dry-run:

# In a copy of this folder. Of lines joined by &&, all but the last exit 0.
exitCodes:
  --version: 0
  --help: 0
  help run: 0
  no-such-command: 2
  run no-such-job: 2
  run quick --rounds 0: 2
  run quick --no-such-flag: 2
  plan no-such-job: 2
  compare results/failed-trial: 0
  compare results/example --baseline static --format markdown: 0
  compare results/example --baseline no-such-variant: 2
  compare jobs: 2
  compare results/example results/failed-trial: 3
  check results/example: 0
  check results/failed-trial --threshold 500%: 0
  check results/failed-trial --baseline thrice: 0
  check results/failed-trial: 1
  check jobs: 2
  check results/example --strict: 4
  import imports/unpaired.csv --out imported && check imported: 3
  import imports/unpaired.csv --out imported && check imported --allow-unpaired: 1
  import imports/no-such-file.csv --out imported: 2
  report jobs: 2
  export results/example --format benchstat: 0
  export results/example --format openmetrics: 0
  export results/example --format junit: 0
  export results/failed-trial --format svg --out plots: 0
  export results/example --format svg: 2
  import imports/nightly.csv --out nights && history nights: 0
  import imports/nightly.csv --out nights && history nights --check --threshold 90%: 0
  import imports/nightly.csv --out nights && history nights --check: 1
  history no-such-folder: 2
  history results --check: 3
  bisect quick 1.34 1.33: 2
  bisect quick 1.34 1.33 --git: 128
  init: 0
  init job numa.yaml: 0
  init workload sieve: 0
  init && init job: 2
  doctor no-such-job: 2
  up no-such-job: 2
  cleanup no-such-job --dry-run: 2
