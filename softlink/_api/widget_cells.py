"""Rows and pairs of rows as the widget shows them: as JSON, with their cells as text."""

from collections.abc import Hashable
from difflib import SequenceMatcher
from re import findall

import pandas as pd

from .._model import Json
from .._review.explain_highlight import highlight
from .._review.explain_wording import plain, row_name
from .fit import Fit
from .teach import Pair

_LONGEST_CELL, _LONGEST_MARKED = 20_000, 300
_LONGEST_LISTED = 2000


def cells_of(fit: Fit, side: int, table: pd.DataFrame, longest: int = _LONGEST_LISTED) -> dict[Hashable, str | None]:
    """Return the cells of a table's one row by their columns, the compared ones first. Those may be in the index."""
    cells = {series.name: series for field in fit.spec.compared(table, side) for series in field}
    for name, series in table.items():
        is_repeated = name in cells and not table.columns.is_unique
        cells[f"{name} ({len(cells) + 1})" if is_repeated else name] = series
    return {name: plain(series.iloc[0], longest).strip() or None for name, series in cells.items()}


def _row_table(fit: Fit, side: int, row: int) -> pd.DataFrame:
    return (fit.reference if side else fit.left).take([row])


def shown_row(fit: Fit, side: int, row: int, **facts: object) -> Json:
    """Return a row of a list."""
    cells = cells_of(fit, side, _row_table(fit, side, row))
    return {"row": int(row), "name": row_name(fit.on(), side, row), "cells": list(cells.values()), **facts}


def shown_columns(fit: Fit, side: int) -> list[str]:
    """Return the headings of such rows."""
    is_empty = not len(fit.reference if side else fit.left)
    return [] if is_empty else list(map(plain, cells_of(fit, side, _row_table(fit, side, 0))))


def shown_pair(fit: Fit, pair: Pair) -> Json:
    """Return two whole rows side by side: the compared fields, and then the other columns by their names."""
    cells = [cells_of(fit, side, _row_table(fit, side, row), _LONGEST_CELL) for side, row in enumerate(pair)]
    lines: list[tuple[str, bool, str | None, str | None]] = []
    for both in zip(*fit.spec.fields, strict=True):
        headings = dict.fromkeys(", ".join(map(plain, field.columns)) for field in both)
        texts = (filter(None, map(own.get, field.columns)) for own, field in zip(cells, both, strict=True))
        left, right = (" ".join(parts) or None for parts in texts)
        lines.append((" / ".join(headings), True, left, right))
    for own, side in zip(cells, fit.spec.fields, strict=True):
        for name in (name for field in side for name in field.columns):
            own.pop(name, None)
    lines += [(plain(name), False, cells[0].get(name), cells[1].get(name)) for name in cells[0] | cells[1]]
    return {
        "pair": list(pair),
        "names": [row_name(fit.on(), side, row) for side, row in enumerate(pair)],
        "lines": [{"column": name, "compared": used, "cells": _marked(a, b)} for name, used, a, b in lines],
    }


def _marked(mine: str | None, theirs: str | None) -> list[Json]:
    """Return two cells as pieces of text, each with whether it differs. Long ones are compared word by word."""
    if mine is None or theirs is None or mine == theirs:
        return [text and [[text, False]] for text in (mine, theirs)]
    if max(len(mine), len(theirs)) <= _LONGEST_MARKED:
        return [[[text, mark == "differs"] for text, mark in pieces] for pieces in highlight(mine, theirs)]
    a, b = (findall(r"\S{1,30}\s*|\s+", text) for text in (mine, theirs))
    # Repetitive text would take the matcher long, and most long cells that are compared differ in one place.
    start = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    marked: list[Json] = [[["".join(a[:start]), False]], [["".join(b[:start]), False]]]
    a, b = a[start:], b[start:]
    for change, a_from, a_to, b_from, b_to in SequenceMatcher(None, a, b).get_opcodes():
        marked[0].append(["".join(a[a_from:a_to]), change != "equal"])
        marked[1].append(["".join(b[b_from:b_to]), change != "equal"])
    return marked
