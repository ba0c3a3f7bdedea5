# Settings go in docker/.env: POSTGRES_PASSWORD, and any SAMEWISE_ variable of docs/operations.md.
name: samewise

x-samewise: &samewise
  build: { context: .., dockerfile: docker/Dockerfile }
  env_file: .env
  environment:
    DATABASE_URL: postgresql://samewise:${POSTGRES_PASSWORD:?Set it in docker/.env}@postgres/samewise
    CELERY_BROKER_URL: redis://redis/0
    # Only the host's loopback reaches the port, and Docker hides the proxy's address.
    SAMEWISE_TRUSTED_PROXY: "*"
  volumes: ["home:/data"]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    test: [CMD-SHELL, "find /tmp/alive -mmin -5 | grep -q ."]
    start_period: 2m

services:
  web:
    <<: *samewise
    command: [web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 2m
  jobs:
    <<: *samewise
    command: [worker, jobs, --alive-file, /tmp/alive]
  learner:
    <<: *samewise
    command: [worker, learner, --alive-file, /tmp/alive]
  beat:
    <<: *samewise
    command: [beat, --alive-file, /tmp/alive]

  postgres:
    image: postgres:18
    # Errors would quote records in the log, and erased values would linger in recycled files.
    command: >-
      -c log_error_verbosity=terse -c log_min_messages=log -c log_min_error_statement=panic
      -c wal_recycle=off
    environment:
      POSTGRES_USER: samewise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, samewise]
      interval: 5s
      retries: 20
  redis:
    image: redis:7-alpine
    # It needs no volume: a job is a row in Postgres, and a lost message is sent again.
    command: [--save, ""]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  postgres:
