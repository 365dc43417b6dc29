from p3core.analysis.cleaning import without_mastheads


def test_names_go_as_whole_words_and_their_everyday_senses_stay():
    text = "The Daily Kite, DailyKite and TIME say it is time. Times change, Time (Online) and Kite+ agree."
    (found,) = without_mastheads([text], ["The Daily Kite (Opinion)", "Time", "Kite+", "X"])
    assert found == ",  and  say it is time. Times change,  (Online) and  agree."


def test_standing_paragraphs_and_widgets_go():
    own = [f"The council voted {n} times." for n in range(3)]
    widget = "JUST WATCHED The vote on the county wage, part {} Replay More Videos ... MUST WATCH The vote 02:03"
    texts = [f"{text}\n\n{widget.format(n)}\n\nJo Marsh writes on wages." for n, text in enumerate(own)]
    assert without_mastheads(texts, []) == own
    assert without_mastheads(texts[:2], []) == [f"{text}\n\nJo Marsh writes on wages." for text in own[:2]]


def test_any_number_of_names_or_texts_will_do():
    assert without_mastheads(["Paper7 and Paper2499 agree."], [f"Paper{n}" for n in range(2500)]) == [" and  agree."]
    assert without_mastheads([], ["Time"]) == []
