"""A clue may spare a regular expression only those texts that it would not have matched."""

import pytest
import re2
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.sigma.clues import clues

_EXPRESSION = st.recursive(
    st.sampled_from(["a", "B", "ab", "[ab]", "[^a]", "[a-c]", ".", r"\b", r"\w", "^", "$", ""]),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds("(?i:{})".format, inner)
        | st.builds("(?:{}){}".format, inner, st.sampled_from(["?", "??", "*", "+", "{2}", "{0,2}"]))
    ),
    max_leaves=8,
)


@settings(max_examples=500)
@given(_EXPRESSION, st.lists(st.text("aAbBc ", max_size=6), min_size=12, max_size=12))
def test_every_text_that_matches_holds_a_clue(expression, texts):
    found = clues(expression)
    for text in texts:
        assert not (found and re2.search(expression, text)) or any(clue in text.lower() for clue in found)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (r"\bnet1? .*\bLocalGroup\b", ("localgroup",)),
        (r"(?:curl|wget) [-/]", ("curl -", "curl /", "wget -", "wget /")),
        (r"tool|\d+", ()),
        # Python would read these otherwise than RE2 does, or not at all.
        (r"[[:alpha:]]x", ()),
        (r"xa{,1}y", ()),
        (r"\pLtool", ()),
    ],
)
def test_the_rarest_clues_are_chosen(expression, expected):
    assert clues(expression) == expected
