"""Parsers for the pages of allsides.com: bytes in, records out. `layouts` says where each era keeps each field."""

from p3core.scrape.allsides.lists import StoryLink, parse_list
from p3core.scrape.allsides.markup import is_allsides
from p3core.scrape.allsides.ratings import parse_ratings
from p3core.scrape.allsides.story import Story, parse_news_page, parse_story

__all__ = ["Story", "StoryLink", "is_allsides", "parse_list", "parse_news_page", "parse_ratings", "parse_story"]
