import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from p3core.dumps import read_dump
from p3core.errors import InputError

LINES = b'{"text": "One"}\n{"text": "Two"}\n'
MEMBERS = {
    "README.md": b"text\nNot an article",
    "__MACOSX/._a.jsonl": b"\0\5",
    "a.jsonl": LINES,
    "b/.hidden.csv": b"text\nHidden",
    "b/c.csv.gz": gzip.compress(b"text\nThree"),
    "b/logo.png": b"\x89PNG",
    "d.csv": b"colour\nred",
}


def as_tar(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def as_zip(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def check_members(records, container):
    *articles, reject = records
    assert [article.text for article in articles] == ["One", "Two", "Three"]
    assert articles[-1].origin == f"{container}/b/c.csv.gz"
    assert reject.origin == f"{container}/d.csv" and "no column of text" in reject.reason


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compression(read, suffix, module):
    assert [article.text for article in read(f"a.jsonl.{suffix}", module.compress(LINES))] == ["One", "Two"]
    with pytest.raises(InputError, match=f"a.jsonl.{suffix}: is corrupt or truncated"):
        read(f"a.jsonl.{suffix}", module.compress(LINES)[:-6])


def test_folder(tmp_path):
    for name, content in MEMBERS.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    check_members(read_dump(str(tmp_path)), tmp_path)


def test_archives(read, tmp_path):
    check_members(read("a.zip", as_zip(MEMBERS)), tmp_path / "a.zip")
    check_members(read("a.tgz", gzip.compress(as_tar(MEMBERS))), tmp_path / "a.tgz")
    check_members(read("b.tar", as_tar({"in.zip": as_zip(MEMBERS)})), tmp_path / "b.tar" / "in.zip")


def test_missing_and_empty_locations(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: cannot be read: no such file"):
        list(read_dump(str(tmp_path / "gone.csv")))
    with pytest.raises(InputError, match="holds no file of articles"):
        list(read_dump(str(tmp_path)))


@pytest.mark.parametrize("length", [520, 1024, 1100])
def test_a_tar_cut_anywhere_is_an_error(read, length):
    with pytest.raises(InputError, match="corrupt or truncated"):
        read("a.tar", as_tar({"a.jsonl": LINES, "b.jsonl": LINES})[:length])


def test_password_protected_zip(read):
    packed = bytearray(as_zip({"a.jsonl": LINES}))
    packed[packed.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(InputError, match=r"a\.jsonl is password-protected"):
        read("a.zip", bytes(packed))


def test_limits(read):
    packed = LINES
    for _ in range(5):
        packed = gzip.compress(packed)
    assert len(read("a.gz", packed)) == 2
    with pytest.raises(InputError, match="more than 5 layers"):
        read("a.gz", gzip.compress(packed))
    with pytest.raises(InputError, match="unpacks to more than 256 MB"):
        read("a.parquet.gz", gzip.compress(gzip.compress(bytes(10**6)) * 300))
    with pytest.raises(InputError, match="a row of over 64,000,000 characters"):
        read("a.jsonl.gz", gzip.compress(LINES) + gzip.compress(b"x" * 10**6) * 65)
