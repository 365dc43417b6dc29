"""Who in a headline belongs to which side's camp. A small model does not know, and most slant depends on it."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

# "Trump critic" and "anti-Trump" name someone of no known camp, and the Democratic Republic is a country.
_NOT_A_MEMBER = r"(?!-\w|(?:['’]s)? (?i:critic|accuser|rival|opponent|foe|shooter|prosecutor|judge|republic)s?\b)"


class Actor(NamedTuple):
    start: int  # in characters
    end: int
    camp: str


def actors(headline: str) -> list[Actor]:
    return [Actor(*found.span(), str(found.lastgroup)) for found in _pattern().finditer(headline)]


@cache
def _pattern() -> re.Pattern[str]:
    def spelt(entries: str) -> list[str]:
        return [re.escape(entry.strip()).replace("'", "['’]") for entry in entries.split(",")]

    camps = []
    for camp, members in tomllib.loads(Path(__file__).with_name("camps.toml").read_text("utf-8")).items():
        names = [f"{name[0]}(?i:{name[1:]})" if name != "ICE" else name for name in spelt(members["names"])]
        groups = [f"(?i:{group})" for group in spelt(members["groups"])]
        camps.append(f"(?P<{camp}>{'|'.join(sorted(names + groups, key=len, reverse=True))})")
    return re.compile(rf"(?<![\w-])(?:{'|'.join(camps)})\b{_NOT_A_MEMBER}")
