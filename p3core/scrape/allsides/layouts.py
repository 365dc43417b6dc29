"""Where AllSides keeps each field, era by era, as CSS selectors. A redesign of the site is one more entry here."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class StoryLayout:
    """A page is a story of this layout if it holds `marker`, a title and a date line. Layouts are tried in order."""

    period: str
    marker: bytes  # tells the eras apart without parsing
    within: tuple[bytes, bytes]  # only what lies between these two is parsed
    title: str
    date: str
    summary: str
    topic: str
    card: str
    # The rest are looked up inside a card.
    headline: str
    link: str
    outlet: str
    rating_image: str
    excerpt: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ListLayout:
    """`date` and `topic` are looked up in a story's row: the largest element that links to that story alone."""

    period: str
    within: tuple[bytes, bytes]
    link: str
    date: str
    topic: str


STORY_LAYOUTS = (
    StoryLayout(
        period="since November 2025",
        marker=b"Headline Roundup",
        within=(b"<main", b"</main>"),
        title="main > h1",
        date='main > p:has(+ h1):-soup-contains("Headline Roundup")',
        summary="main > div.editor-content",
        topic='a[href*="/topics/"]:-soup-contains("News and Information about")',
        card="div:has(> div.global-bias-label)",
        headline=":scope > a[id^=News-Item--]",
        link=":scope > a[id^=News-Item--]",
        outlet=":scope > a[id^=News-Item--] + * p",
        rating_image="img.news-source-bias-image",
        excerpt="div.editor-content",
    ),
    StoryLayout(
        period="2018 to 2021",
        marker=b"feature-thumbs",
        within=(b"<h1", b"</body>"),
        title="h1.taxonomy-heading",
        date="h1.taxonomy-heading + * span.date-display-single",
        summary="div.story-id-page-description",
        topic="div.feature-thumbs div.news-topic a",
        card="div.feature-thumbs",
        headline="div.news-title a",
        link="div.news-title a",
        outlet="div.news-source",
        rating_image="div.bias-image img",
        excerpt="div.news-body",
    ),
    StoryLayout(
        period="2022 to August 2025",
        marker=b"story-id-page-description",
        within=(b"<h1", b"</body>"),
        title="h1",
        date="span.date-display-single",
        summary="div.story-id-page-description",
        topic='.news-topic a, .page-tags a[href*="/topics/"]',
        card="div.featured-coverage div.news-item",
        headline="a.news-title",
        link="a.external-link",
        outlet="div.news-source",
        rating_image='img[alt*="Bias Rating"]',
        excerpt=".news-body, .body-contents",
    ),
)

LIST_LAYOUTS = (
    ListLayout(
        period="2022 to August 2025",
        within=(b"<table", b"</table>"),
        link='td.views-field-name a[href*="/story/"]',
        date="span.date-display-single",
        topic="td.views-field-field-story-topic",
    ),
    ListLayout(
        period="since November 2025",
        within=(b"<main", b"</main>"),
        link='main a[href*="/story/"]',
        date="time",
        topic='a[href*="/topics/"]',
    ),
)

RATINGS_MARKER = b"source-title"
RATINGS_OUTLET = "td.source-title"
RATINGS_IMAGE = "td.views-field-field-bias-image img"
NEWS_PAGE_LINK = "a[id^=Read-Full-Story--]"
