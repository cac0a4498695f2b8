"""Pairs of rows of which the user has said something, and how that came about."""

import secrets
from typing import NamedTuple

import numpy as np
import pandas as pd

from .arrays import Array
from .pairs import NO_PAIRS, Pairs, concatenated

# A label's origin starts with one of these letters. Users keep them in their files for years, so none may change.
GIVEN, ASKED = "R", "T"  # An answer on a pair that the user chose, and on one that softlink did.
JOIN, TAKE_OUT, KEEP_APART, CONFIRM, ACCEPT, REJECT = CORRECTIONS = "JOKFLN"
EXAMPLE = "E"  # It is drawn from the corrections, and only teaches.
# The labels of one action share an id after that letter. That of a confirmation ends with the table's number of rows.
ACTION = rf"[{CORRECTIONS}{EXAMPLE}][A-Z]{{6}}[0-9]{{0,10}}"
_ID_LENGTH = 6


def new_origin(kind: str, rows: int) -> str:
    """Return the origin for the labels of one action, on a table of so many rows."""
    letters = (chr(ord("A") + secrets.randbelow(26)) for _ in range(_ID_LENGTH))
    return kind + "".join(letters) + str(rows) * (kind == CONFIRM)


def rows_when_confirmed(origin: str) -> int:
    """Return the number of rows that the table had then."""
    return int("0" + origin[1 + _ID_LENGTH :])


def is_answer(origin: str) -> bool:
    """Whether a label stands by itself, and is no part of an action."""
    return len(origin) <= _ID_LENGTH


class LabelledPairs(NamedTuple):
    """Pairs of rows that the user has labelled, and whether each is a match."""

    rows: Pairs
    match: Array
    origin: Array

    @classmethod
    def of(cls, lines: list[tuple[int, int, bool, str]]) -> "LabelledPairs":
        """Gather labels that are listed one by one."""
        i, j, match = np.array([line[:3] for line in lines], np.int32).reshape(-1, 3).T
        return cls((i, j), match.astype(bool), np.array([line[3] for line in lines], str))

    def lines(self) -> list[tuple[int, int, bool, str]]:
        """List the labels one by one."""
        return list(zip(*(values.tolist() for values in (*self.rows, self.match, self.origin)), strict=True))

    @property
    def asked(self) -> Array:
        """Mark the answers to questions that softlink chose."""
        return np.asarray(self.origin == ASKED)

    def are_of(self, kinds: str) -> Array:
        """Mark the labels whose origin starts with one of some letters."""
        return np.isin(self.origin.astype("U1"), list(kinds))

    @property
    def answers(self) -> "LabelledPairs":
        """The labels that stand by themselves. They decide their own pairs, and teach the model."""
        return self.take(self.are_of(GIVEN + ASKED))

    @property
    def corrections(self) -> "LabelledPairs":
        """The labels that are laid over the model's result."""
        return self.take(self.are_of(CORRECTIONS))

    def actions(self) -> list[Array]:
        """Return the places of the labels of each action. An answer is one by itself."""
        is_alone = self.are_of(GIVEN + ASKED)
        numbers = np.where(is_alone, -1 - np.arange(len(is_alone)), pd.factorize(self.origin)[0])
        return list(pd.Series(numbers).groupby(pd.factorize(numbers)[0]).indices.values())

    def take(self, at: Array) -> "LabelledPairs":
        """Keep some of the labels."""
        return LabelledPairs((self.rows[0][at], self.rows[1][at]), self.match[at], self.origin[at])

    def followed_by(self, more: "LabelledPairs") -> "LabelledPairs":
        """Return these labels and some more."""
        match, origin = np.append(self.match, more.match), np.append(self.origin, more.origin)
        return LabelledPairs(concatenated(self.rows, more.rows), match, origin)


NO_LABELS = LabelledPairs(NO_PAIRS, np.empty(0, bool), np.empty(0, str))
