"""A file as lines of text, within the limit on a row's length."""

import io
import logging
from collections.abc import Iterator

from p3core.dumps.limits import MAX_ROW_CHARS
from p3core.dumps.streams import File
from p3core.errors import InputError
from p3core.text.encoding import is_mostly_utf8

log = logging.getLogger(__name__)

# With every encoding to choose from, one curly quote in an English headline is often taken for a rare alphabet.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 mac-roman cp1251"
_FIX = "name the file's encoding with --encoding, or save it as UTF-8"


class Text:
    """Undecodable bytes are kept as surrogates, so that only their row is rejected: see `fault_in`."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self.origin, self.encoding = file.origin, encoding or _encoding_of(file.head)
        self._is_guess = not encoding and not self.encoding.startswith("utf")
        self._is_mixed = self._is_guess and is_mostly_utf8(file.head)
        self.head = file.head.decode(self.encoding, "replace").lstrip("\ufeff")
        self.stream = io.TextIOWrapper(file.stream, self.encoding, "surrogateescape")
        self._has_started = False

    def refuse_mixed_encodings(self) -> None:
        """Refuse UTF-8 with stray bytes, since a guessed encoding would garble every accent and quote."""
        if self._is_mixed:
            raise InputError(
                f"{self.origin}: mixes UTF-8 with bytes of another encoding. "
                "Add --encoding utf-8 to read all but the rows that have such bytes"
            )

    def read(self, n_chars: int) -> str:
        return self._unmarked(self.stream.read(n_chars))

    def whole(self, limit: int, what: str) -> str:
        text = self.read(limit + 1)
        if len(text) > limit:
            raise InputError(f"{self.origin}: has over {limit:,} characters, the limit for {what}")
        return text

    def lines(self) -> Iterator[str]:
        while line := self.stream.readline(MAX_ROW_CHARS + 1):
            self.check_length(len(line))
            yield self._unmarked(line)

    def _unmarked(self, text: str) -> str:
        """Without the byte-order mark, which only some codecs remove."""
        if self._has_started:
            return text
        self._has_started = True
        return text.lstrip("\ufeff")

    def check_length(self, n_chars: int) -> None:
        if n_chars > MAX_ROW_CHARS:
            raise InputError(f"{self.origin}: has a row of over {MAX_ROW_CHARS:,} characters, which is the limit")

    def fault_in(self, text: str) -> str | None:
        try:
            if not text.isascii():
                text.encode()
        except UnicodeEncodeError:
            return f"has bytes that are not {self.encoding}. To read it, {_FIX}"
        return None

    def report_guess(self) -> None:
        if self._is_guess:
            log.warning(
                "%s: is not valid UTF-8, so it was read as %s. If that is wrong, %s", self.origin, self.encoding, _FIX
            )


def check_encoding(encoding: str | None) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {encoding} is not a known encoding. Common ones are utf-8, cp1252 and mac-roman"
        ) from None


def _encoding_of(head: bytes) -> str:
    from chardet import detect

    found = detect(head, include_encodings=_ENCODINGS.split(), compat_names=False)["encoding"]
    return (found or "ascii").replace("ascii", "utf-8")
