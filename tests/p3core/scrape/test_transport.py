import datetime as dt
import gzip
import ssl
import tracemalloc
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


@pytest.fixture
def tls(tmp_path):
    """A server context with a self-signed certificate for 127.0.0.1, which is left in site.pem."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test site")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, dt.datetime(2020, 1, 1), dt.datetime(2999, 1, 1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    (tmp_path / "site.pem").write_bytes(
        certificate.public_bytes(Encoding.PEM) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem")
    return context


def test_the_size_limit_is_exact(site, make_fetcher):
    urls = [site.serve("/a", b"x" * 1000), site.serve("/b", b"x" * 1001)]
    responses = make_fetcher(max_bytes=1000).fetch_all(urls)
    assert [(r.outcome, len(r.content)) for r in responses] == [("ok", 1000), ("too_large", 0)]


def test_a_body_is_not_decompressed_past_the_limit(site, make_fetcher):
    url = site.serve("/a", gzip.compress(bytes(30_000_000)), headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    response = make_fetcher(max_bytes=100_000).fetch(url)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert response.outcome == "too_large"
    assert peak < 5_000_000


@pytest.mark.parametrize("start", [b"", b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_trickle_ends(site, make_fetcher, start):
    response = make_fetcher(timeout_s=0.3).fetch(site.route("/a", lambda handler: handler.trickle(start)))
    assert (response.outcome, response.content, response.should_retry) == ("timeout", b"", True)
    assert site.paths == ["/robots.txt", "/a"]


def test_redirects_share_the_time_limit(site, make_fetcher):
    def slowly(handler):
        site.closing.wait(0.2)
        handler.answer(status=302, headers={"Location": "/a"})

    assert make_fetcher(timeout_s=0.3).fetch(site.route("/a", slowly)).outcome == "timeout"


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"not HTTP\r\n",
        b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\nshort",
        b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\nnot gzip",
    ],
)
def test_a_broken_answer_is_a_network_error(site, make_fetcher, answer):
    response = make_fetcher().fetch(site.route("/a", lambda handler: handler.wfile.write(answer)))
    assert (response.outcome, response.should_retry) == ("network_error", True)


def test_certificates_are_verified(make_site, make_fetcher, tls, tmp_path, monkeypatch):
    site, misnamed = make_site(tls=tls), make_site("127.0.0.2", tls)
    url = site.serve("/a", "news")
    assert "CERTIFICATE_VERIFY_FAILED" in make_fetcher().fetch(url).detail

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "site.pem"))
    fetcher = make_fetcher(allowed_hosts=(site.host, misnamed.host), timeout_s=0.5)
    assert fetcher.fetch(url).content == b"news"
    assert "mismatch" in fetcher.fetch(misnamed.serve("/a")).detail
    assert fetcher.fetch(site.route("/b", lambda handler: handler.trickle(b""))).outcome == "timeout"


def test_no_credential_or_cookie_is_sent(site, make_fetcher, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login ada password invented")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    site.serve("/a", status=302, headers={"Location": site.serve("/b"), "Set-Cookie": "seen=1"})
    assert make_fetcher().fetch(f"http://ada:invented@{site.host}/a").ok
    assert [(r.headers["Authorization"], r.headers["Cookie"]) for r in site.requests] == [(None, None)] * 3


def test_a_proxy_is_used_only_if_configured_and_the_guard_still_holds(site, make_site, make_fetcher, monkeypatch):
    proxy, private = make_site("127.0.0.3"), make_site("127.0.0.2")
    url = site.serve("/a", "direct")
    proxy.serve(url, "by proxy")
    monkeypatch.setenv("http_proxy", proxy.url(""))
    monkeypatch.setenv("no_proxy", "")
    assert make_fetcher().fetch(url).content == b"direct"

    fetcher = make_fetcher(proxy=proxy.url(""))
    assert fetcher.fetch(url).content == b"by proxy"
    assert fetcher.fetch(private.serve("/a")).outcome == "private_address"
    assert proxy.paths == [site.url("/robots.txt"), url]


def test_a_proxy_gets_its_password(site, make_site, make_fetcher):
    proxy = make_site()
    make_fetcher(proxy=f"http://ida:a%2Fb@{proxy.host}").fetch(site.url("/a"))
    assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic aWRhOmEvYg=="
