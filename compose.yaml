# Two hosts on one PostgreSQL. Put TROUPE_TOKEN, POSTGRES_PASSWORD, TROUPE_MODEL and the model's key in .env, then:
#   docker compose up --build
# docs/guides/hosting.md says what has been checked of this file, and what a container's sandbox needs.
x-host: &host
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    TROUPE_TOKEN: ${TROUPE_TOKEN:?Set it to a long random text. It is the owner's token.}
    TROUPE_DATABASE_URL: postgres://troupe:${POSTGRES_PASSWORD:?Set it to a long text of letters and digits.}@postgres/troupe
    TROUPE_DRAIN_TIMEOUT: 50s
  stop_grace_period: 1m
  volumes:
    - worktrees:/data/worktrees
    - ${TROUPE_WORKSPACES:-./workspaces}:/workspaces
  depends_on:
    postgres:
      condition: service_healthy

services:
  first:
    <<: *host
    ports: ["127.0.0.1:7411:7411"]

  second:
    <<: *host
    ports: ["127.0.0.1:7412:7411"]

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: troupe
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "troupe"]
      interval: 2s
      retries: 30

volumes:
  worktrees:
  postgres:
