"""The whole stage: from samples of one table or two to the columns to compare."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .._core.cells import Reader
from .._core.checks import pick
from .._core.pairs import SIDES
from ..fields import Field
from . import faults, pairing
from .contents import Content, naming_power
from .pairing import Item, as_arguments
from .partners import FEWEST, ColumnPair, Partners

_FIRST_ROWS, _MOST_ROWS, _MOST_CELLS = 2000, 20_000, 300_000  # Of one table's sample.
_NAMES_TRIED, _ROWS_FOR_RETRY = 3, 100
_UNPAIRED = "nothing like it in the other table"

# The pairs of columns to compare, and the fault of each of the others.
_Verdict: TypeAlias = tuple[list[ColumnPair], dict[ColumnPair, str]]


class Sampler(NamedTuple):
    """A table, of which only samples are seen."""

    rows: int
    sample: Callable[[int, Sequence[Hashable]], pd.DataFrame]  # As `sample_rows`.
    named: list[Field] | None = None  # The columns to compare, if the user gave them for this table.


class Choice(NamedTuple):
    """The columns to compare, as `left_on` and `right_on` take them, and why each of the others is left out."""

    left_on: list[Item]
    right_on: list[Item]
    left_out: dict[str, str]


class _Columns(NamedTuple):
    """The columns of a sample that may be compared, and the reason for each column that may not."""

    usable: list[Content]
    reasons: dict[Hashable, str]


def choose(sources: list[Sampler], ruled: Collection[Hashable], reader: Reader) -> Choice:
    """Choose the columns of one table or two. Those that are `ruled` serve another keyword."""
    samples = [source.sample(_FIRST_ROWS, ()) for source in sources]
    shared = sorted(set(samples[0].columns).intersection(samples[-1].columns).difference(ruled), key=str)
    if shared and not all(source.rows for source in sources):  # There is nothing to go by, and nothing to link.
        return Choice(shared[:1], shared[:1], {})
    tables = [
        _read(*table, SIDES[side], ruled, reader) for side, table in enumerate(zip(sources, samples, strict=True))
    ]
    first_guess = _first_guess(tables)
    # Between two tables, a name that finds no partners may just be the wrong pair of columns.
    may_retry = len(sources) == 2 and min(source.rows for source in sources) >= _ROWS_FOR_RETRY
    names = first_guess[: _NAMES_TRIED if may_retry else 1]
    tries = (_partners_by(name, first_guess, sources, tables, reader) for name in names)
    first = next(tries)
    partners, usable = next((one for one in chain([first], tries) if len(one[0].i) >= FEWEST), first)
    for source, sample, name, side in zip(sources, samples, partners.name, SIDES, strict=False):
        if source.named is None:
            faults.warn_of_names_in_the_index(sample, name, side, reader)
    return _judged(sources, tables, partners, usable)


def _partners_by(
    name: ColumnPair, first_guess: list[ColumnPair], sources: list[Sampler], tables: list[_Columns], reader: Reader
) -> tuple[Partners, list[list[Content]]]:
    """Find likely partners in larger samples. Also return the columns of those."""
    usable = [_resampled(*own, reader) for own in zip(sources, tables, name, strict=False)]
    guess = [ColumnPair(usable[0][mine], usable[-1][theirs]) for mine, theirs in dict.fromkeys([name, *first_guess])]
    return Partners.of(guess), [list(columns.values()) for columns in usable]


def _read(source: Sampler, sample: pd.DataFrame, side: str, ruled: Collection[Hashable], reader: Reader) -> _Columns:
    if source.named is not None:
        named = [content for field in source.named for content in _named(field, sample, side, reader)]
        return _Columns(named, {})
    usable, reasons, repeated = [], {}, set(sample.columns[sample.columns.duplicated()])
    for label, series in sorted(sample.items(), key=lambda item: str(item[0])):
        content = None
        with suppress(TypeError, ValueError):
            content = Content.of(series, reader)
        if label in ruled or label in repeated:
            reasons[label] = "a rule uses it" if label in ruled else "another column has its name"
        elif content is None or not content.distinct():
            reasons[label] = "it cannot be read as text" if content is None else "it is empty"
        elif faults.numbers_the_rows(content, source.rows):
            reasons[label] = "it numbers the rows"
        else:
            usable += content.axes()
    # A table of a few rows, or of copies of one, may have nothing else.
    constant = [one for one in usable if one.distinct() == 1 and one.filled().sum() >= FEWEST]
    if len(constant) < len(usable):
        reasons |= {one.labels[0]: "it is constant" for one in constant}
        usable = [one for one in usable if one not in constant]
    return _Columns(usable, reasons)


def _named(field: Field, sample: pd.DataFrame, side: str, reader: Reader) -> list[Content]:
    parts = [Content.of(pick(sample, label, f"{side}_on", side), reader) for label in field.columns]
    whole = reduce(Content.beside, parts)
    return (replace(whole, kind=field) if field.holds == "place" else whole).axes()


def _first_guess(tables: list[_Columns]) -> list[ColumnPair]:
    """Pair the columns by their resemblance, with those that best name a thing first."""
    left, right = tables[0].usable, tables[-1].usable
    for side, table in zip(SIDES, tables, strict=False):
        if not table.usable:
            reasons = "; ".join(f"{label!r}: {reason}" for label, reason in list(table.reasons.items())[:10])
            raise ValueError(
                f"The {side} table has no column to compare ({reasons or 'it has none'}). Name one in on=."
            )
    if len(tables) == 1:
        merits = {ColumnPair(column, column): 1.0 for column in left}
    elif not (merits := pairing.assigned(left, right, pairing.resemblances(left, right), pairing.LEAST_RESEMBLANCE)):
        raise _nothing_fits(left, right)
    return sorted(merits, key=lambda pair: -round(merits[pair] * np.prod(list(map(naming_power, pair))), 9))


def _nothing_fits(left: list[Content], right: list[Content]) -> ValueError:
    nearest = "none"
    if left and right:
        alike = pairing.resemblances(left, right)
        best = zip(*np.unravel_index(np.argsort(-alike, axis=None, kind="stable")[:3], alike.shape), strict=True)
        nearest = ", ".join(f"{left[a].profile.label!r} with {right[b].profile.label!r}" for a, b in best)
    return ValueError(
        f"softlink found no columns of the two tables that hold the same kind of thing. The nearest pairs are: "
        f"{nearest}. Name the columns with left_on= and right_on=."
    )


def _resampled(source: Sampler, table: _Columns, name: Content, reader: Reader) -> dict[Content, Content]:
    """Return each column in a larger sample, in which rows with the same name are drawn together, in both tables."""
    if source.rows <= _FIRST_ROWS:
        return {column: column for column in table.usable}
    sample = source.sample(int(np.clip(_MOST_CELLS // len(table.usable), _FIRST_ROWS, _MOST_ROWS)), name.labels)
    return {column: column.among(sample, reader) for column in table.usable}


def _judged(sources: list[Sampler], tables: list[_Columns], partners: Partners, usable: list[list[Content]]) -> Choice:
    """Leave out the columns that say nothing of the partners."""
    judge = _of_one_table if len(sources) == 1 else _of_two_tables
    kept, dropped = judge(sources, faults.without_noise(partners), usable)
    left_on, right_on = as_arguments(kept, [source.named for source in sources])

    left_out: dict[str, str] = {}
    for side, (table, items) in enumerate(zip(tables, (left_on, right_on), strict=False)):
        reasons = table.reasons | {label: _UNPAIRED for column in table.usable for label in column.labels}
        reasons |= {pair[side].labels[0]: fault for pair, fault in dropped.items()}
        compared = {label for item in items for label in (item.columns if isinstance(item, Field) else [item])}
        where = f" ({SIDES[side]})" * (len(sources) == 2)
        left_out |= {f"{label}{where}": reason for label, reason in reasons.items() if label not in compared}
    return Choice(left_on, right_on, dict(sorted(left_out.items())))


def _of_one_table(sources: list[Sampler], partners: Partners, usable: list[list[Content]]) -> _Verdict:
    others = _best_names_first(ColumnPair(column, column) for column in usable[0] if column is not partners.name.mine)
    agreements = {pair.mine: partners.agreement(pair) for pair in others}
    found = faults.faults_in_one_table(agreements, partners)
    kept = [partners.name, *(pair for pair in others if pair.mine not in found)]
    differing = [column for column, fault in found.items() if fault in (faults.DISAGREES, faults.DESCRIPTION)]
    faults.warn_of_reading([pair.mine for pair in kept], differing, agreements)
    return kept, {ColumnPair(column, column): fault for column, fault in found.items()}


def _of_two_tables(sources: list[Sampler], partners: Partners, usable: list[list[Content]]) -> _Verdict:
    mine, theirs = (
        [one for one in columns if one is not own] for columns, own in zip(usable, partners.name, strict=True)
    )
    others = _best_names_first(pairing.paired_by_partners(mine, theirs, partners))
    judged = others if all(source.named is None for source in sources) else []
    found = {pair: fault for pair in judged if (fault := faults.fault_between_tables(pair, partners))}
    kept = [partners.name, *(pair for pair in others if pair not in found)]
    return _with_parts(kept, sources, usable, partners), found


def _best_names_first(pairs: Iterable[ColumnPair]) -> list[ColumnPair]:
    return sorted(pairs, key=lambda pair: -round(naming_power(pair.mine), 9))


def _with_parts(
    kept: list[ColumnPair], sources: list[Sampler], usable: list[list[Content]], partners: Partners
) -> list[ColumnPair]:
    """Let one column stand against several."""
    rows, _ = partners.likeliest()
    for side in (side for side, source in enumerate(sources) if source.named is None):
        for at, pair in enumerate(kept):
            taken = {label for one in kept for label in one[side].labels}
            spare = [column for column in usable[side] if column.labels[0] not in taken]
            kept[at] = pairing.with_parts(pair, side, spare, rows)
    return kept
