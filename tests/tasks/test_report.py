"""The report in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trial import Trial
from tasks.models import register_starters
from tasks.report import write_report
from tasks.settings import Settings
from tests.news import corpus, ingest, row, score_nonsense
from warehouse.runs import now, recorded_run
from warehouse.store import Warehouse

SCRIPT = "</script><script>document.title = 'taken'</script><img src=//example.test/x> $a_b$"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("report") / "warehouse")
    odd = {"event_id": "odd", "event_title": SCRIPT, "topic": '"><b>', "date": "2024-04-01", "outlet": SCRIPT}
    ingest(
        warehouse, [*corpus(40), row(99, headline="Café owners meet", **odd), row(99, "right", headline=SCRIPT, **odd)]
    )
    with recorded_run(warehouse, "test") as run:
        register_starters(run)
        score_nonsense(run)
        evaluate_summaries(run, Settings(), Trial(methods=("lead", "extractive"), is_thorough=False))
        (article,) = warehouse.rows(
            "SELECT * EXCLUDE (run_id, commit_order) FROM stored_articles WHERE headline LIKE 'Café%'"
        )
        flip = {"output_id": "f", "article_id": article["article_id"], "method": "reframe", "from_side": "left"}
        with run.batch() as batch:
            batch.add("articles", [article | {"url": "javascript:document.title = 'taken'"}])
            batch.add(
                "flips",
                [flip | {"flipped": "Café bosses meet", "is_baseline": False, "input_hash": article["headline_hash"]}],
            )
            batch.add(
                "fetches", [{"kind": "article", "url": "u", "side": "left", "outcome": "ok", "fetched_at": now()}]
            )
            batch.add("analyses", [{"analysis": "word_bias", "sample_id": "s"}])
            word = {"word": "<i>$x$", "ratio": 4, "ci_low": 2, "ci_high": 8, "top_outlet_share": 0.1, "sample_id": "s"}
            batch.add("word_bias", [word])
    return write_report(warehouse)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Opens a file. The page must ask for nothing else, and raise no error."""
    requests, errors = [], []

    def open_page(file, **options):
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda request: requests.append(request.url) if request.url != file.as_uri() else None)
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text))
        page.goto(file.as_uri())
        return page

    yield open_page
    assert requests == errors == []


def titles(page):
    return page.locator(".event:visible h3").all_inner_texts()


def test_markup_in_the_news_stays_text_and_a_flip_is_marked(opened, report):
    page = opened(report)
    assert titles(page)[0] == SCRIPT and page.title() != "taken" and page.locator("img, b, svg i").count() == 0
    assert page.locator("a:not([href^='https://']):not([href^='#'])").count() == 0
    assert page.locator(".flip del").inner_text() == "owners" and page.locator(".flip ins").inner_text() == "bosses"
    assert "Machine-written" in page.locator(".flip").inner_text()
    assert page.locator("svg").count() == 5 and "<i>$x$" in page.locator("svg text").all_text_contents()


def test_search_and_filters_work_by_keyboard(opened, report):
    page = opened(report)
    for _ in range(4):
        page.keyboard.press("Tab")
    page.keyboard.type("CAFE meet")
    assert titles(page) == [SCRIPT]
    page.get_by_label("Search").fill("")
    page.get_by_role("button").press("Enter")
    assert len(titles(page)) == 30 and page.locator(":focus h3").inner_text() == titles(page)[10]
    page.get_by_label("From").fill("2024-03-02")
    page.locator("[name=until]").fill("2024-03-02")
    assert sorted(titles(page)) == ["Event 1", "Event 29"]
    page.locator("[name=topic]").select_option('"><b>')
    assert page.get_by_role("status").inner_text() == "No event on this page matches."
    page.locator("[name=until]").fill("")
    page.locator("[name=outlet]").select_option("Left Herald")
    assert titles(page) == []


def test_it_fits_a_phone_and_its_charts_follow_dark_mode(opened, report):
    page = opened(report, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360
    ink = page.locator("svg text").first.evaluate("text => getComputedStyle(text).fill")
    assert ink == page.locator("body").evaluate("body => getComputedStyle(body).color") == "rgb(232, 233, 236)"


def test_without_a_warehouse_it_says_what_to_do(opened, p3, tmp_path):
    assert p3("report").stdout == "report.html\n" and not (tmp_path / "p3-warehouse").exists()
    assert "There is no news here yet" in opened(tmp_path / "report.html").inner_text("main")
