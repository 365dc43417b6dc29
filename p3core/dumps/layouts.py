"""What the columns of known corpora mean. A new layout is one more entry in LAYOUTS.

Names are compared without letter case, spaces or punctuation. Of the names that a field lists, the first that the
file has is read. A nested column such as "source.name" is compared by its whole name, and then by a shorter one: see
MAIN_KEYS and CONTAINERS.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

USUAL_NAMES = {
    "id": "id article_id uuid guid doc_id",
    "headline": "headline heading title article_title news_title head_line web_title",
    "text": "text full_text article_text body_text body article_body content article_content maintext article document",
    "excerpt": "excerpt lead_paragraph snippet description lead teaser",  # read where the text is empty
    "abstract": "abstract trail_text",  # read where the excerpt is empty too
    "excerpt_headline": "excerpt_headline",  # read where the headline is empty
    "is_excerpt": "is_excerpt",
    "outlet": "outlet outlet_name source_name news_source source publication publisher media_name name_source "
    "clean_url news_site media site source_title",
    "rating": "rating bias_rating bias_text allsides_rating bias media_bias political_bias leaning lean side label",
    "url": "url article_url link article_link web_url news_link canonical_url canonical_link",
    "date": "date published published_at published_date publish_date publication_date date_published date_publish "
    "pub_date datetime timestamp created_at web_publication_date time_published published_utc seendate",
    "authors": "authors author byline creator",
    "topic": "topic category section section_name",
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

# The part of an object that stands for all of it, best first: "headline.main" is also "headline".
MAIN_KEYS = ("main", "name", "rendered", "original", "$date", "$oid", "$numberLong", "text", "value")
# Objects that only hold a row's fields: "fields.headline" is also "headline".
CONTAINERS = {"fields", "_source", "attributes", "data", "article", "content", "node", "row", "metadata", "meta"}
# Columns that a ratings table may have besides those that are read.
ABOUT_OUTLETS = (
    "unnamed type agree disagree perc_agree confidence confidence_level editorial_review twitter rating_num "
    "rating_source side country note notes comment comments description about reasoning summary history ref fact "
    "factual_reporting credibility source_url url"
)
# Tables that are published without a header: a pattern for the first cell, and the names of their columns.
HEADERLESS = {r"N\d+": "id category subcategory title abstract url title_entities abstract_entities"}  # MIND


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
    has_sentences: bool = False  # each row is one sentence, so several rows have the same article's URL


_BABE = {"text": "text sentence", "rating": "type", "url": "news_link", "headline": ""}
_NOT_POLITICAL = ("pro-science", "satire", "conspiracy", "conspiracy-pseudoscience", "fake-news", "questionable")
_GPT = {"gpt3_summary": "gpt3_summary", "gpt35_summary": "gpt35_summary"}

USUAL = Layout("usual names", "")
RATINGS = Layout(
    "ratings",
    "",
    {
        "outlet": USUAL_NAMES["outlet"] + " name site_name news_outlet source_url_normalized",
        "domain": "domain source_domain source_url_normalized website home_page site_url source_url url link",
    },
    holds="ratings",
    spellings={"rating": dict.fromkeys(_NOT_POLITICAL, "none")},  # Media Bias/Fact Check's other categories
)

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
    Layout("babe", "news_link outlet type label_opinion", _BABE, has_sentences=True),
    Layout("mbic", "news_link outlet type label_bias", _BABE, has_sentences=True),
    # Its summaries are a model's, and many are unfaithful, so they are no references.
    Layout("factuality", "document summary system is_faithful", {"reference": ""}),
    Layout("cnndm", "article highlights", _GPT),
    Layout("xsum", "document summary", _GPT),
    USUAL,
    Layout(
        "allsides-ratings",
        "bias allsides_url",
        {"outlet": "outlet name news_source source unnamed", "domain": "url"},
        holds="ratings",
    ),
    RATINGS,
)
