# What the three roles have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-worker
spec:
  template:
    metadata:
      labels: {livegrain/worker: "true"}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8000"}
    spec:
      automountServiceAccountToken: false
      # A Service named livegrain would otherwise set LIVEGRAIN_PORT to a URL.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
      containers:
        - name: worker
          image: livegrain
          envFrom:
            - configMapRef: {name: livegrain}
            - secretRef: {name: livegrain}
          ports:
            - {name: http, containerPort: 8000}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # The port opens only after warm-up.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
