from dataclasses import replace

from p3core.events.parts import parts


def test_an_event_stays_in_one_part_whatever_the_order_of_the_rows(news):
    items = list(news.values())
    found = parts([items[::2], items[1::2]], size=3)
    assert sorted(map(sorted, found)) == [["flood-1", "flood-2", "flood-3"], ["match-1", "rates-1", "rates-2"]]
    assert parts([items[::-1]], size=3) == found


def test_identical_and_empty_articles_are_each_in_one_part_of_bounded_size(news):
    items = [replace(news["flood-1"], article_id=f"copy {n}") for n in range(300)]
    items += [replace(news["flood-1"], article_id=f"empty {n}", headline=None, text=None) for n in range(50)]
    for some in items, items[300:], []:
        found = parts([some] if some else [], size=40)
        assert all(0 < len(part) <= 40 for part in found)
        assert sorted(article for part in found for article in part) == sorted(item.article_id for item in some)
