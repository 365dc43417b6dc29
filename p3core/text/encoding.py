"""Telling UTF-8 with a few stray bytes from text in another encoding."""


def is_mostly_utf8(content: bytes) -> bool:
    """Whether at least half of the characters beyond ASCII are valid UTF-8."""
    text = content.decode(errors="replace")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")
