"""The report in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tasks.common.models import register_starters
from tasks.common.settings import Settings
from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trial import Trial
from tasks.publish.report import write_report
from tests.news import SIDE_WORDS, corpus, ingest, row, score_nonsense
from warehouse.runs import now, recorded_run
from warehouse.store import Warehouse

SCRIPT = "</script><script>document.title = 'taken'</script><!--<img src=//example.test/x> $a_b$"
CROWDED = "Court lifts travel ban"
PHONE = {"viewport": {"width": 320, "height": 568}}


def told(number, side, title, **changes):
    return row(number, side, **{"event_id": title, "event_title": title, "date": "2024-04-01"} | changes)


def news():
    """Forty plain events, one with markup, one with six articles a side, a blindspot, and old ones that skip a year."""
    odd = {"topic": '"><b>', "outlet": SCRIPT, "date": "2024-04-02"}
    long = "Judges clear the way for limits on travel from six countries as protests gather at airports"
    return [
        *corpus(40),
        told(99, "left", SCRIPT, headline="Café owners meet", **odd),
        told(99, "right", SCRIPT, headline=SCRIPT, **odd),
        *(
            told(100 + n, side, CROWDED, outlet=f"{side} {n}", topic="Immigration", headline=f"{long} {side} {n}")
            for n in range(6)
            for side in SIDE_WORDS
        ),
        *(told(f"m{n}", "left", "Missed", outlet=f"Post {n}", date="2024-03-10", topic="Labor") for n in range(15)),
        told(110, "left", "ICE raids a plant", topic="Immigration"),
        told(111, "right", "Police ban travel", topic="Crime", headline="Snow and ice close U.S. roads"),
        *(
            told(f"{year}-{n}", "left", f"Old {year}", outlet="Old Post", date=f"{year}-05-01")
            for year in (2017, 2018, 2020, 2021)
            for n in range(5)
        ),
        *(told(f"new-{n}", "left", "Old 2017", outlet="New Post", date="2017-05-01") for n in range(5)),
    ]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("report") / "warehouse")
    ingest(warehouse, news())
    with recorded_run(warehouse, "test") as run:
        register_starters(run)
        score_nonsense(run)
        evaluate_summaries(run, Settings(), Trial(methods=("lead", "extractive"), is_thorough=False))
        own = "SELECT * EXCLUDE (run_id, commit_order) FROM stored_articles WHERE outlet = ? ORDER BY headline"
        marked, cafe = warehouse.rows(own, SCRIPT)
        (read,) = warehouse.rows("SELECT * EXCLUDE (run_id) FROM all_stances WHERE article_id = ?", cafe["article_id"])
        (telling,) = warehouse.rows("SELECT event_id, side, article_id FROM event_sides WHERE outlet = 'left 3'")
        no_side = dict.fromkeys(("stance", "slant")) | {"reason": "not about politics"}
        flip = {"output_id": "f", "article_id": cafe["article_id"], "input_hash": cafe["headline_hash"]}
        flip |= {"method": "reframe", "from_side": "left", "to_side": "right", "is_baseline": False}
        outcomes = [("left", "ok")] * 20 + [("right", "ok")] * 5 + [("right", "paywall")] * 15
        word = {"word": "<i>$x$", "ratio": 4, "ci_low": 2, "ci_high": 8, "top_outlet_share": 0.1, "sample_id": "s"}
        with run.batch() as batch:
            batch.add("articles", [cafe | {"url": "javascript:document.title = 'taken'"}])
            batch.add("flips", [flip | {"flipped": "Café bosses meet"}])
            batch.add(
                "stances",
                [
                    read | {"stance": "left", "slant": -1.52, "p_left": 0.7, "is_trained_on": True},
                    read | no_side | {"article_id": marked["article_id"], "input_hash": marked["text_hash"]},
                ],
            )
            batch.add(
                "fetches",
                [
                    {"kind": "article", "url": str(n), "side": side, "outcome": outcome, "fetched_at": now()}
                    for n, (side, outcome) in enumerate(outcomes)
                ],
            )
            batch.add("analyses", [{"analysis": name, "sample_id": "s"} for name in ("word_bias", "topics")])
            batch.add("story_events", warehouse.rows("SELECT event_id, event_id AS story_id FROM events"))
            batch.add("framing_sentences", [telling | {"sentence": "A cruel ruling.", "sample_id": "s"}])
            batch.add("word_bias", [word])
    return warehouse


@pytest.fixture(scope="module")
def report(filled):
    return write_report(filled)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def opened(browser):
    """Opens a file. The page must ask for nothing else, and raise no error."""
    requests, errors, pages = [], [], []

    def open_page(file, address="", **options):
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or requests.append(request.url))
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text))
        page.goto(file.as_uri() + address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert requests == errors == []


def titles(page):
    return page.locator(".event:visible h2").all_inner_texts()


def search(page, query):
    page.get_by_label("Search").fill(query)
    page.keyboard.press("Enter")
    return sorted(titles(page))


def address_of(page):
    return page.url[page.url.index("#") :]


def test_markup_stays_text_and_readings_and_flips_say_what_they_are(opened, report):
    page = opened(report)
    assert titles(page)[0] == SCRIPT and "taken" not in page.title() and page.locator("img, b, svg i").count() == 0
    assert page.locator("a:not([href^='https://']):not([href^='#'])").count() == 0
    assert page.locator(".event").first.locator(".stance").all_inner_texts() == [
        "Reads as left, 70%. Slant\xa0−1.5 small model trained on",
        "No side: not about politics",
    ]
    assert "Machine-written in the right's framing" in page.locator(".flip .label").inner_text()
    page.locator(".flip .headline").select_text()
    assert page.evaluate("String(getSelection())").strip() == "Café bosses meet"
    assert page.locator(".flip ins").inner_text() == "bosses"


def test_search_finds_whole_words_and_phrases_and_filters_combine(opened, report):
    page = opened(report)
    for query, expected in {
        "ICE": ["ICE raids a plant"],
        "ice": ["ICE raids a plant", "Police ban travel"],
        "US": ["Police ban travel"],
        "ice raid": ["ICE raids a plant"],
        "travel ban": [CROWDED, "Police ban travel"],
        '"travel ban"': [CROWDED],
        "“travel ban": [CROWDED],
        "travel -police": [CROWDED],
        "pol* OR plant": ["ICE raids a plant", "Police ban travel"],
        "CAFE meet": [SCRIPT],
        '"ban immigration"': [],
    }.items():
        assert search(page, query) == expected, query
    assert "None of this page's 49 events matches" in page.get_by_role("status").inner_text()
    page.get_by_role("link", name="Clear").click()
    assert page.get_by_role("status").inner_text() == "1 to 20 of 49 events"
    page.locator("[name=topic]").select_option("Immigration")
    assert titles(page) == [CROWDED, "ICE raids a plant"]
    assert page.locator(".left .sentence").inner_text() == "A cruel ruling."
    page.locator("[name=sides]").select_option("Right's blindspots")
    assert titles(page) == []
    page.locator("[name=topic]").select_option("")
    assert titles(page) == ["Missed"] and "In a blindspot of the right" in page.locator(".about").inner_text()
    page.get_by_role("link", name="Clear").click()
    page.locator("[name=since]").fill("2024-03-02")
    page.locator("[name=until]").fill("2024-03-02")
    assert sorted(titles(page)) == ["Event 1", "Event 29"]


def test_a_search_and_an_event_have_addresses_that_open_elsewhere(opened, report, tmp_path):
    page = opened(report)
    page.get_by_label("Search").press_sequentially("travel")
    expect(page.get_by_role("status")).to_have_text("2 events")
    page.locator("[name=outlet]").select_option("right 5")
    copy = tmp_path / "sent.html"
    copy.write_bytes(report.read_bytes())
    other = opened(copy, address_of(page))
    assert titles(other) == [CROWDED] and other.get_by_label("Search").input_value() == "travel"
    assert other.locator(".first .right .outlet").inner_text() == "RIGHT right 5"
    other.get_by_role("link", name="All 18 articles").click()
    other.reload()
    assert other.locator(".event:visible .right .article").count() == 6 and other.title().startswith(CROWDED)
    page.go_back()
    assert len(titles(page)) == 2 and page.locator("[name=outlet]").input_value() == ""
    page.goto(report.as_uri() + "#event?id=gone")
    assert "That event is not on this page" in page.inner_text("main")
    page.goto(report.as_uri() + "#events?outlet=Gone&page=x&order=constructor")
    assert titles(page) == [] and page.locator("[name=outlet]").input_value() == "Gone"


def test_back_and_reload_keep_the_list_and_the_place(opened, report, tmp_path):
    page = opened(report, "#events?q=event&order=oldest")
    first = titles(page)
    page.get_by_role("link", name="Next").press("Enter")
    second = titles(page)
    assert len({*first, *second}) == 40 and page.evaluate("scrollY") == 0
    event = page.locator(".event").nth(12)
    event.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    assert place > 1000

    def follow_headline():
        (elsewhere := report.with_name("report.html.outlet.html")).write_text("The outlet's page")
        event.locator(".headline a").first.evaluate("(link, url) => link.href = url", elsewhere.as_uri())
        event.locator(".headline a").first.click()
        page.wait_for_url(elsewhere.as_uri())
        page.go_back()

    def follow_title():
        event.locator("h2 a").click()
        assert titles(page) == [second[12]]
        page.go_back()

    for leave_and_return in (follow_headline, follow_title, page.reload):
        leave_and_return()
        expect(page.locator(".event:visible")).to_have_count(20)
        assert titles(page) == second and page.get_by_label("Search").input_value() == "event"
        page.wait_for_function(f"() => scrollY === {place}", timeout=5000)


def test_charts_have_conclusions_and_the_reader_chooses_the_outlets(opened, report):
    page = opened(report, "#figures")
    assert page.locator("svg:visible").count() == page.locator(".finding:visible").count() == 6
    assert "<i>$x$" in page.locator("svg text").all_text_contents()
    text = page.inner_text("main")
    assert "Only 25% of right outlets' pages gave a full text, against 100% of left outlets'" in text
    assert "The left gives more of its articles to Labor: 17.0%, against the other side's 0.0%." in text
    assert "lead\nThe article's first sentences" in text

    def line(outlet):
        return page.locator("#" + page.locator(f"#lines [value='{outlet}']").get_attribute("data-line"))

    assert line("Old Post").locator("> path").get_attribute("d").split()[::3] == ["M", "L", "M", "L"]  # 2019 is a gap
    assert line("New Post").is_hidden()
    page.get_by_label("Add an outlet").select_option("New Post")
    page.get_by_role("button", name="Old Post").click()
    page.reload()
    assert line("New Post").is_visible() and line("Old Post").is_hidden()


def test_it_fits_a_small_phone_and_its_charts_follow_dark_mode(opened, report):
    page = opened(report, "#events?q=court", color_scheme="dark", **PHONE)
    assert page.evaluate("Math.max(...[...filters].map((field) => field.getBoundingClientRect().right))") <= 320
    for link in ("Events", CROWDED, "How to read this", "Figures"):
        page.get_by_role("link", name=link, exact=True).click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        if link in ("Events", CROWDED):
            headlines = page.locator(".event:visible .first")
            assert headlines.locator(".headline").count() == 3
            assert headlines.bounding_box()["height"] < PHONE["viewport"]["height"]
    ink = page.locator("svg text").first.evaluate("text => getComputedStyle(text).fill")
    assert ink == page.locator("body").evaluate("body => getComputedStyle(body).color") == "rgb(232, 233, 236)"


def test_a_full_page_says_where_it_stops_and_options_reach_the_rest(opened, filled, p3, tmp_path, monkeypatch):
    monkeypatch.setattr("tasks.publish.report.MAX_BYTES", 1)
    page = opened(write_report(filled, tmp_path / "cut.html"), java_script_enabled=False)
    said = "This page holds 1 of the 49 events: those that several sides told, back to 2024-04-02."
    assert titles(page) == [SCRIPT] and page.locator(".notice").first.inner_text().startswith(said)
    assert "This page holds" not in write_report(filled, tmp_path / "all.html", everything=True).read_text()
    p3("report", "--warehouse", filled.folder, "--since", "2018-05-01", "--until", "2020-05-01", "--out", "old.html")
    assert titles(opened(tmp_path / "old.html")) == ["Old 2020", "Old 2018"]


def test_without_a_warehouse_it_says_what_to_do(opened, p3, tmp_path):
    assert p3("report").stdout == "report.html\n" and not (tmp_path / "p3-warehouse").exists()
    assert "There is no news here yet" in opened(tmp_path / "report.html").inner_text("main")
