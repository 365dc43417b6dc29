"""Collecting news: reading dumps, and scraping AllSides, feeds and portals."""
