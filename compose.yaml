# Linted, and never run. Put POSTGRES_PASSWORD, and any setting from docs/operating.md, in .env beside this file.
services:
  holdpoint:
    build: .
    env_file: .env
    environment:
      PORT: "3000"
      DATABASE_URL: postgresql://holdpoint@postgres:5432/holdpoint
      # Apart from the URL, so that it needs no percent-encoding.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    # Loopback only: other machines come through a proxy with TLS.
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - keys:/data
    depends_on:
      postgres:
        condition: service_healthy
    init: true
    restart: unless-stopped
    # A server takes up to 15 seconds to finish its writes.
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: holdpoint
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets the database up listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=holdpoint]
      interval: 5s
      retries: 24
    restart: unless-stopped

volumes:
  keys:
  database:
