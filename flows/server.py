"""The Prefect server that a flow started from the command line reports to."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

STARTUP_SECONDS = 180  # Prefect's own 20 are too few on a busy machine
_watchdogs: list["subprocess.Popen[bytes]"] = []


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
    # Ctrl-C reaches every process of the terminal. The server inherits this mask and lives on, or Prefect would try
    # for a minute to tell it that the run was stopped.
    unblocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        server.start(STARTUP_SECONDS)
        # It must outlast the block, since Prefect sends its last events and logs as the interpreter exits.
        _watchdogs.append(watchdog(server.server_process.pid))  # type: ignore[union-attr]
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, unblocked)
    with temporary_settings({PREFECT_API_URL: server.api_url}):  # or each of Ray's workers would start a server
        yield


def watchdog(pid: int) -> "subprocess.Popen[bytes]":
    """It stops that process when its `with` block or this process ends, even by kill -9. A negative id is a group's."""
    return subprocess.Popen(
        ["sh", "-c", 'read _; kill -s TERM -- "$0"', str(pid)],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
