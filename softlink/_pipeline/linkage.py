"""From tables to scored pairs. A table is a list of partitions: one for pandas, many for Dask."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import _candidates, _evidence, _model, _prepare, _resolve
from .._evidence import Evidence
from .._labels import Hints
from .._model import Coefficients, Labels, Model, Prediction
from .._options import Options
from .._prepare import Mode, Plan, Reading, Tables
from .._resolve import Links, ScoredPairs
from .._runtime.arrays import Array, locate
from .._runtime.pairs import Pairs, pair_keys
from .._runtime.runner import Runner
from .._runtime.warn import warn
from .cautions import warn_of_noise, warn_of_own_duplicates


class Candidates(NamedTuple):
    """All that is known before the model has its say."""

    tables: Tables
    hints: Hints
    evidence: Evidence
    labels: Labels


@dataclass(frozen=True)
class Linkage:
    """The scored pairs of one run and where they came from. It remembers the results that are dear to make."""

    model: Model
    evidence: Evidence
    prediction: Prediction
    scored: ScoredPairs

    @cached_property
    def links(self) -> Links:
        """The linked rows."""
        return _resolve.links(self.scored)

    def link(self, i: int, j: int) -> Links:
        """Return the link between two rows, or none. In one table `i` is the later row."""
        return _resolve.link_between(self.scored, i, j, lambda: self.links)

    @cached_property
    def entities(self) -> _resolve.Entities:
        """The clusters of one table, their ids, and what became of the earlier ones."""
        return _resolve.entities(self.scored)

    @property
    def clusters(self) -> Array:
        """The cluster of each row of one table, numbered in order of first appearance."""
        return self.entities.clusters

    @cached_property
    def estimates(self) -> _resolve.Estimates:
        """The number of links, their precision and their recall."""
        return _resolve.estimates(self.scored, lambda: self.links)


def read(partitions: list[list[pd.DataFrame]], options: Options, runner: Runner) -> list[Reading]:
    """Read one table or two."""
    readings = [_prepare.read_table(table, side, options, runner) for side, table in enumerate(partitions)]
    _candidates.check_size(options, readings, runner)
    if len(readings) == 1:
        return [replace(readings[0], previous=_prepare.read_previous(partitions[0], options.previous, runner))]
    return readings


def examine(
    partitions: list[list[pd.DataFrame]], options: Options, hints: Hints, runner: Runner, fitted: Plan | None = None
) -> Candidates:
    """Find and compare the candidates of one table or two. New tables are read by the `fitted` plan."""
    mode = Mode.FITTED if fitted is None else Mode.NEW_TABLES
    if len(partitions) == 2 and mode is Mode.FITTED:
        options.check_two_tables()

    def without(noisy: Sequence[int]) -> Candidates:
        tables = _prepare.prepare(
            read(partitions, options, runner), options, hints.labelled, mode, runner, fitted, noisy
        )
        pairs = _candidates.candidate_pairs(tables, hints, runner)
        tables = _prepare.without_spent_keys(tables, runner)
        return _compared(tables, hints, pairs, runner, for_fitting=mode is Mode.FITTED)

    candidates = without([])
    if not (noisy := _evidence.noisy_fields(candidates.evidence)):
        return candidates
    warn_of_noise([candidates.tables.options.names[at] for at in sorted(noisy)])
    del candidates
    return without(noisy)


def examine_lookup(fitted: Tables, partitions: list[pd.DataFrame], hints: Hints, runner: Runner) -> Candidates:
    """Find and compare the candidates of new rows in the fitted reference, which is not read again."""
    reading = _prepare.read_table(partitions, 0, fitted.options, runner, like=fitted.left.clues)
    _candidates.check_size(fitted.options, [reading], runner, fitted.right)
    tables = _prepare.prepare_lookup(fitted, reading, hints.labelled[0], runner)
    return _compared(tables, hints, _candidates.candidate_pairs(tables, hints, runner), runner)


def _compared(tables: Tables, hints: Hints, pairs: Pairs, runner: Runner, for_fitting: bool = False) -> Candidates:
    labels = Labels.none()
    if len(hints.match):
        at = locate(pair_keys(*pairs), pair_keys(*tables.records(hints.labelled)))
        labels = Labels(at[at >= 0], hints.match[at >= 0])
    return Candidates(tables, hints, _evidence.gather(tables, pairs, runner, for_fitting), labels)


def link(candidates: Candidates, runner: Runner, coefficients: Coefficients | None = None) -> Linkage:
    """Fit a model to the candidates, and score them. A benchmark may pass coefficients of its own."""
    tables, _, evidence, labels = candidates
    model, prediction = _model.fit(evidence, labels, _model.shipped() if coefficients is None else coefficients)
    if model.doubt:
        warn(model.doubt)
    linkage = _scored(candidates, model, prediction, runner)
    warn_of_own_duplicates(linkage.scored, lambda pairs: _scores(model, _evidence.gather(tables, pairs, runner)))
    return linkage


def judge(candidates: Candidates, model: Model, runner: Runner) -> Linkage:
    """Score the candidates with a model that is fitted already."""
    return _scored(candidates, model, model.predict(candidates.evidence, candidates.labels), runner)


def _scored(candidates: Candidates, model: Model, prediction: Prediction, runner: Runner) -> Linkage:
    tables, hints, evidence, labels = candidates
    judged = Links(evidence.i, evidence.j, _filled(prediction.weighed.score), prediction.probability)
    copies = judged.take(np.empty(0, np.int64))
    if tables.one_table:
        own = _candidates.copied_records(tables)
        copies = Links(own, own, _scores(model, _evidence.gather(tables, (own, own), runner)), np.ones(len(own)))
    scored = _resolve.score_pairs(judged, copies, labels, model.cutoff, tables, hints)
    return Linkage(model, replace(evidence, sample=None), prediction, scored)


def _scores(model: Model, evidence: Evidence) -> Array:
    return _filled(model.score(evidence))


def _filled(scores: Array) -> Array:
    """Return the scores, with 0 where there is nothing to compare."""
    return np.nan_to_num(scores) if np.isnan(scores).any() else scores


def rejudge(linkage: Linkage, pairs: Pairs, runner: Runner) -> Linkage:
    """Score other sorted, distinct pairs of the same records, as if those had been the candidates."""
    return judge(_compared(linkage.scored.tables, linkage.scored.hints, pairs, runner), linkage.model, runner)
