"""Records from a page that was saved or archived, whichever site it is from."""

from p3core.records import BareEvent, Record, Reject
from p3core.scrape.allsides import is_allsides, parse_list, parse_ratings, parse_story
from p3core.scrape.portal import Fault, extract_article


def read_page(
    content: bytes, origin: str, url: str | None = None, position: int = 1, content_type: str | None = None
) -> list[Record]:
    """A story's articles, a table's ratings, a portal's article, or one Reject that says why there is none.

    Articles and rejects carry `position`, the page's place in `origin`. Ratings carry their row in the table.
    """
    if story := parse_story(content, origin, url):
        for article in story.articles:
            article.position = position
        return [*story.articles] or [BareEvent(origin, position, story.event)]
    if ratings := parse_ratings(content, origin):
        return [*ratings]
    if is_allsides(content, url):
        is_list = b"Headline Roundups | AllSides" in content and parse_list(content, url)
        what = "a list of stories, which holds no articles" if is_list else "neither a story nor a ratings table"
        return [Reject(origin, position, f"this AllSides page is {what}")]
    result = extract_article(content, url, content_type=content_type)
    if isinstance(result, Fault):
        return [Reject(origin, position, str(result))]
    result.origin, result.position = origin, position
    return [result]
