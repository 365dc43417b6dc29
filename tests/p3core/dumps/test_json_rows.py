import io
import json
import subprocess
import sys
import tracemalloc

import pytest

from p3core.dumps import read_dump
from p3core.errors import InputError

ROWS = [{"id": 7, "text": "One ] , two"}, {"id": "x", "text": "Three"}]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\n".join(map(json.dumps, ROWS)),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps({"status": "ok", "articles": ROWS}),
        json.dumps({"response": {"meta": {"hits": 2}, "docs": ROWS}}),
        json.dumps({"articles": {"pages": 1, "results": ROWS}}),
        json.dumps({"hits": {"hits": [{"_score": 1, "_source": row} for row in ROWS]}}),
        json.dumps({"top_news": [{"news": [row]} for row in ROWS]}),
        json.dumps({"title": "The Gull", "description": "All the news", "items": ROWS}),
        json.dumps([{"status": "ok", "articles": page} for page in (ROWS[:1], [], ROWS[1:])]),
        json.dumps({f"a{number}": row for number, row in enumerate(ROWS)}),
        json.dumps({"columns": ["id", "text"], "index": [0, 1], "data": [list(row.values()) for row in ROWS]}),
        json.dumps({"id": {"0": 7, "1": "x"}, "text": {"0": "One ] , two", "1": "Three"}}),
    ],
)
def test_shapes_of_json(read, name, content):
    assert [{"id": a.id, "text": a.text} for a in read(name, content)] == ROWS


def test_bad_lines_are_rejects_at_their_line(read):
    lines = ['{"id": 1, "text": "cut', "", "[1]", "[" * 100_000, '{"id": 2, "text": [{"a": 1}]}', '{"Title": "Last"}']
    *rejects, last = read("a.jsonl", "\n".join(lines))
    assert [(reject.position, reject.id) for reject in rejects] == [(1, 1), (3, None), (4, None), (5, 2)]
    causes = ["not valid JSON", "not a JSON object", "nested too deeply", "'text' is an object"]
    assert all(cause in reject.reason for cause, reject in zip(causes, rejects, strict=True))
    assert (last.position, last.headline) == (6, "Last")


def test_text_is_fit_for_arrow(read):
    [article] = read("a.jsonl", r'{"text": " a\ud83d b\u0000\r\n\ud83d\ude00 ", "title": NaN, "data": [{"x": 1}]}')
    assert (article.text, article.headline) == ("a\ufffd b\n😀", None)


@pytest.mark.parametrize("cut", [1, 5])
def test_a_truncated_array_is_an_error(read, cut):
    with pytest.raises(InputError, match=r"a\.json.*truncated"):
        read("a.json", json.dumps(ROWS)[:-cut])


def test_a_large_array_streams(tmp_path):
    path = tmp_path / "large.json"
    path.write_text(json.dumps([{"id": number, "text": "word " * 2000} for number in range(4000)]))
    tracemalloc.start()
    ids = [article.id for article in read_dump(str(path))]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ids == list(range(4000))
    assert peak < path.stat().st_size / 2


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("[Update] The title, as such, is gone.\r\n\r\nText\n", ["[Update] The title, as such, is gone.\n\nText"]),
        ('{"text": "One"}\n{"text": "Two"}\n', ["One", "Two"]),
        ("id,text\n1,One\n", ["One"]),
    ],
)
def test_standard_input_is_prose_or_rows(monkeypatch, content, texts):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert [article.text for article in read_dump("-", plain_text=True)] == texts


def test_small_files_import_nothing_heavy(tmp_path, pytestconfig):
    for name, content in {"a.txt": "Prose.", "b.csv": "text\nOne", "c.jsonl": '{"text": "One"}'}.items():
        (tmp_path / name).write_text(content)
    script = (
        "import sys; from p3core.dumps import read_dump; print(len(list(read_dump(sys.argv[1], plain_text=True))), "
        "*{'pyarrow', 'datasets', 'pandas', 'bs4', 'trafilatura'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=pytestconfig.rootpath).strip() == b"3"
