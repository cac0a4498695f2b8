"""From tables to scored pairs. A table is a list of partitions: one for pandas, many for Dask."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import _blocking, _cluster, _compare, _model, _preprocess
from .._blocking import Sharding
from .._cluster import Links, ScoredPairs
from .._compare import Evidence
from .._core.arrays import Array, locate
from .._core.pairs import Pairs, pair_keys
from .._core.runner import Runner
from .._core.warn import warn
from .._model import Coefficients, Habits, Labels, Model, Prediction
from .._preprocess import Mode, Plan, Reading, Tables
from .._review.hints import Hints
from .cautions import caution_on_own_duplicates, warn_of_noise
from .options import Options

_ALL = slice(0, None)


class Shards(NamedTuple):
    """The candidates, as results of the runner."""

    sharding: Sharding
    pairs: list[Pairs]

    @classmethod
    def of(cls, tables: Tables, hints: Hints, runner: Runner) -> "Shards":
        """Find the candidates."""
        sharding = Sharding.of(tables, hints, runner)
        return cls(sharding, _blocking.candidate_pairs(tables, sharding, runner))


class Candidates(NamedTuple):
    """All that is known before the model has its say.

    Where workers hold the `shards`, the evidence and the labels are those of the sample alone.
    """

    tables: Tables
    hints: Hints
    evidence: Evidence
    labels: Labels
    shards: Shards | None = None

    @classmethod
    def of(cls, evidence: Evidence, hints: Hints, shards: Shards | None = None) -> "Candidates":
        """Find the labelled pairs among the candidates."""
        labels = Labels.none()
        if len(hints.match):
            at = locate(pair_keys(evidence.i, evidence.j), pair_keys(*evidence.tables.records(hints.labelled)))
            labels = Labels(at[at >= 0], hints.match[at >= 0], elsewhere=evidence.shard is not None)
        return cls(evidence.tables, hints, evidence, labels, shards)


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
        return _cluster.links(self.scored)

    def link(self, i: int, j: int) -> Links:
        """Return the link between two rows, or none. In one table `i` is the later row."""
        return _cluster.link_between(self.scored, i, j, lambda: self.links)

    @cached_property
    def entities(self) -> _cluster.Entities:
        """The clusters of one table, their ids, and what became of the earlier ones."""
        return _cluster.entities(self.scored)

    @property
    def clusters(self) -> Array:
        """The cluster of each row of one table, numbered in order of first appearance."""
        return self.entities.clusters

    @cached_property
    def estimates(self) -> _cluster.Estimates:
        """The number of links, and the precision and recall of the result: in one table, of its clusters."""
        found = _cluster.estimates(self.scored, lambda: self.links)
        return _cluster.of_clusters(found, self.scored, self.clusters) if self.scored.gives_clusters else found


def read(partitions: list[list[pd.DataFrame]], options: Options, runner: Runner) -> list[Reading]:
    """Read one table or two."""
    readings = [_preprocess.read_table(table, side, options, runner) for side, table in enumerate(partitions)]
    _blocking.check_size(options, readings, runner)
    if len(readings) == 1:
        return [replace(readings[0], previous=_preprocess.read_previous(partitions[0], options.previous, runner))]
    return readings


def examine(
    partitions: list[list[pd.DataFrame]], options: Options, hints: Hints, runner: Runner, fitted: Plan | None = None
) -> Candidates:
    """Find and compare the candidates of one table or two. New tables are read by the `fitted` plan."""
    mode = Mode.FITTED if fitted is None else Mode.NEW_TABLES
    if len(partitions) == 2 and mode is Mode.FITTED:
        options.check_two_tables()

    def without(noisy: Sequence[int]) -> Candidates:
        tables = _preprocess.prepare(
            read(partitions, options, runner), options, hints.labelled, mode, runner, fitted, noisy
        )
        shards = Shards.of(tables, hints, runner)
        tables = _preprocess.without_spent_keys(tables, runner)
        if mode is Mode.FITTED:
            return Candidates.of(_compare.gather_for_fitting(tables, shards.pairs, runner), hints, shards)
        return _whole(tables, hints, shards.pairs, runner)

    candidates = without([])
    if not (noisy := _compare.noisy_fields(candidates.evidence)):
        return candidates
    warn_of_noise([candidates.tables.options.names[at] for at in sorted(noisy)])
    del candidates
    return without(noisy)


def examine_lookup(fitted: Tables, partitions: list[pd.DataFrame], hints: Hints, runner: Runner) -> Candidates:
    """Find and compare the candidates of new rows in the fitted reference, which is not read again."""
    reading = _preprocess.read_table(partitions, 0, fitted.options, runner, like=fitted.left.clues)
    _blocking.check_size(fitted.options, [reading], runner, fitted.right)
    tables = _preprocess.prepare_lookup(fitted, reading, hints.labelled[0], runner)
    return _whole(tables, hints, Shards.of(tables, hints, runner).pairs, runner)


def _whole(tables: Tables, hints: Hints, shards: list[Pairs], runner: Runner) -> Candidates:
    [pairs] = shards
    return Candidates.of(_compare.gather(tables, pairs, runner), hints)


def link(candidates: Candidates, runner: Runner, coefficients: Coefficients | None = None) -> Linkage:
    """Fit a model to the candidates, and score them. A benchmark may pass coefficients of its own."""
    linkage, cautions = decide(candidates, _model.shipped() if coefficients is None else coefficients)
    for caution in cautions:
        warn(caution)
    return linkage


def decide(
    candidates: Candidates, coefficients: Coefficients, habits: Habits | None = None, span: slice = _ALL
) -> tuple[Linkage, list[str]]:
    """Score all candidates, or the shard with a `span` of the left records. Also return what to warn of."""
    evidence = candidates.evidence
    model, prediction = _model.fit(evidence, candidates.labels, coefficients, habits)
    linkage = _scored(candidates, model, prediction, span)
    repeats = caution_on_own_duplicates(linkage.scored, partial(_scores, model, evidence), evidence.peers)
    return linkage, [caution for caution in (model.doubt, repeats) if caution]


def judge(candidates: Candidates, model: Model) -> Linkage:
    """Score the candidates with a model that is fitted already."""
    return _scored(candidates, model, model.predict(candidates.evidence, candidates.labels), _ALL)


def _scored(candidates: Candidates, model: Model, prediction: Prediction, span: slice) -> Linkage:
    tables, hints, evidence, labels, _ = candidates
    judged = Links(evidence.i, evidence.j, _filled(prediction.weighed.score), prediction.probability)
    copies = judged.take(np.empty(0, np.int64))
    if tables.one_table:
        own = _blocking.copied_records(tables, span)
        copies = Links(own, own, _scores(model, evidence, (own, own)), np.ones(len(own)))
    scored = _cluster.score_pairs(judged, copies, labels, model.cutoff, tables, hints)
    return Linkage(model, replace(evidence, sample=None), prediction, scored)


def _scores(model: Model, evidence: Evidence, pairs: Pairs) -> Array:
    return _filled(model.score(evidence.on(pairs)))


def _filled(scores: Array) -> Array:
    """Return the scores, with 0 where there is nothing to compare."""
    return np.nan_to_num(scores) if np.isnan(scores).any() else scores


def rejudge(linkage: Linkage, pairs: Pairs, runner: Runner) -> Linkage:
    """Score other sorted, distinct pairs of the same records, as if those had been the candidates."""
    return judge(_whole(linkage.scored.tables, linkage.scored.hints, [pairs], runner), linkage.model)
