groups:
  - name: livegrain
    rules:
      - alert: NothingIsScored
        expr: >-
          sum(rate(livegrain_bursts_total{stage="ingest"}[1m])) > 0
          unless sum(rate(livegrain_bursts_total{stage="inference"}[1m])) > 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: Video arrives and no verdict comes of it. Run `livegrain doctor`.
      - alert: VerdictsAreLate
        expr: histogram_quantile(0.95, sum by (le) (rate(livegrain_frame_age_seconds_bucket[2m]))) > 1
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Sessions go stale at 3 s. Add workers to the first stage whose queue is old.
      - alert: IngestIsFull
        expr: avg(livegrain_ingest_load) > 0.9
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: New sessions will soon get 503. Add ingest processes.
      - alert: ConnectionsFail
        expr: >-
          sum(rate(livegrain_peers_closed_total{reason=~"never_connected|handshake_failed"}[10m]))
          / sum(rate(livegrain_peers_closed_total[10m])) > 0.2
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Browsers cannot reach the UDP port. Check the announced address, and TURN.
      - alert: WebhooksFail
        expr: sum(rate(livegrain_webhook_attempts_total{outcome="failed"}[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Deliveries are retried only until the session's record lapses.
