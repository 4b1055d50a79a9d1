apiVersion: apps/v1
kind: Deployment
metadata:
  name: livegrain-inference
  labels: {livegrain/worker: "true"}
spec:
  selector:
    matchLabels: {app: livegrain-inference}
  template:
    metadata:
      labels: {app: livegrain-inference}
    spec:
      containers:
        - name: worker
          args: [worker, inference]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: livegrain-inference
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: livegrain-inference}
