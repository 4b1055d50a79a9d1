# docs/deploy.md explains this file. Secrets and any LIVEGRAIN_* settings go in .env, beside it.
name: livegrain

x-locked: &locked
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-settings: &settings
  LIVEGRAIN_REDIS_URL: "redis://:${REDIS_PASSWORD:?put the output of `openssl rand -hex 24` in .env}@redis:6379"
  LIVEGRAIN_HOST: 0.0.0.0
  LIVEGRAIN_PORT: 8000

x-worker: &worker
  <<: *locked
  build:
    context: .
    args: {PREPARE: "${PREPARE:-}"}
  init: true
  tmpfs: [/tmp]
  env_file: [{path: .env, required: false}]
  environment: *settings
  depends_on:
    redis: {condition: service_healthy}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"
    interval: 10s
    timeout: 5s
    start_period: 90s

services:
  redis:
    <<: *locked
    image: redis:7.2-alpine
    user: redis
    # Face crops pass through Redis, so it must never write to disk.
    command: [redis-server, --save, "", --appendonly, "no", --maxmemory, 2gb,
              --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s

  ingest:
    <<: *worker
    # Each process has a UDP port of its own, so the range below is enough for 16.
    command: [worker, ingest, --processes, "${INGEST_PROCESSES:-1}"]
    environment:
      <<: *settings
      LIVEGRAIN_API_KEY: "${LIVEGRAIN_API_KEY:?put the output of `openssl rand -hex 24` in .env}"
      LIVEGRAIN_ANNOUNCED_ADDRESS: ${LIVEGRAIN_ANNOUNCED_ADDRESS:-127.0.0.1}
      LIVEGRAIN_UDP_PORT: 40000
      LIVEGRAIN_DRAIN_S: 30
    ports:
      - "${HTTP_ADDRESS:-127.0.0.1}:8000:8000"
      - "40000-40015:40000-40015/udp"
    stop_grace_period: 45s

  lbp:
    <<: *worker
    command: [worker, lbp]

  inference:
    <<: *worker
    command: [worker, inference]

  coturn:
    profiles: [coturn]
    image: coturn/coturn:4.6.2
    restart: unless-stopped
    network_mode: host
    environment:
      SECRET: ${LIVEGRAIN_TURN_SECRET:-}
      INGEST: ${LIVEGRAIN_ANNOUNCED_ADDRESS:-127.0.0.1}
    entrypoint: [sh, -c]
    # It relays to ingest's address and no other, so that it is no way into your network.
    command:
      - >-
        exec turnserver -n --log-file=stdout --pidfile= --no-cli --no-tls --no-dtls
        --realm=livegrain --use-auth-secret
        --static-auth-secret="$${SECRET:?set LIVEGRAIN_TURN_SECRET in .env}"
        --no-tcp-relay --max-bps=600000
        --denied-peer-ip=0.0.0.0-255.255.255.255
        --denied-peer-ip=::-ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff
        --allowed-peer-ip="$$INGEST"

  prometheus:
    <<: *locked
    profiles: [prometheus]
    image: prom/prometheus:v2.53.0
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

volumes:
  prometheus:
