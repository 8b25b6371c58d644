# Put the variables below in deploy/.env and your repositories in deploy/seenit.toml, then:
#   docker compose -f deploy/compose.yaml up --build --detach
name: seenit

services:
  seenit:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      SEENIT_DATABASE_URL: postgresql://seenit@database/seenit
      # Apart from the address, so that it may hold any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
      SEENIT_API_TOKEN: ${SEENIT_API_TOKEN:?set it in deploy/.env}
      SEENIT_WEBHOOK_SECRET: ${SEENIT_WEBHOOK_SECRET:?set it in deploy/.env}
      # An App's id and private key, or a token.
      SEENIT_APP_ID: ${SEENIT_APP_ID:-}
      SEENIT_APP_KEY: ${SEENIT_APP_KEY:-}
      SEENIT_GITHUB_TOKEN: ${SEENIT_GITHUB_TOKEN:-}
    # It speaks plain HTTP. Put a proxy or tunnel that does TLS in front.
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - home:/var/lib/seenit
      - ./seenit.toml:/var/lib/seenit/seenit.toml:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    stop_grace_period: 45s
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: seenit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new cluster listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, seenit]
      interval: 5s
      retries: 24
    restart: unless-stopped

volumes:
  home:
  database:
