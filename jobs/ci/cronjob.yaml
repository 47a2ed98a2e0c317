# Runs under the account of rbac.yaml, which `nodebench init ci cronjob` puts above it.
#
# A nightly comparison of two nodes of the cluster that it runs in, which fails on a regression within the night or
# against earlier nights. Runs and their history page collect on the volume. To accept a change, set NODEBENCH_BASELINE
# in the ConfigMap nodebench-settings to the run that the failure names. Before the first night:
# - Label two nodes that have the static CPU manager policy: nodebench/variant=baseline and nodebench/variant=candidate.
# - Apply it with kubectl.
# - kubectl --namespace nodebench create configmap nodebench-settings --from-literal=NODEBENCH_PACKAGE=<nodebench's git URL>
apiVersion: v1
kind: ConfigMap
metadata:
  name: nodebench-job
  namespace: nodebench
data:
  job.yaml: |
    apiVersion: nodebench/v1
    name: nightly
    target: { provider: kubeconfig, inCluster: true, namespace: nodebench }
    variants:
      - name: baseline
        nodeSelector: { nodebench/variant: baseline }
        kubelet: { cpuManagerPolicy: static }
      - name: candidate
        nodeSelector: { nodebench/variant: candidate }
        kubelet: { cpuManagerPolicy: static }
    workloads:
      - { name: npb-cg, cpus: 1 }
      - { name: wide-deep, cpus: 1 }
    gate:
      threshold: 5%
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: nodebench-results
  namespace: nodebench
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nodebench
  namespace: nodebench
spec:
  schedule: '17 3 * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # Trying again until it passes would hide a regression.
      backoffLimit: 0
      activeDeadlineSeconds: 4500
      template:
        spec:
          serviceAccountName: nodebench
          restartPolicy: Never
          # The harness stays off the nodes that it measures.
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - { key: nodebench/variant, operator: DoesNotExist }
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            fsGroup: 1000
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: nodebench
              image: node:22-bookworm
              workingDir: /home/node
              env:
                - name: NODEBENCH_PACKAGE
                  valueFrom:
                    configMapKeyRef: { name: nodebench-settings, key: NODEBENCH_PACKAGE }
                - name: NODEBENCH_BASELINE
                  valueFrom:
                    configMapKeyRef: { name: nodebench-settings, key: NODEBENCH_BASELINE, optional: true }
                - name: NODEBENCH_JOB
                  value: /job/job.yaml
                - name: RESULTS
                  value: /results
                - name: JOB_NAME
                  value: nodebench
                - name: BUILD_ID
                  valueFrom:
                    fieldRef: { fieldPath: metadata.name }
              command: [bash, -c]
              args:
                - |
                  set -eu
                  npm install "$NODEBENCH_PACKAGE"
                  PATH="$PWD/node_modules/.bin:$PATH"
                  out="$RESULTS/$BUILD_ID"
                  status=0
                  nodebench run "$NODEBENCH_JOB" --out "$out" --timeout 60m || status=$?
                  # Also after a night without results, so that the page says when runs have stopped coming.
                  nodebench history "$RESULTS" --check --allow-new --max-age 2d --html "$RESULTS/index.html" \
                    ${NODEBENCH_BASELINE:+--baseline "$NODEBENCH_BASELINE"} || status=$?
                  test -f "$out/run.json" || exit "$status"
                  nodebench check "$out" || status=$?
                  exit "$status"
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
              resources:
                requests: { cpu: 500m, memory: 1Gi }
                limits: { memory: 1Gi }
              volumeMounts:
                - { name: job, mountPath: /job, readOnly: true }
                - { name: results, mountPath: /results }
          volumes:
            - name: job
              configMap: { name: nodebench-job }
            - name: results
              persistentVolumeClaim: { claimName: nodebench-results }
