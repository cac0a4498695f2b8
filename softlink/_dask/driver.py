"""The Dask driver: it deals the rows into groups, and runs the pandas driver on each under one model.

1. `groups` finds which rows may have to do with each other.
2. The first group settles how cells are read. All are tokenised, and their `counts` are summed.
3. The first group fits the model, and the others are linked with it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, is_dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed
from dask.sizeof import sizeof

from .. import _records
from .._core.arrays import Array, distinct
from .._core.checks import AbsenceWarning, check_table, collected_warnings, warn
from .._core.pairs import NO_LABELS
from .._core.tokens import Frequencies, text_hashes
from .._driver import driver
from .._driver.fit import Fit
from .._driver.options import Linking, Options
from .._labels.known import KnownLabels
from .._model import Model
from .._records import Clues, ColumnSpec, Counts, DocumentFrequencies, Part, Plan, Tables, TextIds, read_importance
from . import ids
from .groups import Group, Groups, groups_of
from .ids import PREVIOUS
from .partitions import TO, Chunked, by_key, later, numbers_frame, persisted, sent
from .stated import Stated

CHUNK_ROWS = 50_000

# Makes of a linked group the little that a result needs.
Finish: TypeAlias = Callable[[Fit, Group], Any]
Cautions: TypeAlias = list[tuple[str, type[Warning]]]


class Linked(NamedTuple):
    """The tables, and what `Finish` made of each group. The workers hold both."""

    tables: list[Chunked]
    results: list[Delayed]
    spec: ColumnSpec  # With the fields settled.
    small_side: int | None  # The table that was in every group.
    first_free: int  # No new id may be lower, for rows that have left the table had those.
    texts: TextIds | None


class _Reading(NamedTuple):
    """How all groups are read."""

    spec: ColumnSpec
    plan: Plan
    clues: list[tuple[Clues, Clues]]


class _Tokenised(NamedTuple):
    """A group's records, which wait for the counts of all groups."""

    spec: ColumnSpec
    plan: Plan
    parts: list[Part]
    counts: Counts  # Its own.


class _Outcome(NamedTuple):
    """What a step made, and the warnings that the client has to raise for it."""

    value: Any
    cautions: Cautions


def link(
    finish: Finish,
    left: dd.DataFrame,
    right: dd.DataFrame | pd.DataFrame | None,
    options: Options,
    keywords: Linking,
    whole_rows: bool = False,
) -> Linked:
    """Link a Dask table to another table, or to itself. Only with `whole_rows` does `finish` see all their columns.

    The work is done at once, so that its errors and warnings come from this call.
    """
    _check(left, right, options)
    # Other tasks share a worker, so each takes more threads only if asked. Dask shows the progress.
    options = replace(options, n_jobs=options.n_jobs or 1, progress=False)
    tables = [Chunked.of(table, CHUNK_ROWS) for table in (left, right) if table is not None]
    first_free, texts = 0, None
    if options.spec.previous is not None:
        tables[0], (_, first_free, texts) = ids.with_previous(tables[0], keywords["previous"], options.spec)
        options = replace(options, spec=replace(options.spec, previous=PREVIOUS))
    stated = Stated.find(options, keywords.get("labels"), tables)
    narrow = tables if whole_rows else [table.only(options.spec.named_columns(at)) for at, table in enumerate(tables)]
    groups = groups_of(options, stated, narrow)
    [job] = persisted([later(_Job, replace(options, given=None), stated, finish)()])
    outcomes, notes = _link_groups(job, groups)
    *cautions, spec = dask.compute(*(outcome.cautions for outcome in [*notes, *outcomes]), outcomes[0].value[2])
    _warn_once_of_each(cautions, len(groups.each))
    return Linked(
        tables, persisted([outcome.value[0] for outcome in outcomes]), spec, groups.small_side, first_free, texts
    )


def _check(left: dd.DataFrame, right: dd.DataFrame | pd.DataFrame | None, options: Options) -> None:
    if isinstance(right, dd.DataFrame):
        right = right._meta
    elif right is not None:
        check_table("right", right)
    options.spec.check_tables(left._meta, right)
    read_importance(left._meta, options.spec.importance)  # Dask asks no questions, but a wrong name is a mistake.
    if right is not None:
        options.check_two_tables()
    if options.given is not None and not isinstance(options.given, pd.MultiIndex):
        raise TypeError("candidates: an indexer needs whole tables. On Dask pass its pairs, or use block_on.")


