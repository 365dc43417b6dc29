"""An article's prose: its paragraphs and sentences, without what the outlet's site prints round them."""

import re
from itertools import pairwise

import sentencex

# A blank line ends a paragraph, and so does a line that ends a sentence. Other line ends are only wrapping.
_PARAGRAPH_END = re.compile(r"\n(?:[ \t]*\n\s*|(?<=[.!?\"”…]\n)(?![a-z]))")
_SENTENCE_END = re.compile(r"[.!?][\"”’')\]]{0,3}$")
_CUT_OFF = re.compile(r"(?:\.\.\.|…)\]?$")
_FURNITURE_START = re.compile(
    r"[\W_]{0,4}(?:advertisement|sign up|subscribe|follow (?:us|him|her|@|the \w+ on|\w+ \w+ on)|copyright|click here"
    r"|read (?:more|or share|next|also)|(?:related|more|watch|see also|also see|graphic|video|photos?)(?: \w+)? ?[:-]"
    r"|story continue|share this|newsletter|editor.s note|photo(?:graph)? by|photographer:|enlarge this image"
    r"|(?:additional )?reporting by|the (?:opinions|views) expressed|this (?:story|article|post) (?:has been|was) )"
)
_FURNITURE_PHRASES = (
    "contributed to this", "contributed reporting", "getty images", "ap photo", "reuters photo", "file photo",
    "(photo", "toggle caption", "your inbox", "privacy policy", "all rights reserved", "on twitter @",
    "twitter at @", "be reached at", "©",
)  # fmt: skip
# Video players, galleries and share buttons, flattened into paragraphs of any length.
_WIDGETS = ("JUST WATCHED", "Hide Caption", "Story highlights", "Facebook Twitter", "Photograph: ", "autoplay autoplay")
MIN_PROSE_SHARE = 0.2
_MAX_FURNITURE_LENGTH = 400
_TITLES = (" Ms.", " Govs.", " Atty.", " Amb.")  # which the splitter takes for a sentence's end
_MAX_SENTENCE_LENGTH = 500
_SINGLE_MARKS = re.compile(r"[‘()\[\]]|(?<!\w)['’]|['’](?!\w)")
_MAX_LABEL_WORDS = 12  # a line this short that ends no sentence is a byline, subhead or button
# "WASHINGTON (Reuters) - ", "(CNN) ", "BECKLEY, W.Va. — "
_DATELINE = re.compile(
    r"(?:[A-Z][\w.,'/ ]{0,50})?\((?:AP|AFP|UPI|CNN\w{0,9}|Reuters)\) ?(?:[-–—]{1,2} ?)?"
    r"|[A-Z][A-Z. ]{3,30}(?:, [A-Z][\w. ]{1,20})? ?(?:\([\w ]{2,30}\) ?)?(?:[–—]|--|- ) ?"
)


def all_paragraphs(text: str) -> list[str]:
    return [part for part in map(str.strip, _PARAGRAPH_END.split(text)) if part]


def paragraphs(text: str) -> list[str]:
    """The paragraphs that an author wrote. A text that would lose most of itself, such as a list, is kept whole."""
    everything = all_paragraphs(text)
    kept = [part for part in everything if not _is_furniture(part)]
    if sum(map(len, kept)) < MIN_PROSE_SHARE * sum(map(len, everything)):
        kept = everything
    for index, part in enumerate(kept[:3]):
        if dateline := _DATELINE.match(part):
            kept[index] = part[dateline.end() :] or part
    return kept


def split_sentences(paragraph: str) -> list[str]:
    found: list[str] = []
    for part in sentencex.segment("en", " ".join(paragraph.split())):
        for piece in filter(None, map(str.strip, _without_runaway(part))):
            found.append(f"{found.pop()} {piece}" if found and found[-1].endswith(_TITLES) else piece)
    return found


def _without_runaway(part: str) -> list[str]:
    """The splitter keeps a quotation whole, so a mark that is never closed joins all the sentences after it."""
    if len(part) <= _MAX_SENTENCE_LENGTH:
        return [part]
    bare = _SINGLE_MARKS.sub(" ", part)
    bare = re.sub('["“”]', " ", bare) if has_open_quotation(part) else bare
    starts, done = [], 0
    for piece in filter(None, map(str.strip, sentencex.segment("en", bare))):
        done = bare.index(piece, done) + len(piece)
        starts.append(part.rfind(" ", 0, done - len(piece)) + 1)
    return [part[start:end] for start, end in pairwise([0, *starts[1:], len(part)])]


def has_open_quotation(text: str) -> bool:
    return bool(sum(map(text.count, '“”"')) % 2)


def sentences(text: str) -> list[str]:
    """The author's sentences, without a last one that an excerpt cuts off."""
    return without_cut_off_excerpt([each for paragraph in paragraphs(text) for each in split_sentences(paragraph)])


def without_cut_off_excerpt(parts: list[str]) -> list[str]:
    return parts[:-1] if len(parts) > 1 and _CUT_OFF.search(parts[-1]) else parts


def is_finished(sentence: str) -> bool:
    return bool(_SENTENCE_END.search(sentence[-4:])) and not _CUT_OFF.search(sentence[-4:])


def is_widget(paragraph: str) -> bool:
    return any(map(paragraph.__contains__, _WIDGETS))


def is_marked_furniture(paragraph: str) -> bool:
    """Whether it has the words of a credit, a promotion or a widget."""
    if is_widget(paragraph):
        return True
    if len(paragraph) > _MAX_FURNITURE_LENGTH:
        return False
    lower = paragraph.lower()
    return bool(_FURNITURE_START.match(lower)) or any(map(lower.__contains__, _FURNITURE_PHRASES))


def _is_furniture(paragraph: str) -> bool:
    is_short = len(paragraph) <= _MAX_FURNITURE_LENGTH and paragraph.count(" ") < _MAX_LABEL_WORDS
    return (is_short and not _SENTENCE_END.search(paragraph[-4:])) or is_marked_furniture(paragraph)
