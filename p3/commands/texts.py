"""The commands that work on texts and store nothing. They never start Prefect, and need no earlier run."""

import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from p3 import options
from p3core.errors import InputError

if TYPE_CHECKING:
    from p3core.records import Article

T = TypeVar("T")
STANCES_AT_ONCE = 500


def stance(
    location: options.Input,
    explain: Annotated[bool, typer.Option("--explain", help="Show the sentences and phrases that moved it.")] = False,
    as_json: options.Json = False,
    column: options.Columns = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Read each text's stance: left, center or right."""
    from p3.inputs import read_input
    from p3.settings import load_settings
    from p3core.stance.explain import explain as explanation
    from p3core.stance.model import load_stance
    from tasks.models import current_model
    from tasks.stances import stance_rows
    from warehouse.store import Warehouse

    settings = load_settings(warehouse=warehouse)
    model = load_stance(current_model(Warehouse(settings.warehouse), "stance"))

    def read(articles: list["Article"]) -> list[dict[str, Any]]:
        texts = [article.text or article.headline or "" for article in articles]
        rows = stance_rows(model, texts)
        for row, text in zip(rows, texts, strict=True) if explain else ():
            row |= {
                name: [part._asdict() for part in parts] for name, parts in explanation(model, text)._asdict().items()
            }
        return [row if text else dict.fromkeys(row) for row, text in zip(rows, texts, strict=True)]

    def describe(row: dict[str, Any]) -> str:
        shares = "{stance} (left {p_left:.2f}, center {p_center:.2f}, right {p_right:.2f})"
        parts = [
            "  {effect:+.2f} {text}".format(**part) for name in ("sentences", "phrases") for part in row.get(name) or []
        ]
        return "\n".join([shares.format(**row), *parts]) if row["stance"] else "no text"

    articles = read_input(location, options.column_mapping(column), settings)
    _answer("Reading stances", articles, 1 if explain else STANCES_AT_ONCE, read, None if as_json else describe)


def summarize(
    location: options.Input,
    method: Annotated[str, typer.Option(help="guided, extractive, or the baselines plain and lead.")] = "guided",
    as_json: options.Json = False,
    column: options.Columns = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Summarise each text, keeping its stance."""
    from p3.inputs import read_input
    from p3.settings import load_settings
    from p3core.stance.model import stances
    from tasks.methods import summarizers
    from warehouse.store import Warehouse

    settings = load_settings(warehouse=warehouse)
    summarizer = _method(summarizers(Warehouse(settings.warehouse), settings), method)

    def write(articles: list["Article"]) -> list[dict[str, Any]]:
        rows = []
        for article, (summary, reason) in zip(articles, summarizer([a.text for a in articles]), strict=True):
            read = stances(summarizer.tools.guide.probabilities([article.text or "", summary])) if summary else []
            before, after = read or (None, None)
            row = {"method": method, "summary": summary, "article_stance": before, "summary_stance": after}
            rows.append(row | {"is_fallback": bool(summary and reason), "reason": reason})
        return rows

    def describe(row: dict[str, Any]) -> str:
        stanced = "{summary}\n  article {article_stance}, summary {summary_stance}, by the guide".format(**row)
        return "; ".join(filter(None, (stanced if row["summary"] else "no summary", row["reason"])))

    articles = read_input(location, options.column_mapping(column), settings)
    _answer("Summarising", articles, summarizer.batch_size, write, None if as_json else describe)


def flip(
    location: options.Input,
    method: Annotated[str, typer.Option(help="reframe, or the baseline copy.")] = "reframe",
    to: Annotated[
        Literal["left", "center", "right"] | None,
        typer.Option(case_sensitive=False, help="By default, the other side."),
    ] = None,
    as_json: options.Json = False,
    column: options.Columns = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Reword each headline in the other side's framing."""
    from p3.inputs import read_input
    from p3.settings import load_settings
    from p3core.flip.method import OTHER_SIDE, Request
    from tasks.methods import flippers
    from tasks.outlets import side_finder
    from warehouse.store import Warehouse

    settings = load_settings(warehouse=warehouse)
    store = Warehouse(settings.warehouse)
    flipper, side_of = _method(flippers(store, settings), method), side_finder(store, settings)

    def write(articles: list["Article"]) -> list[dict[str, Any]]:
        sides = [(article.headline, side_of(article)) for article in articles]
        requests = [Request(headline, side, to or OTHER_SIDE.get(side or "")) for headline, side in sides]
        return [
            {"method": method, **request._asdict(), "flipped": text, "reason": reason, "is_machine_written": True}
            for request, (text, reason) in zip(requests, flipper(requests), strict=True)
        ]

    def describe(row: dict[str, Any]) -> str:
        result = "machine-written, to the {to_side}: {flipped}" if row["flipped"] else "not flipped: {reason}"
        return f"{row['headline'] or ''}\n  {result.format(**row)}"

    articles = read_input(location, options.column_mapping(column), settings, headlines=True)
    _answer("Flipping", articles, flipper.batch_size, write, None if as_json else describe)


def _method(methods: Mapping[str, T], name: str) -> T:
    if name not in methods:
        raise InputError(f"method {name!r} is not one of {', '.join(methods)}")
    return methods[name]


def _answer(
    step: str,
    articles: Iterator["Article"],
    batch_size: int,
    work: Callable[[list["Article"]], list[dict[str, Any]]],
    describe: Callable[[dict[str, Any]], str] | None,
) -> None:
    """Print a row for each article as soon as its batch is done: as JSON, or as `describe` words it."""
    from p3.inputs import in_batches
    from p3.terminal import plain, print_json
    from p3core.progress import progress

    # On a terminal the answers show the progress themselves.
    with progress(step, None, is_shown=not sys.stdout.isatty()) as advance:
        for batch in in_batches(articles, batch_size):
            for article, row in zip(batch, work(batch), strict=True):
                if describe:
                    print(plain(f"{article.id}: {describe(row)}"))
                else:
                    print_json({"id": article.id} | row)
            sys.stdout.flush()
            advance(len(batch))
