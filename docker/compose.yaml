# Riff with PostgreSQL, Temporal and its UI, two gateways behind a proxy, and two workers. See docs/operations.md.
name: riff

x-riff: &riff
  image: riff-voice:local
  build: { context: .., dockerfile: docker/Dockerfile }
  init: true
  restart: unless-stopped
  # Longer than gateway.drain_for in riff.yaml.
  stop_grace_period: 30s
  # Passes on the vendors' keys, and whatever your tools read.
  env_file: [{ path: .env, required: false }]
  environment:
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_UI_URL: http://localhost:8233
    DATABASE_URL: postgres://riff:${POSTGRES_PASSWORD:?Set it in docker/.env}@postgres/riff
    RIFF_BLOBS: ${RIFF_BLOBS:-/blobs}
    RIFF_TOKEN: ${RIFF_TOKEN:?Set it in docker/.env}
    RIFF_PAYLOAD_KEY: ${RIFF_PAYLOAD_KEY:?Set it in docker/.env}
  volumes:
    - blobs:/blobs
    - ${RIFF_PROJECT:-..}:/project:ro
  depends_on:
    postgres: { condition: service_healthy }
    temporal-namespace: { condition: service_completed_successfully }

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  entrypoint: [sh, /setup/temporal.sh]
  restart: on-failure:10
  environment:
    SQL_PASSWORD: ${POSTGRES_PASSWORD}
    TEMPORAL_ADDRESS: temporal:7233
  volumes: [./setup:/setup:ro]

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: riff
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    command: [postgres, -c, max_connections=300]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./setup/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      # Over TCP, because the server that runs the first-time setup listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, riff]
      interval: 2s
      retries: 60

  temporal-schema:
    <<: *temporal-tools
    command: [schema]
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: riff
      POSTGRES_PWD: ${POSTGRES_PASSWORD}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /setup/temporal.yaml
    volumes: [./setup:/setup:ro]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 90
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *temporal-tools
    command: [namespace]
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    # It has no sign-in, so it stays on loopback.
    ports: ["127.0.0.1:8233:8080"]
    depends_on:
      temporal: { condition: service_healthy }

  worker:
    <<: *riff
    command: [worker, --port, "8765"]
    deploy: { replicas: 2 }

  gateway-1: &gateway
    <<: *riff
    # Three times the default, so that on a busy machine audio goes before record-keeping.
    cpu_shares: 3072
  gateway-2: *gateway

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["${RIFF_LISTEN:-127.0.0.1:8765}:8765"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8765"]
      interval: 5s
    depends_on:
      gateway-1: { condition: service_healthy }
      gateway-2: { condition: service_healthy }

  # docker compose run --rm riff publish FLOW
  riff:
    <<: *riff
    profiles: [tools]
    restart: "no"
    healthcheck: { disable: true }

volumes:
  postgres:
  blobs:
