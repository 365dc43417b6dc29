"""Dates, shares, counts and labels as a page or a chart shows them."""

import datetime as dt


def day(date: dt.date | None) -> str:
    return f"{date.day} {date:%b %Y}" if date else "undated"


def percent(share: float) -> str:
    return f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}"


def counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def shortened(text: str, length: int) -> str:
    """The text cut to `length`, on one line and without control characters, which SVG cannot hold."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return line if len(line) <= length else f"{line[:length].rsplit(' ', 1)[0][: length - 1]}…"


def is_web_address(url: str | None) -> bool:
    """Whether the URL is http(s), and so safe to link to. A `javascript:` link would run code."""
    return (url or "").lower().startswith(("http://", "https://"))
