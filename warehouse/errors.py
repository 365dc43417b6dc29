"""The errors that the warehouse raises for users to read."""

import re

_URL = re.compile(r"[a-z][a-z\d+.-]+:/", re.IGNORECASE)  # one slash is enough, because Path collapses the two


class WarehouseError(Exception):
    """The folder cannot be used as a warehouse. The message says why."""


class QueryError(WarehouseError, ValueError):
    """A search cannot be understood. The message says why."""


def refuse_url(path: object, name: str) -> None:
    """Refuse a URL where a path is needed. Treated as a path, s3://news would create a local folder named `s3:`."""
    if _URL.match(str(path)):
        url = re.sub(":/(?!/)", "://", str(path), count=1)
        raise WarehouseError(
            f"{url} is a URL, but {name} must be a path on this machine. Give a local or mounted path, and copy the "
            "files with your storage's own tool. `p3 export --to ADDRESS` does write tables to a URL."
        )
