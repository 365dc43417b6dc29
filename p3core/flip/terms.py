"""Candidates that use a side's own term for a contested thing. The terms in terms.tsv are model-written.

The flipper learned from headlines, and seldom finds a safe edit in an article's long sentence.
There, only these are tried.
"""

import csv
import re
from functools import cache
from pathlib import Path

_VOWEL_SOUND = re.compile(r"(?i)(?!one|uni[^nm]|us[eu]|eu)[aeiou]|hon|hour")


@cache
def _terms() -> tuple[re.Pattern[str], dict[str, dict[str, str]]]:
    """A pattern for every known wording, the longest first, and each one's row."""
    with Path(__file__).with_name("terms.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    known = {each.lower(): row for row in reversed(rows) for each in (row["center"], *row["others"].split("; "))}
    wordings = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    return re.compile(rf"(?i)(?<![\w-])(an? )?({wordings})(?![\w-])"), known


def swaps(text: str, to_side: str) -> list[str]:
    """The text with one term in the side's wording, for each term and each such wording."""
    (pattern, known), found = _terms(), []
    for term in pattern.finditer(text):
        wordings = known.get(term[2].lower(), {}).get(to_side, "").split("; ")
        for wording in () if term[2].lower() in map(str.lower, wordings) else filter(None, wordings):
            new = f"{('an ' if _VOWEL_SOUND.match(wording) else 'a ') if term[1] else ''}{wording}"
            found.append(
                text[: term.start()] + (new if term.start() else new[0].upper() + new[1:]) + text[term.end() :]
            )
    return found
