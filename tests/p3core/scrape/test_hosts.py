import threading
import time
from itertools import islice


def join_workers():
    workers = [thread for thread in threading.enumerate() if thread.name == "p3-fetch"]
    for worker in workers:
        worker.join(5)
    return not any(worker.is_alive() for worker in workers)


def test_hosts_are_asked_at_once(make_site, make_fetcher):
    all_asked = threading.Barrier(6, timeout=5)

    def respond(handler):
        all_asked.wait()
        handler.answer(handler.server.host)

    sites = [make_site() for _ in range(6)]
    responses = make_fetcher().fetch_all(site.route("/a", respond) for site in sites)
    assert {r.url: r.content.decode() for r in responses} == {site.url("/a"): site.host for site in sites}


def test_every_url_gets_one_response_with_fewer_workers_than_hosts(make_site, make_fetcher):
    urls = [site.serve(f"/{n % 4}") for site in [make_site() for _ in range(5)] for n in range(5)]
    assert sorted(r.url for r in make_fetcher(workers=2).fetch_all(urls) if r.ok) == sorted(urls)
    assert list(make_fetcher().fetch_all([])) == []


def test_a_stuck_host_starves_no_other_and_closing_cuts_it(make_site, make_fetcher):
    stuck, quick = make_site(), make_site()
    urls = [stuck.route(f"/{n}", lambda handler: handler.trickle(b"")) for n in range(20)]
    quick_urls = [quick.serve(f"/{n}") for n in range(20)]
    fetcher = make_fetcher(workers=2, timeout_s=60)

    responses = fetcher.fetch_all(urls + quick_urls)
    assert [r.url for r in islice(responses, 20)] == quick_urls
    responses.close()

    assert join_workers()
    assert stuck.paths == ["/robots.txt", "/0"]
    assert fetcher.fetch(stuck.serve("/later")).ok


def test_closing_wakes_a_worker_that_waits_for_its_turn(site, make_site, make_fetcher):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 50")
    responses = make_fetcher(delay_s=0.1).fetch_all([site.serve("/a"), make_site().serve("/b")])
    assert next(responses).ok
    responses.close()
    assert join_workers()
    assert site.paths == ["/robots.txt"]


def test_fetching_waits_for_a_slow_consumer_who_may_fetch_too(site, make_fetcher):
    fetcher = make_fetcher()
    responses = fetcher.fetch_all([site.serve(f"/{n}") for n in range(50)])
    next(responses)
    time.sleep(0.3)
    assert len(site.paths) <= 4
    assert fetcher.fetch(site.serve("/aside")).ok
    assert len(list(responses)) == 49


def test_a_host_that_keeps_throttling_is_left_alone(site, make_fetcher):
    responses = list(make_fetcher(retries=0).fetch_all([site.serve(f"/{n}", status=429) for n in range(30)]))
    assert [r.status for r in responses] == [429] * 5 + [None] * 25
    assert all(r.outcome == "rate_limited" and r.should_retry for r in responses)
