"""Scores p3's article extraction beside plain trafilatura's, on pages whose true text is known.

    python benchmarks/extraction.py portals-aeb.tar.xz portals-us.tar.xz

The first archive is scrapinghub/article-extraction-benchmark, and the second holds test pages of flairNLP/fundus.
Bodies are compared as in the first: over 4-word shingles, with precision averaged over the pages that gave any text
and recall over all pages. A page that p3 refuses counts as empty.
All the pages had a say in which of trafilatura's modes p3 uses, so no figure here is strictly held out.
"""

import argparse
import json
import re
import tarfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import trafilatura

from p3core.records import Article
from p3core.scrape.portal import Fault, extract_article
from p3core.text.dates import parse_date

Case = tuple[bytes, Article]  # a page, and what it truly holds


@dataclass(frozen=True)
class BodyScore:
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def read_archive(path: Path) -> dict[str, bytes]:
    with tarfile.open(path) as archive:
        return {Path(member.name).name: file.read() for member in archive if (file := archive.extractfile(member))}


def aeb_cases(path: Path) -> list[Case]:
    files = read_archive(path)
    truths = sorted(json.loads(files["ground-truth.json"]).items())
    return [(files[f"{key}.html"], Article(key, 1, text=true["articleBody"], url=true["url"])) for key, true in truths]


def fundus_cases(path: Path) -> list[Case]:
    """A publisher's JSON has one entry for each version of its layout, in the order of its pages' dates."""
    files, cases = read_archive(path), []
    for publisher in sorted(name.removesuffix(".json") for name in files if name.endswith(".json")):
        pages = sorted(name for name in files if name.startswith(f"{publisher}_"))
        for name, true in zip(pages, json.loads(files[f"{publisher}.json"]).values(), strict=True):
            sections = [line for part in true["body"]["sections"] for line in part["headline"] + part["paragraphs"]]
            text, authors = "\n".join(true["body"]["summary"] + sections), "; ".join(true.get("authors", []))
            date = parse_date(true.get("publishing_date"))
            cases.append((files[name], Article(name, 1, true.get("title"), text, authors=authors, date=date)))
    return cases


def plain_trafilatura(content: bytes, url: str | None) -> Article | Fault:
    """Its defaults, except that readers' comments are left out and metadata is asked for."""
    found = trafilatura.bare_extraction(content, url, include_comments=False, with_metadata=True)
    if not isinstance(found, trafilatura.settings.Document):
        return Fault("no_body", "nothing was extracted")
    return Article("", 1, found.title, found.text, authors=found.author, date=parse_date(found.date))


def shingles(text: str | None) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text or "")
    return Counter(tuple(words[start : start + 4]) for start in range(max(1, len(words) - 3)) if words)


def score_bodies(cases: list[Case], results: list[Article | Fault]) -> BodyScore:
    precisions, recalls = [], []
    for (_, true), result in zip(cases, results, strict=True):
        wanted, found = shingles(true.text), shingles(result.text if isinstance(result, Article) else None)
        shared = (wanted & found).total()
        precisions += [shared / found.total()] if found else []
        recalls += [shared / wanted.total()] if wanted else []
    return BodyScore(fmean(precisions or [0]), fmean(recalls))


def agreement(cases: list[Case], results: list[Article | Fault], field: str) -> str:
    """On how many pages a field has the true words, whatever their case and order."""

    def words(record: Article | Fault) -> list[str]:
        return sorted(re.findall(r"\w+", str(getattr(record, field, None) or "").casefold()))

    hits = [words(true) == words(result) for (_, true), result in zip(cases, results, strict=True) if words(true)]
    return f"{field} {sum(hits)}/{len(hits)}" if hits else ""


def report(name: str, cases: list[Case]) -> None:
    print(f"{name}, {len(cases)} pages")
    methods: dict[str, Callable[[bytes, str | None], Article | Fault]]
    methods = {"p3": extract_article, "trafilatura": plain_trafilatura}
    for method, extract in methods.items():
        extract(cases[0][0], None)  # the first call compiles patterns
        start = time.process_time()
        results = [extract(content, true.url) for content, true in cases]
        milliseconds = 1000 * (time.process_time() - start) / len(cases)
        body = score_bodies(cases, results)
        refused = dict(Counter(result.outcome for result in results if isinstance(result, Fault)))
        print(
            f"  {method:12} F1 {body.f1:.3f}  precision {body.precision:.3f}  recall {body.recall:.3f}",
            f"{milliseconds:.1f} ms a page",
            f"refused {refused or 0}",
            *filter(None, (agreement(cases, results, field) for field in ("headline", "authors", "date"))),
            sep="  ",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("aeb", type=Path, help="the archive of article-extraction-benchmark")
    parser.add_argument("fundus", type=Path, help="the archive of fundus pages")
    arguments = parser.parse_args()
    cases = aeb_cases(arguments.aeb)
    report("article-extraction-benchmark", cases)
    report("the half that p3's rules were written on", cases[::2])
    report("the other half", cases[1::2])
    report("fundus, US publishers", fundus_cases(arguments.fundus))


if __name__ == "__main__":
    main()
