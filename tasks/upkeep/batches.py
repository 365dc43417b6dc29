"""The steps that keep the warehouse quick, and publish the snapshot that analysts open."""

from tasks.common.step import step
from warehouse.compaction import compact
from warehouse.snapshot import publish

NIGHTLY_BYTES = 64_000_000  # a night merges the latest batches, up to this size. The week merges all

compact_batches = step(compact)
publish_snapshot = step(publish)
