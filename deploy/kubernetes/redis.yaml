# One Redis, with no persistence. To use your own, drop this file and change LIVEGRAIN_REDIS_URL.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: livegrain-redis
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: livegrain-redis}
  template:
    metadata:
      labels: {app: livegrain-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.2-alpine
          args: [redis-server, --save, "", --appendonly, "no", --maxmemory, 2gb,
                 --requirepass, $(REDISCLI_AUTH)]
          env:
            - name: REDISCLI_AUTH
              valueFrom: {secretKeyRef: {name: livegrain, key: REDIS_PASSWORD}}
          ports:
            - {name: redis, containerPort: 6379}
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {cpu: "2", memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          readinessProbe:
            exec: {command: [sh, -c, "redis-cli ping | grep -q PONG"]}
            periodSeconds: 2
          livenessProbe:
            tcpSocket: {port: redis}
---
apiVersion: v1
kind: Service
metadata:
  name: livegrain-redis
spec:
  selector: {app: livegrain-redis}
  ports:
    - {name: redis, port: 6379}
---
# Whoever can write to Redis can forge a verdict.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: livegrain-redis
spec:
  podSelector:
    matchLabels: {app: livegrain-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {livegrain/worker: "true"}
