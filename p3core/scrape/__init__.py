"""Collecting news from the web: the fetcher, and parsers for AllSides, feeds and portals."""

import warnings

# trafilatura imports urllib3's SOCKS module for its own downloader, which p3 does not use.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
