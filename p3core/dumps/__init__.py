"""Reads dumps: files of articles or outlet ratings that a user brings.

`files` finds and unpacks them, `formats` turns each into tables, `layouts` says what their columns mean, and `rows`
makes the records, which `tidy` rids of what an exporter added.
"""

from p3core.dumps.layouts import FIELDS
from p3core.dumps.reader import Detected, read_dump

__all__ = ["FIELDS", "Detected", "read_dump"]
