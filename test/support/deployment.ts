export const PASSWORD = 'correct-horse-battery';

/** An application as it is deployed: busybox stands behind its image. */
export const DEPLOYMENT = `apiVersion: v1
kind: ConfigMap
metadata: { name: site }
data: { index.html: hello }
---
apiVersion: v1
kind: Secret
metadata: { name: login }
stringData: { word: ${PASSWORD} }
---
apiVersion: v1
kind: Service
metadata: { name: shop }
spec:
  selector: { app: shop }
  ports: [{ port: 8080 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: shop }
spec:
  replicas: 3
  selector: { matchLabels: { app: shop } }
  template:
    metadata:
      labels: { app: shop }
      annotations: { kubectl.kubernetes.io/default-container: web }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 1000 }
      nodeSelector: { pool: web }
      initContainers:
        - name: copy
          image: example.com/shop:1
          command: [busybox, cp, /site/index.html, /www/]
          resources: { limits: { cpu: 100m, memory: 32Mi } }
          volumeMounts: [{ name: site, mountPath: /site }, { name: www, mountPath: /www }]
        - name: agent
          image: example.com/shop:1
          restartPolicy: Always
          command: [busybox, sleep, '1000']
          resources: { limits: { cpu: 100m, memory: 32Mi } }
      containers:
        - name: web
          image: example.com/shop:1
          command: [busybox, sh, -c, 'echo "user $(id -u), word $WORD of \${#WORD}"; exec httpd -f -p 8080 -h /www']
          env: [{ name: WORD, valueFrom: { secretKeyRef: { name: login, key: word } } }]
          ports: [{ containerPort: 8080 }]
          readinessProbe: { httpGet: { port: 8080, path: /index.html }, periodSeconds: 1 }
          resources: { limits: { cpu: 1, memory: 64Mi } }
          securityContext: { readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: www, mountPath: /www }]
        - name: logs
          image: example.com/shop:1
          command: [busybox, sleep, '1000']
          resources: { limits: { cpu: 100m, memory: 32Mi } }
      volumes:
        - { name: site, configMap: { name: site } }
        - { name: www, emptyDir: {} }
`;
