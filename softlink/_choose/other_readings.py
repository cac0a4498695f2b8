"""Where the rows do not say what one thing is, say which reading was taken, and how to get the other."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._core.cells import Reader
from .._core.warn import warn
from ..fields import Company
from .contents import Content, cosines
from .naming import naming_power
from .partners import FEWEST

_REPEATED, _UNLIKE = 0.2, 0.5  # The share of rows that repeat a name, and the cosine below which two values differ.
_WORDS_IN_A_FULL_NAME, _SHORTEST_NAME = 1.5, 5


def warn_of_left_out(kept: list[Content], left_out: list[Content]) -> None:
    """Rows were taken to be events of a thing, as payments are of a payee. Each may be a thing of its own."""
    warn(
        f"softlink left out {', '.join(repr(one.profile.label) for one in left_out)}, in which rows that are otherwise "
        f"alike differ, so it looks for rows about the same {kept[0].profile.label!r}. If those columns make them "
        f"different things, as two payments to one payee are, pass on={_labels(kept + left_out)!r}."
    )


def warn_of_repeated_name(kept: list[Content]) -> None:
    """Each row was taken to be a thing of its own, as a paper is. The thing may be the author that many rows name."""
    names = [one for one in kept if (one is kept[0] and one.kind.holds == "name") or _names_someone(one)]
    parted = {
        name: _parted_by(name, kept) for name in names if name.words.nnz >= _WORDS_IN_A_FULL_NAME * name.filled.sum()
    }
    if name := next((name for name, others in parted.items() if others), None):
        label, others = name.profile.label, " or ".join(map(repr, _labels(parted[name])))
        warn(
            f"Many rows have the same {label!r} and another {others}. softlink compares on={_labels(kept)!r}, so it "
            f"may take them for different things. If each {label!r} is one thing, pass on={label!r}."
        )


def warn_of_names_in_the_index(sample: pd.DataFrame, name: Content, side: str, reader: Reader) -> None:
    """The index labels the rows of a result, and is not compared."""
    for at, level in enumerate(sample.index.names):
        labels = sample.index.get_level_values(at)
        if labels.inferred_type != "string" or labels.str.len().to_numpy().mean() < _SHORTEST_NAME:
            continue
        found = Content.of(pd.Series(labels, name=level), reader)
        if found.kind.holds in ("name", "person") and naming_power(found) > naming_power(name):
            cure = f"pass on={[level, *_labels([name])]!r}" if level is not None else "call .reset_index() first"
            warn(
                f"The index of the {side} table seems to hold names, but only columns are compared. To use it, {cure}."
            )


def _parted_by(name: Content, columns: list[Content]) -> list[Content]:
    """Return the columns in which rows of one name mostly differ, if many rows repeat a name."""
    order = np.flatnonzero(name.filled)[np.argsort(name.text.codes[name.filled], kind="stable")]
    is_repeat = np.diff(name.text.codes[order]) == 0
    i, j = order[:-1][is_repeat], order[1:][is_repeat]
    if len(i) < max(FEWEST, _REPEATED * len(order)) or name.has_namesakes:
        return []
    return [
        one for one in columns if np.mean((cosines(one, one, i, j) < _UNLIKE) & one.filled[i] & one.filled[j]) > 0.5
    ]


def _labels(columns: list[Content]) -> list[Hashable]:
    return list(dict.fromkeys(label for column in columns for label in column.labels))


def _names_someone(column: Content) -> bool:
    return column.kind.holds == "person" or isinstance(column.kind, Company)
