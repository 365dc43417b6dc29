"""The graph of stages, the Prefect flows that each run a part of it, and their deployments."""

import os

# Prefect reports usage from the moment that it is imported, and p3 sends nothing that the user did not ask for.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
