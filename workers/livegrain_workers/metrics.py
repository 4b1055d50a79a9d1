"""The Prometheus metrics of the pipeline. Each process reports its own."""

from prometheus_client import Counter, Gauge, Histogram

_AGES_S = (0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.5, 1, 2, 3)

FRAME_AGE = Histogram(
    "livegrain_frame_age_seconds",
    "From the arrival of a burst's last frame to its verdict being readable.",
    buckets=_AGES_S,
)
QUEUE_AGE = Gauge(
    "livegrain_queue_age_seconds", "Age of the oldest burst in a stage's last read.", ["stage"]
)
BURSTS = Counter("livegrain_bursts_total", "Bursts that a stage has finished.", ["stage"])
DROPS = Counter("livegrain_dropped_bursts_total", "Bursts that were not scored.", ["reason"])
CONTEXT_SCORES = Counter("livegrain_context_scores_total", "Wide crops scored.")
STATE_CHANGES = Counter("livegrain_state_changes_total", "Entries into each state.", ["state"])
SESSIONS = Gauge("livegrain_sessions", "Sessions connected to this process.", ["state"])
LOAD = Gauge("livegrain_ingest_load", "The fuller of this process's session slots and its core.")
REFUSALS = Counter("livegrain_refused_connections_total", "Offers answered with 503.", ["reason"])
DISCONNECTS = Counter("livegrain_disconnects_total", "Connections that ended.", ["reason"])
WEBHOOKS = Counter("livegrain_webhook_attempts_total", "Webhook requests.", ["outcome"])
