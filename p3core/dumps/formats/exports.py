"""What the exports of newspaper databases share."""

import re
from typing import Any

from p3core.dumps.table import Row

_COUNT = re.compile(r"\d[\d,.]{0,8}")


def export_row(position: int, cells: dict[str, Any], paragraphs: list[str], length: str, fault: str | None) -> Row:
    """`length` is the database's count, such as "640 words". A text far short of it is only the article's lead."""
    text = "\n\n".join(paragraphs)
    n_words = int(re.sub(r"\D", "", count[0])) if (count := _COUNT.search(length)) else 0
    return Row(position, cells | {"text": text, "is_excerpt": len(text.split()) < n_words / 2}, fault)
