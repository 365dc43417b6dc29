"""The table of outlets and their ratings."""

from p3core.records import UNRATED, OutletRating
from p3core.scrape.allsides.layouts import RATINGS_IMAGE, RATINGS_MARKER, RATINGS_OUTLET
from p3core.scrape.allsides.markup import line, parse_part, rating_of


def parse_ratings(content: bytes, origin: str) -> list[OutletRating]:
    """One record a row; none for a page without the table. The table does not show domains."""
    if RATINGS_MARKER not in content:
        return []
    ratings = []
    for position, cell in enumerate(parse_part(content, b"<table", b"</table>").select(RATINGS_OUTLET), 1):
        if (outlet := line(cell)) and cell.parent:
            rating = rating_of(cell.parent.select_one(RATINGS_IMAGE))
            ratings.append(OutletRating(origin, position, outlet, rating or UNRATED))
    return ratings
