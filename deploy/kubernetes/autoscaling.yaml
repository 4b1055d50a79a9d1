# The Pods metrics need prometheus-adapter; docs/deploy.md has its rules.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: livegrain-ingest
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: livegrain-ingest}
  minReplicas: 2
  maxReplicas: 30
  metrics:
    - type: Pods
      pods:
        metric: {name: livegrain_ingest_load}
        target: {type: AverageValue, averageValue: 700m}
  behavior:
    # Removing a pod is a break for each continuous session that it holds.
    scaleDown:
      stabilizationWindowSeconds: 1800
      policies: [{type: Pods, value: 1, periodSeconds: 600}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: livegrain-lbp
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: livegrain-lbp}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Pods
      pods:
        metric: {name: livegrain_queue_age_seconds}
        target: {type: AverageValue, averageValue: 150m}
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 65}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: livegrain-inference
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: livegrain-inference}
  minReplicas: 2
  maxReplicas: 80
  metrics:
    - type: Pods
      pods:
        metric: {name: livegrain_queue_age_seconds}
        target: {type: AverageValue, averageValue: 250m}
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 65}
