"""AllSides pages, feeds and portal pages of invented, model-written news, and a web of loopback sites to serve them.

web = Web(make_site)
web.publish(sample_stories())
scrape_sources(run, web.settings(), Scope())  # or write web.toml() to p3.toml
"""

import datetime as dt
import json
import tomllib
from dataclasses import dataclass
from html import escape
from pathlib import Path

import msgspec

from tasks.common.settings import Settings

OUTLETS = {"Quay Courier": "left", "Tarn Ledger": "center", "Harbour Sentinel": "right"}
FIRST_DAY = dt.date(2024, 3, 1)
NEW_LIST, OLD_LIST, RATINGS = "/recent-headline-roundups", "/headline-roundups", "/media-bias/ratings"


@dataclass
class Piece:
    """An article. `Web.publish` gives it a URL unless it has one."""

    outlet: str
    rating: str | None
    headline: str
    paragraphs: list[str]
    date: dt.date
    url: str | None = None


@dataclass
class Story:
    slug: str
    title: str
    date: dt.date
    pieces: list[Piece]
    summary: str = "The council voted, and outlets differed on what it meant."

    @property
    def path(self):
        return f"/story/{self.slug}"


def piece(number, outlet="Quay Courier"):
    """Articles differ in every paragraph, so none is taken for another's duplicate."""
    paragraphs = [
        f"The council of district {number} voted to pay for night ferry {line}, the {outlet} learned from the "
        "harbour master, who expects the first crossing in May."
        for line in range(8)
    ]
    headline = f"District {number} backs night ferry, {outlet} finds"
    return Piece(outlet, OUTLETS.get(outlet), headline, paragraphs, FIRST_DAY + dt.timedelta(number))


def stories(numbers):
    """Story n is dated n days after FIRST_DAY, and has an article from each of OUTLETS."""
    return [
        Story(f"ferry-{n}", f"Ferry {n} approved", FIRST_DAY + dt.timedelta(n), [piece(n, name) for name in OUTLETS])
        for n in numbers
    ]


def sample_stories():
    """The package's sample: events that differ in subject, for tests that group, summarise or flip."""
    found = {}
    for line in (Path(__file__).parents[1] / "p3" / "sample" / "news.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        date, paragraphs = dt.date.fromisoformat(row["date"]), list(filter(None, row["text"].splitlines()))
        story = found.setdefault(row["event_id"], Story(row["event_id"], row["event_title"], date, []))
        story.summary = row.get("event_summary") or story.summary
        story.pieces.append(Piece(row["outlet"], row["rating"], row["headline"], paragraphs, date))
    return list(found.values())


def page(body, title="News", head=""):
    return f"<!doctype html><html><head><title>{escape(title)}</title>{head}</head><body>{body}</body></html>"


def prose(paragraphs):
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)


def article_markup(piece):
    return f'<article><h1>{escape(piece.headline)}</h1><div class="body">{prose(piece.paragraphs)}</div></article>'


def portal_page(piece, body=None, **json_ld):
    item = {"@context": "https://schema.org", "@type": "NewsArticle", "headline": piece.headline}
    item |= {"datePublished": str(piece.date), "author": {"@type": "Person", "name": "Ines Varga"}, **json_ld}
    head = f'<script type="application/ld+json">{json.dumps(item)}</script>'
    head += f'<meta property="og:site_name" content="{escape(piece.outlet)}">'
    return page(body or article_markup(piece), piece.headline, head)


