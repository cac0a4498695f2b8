import pytest
from hypothesis import given
from hypothesis import strategies as st

from softlink._explain.highlight import highlight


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