def _link_groups(job: Delayed, groups: Groups) -> tuple[list[Delayed], list[Delayed]]:
    """Return the outcome of linking each group, and those of the steps before."""
    if len(groups.each) == 1:
        return persisted([_step(_Job.link)(job, groups.each[0], None, None, None)]), []
    settled = _step(_Job.settle)(job, groups.each[0])
    surveys = [_step(_Job.survey)(job, group, settled.value[0]) for group in groups.each]
    [reading] = persisted([later(_for_all_groups)(settled, surveys)])
    counted, weights = list(groups.each), [1] * len(groups.each)
    if groups.shared is not None:  # Its rows are to count once.
        counted, weights = [*counted, groups.shared], [*weights, 1 - len(counted)]
    tokens = persisted([_step(_Job.tokenise)(job, group, reading.value) for group in counted])
    counts = persisted(summed_counts([one.value.counts for one in tokens], weights))
    first = _step(_Job.link)(job, groups.each[0], tokens[0].value, counts[0], None)
    others = zip(groups.each[1:], tokens[1:], counts[1:], strict=False)
    rest = [_step(_Job.link)(job, group, one.value, total, first.value[1]) for group, one, total in others]
    return persisted([first, *rest]), [reading, *tokens[: len(groups.each)]]


def _for_all_groups(settled: _Outcome, surveys: list[_Outcome]) -> _Outcome:
    """Add up how the groups spell their cells: one date may settle the order of day and month for all.

    What the first group warned of as it read its cells is dropped. Each warns again if the doubt is still there.
    """
    by_table = zip(*(survey.value for survey in surveys), strict=True)
    clues = [(_added([own[0] for own in table]), _added([own[1] for own in table])) for table in by_table]
    spec, plan = settled.value
    return _Outcome(_Reading(spec, plan, clues), [one for one in settled.cautions if one not in surveys[0].cautions])


def _added(groups: list[Clues]) -> Clues:
    return [sum(column, Counter[str]()) for column in zip(*groups, strict=True)]


def _step(method: Callable[..., Any]) -> Callable[..., Delayed]:
    return later(_noting_warnings, method)


def _noting_warnings(method: Callable[..., Any], *arguments: object) -> _Outcome:
    with collected_warnings() as cautions:
        return _Outcome(method(*arguments), cautions)


@dataclass(frozen=True)
class _Job:
    """The steps that a group goes through."""

    options: Options
    stated: Stated
    finish: Finish

    def settle(self, group: Group) -> tuple[ColumnSpec, Plan]:
        """Choose the fields, and find those that differ steadily."""
        inputs, spec = self.stated.inputs(group.pieces)._replace(labelled=NO_LABELS), self.options.spec
        if len(spec.names) > 1:
            tables = driver.evidence_for_fitting(self.options, inputs).tables
            return tables.spec, tables.plan
        plan, _ = _records.tokenise(driver.read(self.options, inputs), spec, self.options.work())
        return plan.settled(spec), plan

    def survey(self, group: Group, spec: ColumnSpec) -> list[tuple[Clues, Clues]]:
        """Return what the cells of each table show of their spelling."""
        return [_records.read_table(piece.table, side, spec).clues for side, piece in enumerate(group.pieces)]

    def tokenise(self, group: Group, reading: _Reading) -> _Tokenised:
        """Run the first stage, but for the weighting."""
        inputs, spec, work = self.stated.inputs(group.pieces), reading.spec, self.options.work()
        readings = _records.read_tables(inputs.left, inputs.right, spec, reading.clues)
        plan, parts = _records.tokenise(readings, spec, work, inputs.labelled.answers.rows, reading.plan)
        return _Tokenised(spec, plan, parts, _records.counts_of(parts, plan, work))

    def link(
        self, group: Group, tokens: _Tokenised | None, counts: Counts | None, model: Model | None
    ) -> tuple[Any, Model | None, ColumnSpec]:
        """Return the group's result, and its fields. Unless it is given a model, it fits one, and returns that too."""
        options, inputs = self.options, self.stated.inputs(group.pieces)
        if tokens is not None and counts is not None:
            inputs = inputs._replace(tables=Tables.of(tokens.spec, tokens.plan, tokens.parts, counts, options.work()))
        if model is None:
            linkage = driver.fit(options, inputs)
        else:
            linkage = driver.link_with_saved_model(options, inputs, model)
            driver.warn_of_conflicts(linkage, inputs)
        fit = Fit(options, inputs.left, inputs.right, KnownLabels([], inputs.right is None), linkage)
        return self.finish(fit, group), linkage.model if model is None else None, fit.spec


