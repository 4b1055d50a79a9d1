# Video goes straight to a node's UDP ports, past any Service, so there is one pod to a node.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: livegrain-ingest
  labels: {livegrain/worker: "true"}
spec:
  selector:
    matchLabels: {app: livegrain-ingest}
  strategy:
    # A new pod needs the ports that an old one holds.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    metadata:
      labels: {app: livegrain-ingest}
    spec:
      terminationGracePeriodSeconds: 200
      containers:
        - name: worker
          args: [worker, ingest, --processes, "4"]
          env:
            - {name: LIVEGRAIN_UDP_PORT, value: "40000"}
            # Long enough for any check to finish.
            - {name: LIVEGRAIN_DRAIN_S, value: "180"}
            - name: LIVEGRAIN_ANNOUNCED_ADDRESS
              valueFrom: {fieldRef: {fieldPath: status.hostIP}}
          ports:
            - {containerPort: 40000, hostPort: 40000, protocol: UDP}
            - {containerPort: 40001, hostPort: 40001, protocol: UDP}
            - {containerPort: 40002, hostPort: 40002, protocol: UDP}
            - {containerPort: 40003, hostPort: 40003, protocol: UDP}
          resources:
            requests: {cpu: "4", memory: 4Gi}
            limits: {cpu: "6", memory: 4Gi}
          lifecycle:
            # Proxies take a moment to learn that a pod is leaving.
            preStop: {exec: {command: [sleep, "5"]}}
---
apiVersion: v1
kind: Service
metadata:
  name: livegrain
spec:
  selector: {app: livegrain-ingest}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: livegrain-ingest
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: livegrain-ingest}
