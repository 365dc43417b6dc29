import pytest

from p3core.dumps import read_dump


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes under a name, and reads that file."""

    def save_and_read(name, content, *args, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_dump(str(path), *args, **options))

    return save_and_read
