"""Byte streams that can be peeked at before they are read, and that count the bytes read."""

import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from p3core.errors import InputError

HEAD_BYTES = 1 << 20
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, UnicodeError)


@contextmanager
def naming_damage(origin: str, *more: type[Exception]) -> Iterator[None]:
    """Turns a library's complaint about a file into an InputError."""
    try:
        yield
    except _DAMAGE + more as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{origin}: cannot be read: {error.strerror.lower()}") from error
        raise InputError(f"{origin}: is corrupt or truncated: {error}") from error


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes] | io.BufferedIOBase, on_read: Callable[[int], None]) -> None:
        self.stream, self.on_read = stream, on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read(len(buffer))
        self.on_read(len(data))
        buffer[: len(data)] = data
        return len(data)


@dataclass
class File:
    """One file, on disk or inside another. It can be read once."""

    origin: str
    name: str  # without the suffixes of compression that has been undone
    stream: io.BufferedReader
    head: bytes
    path: Path | None = None  # where these very bytes are on disk

    @classmethod
    def of(
        cls, origin: str, name: str, stream: IO[bytes] | io.BufferedIOBase, on_read: Callable[[int], None]
    ) -> "File":
        buffered: io.BufferedReader = io.BufferedReader(_Metered(stream, on_read), HEAD_BYTES)
        return cls(origin, name, buffered, buffered.peek(HEAD_BYTES))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The bytes, for a format that is read from its end."""
        with self.path.open("rb") if self.path else tempfile.TemporaryFile() as stream:
            if not self.path:
                shutil.copyfileobj(self.stream, stream)
                stream.seek(0)
            yield stream
