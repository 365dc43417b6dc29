from tasks.corpus.stories import join_stories
from tests.news import ingest, row
from warehouse.runs import recorded_run

# Model-written: each event's day in March, and its text.
NEWS = {
    "burst": (3, "The Marlow dam burst overnight, flooding the Tarn valley and forcing thousands to flee."),
    "blame": (6, "Engineers had warned of cracks in the Marlow dam years before the Tarn valley flooded."),
    "inquiry": (9, "The governor ordered an inquiry into the Marlow dam as Tarn valley families returned."),
    "rates": (4, "The central bank raised interest rates by half a point, citing stubborn inflation."),
    "later": (30, "Work on a new Marlow dam has begun above the Tarn valley, where the flood struck."),
    "bare": (5, "It is."),
}


def stories(warehouse, names):
    rows = [
        row(
            name, headline=None, date=f"2024-03-{NEWS[name][0]:02}", text=NEWS[name][1], event_id=name, event_title=name
        )
        for name in names
    ]
    ingest(warehouse, rows, f"{names[0]}.jsonl")
    with recorded_run(warehouse, "test") as run:
        join_stories(run)
    sql = "SELECT list(title ORDER BY title) AS titles FROM story_events JOIN events USING (event_id) GROUP BY story_id"
    return sorted(each["titles"] for each in warehouse.rows(sql))


def test_events_of_one_matter_make_a_story_in_whatever_order_they_come(warehouse):
    assert stories(warehouse, ["bare"]) == [["bare"]]
    assert stories(warehouse, ["inquiry", "later", "rates"]) == [["bare"], ["inquiry"], ["later"], ["rates"]]
    assert stories(warehouse, ["burst", "blame"]) == [["bare"], ["blame", "burst", "inquiry"], ["later"], ["rates"]]
