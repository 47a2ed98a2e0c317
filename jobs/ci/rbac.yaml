# All that nodebench needs in an existing cluster, for a job whose target says `namespace: nodebench`.
apiVersion: v1
kind: Namespace
metadata:
  name: nodebench
  labels:
    # Trial pods need no privilege, so the account cannot use them to gain any.
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: nodebench, namespace: nodebench }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: nodebench, namespace: nodebench }
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [create, list, watch, delete, deletecollection]
  # Releases each workload and reads its output. A WebSocket needs get, and on newer servers create too.
  - apiGroups: ['']
    resources: [pods/attach]
    verbs: [get, create]
  # Carry the probe and the built-in workloads.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [create, deletecollection]
  # Only for workloads with `secrets`. deletecollection also shows the namespace's other Secrets.
  # - apiGroups: ['']
  #   resources: [secrets]
  #   verbs: [create, deletecollection]
  # Keeps two runs from sharing the namespace.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: nodebench, namespace: nodebench }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: nodebench }
subjects:
  - { kind: ServiceAccount, name: nodebench, namespace: nodebench }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: nodebench }
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list]
  # Reads /configz, /pods and /metrics. It also opens the rest of the kubelet's API, exec included,
  # so list your benchmark nodes under resourceNames.
  - apiGroups: ['']
    resources: [nodes/proxy]
    verbs: [get]
    # resourceNames: [bench-none, bench-static]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: nodebench }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodebench }
subjects:
  - { kind: ServiceAccount, name: nodebench, namespace: nodebench }
