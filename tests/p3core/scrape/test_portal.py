"""Every page here is invented, and so are its outlet, people and events."""

import datetime as dt
import json
import pickle

import pytest

from benchmarks.extraction import aeb_cases, fundus_cases, score_bodies
from p3core.records import Article
from p3core.scrape.portal import MAX_TAGS, Fault, extract_article

URL = "https://courier.example/2024/council-backs-ferry"
HEADLINE = "Council backs night ferry across Tarn Sound"
FERRY = [
    "The Marlow Quay council voted on Tuesday to pay for a night ferry across Tarn Sound, ending a two-year dispute.",
    "Supporters said that nurses and dock workers have had no way home after ten since the old bridge was closed.",
    "Opponents called the subsidy a gift to one operator, and asked why nobody else had been invited to make a bid.",
    "The harbour master expects the first crossing in May, once the eastern pier has new lights and a longer ramp.",
    "Fares will match those of the daytime service for a year, after which the council will count the passengers.",
    "A second vessel could follow if more than four hundred people use the service each week, the treasurer said.",
    "Shopkeepers on the island welcomed the vote, though some fear that their customers will now shop on the mainland.",
    "The contract will be signed next month, and the minutes of the closed session will be published along with it.",
]
ORCHARD = [
    f"Growers in valley {number} lost most of their plums to a late frost, and insurers are refusing every claim."
    for number in range(12)
]


def prose(paragraphs):
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)


def story(paragraphs=FERRY, headline=HEADLINE):
    return f'<article><h1>{headline}</h1><div class="article-body">{prose(paragraphs)}</div></article>'


def page(body, head="", title=HEADLINE, encoding="utf-8"):
    head += '<meta property="og:site_name" content="Quay Courier">'
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>".encode(encoding)


def json_ld(kind="NewsArticle", **fields):
    item = {"@context": "https://schema.org", "@type": kind, "headline": HEADLINE, **fields}
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def outcome(content, url=URL, **expected):
    result = extract_article(content, url, **expected)
    return result.outcome if isinstance(result, Fault) else "article"


def test_an_article_has_its_fields_and_none_of_the_furniture():
    head = json_ld(author={"@type": "Person", "name": "Ines Varga"}, datePublished="2024-03-05T23:10:00-05:00")
    pointer = 'Related: <a href="/plums">Late frost ruins the plum harvest in twelve valleys</a>'
    body = f'<nav><a href="/">Home</a></nav>{story([*FERRY[:3], pointer, *FERRY[3:]])}<footer>About us</footer>'
    article = extract_article(page(body, f'{head}<link rel="canonical" href="{URL}">'), f"{URL}/amp?utm_source=x")
    assert (article.headline, article.text.splitlines()) == (HEADLINE, FERRY)
    assert (article.outlet, article.url, article.authors) == ("Quay Courier", URL, "Ines Varga")
    assert (article.date, article.is_excerpt) == (dt.date(2024, 3, 5), False)


def test_the_function_and_its_results_cross_processes():
    for value in (extract_article, extract_article(page(story()), URL), extract_article(b"", URL)):
        assert pickle.loads(pickle.dumps(value)) == value


@pytest.mark.parametrize(
    "content",
    [
        page(story([*FERRY[:2], FERRY[2][:-9] + "…"])),
        page(story([*FERRY[:6], "The contract..."])),
        page(story([*FERRY[:2], FERRY[2][:-9] + " [...]", "Support local news today."])),
        page(story([*FERRY[:7], "Subscribe now to continue reading."])),
        page(story(FERRY[:3]) + '<div class="paywall">Already a subscriber? Sign in</div>'),
        page(story(FERRY[:3]), json_ld(isAccessibleForFree=False, wordCount=900)),
        page(story([*FERRY[:2], FERRY[2][:-9]]), json_ld(isAccessibleForFree=False)),
    ],
    ids=["ellipsis", "dots", "ellipsis then plea", "prompt", "prompt outside", "declared longer", "unfinished"],
)
def test_a_teaser_is_refused(content):
    assert outcome(content) == "teaser"


