"""Publish the snapshot that analysts open."""

from tasks.step import step
from warehouse.snapshot import publish

publish_snapshot = step(publish)
