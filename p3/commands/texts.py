"""The commands that work on texts and store nothing. They never start Prefect, and need no earlier run."""

import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from p3 import answers, options
from p3.answers import Answer
from p3.pipeline import Pipeline

if TYPE_CHECKING:
    from p3core.records import Article


def stance(
    location: options.Input,
    explain: Annotated[bool, typer.Option("--explain", help="Show the most slanted sentences and phrases.")] = False,
    small: Annotated[bool, typer.Option("--small", help="Use the small model: quick, and less accurate.")] = False,
    as_json: options.Json = False,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Predict each text's stance. It is left, center or right, with a slant from -3 to 3."""
    from p3.inputs import read_input

    pipeline = Pipeline(warehouse)
    reader = pipeline.stance_reader(small)

    def read(articles: list["Article"]) -> list[Answer]:
        return answers.stance_answers(reader, [article.text or article.headline or "" for article in articles], explain)

    articles = read_input(location, options.column_mapping(column), encoding, pipeline.settings)
    _answer("Reading stances", articles, 1 if explain else reader.at_once, read, None if as_json else _describe_stance)


def _describe_stance(row: Answer) -> str:
    slant = "" if row["slant"] is None else ", slant {slant:+.1f}"
    shares = " (left {p_left:.2f}, center {p_center:.2f}, right {p_right:.2f})"
    opening = "{stance}" + slant + shares if row["stance"] else "no side: {reason}"
    seen = ". The model trained on this text" if row["is_trained_on"] else ""
    parts = [part for name in ("sentences", "phrases") for part in row.get(name) or []]
    return "\n".join([opening.format(**row) + seen, *("  {effect:+.2f} {text}".format(**part) for part in parts)])


def summarize(
    location: options.Input,
    method: Annotated[
        str, typer.Option(help="guided, extractive, p3sum, or a baseline such as plain or prompted.")
    ] = "guided",
    words: options.Words = None,
    support: Annotated[bool, typer.Option("--support", help="Show each sentence's sources in the article.")] = False,
    as_json: options.Json = False,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Summarise each text, keeping its stance."""
    from p3.inputs import read_input

    pipeline = Pipeline(warehouse)
    summarizer = pipeline.summarizer(method, words)
    summarizer.require_model()

    def write(articles: list["Article"]) -> list[Answer]:
        texts, headlines = [each.text or "" for each in articles], [each.headline for each in articles]
        return answers.summary_answers(summarizer, texts, headlines, support)

    def describe(row: Answer) -> str:
        stanced = "{summary}\n  article {article_stance}, summary {summary_stance}, by the guide".format(**row)
        lines = ["; ".join(filter(None, (stanced if row["summary"] else "no summary", row["reason"])))]
        for each in row.get("sentences", ()):
            lines += [
                f"  {each['support']:.2f} {each['sentence']}",
                *(f"       from: {part}" for part in each["sources"]),
            ]
            lines += [f"       fault: {each['fault']}"] if each["fault"] else []
        return "\n".join(lines)

    articles = read_input(location, options.column_mapping(column), encoding, pipeline.settings)
    _answer("Summarising", articles, summarizer.at_once, write, None if as_json else describe)


def flip(
    location: options.Input,
    method: Annotated[
        str, typer.Option(help="reframe, prompted, or a baseline such as copy or autoencoder.")
    ] = "reframe",
    to: Annotated[
        Literal["left", "center", "right"] | None,
        typer.Option(case_sensitive=False, help="By default, the other side."),
    ] = None,
    whole: Annotated[
        bool, typer.Option("--article", help="Reword the text's slanted sentences, and show a diff.")
    ] = False,
    as_json: options.Json = False,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Reword each headline in the other side's framing."""
    from p3.inputs import read_input
    from p3core.flip.method import Request
    from p3core.records import OTHER_SIDE
    from tasks.collect.outlets import side_finder

    pipeline = Pipeline(warehouse)
    flipper, side_of = pipeline.flipper(method), side_finder(pipeline.warehouse, pipeline.settings)

    def write(articles: list["Article"]) -> list[Answer]:
        sides = [(article.headline, side_of(article)) for article in articles]
        requests = [Request(headline, side, to or OTHER_SIDE.get(side or "")) for headline, side in sides]
        if whole:
            return [answers.article_answer(flipper, a.text or "", r) for a, r in zip(articles, requests, strict=True)]
        return answers.flip_answers(flipper, requests)

    def describe(row: Answer) -> str:
        result = "machine-written, to the {to_side}: {flipped}" if row["flipped"] else "not flipped: {reason}"
        return f"{row['headline'] or ''}\n  {result.format(**row)}"

    articles = read_input(
        location, options.column_mapping(column), encoding, pipeline.settings, with_sides=True, by_line=not whole
    )
    shown = None if as_json else _describe_article if whole else describe
    _answer("Flipping", articles, 1 if whole else flipper.at_once, write, shown)


def _describe_article(row: Answer) -> str:
    """The sentences that changed, marked as `git diff --word-diff` does."""
    from p3core.text.diff import word_diff

    def marked(before: str, after: str) -> str:
        runs = word_diff(before, after)
        return " ".join(new if old == new else (old and f"[-{old}-]") + (new and f"{{+{new}+}}") for old, new in runs)

    changes = [(row["headline"], row["flipped_headline"])] if row["flipped_headline"] else []
    changes += [(change["before"], change["after"]) for change in row["changes"]]
    opening = f"machine-written changes, to the {row['to_side']}" if changes else f"not flipped: {row['reason']}"
    return "\n".join([opening, *(f"  {marked(*change)}" for change in changes)])


def _answer(
    step: str,
    articles: Iterator["Article"],
    batch_size: int,
    work: Callable[[list["Article"]], list[Answer]],
    describe: Callable[[Answer], str] | None,
) -> None:
    """Print a row for each article as soon as its batch is done: as JSON, or as `describe` words it."""
    from p3.terminal import plain, print_json
    from p3core.progress import progress
    from p3core.sequences import in_batches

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
