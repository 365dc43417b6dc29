"""The text of a piece of HTML, such as a feed's or a news API's description of an article."""

import re

from lxml import etree

_BLOCKS = ("p", "div", "br", "li", "tr", "td", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")
_READ_ON = re.compile(r"\W*(?:(?:read )?(?:the )?full (?:story|article)|read (?:more|on)|continue reading)\W*", re.I)


def paragraphs_in(markup: str) -> list[str]:
    """The paragraphs of the HTML, without scripts, figures, and links that only say "Read more"."""
    root = etree.HTML(f"<body>{' '.join(markup.split())}".encode(), etree.HTMLParser(encoding="utf-8"))
    etree.strip_elements(root, "script", "style", "figure", etree.Comment, with_tail=False)
    for link in list(root.iter("a")):
        if _READ_ON.fullmatch("".join(link.itertext())[:80]) and not (link.tail or "").strip(" .»→"):
            link.clear()
    pieces = []
    for event, element in etree.iterwalk(root, ("start", "end")):
        pieces += ["\n" if element.tag in _BLOCKS else "", (element.text if event == "start" else element.tail) or ""]
    return [" ".join(words) for line in "".join(pieces).splitlines() if (words := line.split())]
