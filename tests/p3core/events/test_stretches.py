from datetime import date

from p3core.events import stretches


def march(first, last):
    return {date(2024, 3, day) for day in range(first, last + 1)}


def test_stretches_are_whole_days_with_a_margin_on_both_sides():
    ungrouped = {date(2024, 3, 20): 1, date(2024, 3, 10): 6, date(2024, 3, 11): 60}
    assert list(stretches(ungrouped, size=10)) == [
        (march(6, 13), date(2024, 3, 11)),
        (march(16, 22), date(2024, 3, 20)),
    ]


def test_the_days_between_two_distant_articles_are_not_loaded():
    [stretch] = stretches({date(2024, 3, 5): 1, date(2024, 3, 25): 1}, {date(2024, 3, 15): 10**6})
    assert stretch.days == march(1, 7) | march(21, 27)


def test_stored_articles_count_towards_the_size():
    found = stretches({date(2024, 3, 5): 1, date(2024, 3, 25): 1}, {date(2024, 3, 4): 9}, size=10)
    assert [stretch.days for stretch in found] == [march(1, 7), march(21, 27)]


def test_the_margins_stop_at_the_ends_of_the_calendar():
    [stretch] = stretches({date.min: 1, date.max: 1})
    assert (len(stretch.days), stretch.until) == (3 + 5, date.max)
