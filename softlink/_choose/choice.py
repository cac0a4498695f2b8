"""The whole stage: from samples of one table or two to the columns to compare."""

from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .._core.cells import Reader
from .._core.pairs import SIDES
from .._core.select import pick
from .._core.warn import warn
from ..fields import Field, Geo, Text
from ..fields._infer import Unspecified
from . import hints, pairing
from .contents import Content
from .partners import FEWEST, Agreement, ColumnPair, Partners

_FIRST_ROWS, _MOST_ROWS, _MOST_CELLS = 2000, 20_000, 300_000  # Of one table's sample.
_NAMES_TRIED = 3
_HIGH_CONCORDANCE, _LEAST_CONCORDANCE = 0.4, 0.15
_TRACE, _ERRORS = 2, 3  # In standard errors.
_FEWEST_TO_RULE_OUT = 7
_LEAST_GAIN, _GAIN_OF_LONG_TEXT = 0.1, 0.5  # A long text would drown the name, so it must nearly be copied.

_UNPAIRED = "nothing like it in the other table"
_DISAGREES = "rows that are otherwise alike differ in it"
_DESCRIPTION = "it is a description that each row words in its own way"
_OF_THE_ROW = "it seems to be about the row, and not the thing"

Item: TypeAlias = Hashable | Field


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
    partners = None
    for name in first_guess[:_NAMES_TRIED]:
        usable = [_resampled(*own, reader) for own in zip(sources, tables, name, strict=False)]
        guess = [
            ColumnPair(usable[0][mine], usable[-1][theirs]) for mine, theirs in dict.fromkeys([name, *first_guess])
        ]
        found = Partners.of(guess), [list(columns.values()) for columns in usable]
        partners = found if partners is None or len(found[0].i) >= FEWEST else partners
        if len(found[0].i) >= FEWEST or len(sources) == 1 or min(source.rows for source in sources) < 5 * FEWEST:
            break
    assert partners is not None
    return _judged(sources, tables, *partners)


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
        elif content is None or not content.distinct:
            reasons[label] = "it cannot be read as text" if content is None else "it is empty"
        elif hints.is_running_number(content, source.rows):
            reasons[label] = "it numbers the rows"
        else:
            usable += content.axes()
    # A table of a few rows, or of copies of one, may have nothing else.
    constant = [one for one in usable if one.distinct == 1 and one.filled.sum() >= FEWEST]
    if len(constant) < len(usable):
        reasons |= {one.labels[0]: "it is constant" for one in constant}
        usable = [one for one in usable if one not in constant]
    return _Columns(usable, reasons)


def _named(field: Field, sample: pd.DataFrame, side: str, reader: Reader) -> list[Content]:
    parts = [Content.of(pick(sample, label, f"{side}_on", side), reader) for label in field.columns]
    whole = reduce(Content.beside, parts)
    return (replace(whole, kind=Geo) if isinstance(field, Geo) else whole).axes()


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
    return sorted(merits, key=lambda pair: -round(merits[pair] * np.prod(list(map(hints.naming_power, pair))), 9))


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
    """Keep the columns on which the partners agree."""
    name, *others = partners.evidence
    if len(sources) == 2:
        mine, theirs = ([one for one in columns if one is not own] for columns, own in zip(usable, name, strict=True))
        others = pairing.paired_by_partners(mine, theirs, partners)
    is_named = any(source.named is not None for source in sources)
    faults = {pair: None if is_named else _fault(pair, partners) for pair in others}
    kept = [name, *sorted((pair for pair in others if not faults[pair]), key=_naming_order)]
    if len(sources) == 2:
        kept = _with_parts(kept, sources, usable, partners)
    left_on, right_on = _as_arguments(kept, sources)

    left_out: dict[str, str] = {}
    for side, (table, items) in enumerate(zip(tables, (left_on, right_on), strict=False)):
        reasons = table.reasons | {label: _UNPAIRED for column in table.usable for label in column.labels}
        reasons |= {pair[side].labels[0]: fault for pair, fault in faults.items() if fault}
        compared = [label for item in items for label in (item.columns if isinstance(item, Field) else [item])]
        where = f" ({SIDES[side]})" * (len(sources) == 2)
        left_out |= {f"{label}{where}": reason for label, reason in reasons.items() if label not in compared}
    if len(sources) == 1:
        _warn_of_differences([pair.mine for pair, fault in faults.items() if fault == _DISAGREES])
    return Choice(left_on, right_on, dict(sorted(left_out.items())))


def _naming_order(pair: ColumnPair) -> float:
    return -round(hints.naming_power(pair.mine), 9)


def _fault(pair: ColumnPair, partners: Partners) -> str | None:
    """Say why a pair of columns is not to be compared, if it is not."""
    agreement, one_table = partners.agreement(pair), pair.mine is pair.theirs
    if any(map(hints.is_of_the_entry, pair)):
        return _OF_THE_ROW
    # Namesakes differ in just these columns, so it takes sure partners that show no trace of agreement.
    if any(map(hints.is_of_the_thing, pair)):
        is_ruled_out = agreement.are_sure and agreement.pairs >= FEWEST and agreement.errors < _TRACE
        return _DISAGREES if is_ruled_out else None
    if any(map(hints.is_long, pair)) and agreement.pairs >= FEWEST and agreement.gain < _GAIN_OF_LONG_TEXT:
        return _DESCRIPTION
    if _agrees(agreement, one_table):
        return None
    shares_none = one_table or not set(pair.mine.text.values) & set(pair.theirs.text.values)
    if any(map(hints.is_of_the_row, pair)) or (shares_none and all(map(hints.is_own_id, pair))):
        return _OF_THE_ROW
    return _DISAGREES if agreement.pairs >= _FEWEST_TO_RULE_OUT else None


def _agrees(agreement: Agreement, one_table: bool) -> bool:
    """In one table, a column that merely goes with the thing, as a date does with a payee, is not enough."""
    if agreement.pairs < FEWEST:
        return agreement.concordance >= _HIGH_CONCORDANCE and agreement.errors >= _TRACE
    least = _HIGH_CONCORDANCE if agreement.are_sure and one_table else _LEAST_CONCORDANCE
    return (
        agreement.concordance >= least and agreement.errors >= _ERRORS and (one_table or agreement.gain >= _LEAST_GAIN)
    )


def _with_parts(
    kept: list[ColumnPair], sources: list[Sampler], usable: list[list[Content]], partners: Partners
) -> list[ColumnPair]:
    """Let one column stand against several."""
    rows, _ = partners.likeliest()
    for side in (side for side, source in enumerate(sources) if source.named is None):
        for at, pair in enumerate(kept):
            taken = [label for one in kept for label in one[side].labels]
            spare = [column for column in usable[side] if column.labels[0] not in taken]
            kept[at] = pairing.with_parts(pair, side, spare, rows)
    return kept


def _as_arguments(pairs: list[ColumnPair], sources: list[Sampler]) -> tuple[list[Item], list[Item]]:
    """Write pairs of columns as a user would. A bare name leaves its field to be inferred from the whole table."""
    places = dict(pairing.places_among(pairs))
    items: list[tuple[Item, Item]] = []
    for pair in pairs:
        mine, theirs = (column.labels for column in pair)
        if pair in places:
            mine, theirs = (tuple(dict.fromkeys(a.labels + b.labels)) for a, b in zip(pair, places[pair], strict=True))
            items.append((Geo(*mine, errors="coerce"), Geo(*theirs, errors="coerce")))
        elif pair in places.values() or any(column.axis is not None for column in pair):
            continue
        elif len(mine) == len(theirs) == 1:
            items.append((mine[0], theirs[0]))
        else:
            kind = next((one.kind for one in pair if len(one.labels) == 1 and one.kind in pairing.DIVISIBLE), Text)
            items.append((kind(*mine), kind(*theirs)))
    for side, source in enumerate(sources):
        if source.named is not None:
            items = [_for_named(field, side, items) for field in source.named]
    return [mine for mine, _ in items], [theirs for _, theirs in items]


def _for_named(field: Field, side: int, items: list[tuple[Item, Item]]) -> tuple[Item, Item]:
    """Return the user's own field, with the columns that were found for it."""
    for pair in items:
        own, other = (item.columns if isinstance(item, Field) else (item,) for item in (pair[side], pair[1 - side]))
        if field.columns[0] in own:
            named: Item = field.columns[0] if type(field) is Unspecified else field
            found = (
                other[0] if len(other) == 1 else field._over(*[Text(*other)] * 2) if named is field else pair[1 - side]
            )
            return (found, named) if side else (named, found)
    raise ValueError(
        f"softlink found no column of the {SIDES[1 - side]} table that is like {field.name!r}. "
        f"Name its columns with {SIDES[1 - side]}_on=."
    )


def _warn_of_differences(columns: list[Content]) -> None:
    if columns:
        listed = ", ".join(repr(column.profile.label) for column in columns[:8]) + " and more" * (len(columns) > 8)
        warn(
            f"softlink left out {listed}, in which rows that are otherwise alike differ. If that makes them different "
            "things, as two payments to one payee are, name the columns to compare in on."
        )
