"""Ending network work from another thread."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Stop:
    """When set, wakes the threads that sleep on it and shuts down the sockets that it watches.

    A socket's own timeout restarts with every byte, so only a shutdown stops a server that sends very slowly.
    """

    def __init__(self) -> None:
        self._event = threading.Event()
        self._lock = threading.Lock()
        self._sockets: set[socket.socket] = set()

    def set(self) -> None:
        with self._lock:
            self._event.set()
            for sock in self._sockets:
                with suppress(OSError):  # not connected
                    sock.shutdown(socket.SHUT_RDWR)

    def is_set(self) -> bool:
        return self._event.is_set()

    def sleep(self, seconds: float) -> None:
        self._event.wait(max(seconds, 0))

    @contextmanager
    def watching(self, sock: socket.socket) -> Iterator[None]:
        with sock.dup() as twin:  # TLS takes over the original's descriptor
            with self._lock:
                self._sockets.add(twin)
            try:
                yield
            finally:
                with self._lock:
                    self._sockets.remove(twin)