@pytest.mark.parametrize(
    ("expected", "title", "paragraphs"),
    [
        (
            "consent_page",
            "Quay Courier",
            [
                "We and our partners use cookies to store information on a device and to measure our audiences.",
                "If you choose Accept all, they will also be used to choose the advertisements that you are shown.",
                "You can change your choices whenever you like. Our privacy policy names each of the companies.",
            ],
        ),
        ("consent_page", "Before you continue", ["Choose how this site may work for you."]),
        ("interstitial", "Quay Courier", ["You are being redirected to the article. Click here if nothing happens."]),
        ("bot_check", "Just a moment...", ["Enable JavaScript and cookies to continue"]),
        (
            "bot_check",
            "courier.example",
            [
                "Please verify you are a human before going on to the page that you asked for, which takes a moment.",
                "We have seen unusual traffic from your network, and need to review the security of your connection.",
                "Write to the help desk if this keeps happening.",
            ],
        ),
        ("not_found", "Quay Courier", ["Sorry, the page you are looking for has moved.", FERRY[0][:50]]),
    ],
)
def test_a_wall_is_refused(expected, title, paragraphs):
    assert outcome(page(f"<main>{prose(paragraphs)}</main>", title=title)) == expected


def test_only_a_refresh_that_leads_elsewhere_is_an_interstitial():
    assert outcome(page(prose(FERRY[:3]), '<meta http-equiv="Refresh" content="0; url=/next">')) == "interstitial"
    assert outcome(page(prose(FERRY[:3]), '<meta http-equiv="Refresh" content="30">')) == "article"


@pytest.mark.parametrize(
    "content",
    [
        page(story(FERRY[:3])),
        page(story([*FERRY, *ORCHARD, "And then, the growers say, who knows..."])),
        page(story([*FERRY, "You may also like..."]), json_ld(isAccessibleForFree=False)),
        page(story() + '<div id="cookie-banner">We use cookies. Accept all. Subscribe to continue reading.</div>'),
        page(story([*FERRY, "Its booking site says “we use cookies” and asks people to verify you are human."])),
        page(story(), title="Access denied: islanders wait for a ferry"),
        page(story(), json_ld("LiveBlogPosting") + '<meta property="og:type" content="video.other">'),
    ],
    ids=["brief", "trails off", "metered", "banner", "quotes a wall", "titled like a wall", "live with text"],
)
def test_an_article_that_resembles_a_fault_is_kept(content):
    assert outcome(content) == "article"


def test_a_removed_article_that_leads_to_a_front_page_is_refused():
    cards = "".join(f'<h2><a href="/{n}">Frost {n}</a></h2><p>{text}</p>' for n, text in enumerate(ORCHARD))
    front = page(f"<main>{cards}</main>", title="Quay Courier")
    assert outcome(front, "https://courier.example/?from=gone", requested_url=URL) == "home_page"
    section = "https://courier.example/news/"
    assert outcome(front, section, requested_url=f"{section}ferry") == "home_page"
    served_in_place = page(f"<main>{cards}</main>", '<link rel="canonical" href="https://courier.example/">')
    assert outcome(served_in_place) == outcome(served_in_place, None) == "home_page"


def test_an_article_that_moved_or_names_the_home_page_as_canonical_is_kept():
    assert outcome(page(story()), "https://courier.example/?p=12", requested_url=URL) == "article"
    assert outcome(page(story()), URL, requested_url=f"{URL}/amp") == "article"
    content = page(story(), '<link rel="canonical" href="https://courier.example/">')
    assert (extract_article(content, URL).url, extract_article(content, None).url) == (URL, None)


@pytest.mark.parametrize(("kind", "named"), [("VideoObject", "video page"), ("LiveBlogPosting", "live blog")])
def test_a_video_or_live_blog_with_only_a_blurb_is_refused(kind, named):
    fault = extract_article(page(story(FERRY[:3]), json_ld(kind)), URL)
    assert fault.outcome == "no_body" and named in fault.detail


def test_a_long_menu_is_no_body():
    menu = "".join(f"<div><span>Section {number}</span></div>" for number in range(300))
    assert outcome(page(f"<h1>{HEADLINE}</h1>{menu}", json_ld())) == "no_body"


def test_the_headline_loses_the_site_and_the_author():
    content = page(story(), f'<meta property="og:title" content="{HEADLINE} * The Courier * by Ines Varga">')
    assert extract_article(content, URL).headline == HEADLINE


def test_a_list_of_clips_is_no_body():
    clips = prose(f"Clip {number}: the night ferry leaves the pier (0:{number})" for number in range(20, 40))
    assert outcome(page(f"<main><h1>Watch</h1><video></video>{clips}</main>")) == "no_body"


