"""The analyst's commands: search and briefs. They read the warehouse, and never start Prefect."""

import datetime as dt
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from p3 import options
from p3.pipeline import Pipeline

Since = Annotated[dt.date | None, options.day("Only articles from this day on.")]
Until = Annotated[dt.date | None, options.day("Only articles up to this day.")]
_SYNTAX = 'Words, "a phrase", prefix*, one OR another, -without.'
_SHOWN = 20


def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help=_SYNTAX)],
    since: Since = None,
    until: Until = None,
    side: Annotated[Literal["left", "center", "right"] | None, typer.Option(help="Only this side's outlets.")] = None,
    outlet: Annotated[str | None, typer.Option(metavar="NAME", help="Only this outlet.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="Only this topic.")] = None,
    sort: Annotated[Literal["date", "relevance"], typer.Option(help="Newest first, or most mentions.")] = "date",
    limit: Annotated[
        int | None,
        typer.Option(min=0, help=f"The most results. By default {_SHOWN} as text, and all in other formats."),
    ] = None,
    form: Annotated[Literal["text", "csv", "jsonl", "parquet"], typer.Option("--format")] = "text",
    warehouse: options.Warehouse = None,
) -> None:
    """Find articles by the words of their headline and text."""
    from p3 import searching
    from p3.formats import WRITERS
    from p3.terminal import plain, say
    from warehouse.search import Scope

    store = Pipeline(warehouse).warehouse
    scope = Scope(since, until, side, outlet, topic)
    limit = _SHOWN if limit is None and form == "text" else limit
    with searching.results(store, query, scope, sort, limit) as (connection, total, sql):
        if form == "text":
            for date, own_side, name, own_topic, *lines, _ in connection.execute(sql).fetchall():
                about = " · ".join(map(str, filter(None, (date, name, own_side, own_topic))))
                print(plain("\n  ".join(" ".join(line.split()) for line in (about, *lines) if line)), end="\n\n")
        else:
            WRITERS[form](connection, sql, sys.stdout.buffer)
    more = f" These are the first {limit}: --limit gives more." if limit is not None and total > limit else ""
    say(f"{total:,} {'article matches' if total == 1 else 'articles match'}.{more}")


def brief(
    subject: Annotated[str, typer.Argument(metavar="TOPIC-OR-QUERY", help=f"A topic's name, or a search. {_SYNTAX}")],
    since: Since = None,
    until: Until = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", file_okay=False, help="The folder to write. By default brief-SUBJECT."),
    ] = None,
    charts: Annotated[Literal["png", "svg"], typer.Option(help="The format of the charts.")] = "png",
    tables: Annotated[Literal["csv", "xlsx"], typer.Option(help="A CSV file per table, or one workbook.")] = "csv",
    warehouse: options.Warehouse = None,
) -> None:
    """Write one page on how the sides covered a subject. It comes with charts and tables for slides."""
    from p3.terminal import plain
    from tasks.publish.brief import write_brief
    from tasks.publish.brief.subject import Subject

    asked = Subject(subject, since, until)
    store = Pipeline(warehouse).stored_news("write a brief on")
    page, findings = write_brief(store, asked, out or Path(f"brief-{asked.slug}"), charts, tables)
    print(plain("\n".join([*findings, "", str(page)])))
