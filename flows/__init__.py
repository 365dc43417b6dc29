"""Prefect flows, one a file: the order of the steps, and nothing else."""

import os

# Prefect reports usage from the moment that it is imported, and nothing is to leave the machine unasked.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
