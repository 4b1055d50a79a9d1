# docs/deploy.md explains these manifests. They need a Secret named `livegrain`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [redis.yaml, ingest.yaml, lbp.yaml, inference.yaml, autoscaling.yaml]

patches:
  - path: worker-patch.yaml
    target: {kind: Deployment, labelSelector: livegrain/worker=true}

configMapGenerator:
  # Any LIVEGRAIN_* setting. Every role gets the same ones.
  - name: livegrain
    literals:
      - LIVEGRAIN_HOST=0.0.0.0
      - LIVEGRAIN_PORT=8000
      - LIVEGRAIN_MODEL=default
      - LIVEGRAIN_SHARDS=1

images:
  - name: livegrain
    newTag: 0.2.0
