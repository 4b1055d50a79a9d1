apiVersion: apps/v1
kind: Deployment
metadata:
  name: livegrain-lbp
  labels: {livegrain/worker: "true"}
spec:
  selector:
    matchLabels: {app: livegrain-lbp}
  template:
    metadata:
      labels: {app: livegrain-lbp}
    spec:
      containers:
        - name: worker
          args: [worker, lbp]
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {cpu: "2", memory: 512Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: livegrain-lbp
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: livegrain-lbp}
