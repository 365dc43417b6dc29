"""Streams of bytes and text that can be looked into before they are read, and that keep to the limits."""

import io
import lzma
import re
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

from p3core.dumps.limits import MAX_ROW_CHARS
from p3core.dumps.table import NothingToRead
from p3core.errors import InputError

HEAD_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # the first that fits wins: almost any bytes fit the last
_UTF8_MARKS = re.compile(rb"\xe2\x80[\x90-\xa6]|\xc3[\xa1-\xbc]")  # curly quotes, dashes and accents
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


class Text:
    """A file as text. Bytes that do not fit the encoding of its head are kept as surrogates: see `fault_in`."""

    def __init__(self, file: File) -> None:
        from charset_normalizer import from_bytes

        head = file.head
        if len(head) == HEAD_BYTES:  # end on a whole character
            head = head[: next((end for end in range(len(head), 0, -4) if head[end - 1] < 128), 0)]
        fitting = from_bytes(head, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
        match = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        if (match is None or match.encoding == "cp1252") and b"\0" not in head[:1024] and _UTF8_MARKS.search(head):
            raise NothingToRead(file.origin, "mixes UTF-8 with bytes that are not, or is truncated. Save it as UTF-8")
        if match is None:
            raise NothingToRead(file.origin, "is not text in UTF-8, UTF-16 or Windows-1252, nor in a known format")
        self.origin, self.head = file.origin, str(match).lstrip("\ufeff")
        self.encoding = match.encoding.replace("_", "-")
        self.stream = io.TextIOWrapper(file.stream, match.encoding.replace("utf_8", "utf_8_sig"), "surrogateescape")

    def lines(self) -> Iterator[str]:
        while line := self.stream.readline(MAX_ROW_CHARS + 1):
            self.check_length(len(line))
            yield line

    def check_length(self, n_chars: int) -> None:
        if n_chars > MAX_ROW_CHARS:
            raise InputError(f"{self.origin}: has a row of over {MAX_ROW_CHARS:,} characters, which is the limit")

    def fault_in(self, text: str) -> str | None:
        try:
            if not text.isascii():
                text.encode()
        except UnicodeEncodeError:
            return f"has bytes that are not {self.encoding}, as the start of the file is. Save the file as UTF-8"
        return None
