"""How one wording of a text differs from another."""

from collections.abc import Iterator
from difflib import SequenceMatcher


def word_diff(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Runs of words, each as it was and as it is. The two are equal where nothing changed."""
    old, new = before.split(), after.split()
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        yield " ".join(old[start:end]), " ".join(new[new_start:new_end])
