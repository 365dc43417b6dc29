import gzip
from itertools import pairwise

import pytest

from p3core.errors import InputError


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.requests)]


def test_a_page_comes_back_with_its_type_and_the_fetcher_says_who_it_is(site, make_fetcher):
    headers = {"Content-Type": "text/html; charset=latin-1", "Content-Encoding": "gzip"}
    site.serve("/caf%C3%A9", gzip.compress(b"caf\xe9"), headers=headers)
    url = site.redirect("/old", "café#top".encode().decode("latin-1"), 301)

    response = make_fetcher(contact="desk@lab.example").fetch(url)

    assert (response.url, response.final_url) == (url, site.url("/caf%C3%A9"))
    assert (response.outcome, response.status, response.content) == ("ok", 200, b"caf\xe9")
    assert response.content_type == "text/html; charset=latin-1"
    assert response.may_train and response.may_input and not response.should_retry
    assert site.paths == ["/robots.txt", "/old", "/caf%C3%A9"]
    assert {r.headers["User-Agent"] for r in site.requests} == {"pthree (p3 news research bot; +desk@lab.example)"}


@pytest.mark.parametrize(
    ("status", "outcome", "should_retry", "requests"),
    [
        (401, "refused", False, 1),
        (403, "refused", False, 1),
        (451, "refused", False, 1),
        (404, "http_error", False, 1),
        (302, "http_error", False, 1),
        (500, "http_error", True, 1),
        (503, "http_error", True, 3),
        (429, "rate_limited", True, 3),
    ],
)
def test_an_error_status_is_an_outcome(site, make_fetcher, status, outcome, should_retry, requests):
    response = make_fetcher().fetch(site.serve("/a", "sorry", status))
    assert (response.status, response.outcome, response.should_retry) == (status, outcome, should_retry)
    assert (response.content, site.paths.count("/a")) == (b"", requests)


@pytest.mark.parametrize("url", ["", "words", "/a", "mailto:a@b.example", "http://", "http://[", "http://127.0.0.1:x/"])
def test_a_bad_url_is_an_outcome(make_fetcher, url):
    assert make_fetcher().fetch(url).outcome == "bad_url"
    assert [(r.url, r.outcome) for r in make_fetcher().fetch_all([url])] == [(url, "bad_url")]


def test_a_redirect_to_a_bad_url_is_an_outcome(site, make_fetcher, tmp_path):
    for location in (tmp_path.as_uri(), "http://["):
        assert make_fetcher().fetch(site.redirect("/a", location)).outcome == "bad_url"


def test_a_redirect_loop_ends(site, make_fetcher):
    response = make_fetcher(max_redirects=3).fetch(site.redirect("/a", "/a"))
    assert (response.outcome, site.paths.count("/a")) == ("too_many_redirects", 4)


def test_redirects_do_not_renew_the_retries(site, make_fetcher):
    answers = iter([301, 503] * 50)
    url = site.route("/a", lambda handler: handler.answer(status=next(answers), headers={"Location": "/a"}))
    response = make_fetcher(retries=2).fetch(url)
    assert (response.status, site.paths.count("/a")) == (503, 6)


def test_a_short_retry_after_is_waited_for(site, make_fetcher):
    answers = iter([429, 200])
    url = site.route("/a", lambda handler: handler.answer("news", next(answers), {"Retry-After": "1"}))
    assert make_fetcher().fetch(url).content == b"news"
    assert gaps(site)[-1] >= 1


@pytest.mark.parametrize("pause", ["86400", "9" * 400, "Fri, 31 Dec 2999 23:59:59 GMT"], ids=["day", "huge", "date"])
def test_a_long_retry_after_leaves_the_host_for_a_later_run(site, make_fetcher, pause):
    urls = [site.serve("/a", status=503, headers={"Retry-After": pause}), site.serve("/b")]
    responses = [(r.outcome, r.status, r.should_retry) for r in make_fetcher().fetch_all(urls)]
    assert responses == [("rate_limited", 503, True), ("rate_limited", None, True)]
    assert site.paths == ["/robots.txt", "/a"]


def test_the_delay_holds_across_robots_redirects_retries_and_calls(site, make_site, make_fetcher):
    fetcher, other = make_fetcher(delay_s=0.05, retries=1), make_site()
    site.serve("/busy", status=503, headers={"Retry-After": "soon"})
    fetcher.fetch(site.redirect("/a", "/busy"))
    list(fetcher.fetch_all([site.serve("/b"), site.serve("/c"), other.redirect("/d", site.serve("/e"))]))
    assert sorted(site.paths) == ["/a", "/b", "/busy", "/busy", "/c", "/e", "/robots.txt"]
    assert min(gaps(site)) >= 0.05


def test_robots_is_checked_at_each_hop(site, make_site, make_fetcher):
    other = make_site()
    other.serve("/robots.txt", "User-agent: p3\nDisallow: /members")
    response = make_fetcher().fetch(site.redirect("/a", other.serve("/members/1")))
    assert (response.outcome, response.final_url, response.should_retry) == ("robots", other.url("/members/1"), False)
    assert other.paths == ["/robots.txt"]


@pytest.mark.parametrize(
    ("status", "outcome"), [(404, "ok"), (403, "ok"), (500, "robots"), (503, "robots"), (429, "rate_limited")]
)
def test_a_missing_robots_file_allows_all_and_a_failing_one_nothing(site, make_fetcher, status, outcome):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", status)
    responses = make_fetcher(retries=0).fetch_all([site.serve("/a"), site.serve("/b")])
    assert [(r.outcome, r.should_retry) for r in responses] == [(outcome, outcome != "ok")] * 2
    assert site.paths == (["/robots.txt", "/a", "/b"] if outcome == "ok" else ["/robots.txt"])


def test_a_redirected_and_oversized_robots_file_still_counts(site, make_fetcher):
    site.redirect("/robots.txt", site.serve("/rules", "User-agent: *\nDisallow: /a\n" + "# padding\n" * 100_000))
    assert make_fetcher().fetch(site.serve("/a")).outcome == "robots"


def test_a_crawl_delay_is_kept_or_the_site_is_not_fetched(site, make_fetcher):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.1")
    assert all(r.ok for r in make_fetcher().fetch_all([site.serve("/a"), site.serve("/b")]))
    assert min(gaps(site)) >= 0.1

    response = make_fetcher(max_crawl_delay_s=0.05).fetch(site.serve("/c"))
    assert (response.outcome, "/c" in site.paths) == ("robots", False)
    assert "asks for 0.1 s" in response.detail


def test_content_signals_mark_the_response(site, make_fetcher):
    site.serve("/robots.txt", "User-agent: *\nContent-Signal: search=yes, ai-train=no")
    urls = [site.serve("/a"), site.serve("/b", headers={"Content-Signal": "ai-train=yes, ai-input=no"})]
    assert [(r.may_train, r.may_input) for r in make_fetcher().fetch_all(urls)] == [(False, True), (False, False)]


@pytest.mark.parametrize("setting", [{"workers": 0}, {"delay_s": -1}, {"contact": "a\nb"}, {"proxy": "socks5://x"}])
def test_a_bad_setting_is_named(make_fetcher, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        make_fetcher(**setting)
