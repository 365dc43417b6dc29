"""The invented files beside the checkout, in the layouts of real dumps and pages, and their right values."""

import json

import pytest


@pytest.fixture(scope="session")
def samples(public_data):
    """By name, each file's path and what is expected of it."""
    if not (folder := public_data.parent / "faults").is_dir():
        pytest.skip(f"needs the sample files in {folder}")
    cases = map(json.loads, (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines())
    return {case["file"]: (folder / case["file"], case["expected"]) for case in cases}


def assert_stored(warehouse, expected):
    """The warehouse has so many rows, and one of them has all the expected values."""
    rows = warehouse.rows("FROM outlets" if "holds" in expected else "FROM articles")
    values = {name: value for name, value in expected.items() if name not in ("rows", "holds", "or_refused_naming")}
    assert len(rows) == expected["rows"]
    assert any(all(_agrees(row, *item) for item in values.items()) for row in rows), rows


def _agrees(row, name, value):
    text = row.get("text") or ""
    if name == "text_start":
        return text.startswith(value) if value else not text
    if name in ("text_has", "text_lacks"):
        return (value in text) == (name == "text_has")
    return (str(row[name]) if name == "date" and row[name] else row[name]) == value