@pytest.mark.parametrize(
    ("encoding", "head", "content_type"),
    [
        ("cp1252", "", "text/html; charset=ISO-8859-1"),
        ("cp1252", '<meta charset="iso-8859-1">', None),
        ("cp1252", "", None),
        ("cp1252", "", "text/html; charset=nonsense"),
        ("utf-8", '<meta charset="iso-8859-1">', "text/html; charset=ISO-8859-1"),
        ("utf-16", "", None),
    ],
)
def test_accents_survive(encoding, head, content_type):
    line = "Señora Muñoz, who runs the café on the pier, called it “a crème de la crème deal” at £4 a crossing."
    content = page(story([*FERRY, line]), head, encoding=encoding)
    assert extract_article(content, URL, content_type=content_type).text.splitlines()[-1] == line


def test_text_that_was_encoded_twice_is_mended():
    line = "The café’s owner didn’t say why."
    assert extract_article(page(story([*FERRY, line.encode().decode("cp1252")])), URL).text.endswith(line)


def test_text_that_is_not_in_the_encoding_that_the_page_names_is_refused():
    content = page(story([*FERRY, "Señora Muñoz runs the café."]), '<meta charset="utf-8">', encoding="cp1252")
    assert "character encoding" in extract_article(content, URL).detail


@pytest.mark.parametrize(
    ("author", "expected"),
    [
        ([{"@type": "Person", "name": "Ines Varga"}, {"@type": "Person", "name": "Tom Oke"}], "Ines Varga; Tom Oke"),
        ({"@type": "Person", "name": '<a href="/ines">Ines Varga</a>, <b>Quay Courier</b>'}, "Ines Varga"),
        ({"@type": "Person", "name": "By Ines Varga | The Quay Courier"}, "Ines Varga"),
        ("<span>Ines Varga</span> for Quay Courier", "Ines Varga"),
    ],
)
def test_authors_are_names_alone(author, expected):
    assert extract_article(page(story(), json_ld(author=author)), URL).authors == expected


@pytest.mark.parametrize("modified", ["2024-02-01", "2024-06-30"])
def test_the_date_is_that_of_publication(modified):
    head = f'<meta property="article:modified_time" content="{modified}">'
    head += json_ld(dateModified=modified, datePublished="2024-03-05")
    assert extract_article(page(story(), head), URL).date == dt.date(2024, 3, 5)


def test_the_right_one_of_several_articles_is_taken():
    both = story(ORCHARD, "Frost ruins plum harvest") + story()
    by_title = extract_article(page(both, f'<meta property="og:title" content="{HEADLINE}">'), URL)
    by_headline = extract_article(page(both, title="Latest"), URL, expected_headline=HEADLINE)
    by_excerpt = extract_article(page(both, title="Latest"), URL, excerpt=FERRY[0])
    for article in (by_title, by_headline, by_excerpt, extract_article(page(both), URL)):
        assert (article.headline, article.text.splitlines()) == (HEADLINE, FERRY)


def test_another_article_is_refused_but_a_new_headline_is_not():
    other = page(story(ORCHARD, "Frost ruins plum harvest"), title="Frost ruins plum harvest")
    assert outcome(other, expected_headline=HEADLINE, excerpt=FERRY[0]) == "wrong_article"
    assert outcome(other, expected_headline="Bitter spring hits fruit farmers", excerpt=ORCHARD[0]) == "article"


@pytest.mark.parametrize("wrapper", ["<article>{}</article>", "<div>{}</div>"])
@pytest.mark.parametrize("section", ['<div class="article-body">{}</div>', '<div class="entry-content x">{}</div>'])
def test_every_section_of_a_body_is_taken(wrapper, section):
    parts = (f"<div>{section.format(prose(part))}</div>" for part in (FERRY[:4], FERRY[4:6], FERRY[6:]))
    body = wrapper.format(f"<h1>{HEADLINE}</h1>" + '<div class="ad">Advertisement</div>'.join(parts))
    assert extract_article(page(body), URL).text.splitlines() == FERRY


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "not_html"),
        (b'{"error": "none"}', "not_html"),
        (b"%PDF-1.7\n" + bytes(range(128, 256)), "not_html"),
        (page(""), "no_body"),
        (page("<br>" * MAX_TAGS), "too_large"),
        (page(story(), '<script type="application/ld+json">[[{"a":</script>'), "article"),
        (page(story(), '<link rel="canonical" href="http://[broken">'), "article"),
    ],
    ids=["empty", "json", "pdf", "blank", "huge", "broken json-ld", "broken canonical"],
)
def test_odd_input_gets_an_answer(content, expected):
    assert outcome(content) == expected


