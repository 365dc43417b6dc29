"""Articles with the stance that people gave each one, as opposed to its outlet's rating."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath

from p3core.corpus.ratings import parse_rating
from p3core.dumps.reader import read_dump
from p3core.errors import InputError
from p3core.records import Annotation, Article, side_of


def read_labelled(
    location: str, columns: Mapping[str, str] | None = None, day_first: bool | None = None, encoding: str | None = None
) -> Iterator[tuple[Article, str | None]]:
    """Each article with its human-labelled side, or None. The label is in a column, or for X.json in X_ann.json."""
    notes: dict[str, str | None] = {}
    waiting: list[Article] = []
    for record in read_dump(location, columns, day_first=day_first, encoding=encoding, annotations=True):
        if isinstance(record, Annotation):
            notes[PurePath(record.origin).stem.removesuffix("_ann")] = _side(record)
        elif isinstance(record, Article) and record.origin.endswith(".json") and not record.human_stance:
            waiting.append(record)
        elif isinstance(record, Article):
            yield record, _side(record)
    yield from ((article, notes.get(PurePath(article.origin).stem)) for article in waiting)


def _side(record: Article | Annotation) -> str | None:
    spelling = (record.human_stance or "").casefold().replace("slightly ", "").replace("moderate", "center")
    try:
        return side_of(parse_rating(spelling))
    except ValueError as error:
        raise InputError(f"{record.origin} row {record.position}: human_stance: {error}") from None