def feed(pieces):
    items = "".join(
        f"<item><title>{escape(p.headline)}</title><link>{escape(p.url or '')}</link>"
        f"<description>{escape(p.paragraphs[0])}</description>"
        f"<pubDate>{p.date:%a, %d %b %Y} 12:00:00 GMT</pubDate></item>"
        for p in pieces
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


def story_page(story):
    cards = "".join(
        f"""<div><div class="global-bias-label">From the Center</div>
        <a id="News-Item--{number}" href="{escape(p.url or "")}">{escape(p.headline)}</a>
        <div><p>{escape(p.outlet)}</p>{_rating_image(p.rating)}</div>
        <div class="editor-content">{prose(p.paragraphs[:1])}</div></div>"""
        for number, p in enumerate(story.pieces)
    )
    return _allsides(f"""<p>Headline Roundup • {story.date:%B %d, %Y}</p><h1>{escape(story.title)}</h1>
        <div class="editor-content">{prose([story.summary])}</div><div>{cards}</div>""")


def list_page(stories):
    """Today's list, which is not known to show dates."""
    return _allsides("".join(f'<div><h2><a href="{s.path}">{escape(s.title)}</a></h2></div>' for s in stories))


def old_list_page(stories):
    rows = "".join(
        f'<tr><td class="views-field-name"><a href="{s.path}">{escape(s.title)}</a></td>'
        f'<td><span class="date-display-single">{s.date}</span></td></tr>'
        for s in stories
    )
    return _allsides(f"<table>{rows}</table>")


def news_page(url):
    return _allsides(f'<a id="Read-Full-Story--a" href="{escape(url)}">Read Full Story</a>')


def ratings_page(ratings):
    rows = "".join(
        f'<tr><td class="source-title"><a>{escape(outlet)}</a></td>'
        f'<td class="views-field-field-bias-image">{_rating_image(rating)}</td></tr>'
        for outlet, rating in ratings.items()
    )
    return _allsides(f"<table>{rows}</table>")


def _rating_image(rating):
    return f'<img class="news-source-bias-image" alt="AllSides Media Bias Rating: {rating.title()}">' if rating else ""


def _allsides(main):
    return page(f"<main>{main}</main>", "News | AllSides")


class Web:
    """AllSides, and a portal with a feed for each outlet, each on a loopback port of its own."""

    def __init__(self, make_site):
        self.allsides = make_site()
        self.portals = {}
        self.stories = []
        self._make_site = make_site

    def publish(self, stories, per_page=3, old_list=False):
        """Adds the stories to AllSides, and their articles to the portals and feeds."""
        self.stories = sorted([*self.stories, *stories], key=lambda story: story.date, reverse=True)
        for story in stories:
            for number, each in enumerate(story.pieces):
                if each.outlet not in self.portals:
                    self.portals[each.outlet] = self._make_site()
                url = self.portals[each.outlet].serve(f"/2024/{story.slug}-{number}", portal_page(each))
                each.url = each.url or url
            self.allsides.serve(story.path, story_page(story))
        path, first, build = (OLD_LIST, 0, old_list_page) if old_list else (NEW_LIST, 1, list_page)
        for number, start in enumerate(range(0, len(self.stories) + per_page, per_page), first):
            self.allsides.serve(f"{path}?page={number}", build(self.stories[start : start + per_page]))
        for outlet, portal in self.portals.items():
            portal.serve("/feed", feed(each for each in self._pieces() if each.outlet == outlet))
        return stories

    def refuse(self, site, status=403):
        """The site answers so to all that it has served, and to the story list."""
        for path in {*site.routes, f"{NEW_LIST}?page=1"}:
            site.serve(path, status=status)

    def requests(self):
        """The paths asked of any site since the last call, without robots.txt."""
        sites = [self.allsides, *self.portals.values()]
        paths = [path for site in sites for path in site.paths if path != "/robots.txt"]
        for site in sites:
            site.requests.clear()
        return paths

    def toml(self, feeds=False, **scrape):
        """A p3.toml that reaches these sites and no other, with no delay."""
        scrape |= {"allsides_url": self.allsides.url(""), "default_feeds": False}
        lines = ["[scrape]", *(f"{key} = {json.dumps(value)}" for key, value in scrape.items())]
        lines += ["[fetch]", "delay_s = 0", f"allowed_hosts = {json.dumps([p.host for p in self.portals.values()])}"]
        for outlet, rating in {each.outlet: each.rating for each in self._pieces() if feeds}.items():
            lines += [f"[outlets.{json.dumps(outlet)}]", f'feeds = ["{self.portals[outlet].url("/feed")}"]']
            lines += [f'rating = "{rating}"'] if rating else []
        return "\n".join(lines) + "\n"

    def settings(self, feeds=False, **scrape):
        return msgspec.convert(tomllib.loads(self.toml(feeds, **scrape)), Settings, strict=False)

    def _pieces(self):
        return [each for story in self.stories for each in story.pieces]
