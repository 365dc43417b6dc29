"""Cutting a portal's page down to its one article, and putting that article's body in one place."""

import re

from lxml.html import HtmlElement

from p3core.scrape.portal_text import PROSE_CHARS, prose_paragraphs, share_found, text_of

_HIDING_STYLE = re.compile(r"display ?: ?none|visibility ?: ?hidden", re.I)
_FURNITURE = re.compile(
    r"related|recommend|comment|author|bio\b|byline|promo|newsletter|subscri|footer|caption|credit|share|social|aside"
    r"|sidebar|widget|teaser|card|\bads?\b|advert|sponsor|disclaim|figure|header|embed|nav|summary|donat|cta",
    re.I,
)
_HEADINGS = ("h1", "h2", "h3", "h4")


def card_lines(tree: HtmlElement) -> list[set[str]]:
    """For each card that leads to another page: its linked heading, and the one or two paragraphs that follow it."""
    cards: list[set[str]] = []
    room = 0
    for element in tree.iter("p", *_HEADINGS):
        if element.tag != "p":
            room = 2 if element.tag != "h1" and _is_linked(element) else 0
            cards += [{text_of(element)}] if room else []
        elif room:
            cards[-1].add(text_of(element))
            room -= 1
    return cards


def drop_hidden(tree: HtmlElement) -> None:
    """Remove hidden elements. Long ones stay if no prose is visible, because a script then reveals the article."""
    hidden = {
        element
        for element in tree.xpath("//body//*[@style or @hidden][not(.//h1)]")
        if _HIDING_STYLE.search(element.get("style", "")) or ("hidden" in element.attrib and not _in_article(element))
    }
    around = tree.xpath("(//h1)[1]/ancestor::*")[::-1]
    box = next((each for each in around if len(each.findall(".//p")) > 1), tree)
    paragraphs = box.xpath(".//p[not(ancestor::footer | ancestor::aside | ancestor::nav)]")
    n_shown = sum(len(text_of(p)) for p in paragraphs if hidden.isdisjoint((p, *p.iterancestors())))
    for element in hidden:
        if n_shown >= 2 * PROSE_CHARS or len(text_of(element)) < 2 * PROSE_CHARS:
            element.drop_tree()


def join_posts(tree: HtmlElement, is_live: bool) -> None:
    """Makes one article of the posts of a live blog, which share a parent and have no headline or page of their own."""
    by_parent: dict[HtmlElement, list[HtmlElement]] = {}
    for article in tree.iter("article"):
        headings = list(article.iter(*_HEADINGS))
        if article.find(".//p") is not None and not any(h.tag == "h1" or _is_linked(h) for h in headings):
            by_parent.setdefault(article.getparent(), []).append(article)
    parent, posts = max(by_parent.items(), key=lambda item: len(item[1]), default=(tree, []))
    has_heading = parent.find("h1") is not None or parent.find("header//h1") is not None
    if len(posts) < 2 or not (is_live or (has_heading and not _is_furniture(posts[0]))):
        return
    for post in posts:
        post.tag = "div"
        post.attrib.clear()
    parent.tag = "article"
    parent.set("class", "article-body")


def drop_other_articles(tree: HtmlElement, headline: str | None, excerpt: str | None) -> str | None:
    """On a page of several articles, keeps the one that fits the headline and excerpt, and returns its heading."""
    headings = {}
    for article in tree.iter("article"):
        heading = next(article.iter("h1", "h2"), None)
        if heading is not None and next(heading.iterancestors("article")) is article and prose_paragraphs(article):
            headings[article] = text_of(heading)
    if len(headings) < 2:
        return None
    excerpt = excerpt and excerpt[:1000]
    fit = {a: share_found(headline, headings[a]) + share_found(excerpt, a.text_content()) for a in headings}
    best = max(fit, key=fit.__getitem__)
    if fit[best] < 0.6:
        return None
    family = {best, *best.iterancestors("article"), *best.iter("article")}
    for article in headings.keys() - family:
        article.drop_tree()
    return headings[best] if best.find(".//h1") is not None else None


def join_sections(tree: HtmlElement, text: str) -> bool:
    """Moves the sections of a body into the one that `text` came from. Returns whether `text` lacked any."""
    openings = {line[:PROSE_CHARS] for line in map(" ".join, map(str.split, text.splitlines()))}
    taken: dict[HtmlElement, int] = {}
    for paragraph in prose_paragraphs(tree):
        parent = paragraph.getparent()
        taken[parent] = taken.get(parent, 0) + (text_of(paragraph)[:PROSE_CHARS] in openings)
    if not any(taken.values()):
        return False
    main = max(taken, key=taken.__getitem__)
    sections = [section for section in taken if _is_same_body(section, main)]
    if all(taken[section] for section in sections):
        return False
    children = [child for section in sections for child in section]
    main.extend(children)
    return True


def _is_same_body(section: HtmlElement, main: HtmlElement) -> bool:
    """Whether `section` continues the body `main`: same tag and depth, and either the same class or adjacent."""
    paths = [[each, *each.iterancestors()] for each in (section, main)]
    articles = [next((each for each in path if each.tag in ("article", "main")), None) for path in paths]
    if section.tag != main.tag or len(paths[0]) != len(paths[1]) or articles[0] is not articles[1]:
        return False
    names = [(each.get("itemprop") or each.get("class") or "").split()[:1] for each in (section, main)]
    if names[0] and names[0] == names[1]:
        return True
    apart = [(own, other) for own, other in zip(*paths, strict=True) if own is not other]
    is_beside = len(apart) <= 2 and all(own.tag == other.tag and not _is_furniture(own) for own, other in apart)
    return not apart or (is_beside and articles[0] is not None and len(section.findall("p")) > 1)


def _is_furniture(element: HtmlElement) -> bool:
    return bool(_FURNITURE.search(f"{element.get('class', '')} {element.get('id', '')}"))


def _is_linked(heading: HtmlElement) -> bool:
    return any(not href.startswith("#") for href in heading.xpath(".//a/@href | ancestor::a/@href"))


def _in_article(element: HtmlElement) -> bool:
    return next(element.iterancestors("article"), None) is not None
