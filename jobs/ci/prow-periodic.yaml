# A Prow periodic that compares two releases every night. Testgrid keeps its history, and alerts when runs stop
# coming. Before the first night:
# - Where the job's pods run: kubectl create configmap nodebench-settings --from-literal=NODEBENCH_PACKAGE=<nodebench's git URL>
# - Add this file to Prow's job configuration, with your build cluster and a Testgrid dashboard that exists.
periodics:
  - name: ci-nodebench-release-regression
    cluster: default
    cron: '17 3 * * *'
    max_concurrency: 1
    decorate: true
    decoration_config:
      timeout: 75m
      grace_period: 2m
    tags:
      - 'perfDashPrefix: nodebench-release-regression'
      - 'perfDashJobType: performance'
    annotations:
      testgrid-dashboards: sig-node-containerd
      testgrid-tab-name: nodebench-release-regression
      testgrid-in-cell-metric: change_percent
      testgrid-num-failures-to-alert: '2'
      testgrid-alert-stale-results-hours: '48'
      description: Compares pinned workloads under the kubelets of two Kubernetes releases.
    spec:
      containers:
        - image: node:22-bookworm
          env:
            - name: NODEBENCH_PACKAGE
              valueFrom:
                configMapKeyRef: { name: nodebench-settings, key: NODEBENCH_PACKAGE }
            - name: NODEBENCH_JOB
              value: release-regression
            # The names stay when the releases move on, so that Testgrid keeps its rows.
            - name: NODEBENCH_FLAGS
              value: --variant previous:kubernetes=1.33 --variant current:kubernetes=1.34
          command: [bash, -c]
          args:
            - |
              set -eu
              npm install --prefix nodebench "$NODEBENCH_PACKAGE"
              PATH="$PWD/nodebench/node_modules/.bin:$PATH"
              read -ra flags <<<"$NODEBENCH_FLAGS"
              # A broken run is exported and checked too. It records JOB_NAME and BUILD_ID, and writes junit.xml.
              status=0
              nodebench run "$NODEBENCH_JOB" "${flags[@]}" --out "$ARTIFACTS" --timeout 60m || status=$?
              test -f "$ARTIFACTS/run.json" || exit "$status"
              nodebench export "$ARTIFACTS" --format perfdata --out "$ARTIFACTS" || status=$?
              nodebench check "$ARTIFACTS" || status=$?
              exit "$status"
          # The node under test runs inside this pod.
          securityContext:
            privileged: true
          resources:
            # Ask for all of a build node, since other jobs' pods would run on the CPUs under test. A CPU limit
            # would put a CFS quota over the whole experiment.
            requests:
              cpu: '7'
              memory: 8Gi
            limits:
              memory: 8Gi