@pytest.mark.parametrize(
    "lines",
    [
        FERRY[:4],
        FERRY[:1],
        [f"Ferry {n} sails." for n in range(30)],
        [f"the ferry waits at pier {n}" for n in range(12)],
    ],
    ids=["brief", "flash", "short sentences", "verse"],
)
def test_a_whole_article_is_kept_however_short_and_whatever_its_sites_markup(lines):
    head = json_ld(isAccessibleForFree=False) + '<noscript><meta http-equiv="refresh" content="0;/a"></noscript>'
    prompt = "Already a subscriber? Sign in to continue reading."
    body = f'<header>{prompt}</header>{story(lines)}<div style="display:none">{prompt}</div><footer>{prompt}</footer>'
    assert extract_article(page(body, head), URL).text.splitlines() == lines


def test_hidden_text_is_left_out_unless_it_is_all_there_is():
    hidden = f'<div style="display:none"><div class="entry-content">{prose(ORCHARD)}</div></div>'
    shown = f"<div><h1>{HEADLINE}</h1>{prose(FERRY[:4])}</div>"
    assert extract_article(page(hidden + shown), URL).text.splitlines() == FERRY[:4]
    assert extract_article(page(f"<div hidden>{story()}</div>"), URL).text.splitlines() == FERRY
    to_reveal = f"<div><h1>{HEADLINE}</h1>{hidden}</div><div>{prose(FERRY[:2])}</div>"
    assert ORCHARD[-1] in extract_article(page(to_reveal), URL).text


def test_blocks_side_by_side_are_one_body_but_a_box_about_the_author_is_not():
    parts = {"entry-content": FERRY[:6], "more": FERRY[6:], "author-bio": ORCHARD[:2]}
    blocks = "".join(f'<div><div class="{name}">{prose(part)}</div></div>' for name, part in parts.items())
    assert extract_article(page(f"<article><h1>{HEADLINE}</h1>{blocks}</article>"), URL).text.splitlines() == FERRY


@pytest.mark.parametrize("head", ["", json_ld("LiveBlogPosting")])
def test_every_post_of_a_live_blog_is_taken(head):
    posts = {"Fares": FERRY[4:], HEADLINE.upper(): FERRY[:4]}
    body = "".join(f"<article><h2>{title}</h2>{prose(part)}</article>" for title, part in posts.items())
    text = extract_article(page(f"<main><h1>{HEADLINE}</h1>{body}</main>", head), URL).text
    assert text.splitlines() == ["Fares", *FERRY[4:], HEADLINE.upper(), *FERRY[:4]]


@pytest.mark.parametrize("box", ["div", "article", "li"])
def test_a_section_front_is_refused_but_an_article_above_its_cards_is_not(box):
    cards = "".join(f'<{box}><h3><a href="/{n}">Frost {n}</a></h3><p>{t}</p></{box}>' for n, t in enumerate(ORCHARD))
    front = page(f"<main><h1>Farms</h1>{cards}</main>", '<meta property="og:type" content="article">', "Farms")
    assert "section page" in extract_article(front, None).detail
    assert FERRY[0] in extract_article(page(f"<main>{story(FERRY[:3])}{cards}</main>"), None).text


@pytest.mark.parametrize(
    ("site_name", "publisher", "expected"),
    [
        ("Where Hope Finally Made a Comeback", None, "courier.example"),
        ("Truth Above All", "Quay Courier", "Quay Courier"),
        ("Quay Courier", "Truth Above All", "Quay Courier"),
        ("News you can trust | The Quay Courier", None, "The Quay Courier"),
        ("Tarn Ledger - Local news since 1902", None, "Tarn Ledger"),
    ],
)
def test_a_slogan_is_no_outlets_name(site_name, publisher, expected):
    head = json_ld(publisher={"@type": "Organization", "name": publisher})
    content = page(story(), head).replace(b'content="Quay Courier"', f'content="{site_name}"'.encode())
    assert extract_article(content, URL).outlet == expected


def test_body_f1_on_public_pages(public_data):
    cases = aeb_cases(public_data / "pages" / "portals-aeb.tar.xz")
    results = [extract_article(content, true.url) for content, true in cases]
    assert score_bodies(cases, results).f1 >= 0.96
    assert sum(isinstance(result, Fault) for result in results) <= 2  # two of the pages are paywalls' teasers


def test_no_us_publisher_is_refused(public_data):
    cases = fundus_cases(public_data / "pages" / "portals-us.tar.xz")
    results = [extract_article(content, None, expected_headline=true.headline) for content, true in cases]
    assert [type(result) for result in results] == [Article] * 28
    assert score_bodies(cases, results).f1 >= 0.94
