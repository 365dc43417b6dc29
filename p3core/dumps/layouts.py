"""What the columns of known corpora mean. A new layout is one more entry in LAYOUTS.

Names are compared without letter case, spaces or punctuation. Of the names that a field lists, the first that the
file has is read.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

USUAL_NAMES = {
    "id": "id article_id uuid guid doc_id",
    "headline": "headline heading title article_title news_title head_line",
    "text": "text full_text article_text body article_body content article_content maintext article document",
    "excerpt": "excerpt snippet description lead teaser",  # read where the text is empty
    "excerpt_headline": "excerpt_headline",  # read where the headline is empty
    "is_excerpt": "is_excerpt",
    "outlet": "outlet outlet_name source_name news_source source publication publisher media_name media site",
    "rating": "rating bias_rating bias_text allsides_rating bias media_bias political_bias leaning lean side label",
    "url": "url article_url link article_link web_url",
    "date": "date published published_at published_date publish_date publication_date date_published date_publish "
    "pub_date datetime timestamp created_at",
    "authors": "authors author byline",
    "topic": "topic category section",
    "event_id": "event_id story_id cluster_id event",
    "event_title": "event_title story_title event_name event",
    "event_summary": "event_summary story_summary",
    "event_date": "event_date story_date",
    "event_url": "event_url story_url",
    "reference": "reference_summary reference highlights summary",
    "domain": "domain source_domain",
    "human_stance": "human_stance",
}
FIELDS = tuple(USUAL_NAMES)
REFERENCES = {"reference": "reference", "gpt3_summary": "gpt-3", "gpt35_summary": "gpt-3.5"}  # field: its source


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    signature: str  # the columns that a file must have to be in this layout
    names: Mapping[str, str] = field(default_factory=dict)  # where it differs from USUAL_NAMES; "" reads no column
    holds: Literal["articles", "ratings", "annotations"] = "articles"
    nested: str | None = None  # the column that holds a row's several articles
    spellings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # per field, codes and their meanings
    rating_in_name: str | None = None  # a pattern whose group finds the rating in the file's name
    day_first: bool | None = None
    only_with: str | None = None  # the unread columns that it may have; None allows any


_GPT = {"gpt3_summary": "gpt3_summary", "gpt35_summary": "gpt35_summary"}

LAYOUTS = (
    Layout("moka", "event_id headline text human_stance"),
    Layout("allsides-events", "event_id event_title outlet rating headline text is_excerpt"),
    Layout(
        "baly",
        "source source_url title content_original",
        {"text": "content_original"},
        spellings={"rating": {"0": "left", "1": "center", "2": "right"}},
        day_first=False,
    ),
    Layout(
        "neus",
        "issue roundup news",
        {
            "event_id": "id",
            "event_title": "issue",
            "event_summary": "roundup",
            "event_url": "link",
            "rating": "stance_specific stance",
            "url": "newsLink",
            "excerpt": "newBody newsBody",
        },
        nested="news",
    ),
    Layout(
        "webis",
        "story_id bias original_title original_body",
        {"headline": "original_title", "text": "original_body", "excerpt_headline": "title", "excerpt": "body"},
    ),
    Layout(
        "qbias",
        "title heading source text bias_rating",
        {"id": "id unnamed", "event_title": "title", "text": "", "excerpt": "text"},
    ),
    Layout("bignews", "title text url source html", rating_in_name=r"(?i)BIGNEWS[a-z]*_(left|center|right)[^/]*$"),
    Layout(
        "basil",
        "triplet-uuid body-paragraphs",
        {"text": "body-paragraphs", "event_id": "triplet-uuid", "event_title": "main-event"},
        spellings={"outlet": {"fox": "Fox News", "hpo": "HuffPost", "nyt": "New York Times"}},
    ),
    Layout("basil-annotations", "article-level-annotations", holds="annotations"),
    # Its summaries are a model's, and many are unfaithful, so they are no references.
    Layout("factuality", "document summary system is_faithful", {"reference": ""}),
    Layout("cnndm", "article highlights", _GPT),
    Layout("xsum", "document summary", _GPT),
    Layout("usual names", ""),
    Layout(
        "allsides-ratings",
        "bias allsides_url",
        {"outlet": "outlet name news_source source unnamed", "domain": "url"},
        holds="ratings",
    ),
    # `only_with` keeps a file of articles whose text column has an unusual name from passing as a table of ratings.
    Layout(
        "ratings",
        "",
        {"outlet": USUAL_NAMES["outlet"] + " name", "domain": "domain source_domain website home_page url"},
        holds="ratings",
        only_with="unnamed type agree disagree confidence rating_num rating_source side country note notes",
    ),
)
