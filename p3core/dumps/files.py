"""Finds the files under a location, through folders, compression and archives. Nothing is extracted."""

import bz2
import gzip
import logging
import lzma
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from p3core.dumps.formats import SUFFIXES, ZIPPED_SUFFIXES, Readable
from p3core.dumps.formats.hugging_face import SavedDataset, is_saved_dataset
from p3core.dumps.formats.parallel import Parallel, parallel_files
from p3core.dumps.limits import FREE_EXPANSION_BYTES, MAX_EXPANSION, MAX_LAYERS
from p3core.dumps.streams import File, naming_damage
from p3core.errors import InputError

log = logging.getLogger(__name__)

_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_COMPRESSED = re.compile(r"\.(gz|gzip|bz2|xz)$", re.IGNORECASE)
_ARCHIVES = {".zip", ".tar", ".tgz", ".tbz2", ".txz"}
# A document under another name, or on standard input, is known by a file in its zip archive.
_DOCUMENTS = {"xl/workbook.xml": "workbook.xlsx", "word/document.xml": "document.docx"}
_CLUTTER = re.compile(r"\.[^.].*|~\$.*|__MACOSX|__pycache__|_SUCCESS|_(common_)?metadata")
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|notice|changelog|citation)(\.\w+)?", re.IGNORECASE)


class _Allowance:
    """How many more bytes one file may unpack to, over all its layers of compression."""

    def __init__(self, origin: str) -> None:
        self.origin, self.left = origin, FREE_EXPANSION_BYTES

    def earn(self, n_bytes: int) -> None:
        self.left += MAX_EXPANSION * n_bytes

    def spend(self, n_bytes: int) -> None:
        self.left -= n_bytes
        if self.left < 0:
            raise InputError(
                f"{self.origin}: unpacks to more than {FREE_EXPANSION_BYTES // 10**6} MB plus {MAX_EXPANSION} times "
                "its size, which is the limit. If you trust it, unpack it first"
            )


def find_files(location: str) -> Iterator[Readable]:
    """Each file must be read before the next is asked for."""
    if location.startswith("hf:"):
        yield SavedDataset(location)
    elif location == "-":
        allowance = _Allowance("standard input")
        yield from _unpack(File.of("standard input", "", sys.stdin.buffer, allowance.earn), allowance, 0)
    elif not location:
        raise InputError("The path of the dump is empty")
    else:
        yield from _on_disk(Path(location).expanduser(), set())


def _on_disk(path: Path, visited: set[Path]) -> Iterator[Readable]:
    with naming_damage(str(path)):
        if not path.is_dir():
            allowance = _Allowance(str(path))
            with path.open("rb") as stream:
                file = File.of(str(path), path.name, stream, allowance.earn if not path.is_file() else lambda _: None)
                file.path = path if path.is_file() else None
                allowance.earn(path.stat().st_size)
                yield from _unpack(file, allowance, 0)
        elif is_saved_dataset(path):
            yield SavedDataset(str(path))
        elif path.resolve() not in visited:  # links can form a loop
            visited.add(path.resolve())
            if paired := parallel_files(path):
                yield Parallel(str(path))
            for child in sorted(set(path.iterdir()) - set(paired.values())):
                if _is_wanted(str(path), child.name, is_folder=child.is_dir()):
                    yield from _on_disk(child, visited)


def _is_wanted(container: str, name: str, is_folder: bool = False) -> bool:
    path = PurePosixPath(_COMPRESSED.sub("", name))
    if any(map(_CLUTTER.fullmatch, path.parts)) or _PAPERWORK.fullmatch(path.name):
        log.info("%s: skipped %s", container, name)
    elif is_folder or path.suffix.lower() in SUFFIXES | _ARCHIVES:
        return True
    else:
        log.warning("%s: skipped %s, which is not in a format that p3 reads", container, name)
    return False


def _unpack(file: File, allowance: _Allowance, layers: int) -> Iterator[File]:
    if layers > MAX_LAYERS:
        raise InputError(f"{file.origin}: is packed in more than {MAX_LAYERS} layers, which is the limit")
    with naming_damage(file.origin):
        inner = _opened(file, allowance)
        if inner is None:
            yield file
        else:
            for member in inner:
                yield from _unpack(member, allowance, layers + 1)


def _opened(file: File, allowance: _Allowance) -> Iterator[File] | None:
    """What a packed file holds, going by its first bytes; None for any other file."""
    for magic, decompress in _COMPRESSIONS.items():
        if re.match(magic, file.head):
            name = _COMPRESSED.sub("", file.name)
            return iter([File.of(file.origin, name, decompress(file.stream), allowance.spend)])
    if file.head[257:263] in (b"ustar\0", b"ustar "):
        return _tar_members(file, allowance)
    if file.head.startswith((b"PK\3\4", b"PK\5\6")) and file.suffix not in ZIPPED_SUFFIXES:
        return _zip_members(file, allowance)
    return None


class _WholeMember(tarfile.TarInfo):
    """tarfile takes a missing or damaged header for the end of the archive, which would lose the rest unnoticed."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(error) from None


def _tar_members(file: File, allowance: _Allowance) -> Iterator[File]:
    with tarfile.open(fileobj=file.stream, mode="r|", tarinfo=_WholeMember, errors="replace") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # it would keep every header
            if member.issym() or member.islnk():
                log.warning("%s: skipped %s, which is a link", file.origin, member.name)
            elif member.isfile() and _is_wanted(file.origin, member.name) and (stream := archive.extractfile(member)):
                yield File.of(f"{file.origin}/{member.name.removeprefix('./')}", member.name, stream, allowance.spend)
    while file.stream.read(1 << 20):  # the checksum of a compressed archive is at its very end
        pass


def _zip_members(file: File, allowance: _Allowance) -> Iterator[File]:
    with file.seekable() as packed, naming_damage(file.origin, NotImplementedError), zipfile.ZipFile(packed) as archive:
        for part, name in _DOCUMENTS.items():
            if part in archive.namelist():
                packed.seek(0)
                yield File.of(file.origin, name, packed, allowance.spend)
                return
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or not _is_wanted(file.origin, member.filename):
                continue
            if member.flag_bits & 1:
                raise InputError(f"{file.origin}: {member.filename} is password-protected. Unpack it first")
            with archive.open(member) as stream:
                yield File.of(f"{file.origin}/{member.filename}", member.filename, stream, allowance.spend)
