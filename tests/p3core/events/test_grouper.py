import datetime as dt
import random
from collections import Counter
from dataclasses import replace

from p3core.events import Grouper, Item, stretches
from scripts.fitting import event_trials as trials


def members(grouping):
    return sorted(
        sorted(article for article, event_id in grouping.event_ids.items() if event_id == event.key)
        for event in grouping.events
    )


def test_articles_of_one_happening_share_an_event_with_a_title_and_date(grouper, news):
    grouping = grouper.group(list(news.values()))
    assert members(grouping) == [["flood-1", "flood-2", "flood-3"], ["match-1"], ["rates-1", "rates-2"]]
    events = {event.key: event for event in grouping.events}
    flood, match = (events[grouping.event_ids[key]] for key in ("flood-3", "match-1"))
    assert flood.date == dt.date(2024, 3, 3)
    assert "Marlow dam" in flood.title
    assert match.title == news["match-1"].headline


def test_row_order_does_not_matter(grouper, news):
    items = list(news.values())
    assert grouper.group(items) == grouper.group(items[::-1])


def test_a_lone_article_is_joined_later_under_the_id_that_it_founded(grouper, news):
    [event] = grouper.group([news["rates-1"]]).events
    later = grouper.group([news["rates-2"]], [replace(news["rates-1"], event_id=event.key)])
    assert (later.event_ids, later.events) == ({"rates-2": event.key}, [])
    assert grouper.group([news["rates-2"], news["rates-1"]]).events[0].key == event.key


def test_stored_events_never_merge(grouper, news):
    known = [replace(news["flood-1"], event_id="a"), replace(news["flood-2"], event_id="b")]
    grouping = grouper.group([news["flood-3"]], known)
    assert grouping.event_ids in ({"flood-3": "a"}, {"flood-3": "b"})
    assert grouping.events == []


def test_the_same_news_outside_the_window_is_another_event(grouper, news):
    def moved(day):
        return [news["rates-1"], replace(news["rates-2"], date=dt.date(2024, 3, day))]

    assert len(grouper.group(moved(5)).events) == 1
    assert len(grouper.group(moved(6)).events) == 2


def test_the_look_ahead_completes_events_and_leaves_the_rest_for_later(grouper, news):
    news["match-1"] = replace(news["match-1"], date=dt.date(2024, 3, 4))
    grouping = grouper.group(list(news.values()), until=dt.date(2024, 3, 3))
    assert members(grouping) == [["flood-1", "flood-2", "flood-3"], ["rates-1", "rates-2"]]


def test_the_members_own_topic_wins(grouper, news):
    [event] = grouper.group([news["rates-1"], replace(news["rates-2"], topic="Banking")]).events
    assert event.topic == "Banking"


def test_articles_with_no_date_or_no_words_stand_alone_and_need_no_model(news):
    day = dt.date(2024, 3, 3)
    undated = [replace(news["flood-1"], date=None), replace(news["flood-2"], date=None, headline=None)]
    grouping = Grouper("no/such-model").group([*undated, Item("x", day, " "), Item("y", day, None)])
    assert members(grouping) == [["flood-1"], ["flood-2"], ["x"], ["y"]]
    assert [event.title for event in grouping.events] == [news["flood-1"].headline, news["flood-2"].text, None, None]


def test_headlines_alone_are_grouped(grouper, news):
    grouping = grouper.group([replace(item, text=None) for item in news.values()])
    assert members(grouping) == [["flood-1", "flood-2", "flood-3"], ["match-1"], ["rates-1", "rates-2"]]


def test_thirty_copies_of_a_wire_story_are_one_event(grouper, news):
    copies = [replace(news["flood-1"], article_id=f"copy-{n}", outlet=f"outlet {n}") for n in range(30)]
    assert sorted(map(len, members(grouper.group([*copies, news["match-1"]])))) == [1, 30]


def test_copies_stay_with_the_rest_of_their_event(grouper, news):
    copies = [replace(news["flood-1"], article_id=f"copy-{n}", headline=f"Marlow dam bursts ({n})") for n in range(2)]
    flood = ["copy-0", "copy-1", "flood-1", "flood-2", "flood-3"]
    assert members(grouper.group([*copies, *news.values()])) == [flood, ["match-1"], ["rates-1", "rates-2"]]


def test_an_earlier_article_joins_the_event_of_its_stored_copy(grouper, news):
    stored = replace(news["flood-1"], article_id="later", date=dt.date(2024, 3, 4), event_id="a")
    assert grouper.group([news["flood-1"]], [stored]).event_ids == {"flood-1": "a"}


def test_held_out_events_are_recovered_across_stretches_and_nothing_is_embedded_twice(public_data):
    stories = trials.read_stories(public_data / "allsides-events.jsonl.gz")
    items = trials.shuffled([story for story in stories if not trials.is_for_tuning(story)][-100:], random.Random(0))
    grouper, stored = Grouper(), {}
    grouper.group(items[:1])
    before = grouper.encoder.embedded
    for days, until in stretches(Counter(item.date for item in items), size=20):
        loaded = [replace(item, event_id=stored.get(item.article_id)) for item in items if item.date in days]
        new, known = [item for item in loaded if not item.event_id], [item for item in loaded if item.event_id]
        stored |= grouper.group(new, known, until).event_ids
    *_, f1 = trials.pairwise_scores([item.event_id for item in items], [stored[item.article_id] for item in items])
    assert f1 >= 0.9
    assert grouper.encoder.embedded - before <= len(items)


def test_lone_articles_on_the_subjects_of_an_event_mostly_stay_out_of_it(grouper, public_data):
    stories, rng = trials.read_stories(public_data / "allsides-events.jsonl.gz"), random.Random(0)
    strangers = trials.read_strangers(public_data / "articles" / "part-0.parquet", stories)
    held_out = [story for story in stories if not trials.is_for_tuning(story) and story[0].date.year == 2018][:30]
    items = trials.shuffled(trials.crowded(trials.among(held_out, strangers, 8, rng), 10), rng)
    truth = trials.truth_of(items, [*strangers, *(item for story in held_out for item in story)])
    found = grouper.group(items).event_ids
    precision, recall, _ = trials.known_pair_scores(items, [found[item.article_id] for item in items], truth)
    assert precision >= 0.7 and recall >= 0.5


def test_ten_tellings_of_one_happening_are_one_event(grouper, news):
    tellings = [
        ("Dam collapse sends wall of water through Teller valley", "Homes were swept away when the Marlow dam broke."),
        ("Marlow dam failure: what we know", "Officials ordered the Teller valley evacuated as the flood spread."),
        ("Emergency declared after dam breach", "Shelters filled with 4,200 people who left the valley below Marlow."),
        ("Rescuers search flooded Teller towns", "Helicopters lifted families from roofs after the Marlow dam burst."),
        ("Aging Marlow dam gives way in heavy rain", "Days of storms overwhelmed the dam, flooding towns downstream."),
        ("Residents flee as reservoir empties", "Sirens woke the Teller valley on Monday when the Marlow dam cracked."),
        ("Valley under water after Marlow dam breaks", "Roads are cut and power is out across the Teller flood zone."),
    ]
    more = [Item(f"flood-{n}", dt.date(2024, 3, 3), *told, outlet=str(n)) for n, told in enumerate(tellings, 4)]
    assert sorted(map(len, members(grouper.group([*news.values(), *more])))) == [1, 2, 10]
