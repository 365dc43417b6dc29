"""The id, title, date and topic of a new event."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

import xxhash

from p3core.events.item import Item
from p3core.records import Event

TOPICS = {  # each name, and the words that are embedded for it
    "Abortion": "abortion rights, abortion ban, pro-life, reproductive care",
    "Business": "company, CEO, merger, profits, workers and unions, layoffs",
    "Civil rights": "racism, discrimination, protests, LGBT rights, free speech, religious freedom",
    "Courts": "Supreme Court ruling, judge, lawsuit, trial, indictment, prosecutors",
    "Crime": "police, murder, arrest, suspect, prison, violent attack",
    "Culture": "film, music, celebrities, television, awards, books",
    "Defense": "military, Pentagon, troops, terrorism, intelligence agencies, national security",
    "Disasters": "hurricane, earthquake, wildfire, flood, crash, victims and rescue",
    "Economy": "economy, inflation, jobs report, interest rates, stocks, taxes, trade and tariffs",
    "Education": "schools, teachers, universities, students, student loans",
    "Elections": "election campaign, candidates, primary, voters, polls, debate",
    "Environment": "climate change, emissions, pollution, oil and energy",
    "Guns": "gun control, firearms, mass shooting",
    "Health": "health care, insurance, disease, pandemic, vaccines, drugs",
    "Immigration": "immigration, border, migrants, asylum, deportation",
    "Media": "news media, journalists, cable news host, press coverage",
    "Politics": "Congress, Senate, House vote, White House, president, Republicans and Democrats",
    "Science": "scientists, research, space, discovery",
    "Sports": "sports, athletes, football, basketball, Olympics, championship",
    "Technology": "technology, social media, artificial intelligence, privacy, hackers",
    "World": "foreign leaders, war, diplomacy, sanctions, Russia, China, Middle East, Europe",
}


def describe(members: Sequence[Item], nearest_topic: str | None = None) -> Event:
    """The event of `members`, which come most central first. The earliest of them founds it."""
    founder = min(members, key=lambda item: (item.day, item.article_id))
    title = next((item.head for item in members if item.head), None) or shorten(members[0].lead, 120, placeholder="…")
    topics = Counter(item.topic for item in members if item.topic)
    return Event(
        key=xxhash.xxh3_64_hexdigest(f"event of {founder.article_id}".encode()),
        title=title or None,
        topic=topics.most_common(1)[0][0] if topics else nearest_topic,
        date=founder.date,
    )
