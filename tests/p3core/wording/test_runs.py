import numpy as np
import pytest

from p3core.wording.runs import is_fragment
from p3core.wording.tokens import Tokens


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("Health care premiums rose. She pays health care premiums.", "care premiums", True),
        ("The right to keep and bear arms. A right to keep and carry them.", "right to keep", True),
        ("A number of illegal entries. The number of illegal guns.", "number of illegal", True),
        ("He fought the gun lobby. The gun lobby, she said, won.", "gun lobby", False),
        ("A pro-life group met. Some pro-life voters left.", "pro- life", False),
    ],
)
def test_a_phrase_that_is_mostly_part_of_a_longer_one_is_a_fragment(text, phrase, expected):
    tokens, length = Tokens([text]), len(phrase.split())
    starts = [start for start in range(len(tokens.word)) if tokens.spelt(start, length) == phrase.replace("- ", "-")]
    assert len(starts) == 2 and is_fragment(tokens, np.array(starts), length) == expected
