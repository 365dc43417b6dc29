"""Collecting news from the web: the fetcher, and parsers for AllSides, feeds and portals."""
