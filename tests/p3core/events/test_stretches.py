from datetime import date

from p3core.events import stretches


def test_stretches_are_whole_days_with_a_margin_on_both_sides():
    ungrouped = {date(2024, 3, 20): 1, date(2024, 3, 10): 6, date(2024, 3, 11): 60}
    assert list(stretches(ungrouped, size=10)) == [
        (date(2024, 3, 6), date(2024, 3, 11), date(2024, 3, 13)),
        (date(2024, 3, 16), date(2024, 3, 20), date(2024, 3, 22)),
    ]


def test_the_margins_stop_at_the_ends_of_the_calendar():
    assert list(stretches({date.min: 1, date.max: 1})) == [(date.min, date.max, date.max)]
