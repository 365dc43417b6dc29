"""The Prefect server that a flow started from the command line reports to."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

STARTUP_SECONDS = 180  # Prefect's own 20 are too few on a busy machine


@contextmanager
def prefect_server() -> Iterator[None]:
    """The user's server where PREFECT_API_URL names one, else a temporary one that ends with this process."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")  # p3 prints its own progress and errors
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    if get_current_settings().api.url:
        yield
        return
    from prefect.server.api.server import SubprocessASGIServer

    server = SubprocessASGIServer()
    server.start(STARTUP_SECONDS)
    # Given its address, Ray's workers report to it too, rather than each starting a server.
    with ends_with_this_process(server.server_process.pid), temporary_settings({PREFECT_API_URL: server.api_url}):  # type: ignore[union-attr]
        yield


@contextmanager
def ends_with_this_process(pid: int) -> Iterator[None]:
    """Stop that process when the block ends. After kill -9 no code of ours runs, but the pipe to this shell closes."""
    with subprocess.Popen(
        ["sh", "-c", 'read _; kill "$0"', str(pid)], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
    ):
        yield
