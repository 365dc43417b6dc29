# `docker compose up --detach` runs p3's schedule. See docs/engineers.md.
name: p3

x-p3: &p3
  build: .
  init: true
  restart: unless-stopped
  volumes:
    - data:/data

services:
  prefect:
    <<: *p3
    command: prefect server start --host 0.0.0.0 --analytics-off
    environment:
      PREFECT_UI_API_URL: http://127.0.0.1:4200/api
    ports:
      - 127.0.0.1:4200:4200  # Prefect has no login by default, so only this machine may reach it
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:4200/api/health')"]
      interval: 10s
      start_period: 3m

  worker:
    <<: *p3
    command: p3 serve
    environment:
      PREFECT_API_URL: http://prefect:4200/api
    stop_grace_period: 1m
    depends_on:
      prefect:
        condition: service_healthy

volumes:
  data:
