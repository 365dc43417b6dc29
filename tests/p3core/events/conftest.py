import datetime as dt

import pytest

from p3core.events import Grouper, Item

# Invented news: an article id, its day in March, its headline and its text.
NEWS = [
    (
        "flood-1",
        3,
        "Marlow dam bursts, flooding the Teller valley",
        "The Marlow dam gave way on Monday and 4,200 residents of the Teller valley fled as floodwater rose.",
    ),
    (
        "flood-2",
        3,
        "Thousands flee Teller valley after Marlow dam fails",
        "Rescue boats reached flooded homes in the Teller valley after the Marlow dam failed, forcing 4,200 out.",
    ),
    (
        "flood-3",
        4,
        "Floodwater from Marlow dam swamps Teller valley homes",
        "Evacuated residents waited in shelters on Tuesday while engineers inspected the broken Marlow dam.",
    ),
    (
        "rates-1",
        3,
        "Bank of Norland raises interest rates to fight inflation",
        "Governor Ilse Varga lifted the Bank of Norland's key interest rate to 5.25 percent, citing inflation.",
    ),
    (
        "rates-2",
        4,
        "Varga hikes Norland interest rate to 5.25 percent",
        "Mortgages will cost more after the Bank of Norland raised rates again to curb inflation, Ilse Varga said.",
    ),
    (
        "match-1",
        3,
        "Pellam Rovers win the football championship",
        "A late goal by striker Odo Brandt gave Pellam Rovers their first title before a sold-out stadium.",
    ),
]


@pytest.fixture
def news():
    return {key: Item(key, dt.date(2024, 3, day), headline, text, outlet=key) for key, day, headline, text in NEWS}


@pytest.fixture(scope="session")
def grouper():
    return Grouper()
