"""The Dask driver: it deals the rows into groups, and runs the pandas driver on each under one model.

1. `groups` finds which rows may have to do with each other.
2. The first group settles how cells are read. All are tokenised, and their `counts` are summed.
3. The first group fits the model, and the others are linked with it.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import dask
import dask.dataframe as dd
import pandas as pd
from dask.delayed import Delayed
from dask.sizeof import sizeof

from .. import _preprocess
from .._api import driver
from .._api.fit import Fit
from .._api.options import Linking, Options
from .._core.labels import NO_LABELS
from .._core.select import check_table
from .._core.warn import AbsenceWarning, collected_warnings, warn
from .._model import Model
from .._preprocess import Clues, ColumnSpec, Counts, Plan, TextIds, Unweighted
from .._review.importance import read_importance
from .._review.known_labels import KnownLabels
from . import previous
from .counts import summed_counts
from .groups import Group, Groups, groups_of
from .order import PREVIOUS
from .partitions import Chunked, later, persisted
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
        tables[0], (_, first_free, texts) = previous.with_previous(tables[0], keywords["previous"], options.spec)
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
        found = _preprocess.tokenise(driver.read(self.options, inputs), spec, self.options.work())
        return found.spec, found.plan

    def survey(self, group: Group, spec: ColumnSpec) -> list[tuple[Clues, Clues]]:
        """Return what the cells of each table show of their spelling."""
        return [_preprocess.read_table(piece.table, side, spec).clues for side, piece in enumerate(group.pieces)]

    def tokenise(self, group: Group, reading: _Reading) -> Unweighted:
        """Run the first stage, but for the weighting."""
        inputs = self.stated.inputs(group.pieces)
        readings = _preprocess.read_tables(inputs.left, inputs.right, reading.spec, reading.clues)
        return _preprocess.tokenise(
            readings, reading.spec, self.options.work(), inputs.labelled.answers.rows, reading.plan
        )

    def link(
        self, group: Group, tokens: Unweighted | None, counts: Counts | None, model: Model | None
    ) -> tuple[Any, Model | None, ColumnSpec]:
        """Return the group's result, and its fields. Unless it is given a model, it fits one, and returns that too."""
        options, inputs = self.options, self.stated.inputs(group.pieces)
        if tokens is not None and counts is not None:
            inputs = inputs._replace(tables=replace(tokens, counts=counts).weighted(options.work()))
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


@sizeof.register(Unweighted)  # type: ignore[untyped-decorator]
@sizeof.register(Counts)  # type: ignore[untyped-decorator]
def _size_of(held: object) -> int:
    """Tell Dask how much memory tokens and counts take, so that it can spill them to disk."""
    if is_dataclass(held):
        return sum(map(_size_of, vars(held).values()))
    items = list(held.values()) if isinstance(held, dict) else held
    if isinstance(items, list | tuple) and len(items) and not isinstance(items[0], str | int):
        return sum(map(_size_of, items))
    return int(sizeof(held))
