// What a script could read from a build of the package. `record.ts` stores it for a release, and the tests repeat it.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse as parseCsv } from 'csv-parse/sync';
import { execa } from 'execa';
import { DOMParser } from 'linkedom';

export const RELEASE = join(import.meta.dirname, '7d98528');

/** Sentences for people, which may be reworded. */
const PROSE = ['message', 'sentence', 'neighbour'];

/** Without prose, and without the last digits, which depend on the order of a sum. */
function settled(key, value) {
  if (typeof value === 'string' && PROSE.includes(key)) return 'text';
  return typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(10)) : value;
}

const json = (text) => JSON.parse(text, settled);
const csv = (text) => json(JSON.stringify(parseCsv(text, { columns: true, cast: true })));

function verdictsOfRuns(text) {
  const { comparisons, findings, differences } = json(text);
  return { comparisons: comparisons.filter(({ primary }) => primary), findings, differences };
}

function junit(text) {
  return [...new DOMParser().parseFromString(text, 'text/xml').querySelectorAll('testcase')].map((each) => ({
    name: each.getAttribute('name'),
    classname: each.getAttribute('classname'),
    outcome: each.querySelector('failure, error, skipped')?.tagName ?? 'passed',
    properties: Object.fromEntries(
      [...each.querySelectorAll('property')].map((property) => [
        property.getAttribute('name'),
        settled('', Number(property.getAttribute('value'))),
      ]),
    ),
  }));
}

/** By the name of its file under expected/: a command line, and how to read what it prints or writes to FILE. */
export const OUTPUTS = {
  'example-compare': ['compare example --format json', json],
  'example-check': ['check example --strict --junit FILE', junit],
  'example-perfdata': ['export example --format perfdata', json],
  'example-bencher': ['export example --format bencher', json],
  'example-smaller': ['export example --format github-action-benchmark', json],
  'example-bigger': ['export example --format github-action-benchmark-bigger', json],
  'failed-trial-compare': ['compare failed-trial --format json', json],
  'failed-trial-twice': ['compare failed-trial failed-trial --format json', verdictsOfRuns],
  'failed-trial-check': ['check failed-trial --junit FILE', junit],
  'failed-trial-trials': [
    'export failed-trial --format csv',
    (text) => csv(text).filter(({ primary }) => primary === 'true'),
  ],
  'failed-trial-summary': ['export failed-trial --format summary-csv', csv],
};

export async function outputOf(cli, name, scratch) {
  const [line, read] = OUTPUTS[name];
  const file = join(scratch, name);
  const { stdout, stderr, exitCode } = await cli.run(line.replace('FILE', file), join(RELEASE, 'results'));
  if (!stdout) throw new Error(`nodebench ${line} exited ${exitCode}: ${stderr}`);
  return { exitCode, output: read(line.includes('FILE') ? readFileSync(file, 'utf8') : stdout) };
}

export const READY_JOBS = readdirSync(join(RELEASE, 'jobs')).map((file) => basename(file, '.yaml'));
export const JOB_FILES = [
  ...READY_JOBS.map((name) => `jobs/${name}.yaml`),
  'templates/job.yaml',
  'templates/workload/job.yaml',
];

export const NEW_MOUNT_NAMESPACE = ['--user', '--map-root-user', '--mount'];

// Two NUMA nodes, each of four cores with two threads.
const LARGE_MACHINE = `mount -t tmpfs none /sys/devices/system; cd /sys/devices/system
  mkdir -p cpu node/node0 node/node1
  echo 0-15 >cpu/online; echo 0-3,8-11 >node/node0/cpulist; echo 4-7,12-15 >node/node1/cpulist
  mkdir -p $(seq -f cpu/cpu%g/topology 0 15)
  for id in $(seq 0 15); do
    echo $((id % 8)),$((id % 8 + 8)) >cpu/cpu$id/topology/thread_siblings_list
    echo $((id % 8 / 4)) >cpu/cpu$id/topology/physical_package_id
  done
  cd "$0"; exec "$@"`;

const PLAN_EACH = `const [library, ...files] = process.argv.slice(1);
  const { loadJob, planJob } = await import(library);
  const plans = {};
  for (const file of files) {
    plans[file] = await loadJob(file, { provider: 'local' }).then(planJob).then(
      ({ variants, workloads, rounds, trials }) => ({
        rounds,
        trials,
        variants,
        workloads: workloads.map(({ name, scenarios, primary, params, cpus, threads }) => (
          { name, scenarios, primary, params, cpus, threads }
        )),
      }),
      (error) => error.message,
    );
  }
  console.log(JSON.stringify(plans));`;

/** Each job's plan, or its error. Some need many CPUs, so a mount namespace shows a made-up topology. */
export async function plansOf(root) {
  const node = [process.execPath, '--input-type=module', '--eval', PLAN_EACH, join(root, 'dist/index.js')];
  const args = [...NEW_MOUNT_NAMESPACE, 'sh', '-ec', LARGE_MACHINE, RELEASE, ...node, ...JOB_FILES];
  return JSON.parse((await execa('unshare', args)).stdout);
}