def _warn_once_of_each(cautions: list[Cautions], groups: int) -> None:
    """Raise the first warning of each kind. Others differ only in their numbers and rows."""
    kinds: dict[str, Cautions] = {}
    for message, category in (caution for step in cautions for caution in dict.fromkeys(step)):
        kind = re.sub(r"\(.*\)( and \S+ more)?|\d[\d,]*", "", message) if groups > 1 else message
        kinds.setdefault(kind, []).append((message, category))
    note = f" (Its counts and examples are from one of {groups} groups of the rows.)" * (groups > 1)
    for alike in kinds.values():
        message, category = alike[0]
        if category is not AbsenceWarning or len(alike) >= groups:
            warn(message + note, category)


@sizeof.register(Part)  # type: ignore[untyped-decorator]
@sizeof.register(Counts)  # type: ignore[untyped-decorator]
def _size_of(held: object) -> int:
    """Tell Dask how much memory tokens and counts take, so that it can spill them to disk."""
    if is_dataclass(held):
        return sum(map(_size_of, vars(held).values()))
    items = list(held.values()) if isinstance(held, dict) else held
    if isinstance(items, list | tuple) and len(items) and not isinstance(items[0], str | int):
        return sum(map(_size_of, items))
    return int(sizeof(held))


# Give each group the counts of the whole tables, for just the tokens that it holds. No task sees all tokens.

_ENTRIES = {"token": np.uint64, "count": np.int64, "place": np.int32, TO: np.int32}


def summed_counts(counts: list[Delayed], weights: list[int]) -> list[Delayed]:
    """Return each group's `Counts`, summed over all groups. Those of each count so many times."""
    listed = [later(_entries, *group)(own) for group, own in zip(enumerate(weights), counts, strict=True)]
    entries = by_key(numbers_frame(listed, **_ENTRIES), "token")
    totals = sent(entries.map_partitions(_summed, meta=entries._meta), len(counts))
    return [later(_with_totals)(*group) for group in zip(counts, totals, strict=True)]


def _tallies(counts: Counts) -> Iterator[DocumentFrequencies]:
    """Yield all that adds up. Blocking keys do not, since each group searches only itself."""
    for field in counts.fields:
        for one in field.values():
            yield DocumentFrequencies(one.rows, text_hashes(list(one.counts)), np.fromiter(one.counts.values(), int))
    yield from counts.values
    for tables in (counts.words, counts.trigrams):
        held = distinct(np.concatenate([table.hashes for table in tables]))  # Another group may add to either table's.
        yield from (DocumentFrequencies(table.records, held, table.lookup(held, are_sorted=True)) for table in tables)
    yield from (DocumentFrequencies(records, np.empty(0, np.uint64), np.empty(0, int)) for records in counts.records)


def _entries(group: int, weight: int, counts: Counts) -> pd.DataFrame:
    """List each tally's number of records, and then its counts."""
    tallies = list(_tallies(counts))
    salts = pd.util.hash_array(np.arange(len(tallies)))
    tokens = np.concatenate([np.append(salt, one.hashes + salt) for salt, one in zip(salts, tallies, strict=True)])
    values = weight * np.concatenate([np.append(one.records, one.counts) for one in tallies])
    return pd.DataFrame({"token": tokens, "count": values, "place": np.arange(len(tokens)), TO: group}).astype(_ENTRIES)


def _summed(entries: pd.DataFrame) -> pd.DataFrame:
    return entries.assign(count=entries.groupby("token", sort=False)["count"].transform("sum").clip(lower=0))


def _with_totals(counts: Counts, entries: pd.DataFrame) -> Counts:
    totals = np.empty(len(entries), np.int64)
    totals[entries["place"]] = entries["count"]
    summed = _refilled(_tallies(counts), totals)

    def by_token(own: Frequencies, total: DocumentFrequencies) -> Frequencies:
        return Frequencies(total.records, dict(zip(own.counts, total.counts.tolist(), strict=True)))

    return replace(
        counts,
        fields=[{name: by_token(own, next(summed)) for name, own in field.items()} for field in counts.fields],
        values=[next(summed) for _ in counts.values],
        words=[next(summed) for _ in counts.words],
        trigrams=[next(summed) for _ in counts.trigrams],
        records=[next(summed).records for _ in counts.records],
    )


def _refilled(tallies: Iterator[DocumentFrequencies], totals: Array) -> Iterator[DocumentFrequencies]:
    for tally in tallies:
        own, totals = np.split(totals, [1 + len(tally.hashes)])
        yield DocumentFrequencies(int(own[0]), tally.hashes, own[1:])
