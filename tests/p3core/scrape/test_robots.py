import re

import pytest

from p3core.scrape.policy import FetchPolicy
from p3core.scrape.robots import MAX_ROBOTS_BYTES, Robots


def test_the_group_for_p3_replaces_the_general_one_and_the_longest_rule_wins():
    robots = Robots(
        b"\xef\xbb\xbfUser-agent: P3\nDisallow: /a\nAllow: /a/open\nDisallow: /*.pdf$\nCrawl-delay: 4\n"
        b"User-agent: *\nDisallow: /\nCrawl-delay: 9"
    )
    paths = ["/", "/a/1", "/a/open/1", "/b.pdf", "/b.pdf.html"]
    assert [path for path in paths if robots.allows(f"https://site.example{path}")] == ["/", "/a/open/1", "/b.pdf.html"]
    assert robots.crawl_delay_s == 4


def test_the_fetchers_name_is_one_that_the_standard_allows_and_a_group_for_it_is_obeyed():
    name = FetchPolicy().user_agent.split()[0]
    assert re.fullmatch("[a-zA-Z_-]+", name)
    assert not Robots(f"User-agent: {name}\nDisallow: /".encode()).allows("https://site.example/a")


def test_a_rule_cut_by_the_size_limit_is_dropped():
    start, end = b"User-agent: *\nDisallow: /\n#", b"\nAllow: /"
    content = start.ljust(MAX_ROBOTS_BYTES - len(end), b"#") + end + b"only-this"
    assert not Robots(content).allows("https://site.example/other")


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("", set()),
        ("# Content-Signal: ai-train=no", set()),
        ("content-signal: AI-Train = No,ai-input=no", {"ai-train", "ai-input"}),
        ("User-agent: other\nContent-Signal: ai-train=no", set()),
        ("User-agent: *\nUser-agent: other\nContent-Signal: ai-train=no", {"ai-train"}),
        ("User-agent: *\nAllow: /\nUser-agent: other\nContent-Signal: ai-train=no", set()),
        ("User-agent: p3\nContent-Signal: ai-train=yes\nUser-agent: *\nContent-Signal: ai-train=no", set()),
        ("User-agent: *\nContent-Signal: /news/ ai-input=no\nContent-Signal: ai-input=yes", {"ai-input"}),
        ("User-agent: *\nContent-Signal: /shop/ ai-input=no", set()),
        ("User-agent: *\nContent-Signal: /*/1$ ai-input=no\nContent-Signal: /news$ ai-train=no", {"ai-input"}),
        ("User-agent: *\nContent-Signal: /*ws/ ai-input=yes\nContent-Signal: /n ai-input=no", set()),
        ("User-agent: PThree\nContent-Signal: ai-train=no", {"ai-train"}),
    ],
)
def test_content_signals(text, refused):
    assert Robots(text.encode()).refused_uses("/news/1") == refused
