"""Times p3's fetching and extraction beside a plain loop of requests and trafilatura, on loopback hosts.

    python benchmarks/fetching.py portals-aeb.tar.xz

The archive is scrapinghub/article-extraction-benchmark. Another process serves its pages in turn, from 50 hosts that
take 200 ms to answer. p3 keeps its default delay for each host, which the servers' logs check; the loop keeps none.
p3's time includes reading each robots.txt and starting its workers, but no write to a warehouse.
"""

import argparse
import multiprocessing
import sys
import tarfile
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from multiprocessing.connection import Connection
from pathlib import Path

import requests
import trafilatura

from p3core.inference.pretrained import cores
from p3core.records import Article
from p3core.scrape.extraction import extract_all, extraction_pool
from p3core.scrape.fetcher import Fetcher
from p3core.scrape.policy import FetchPolicy

HOSTS = 50
LATENCY_S = 0.2
TARGET = 8

Log = dict[int, list[tuple[float, float]]]  # by port: when each request came, and when its answer was sent


def serve(archive: Path, pipe: Connection) -> None:
    """Sends the hosts' ports down the pipe, and then their log when it is asked for."""
    with tarfile.open(archive) as tar:
        pages = [file.read() for member in tar if member.name.endswith(".html") and (file := tar.extractfile(member))]
    log: Log = defaultdict(list)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            came = time.monotonic()
            time.sleep(LATENCY_S)
            number = self.path.rpartition("-")[2]
            body = pages[int(number) % len(pages)] if number.isdigit() else b"User-agent: *\nAllow: /\n"
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:-1])
            # Before the last byte: afterwards, this thread may wait for a core while the client already counts.
            log[self.connection.getsockname()[1]].append((came, time.monotonic()))
            self.wfile.write(body[-1:])

        def log_message(self, *args: object) -> None:
            pass

    servers = [ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(HOSTS)]
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    pipe.send([server.server_port for server in servers])
    while pipe.recv():
        pipe.send(dict(log))


def with_p3(urls: list[str]) -> int:
    fetcher, cards = Fetcher(FetchPolicy().allowing(urls[:HOSTS])), {url: Article(url, 1, url=url) for url in urls}
    with extraction_pool() as pool:
        return sum(isinstance(result, Article) for _, result in extract_all(fetcher.fetch_all(urls), cards, pool))


def with_plain_loop(urls: list[str]) -> int:
    with requests.Session() as session:
        session.trust_env = False  # a proxy variable must not take the requests off this machine
        return sum(bool(trafilatura.extract(session.get(url, timeout=30).content)) for url in urls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path, help="a tar archive of .html article pages")
    parser.add_argument("--pages", type=int, default=1000, help="how many to fetch; few understate the ratio")
    arguments = parser.parse_args()
    pipe, servers_end = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(
        target=serve, args=(arguments.archive, servers_end), daemon=True
    ).start()
    servers_end.close()
    ports = pipe.recv()
    urls = [f"http://127.0.0.1:{ports[n % HOSTS]}/news/article-{n}" for n in range(arguments.pages)]
    print(f"{len(urls):,} pages on {HOSTS} hosts that take {1000 * LATENCY_S:.0f} ms, with {cores()} cores")

    started = time.monotonic()
    texts = with_p3(urls)
    p3_s = time.monotonic() - started
    pipe.send(True)
    log: Log = pipe.recv()
    pauses = [came - sent for times in log.values() for (_, sent), (came, _) in pairwise(sorted(times))]
    delay_s, most = FetchPolicy().delay_s, max(map(len, log.values()))
    broken, floor_s = sum(pause < delay_s for pause in pauses), most * LATENCY_S + (most - 1) * delay_s
    print(f"p3          {p3_s:6.1f} s  {texts:,} texts  (the delay alone takes {floor_s:.1f} s)")
    print(f"delay of {delay_s:g} s broken in {broken} of {len(pauses):,} pauses; the shortest was {min(pauses):.3f} s")

    started = time.monotonic()
    texts = with_plain_loop(urls)
    plain_s = time.monotonic() - started
    pipe.send(False)
    print(f"plain loop  {plain_s:6.1f} s  {texts:,} texts")
    print(f"ratio       {plain_s / p3_s:6.1f}    (the target is {TARGET}, for 1,000 pages)")
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()
