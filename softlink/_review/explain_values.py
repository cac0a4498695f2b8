"""Highlight a field's two values in the way that suits its kind."""

from functools import partial

import numpy as np

from ..fields import Address, Code, Company, Date, Field, Geo, Number, Person, Phone, Text
from .explain_highlight import Mark, Piece, highlight, highlight_code
from .explain_wording import plain

_LONGEST = 400
_LEAD = "oak "  # Any plain word.


def marked(kind: Field, left: object, right: object, similarity: float) -> tuple[list[Piece], list[Piece]]:
    """Cut two values into marked pieces. Those that read the same share everything, however they are spelled."""
    mine, theirs = plain(left, _LONGEST), plain(right, _LONGEST)

    def wholly(mark: Mark) -> tuple[list[Piece], list[Piece]]:
        return [Piece(mine, mark)], [Piece(theirs, mark)]

    if np.isnan(similarity):
        return wholly(None)
    if similarity == 1:
        return wholly("shared")
    if isinstance(kind, Number | Geo):  # Digits that happen to agree say nothing of how near two amounts are.
        return wholly("differs")
    if isinstance(kind, Code | Phone):
        return highlight_code(mine, theirs)
    # A user's own field may be unable to read one word alone.
    pieces = highlight(
        mine, theirs, partial(_read_within, kind) if type(kind) in (Text, Company, Person, Address) else str
    )
    day_and_month_swapped = isinstance(kind, Date) and all(piece.mark != "differs" for piece in pieces[0] + pieces[1])
    return wholly("differs") if day_and_month_swapped else pieces


def _read_within(kind: Field, words: str) -> str:
    """Read words as they would be read inside a value: alone, "Junior" is a name and not a suffix."""
    return f"{kind.read(_LEAD + words)} ".removeprefix(_LEAD).strip()
