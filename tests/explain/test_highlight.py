import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from softlink import fields
from softlink._explain.wording import highlight


def bracketed(pieces):
    return "".join(f"[{text}]" if mark == "differs" else text for text, mark in pieces)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("Harbor Tyre[s] & Wheel[s] [Ltd]", "Harbo[u]r Tyre [and] Wheel"),
        ("Café Müller", "MULLER, CAFE"),
        ("Straße", "STRASSE"),
        ("Oakmill L.L.C.", "Oak Mill LLC"),
        ("Hex Bolt [12]", "Hex Bolt [16]"),
        ("J. Smith", "J[ohn] Smith"),
        ("[北京]青山茶館", "青山茶館"),
        ("New York [New]", "New York"),
        ("310/246-1501", "3102461501"),
        ("", "[Oak]"),
    ],
)
def test_what_differs_is_marked_in_the_original_spelling(left, right):
    plain = (text.replace("[", "").replace("]", "") for text in (left, right))
    assert tuple(map(bracketed, highlight(*plain))) == (left, right)


def test_words_that_are_read_alike_are_shared():
    marked = highlight("Fund II", "Fund 2", lambda word: {"ii": "2"}.get(word, word))
    assert tuple(map(bracketed, marked)) == ("Fund II", "Fund 2")


@given(st.text(max_size=30), st.text(max_size=30))
def test_no_character_is_lost_and_a_text_shares_all_with_itself(left, right):
    assert ["".join(piece.text for piece in pieces) for pieces in highlight(left, right)] == [left, right]
    assert "differs" not in {piece.mark for pieces in highlight(left, left) for piece in pieces}


@pytest.mark.parametrize(
    ("field", "left", "right"),
    [
        (fields.Address, "[12] Mill Street", "[14] MILL ST."),
        (fields.Company, "Oak & Elm [North] Limited Liability Company", "Oak and Elm, L.L.C."),
        (fields.Person, "[Ann] Lee Junior", "Lee Jr."),
        (fields.Text, "[Growth] Fund II", "Fund 2"),
        (fields.Phone, "310/246-150[1]", "310246150[2]"),
        (fields.Date, "24 June 1971", "1971-06-24"),
        (fields.Date, "[1971-06-07]", "[1971-07-06]"),
        (fields.Number, "[-5.1]", "[1.5]"),
    ],
)
def test_an_explanation_marks_values_as_their_field_reads_them(field, left, right):
    mine, theirs = (pd.DataFrame({"x": [text.replace("[", "").replace("]", "")]}) for text in (left, right))
    lines = repr(mine.softcard.explain(theirs, on=field("x"), pair=(0, 0))).split("\n\n")[1].splitlines()
    assert (lines[1].split(maxsplit=1)[1].rsplit(maxsplit=1)[0], lines[2].strip()) == (left, right)
