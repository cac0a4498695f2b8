"""The pandas driver: it calls the stages in order, and hands each its own part of the options."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import _blocking, _cluster, _compare, _model, _preprocess
from .._blocking import Blocking
from .._cluster import Linkage
from .._compare import Evidence
from .._core.pairs import NO_LABELS, LabelledPairs, Pairs
from .._core.warn import warn
from .._core.work import Work
from .._model import Labels, Model, NetworkModel, Prediction, Weights
from .._preprocess import Mode, Reading, Tables
from .._review.learner import Learner
from ..fields._steady import Steady
from .options import Options

# One table is searched again whenever a large cluster has grown by this factor, up to so many times.
_GROWTH, _MOST_SEARCHES = 1.5, 4


class Inputs(NamedTuple):
    """One table or two, and what the user says of their rows, by position."""

    left: pd.DataFrame
    right: pd.DataFrame | None = None
    labelled: LabelledPairs = NO_LABELS
    given: Pairs | None = None  # The user's own candidates.
    neighbours: int = 0  # The search finds at least so many for each record.
    tables: Tables | None = None  # The first stage's result, if these rows are a part of larger tables.
    advice: Callable[[], str] | None = None  # Gives the code that a warning of doubt ends with.


def fit(options: Options, inputs: Inputs, weights: Weights | None = None) -> Linkage:
    """Fit a model to the tables, and link them. Training may pass weights of its own."""
    linkage = _fit_once(options, inputs, weights)
    if wider := _neighbours_needed(options, linkage):
        linkage = _fit_once(options, inputs._replace(neighbours=wider), weights)

    if linkage.doubt:
        warn(linkage.doubt if inputs.advice is None else f"{linkage.doubt} To answer questions:\n{inputs.advice()}")
    warn_of_conflicts(linkage, inputs)
    return linkage


def warn_of_conflicts(linkage: Linkage, inputs: Inputs) -> None:
    """Say where the rules are at odds with the labels, with `same_if` or with the table."""
    _cluster.warn_of_own_duplicates(linkage)
    right = inputs.left if inputs.right is None else inputs.right
    _cluster.warn_of_overruled(linkage.scored, inputs.left.index, right.index)
    _cluster.warn_of_parted(linkage, inputs.left.index, right.index)


def _fit_once(options: Options, inputs: Inputs, weights: Weights | None) -> Linkage:
    evidence = evidence_for_fitting(options, inputs)
    labels = Labels.among(evidence, inputs.labelled)
    model, prediction = _model.fit(evidence, labels, options.limits.stated, options.classifier, weights)
    linkage = _resolve(options, inputs, evidence, model, prediction)
    if not labels.can_teach or not isinstance(model, NetworkModel):
        return linkage
    correction = replace(Learner.of(linkage).correction(), neighbours=inputs.neighbours)
    taught = model.taught(correction, evidence, labels, prediction)
    return _resolve(options, inputs, evidence, *taught)


def _neighbours_needed(options: Options, linkage: Linkage) -> int:
    """Return how wide to search if answers have made links of whole lists of neighbours. One table sees to that."""
    if linkage.model.gain is None or linkage.evidence.one_table or options.source != "search":
        return 0
    links = linkage.scored.pairs.take(linkage.scored.accepted())
    return _blocking.wider_search(links[:2], _blocking.neighbours(False, options.limits.top_k))


def link_with_saved_model(options: Options, inputs: Inputs, model: Model) -> Linkage:
    """Link tables again with the model that was fitted to them."""
    return _predict(options, inputs, evidence_for_fitting(options, inputs._replace(neighbours=model.neighbours)), model)


def link_new_rows(options: Options, inputs: Inputs, fitted: Linkage, mode: Mode) -> Linkage:
    """Link rows that the fitted model has not seen: to the fitted reference in a `LOOKUP`, or else to a new one."""
    find = evidence_for_lookup if mode is Mode.LOOKUP else _evidence_for_new_tables
    evidence = find(options, inputs._replace(neighbours=fitted.model.neighbours), fitted.scored.tables)
    model = fitted.model.adapted(evidence, Labels.among(evidence, inputs.labelled), options.limits.stated)
    if mode is Mode.NEW_TABLES or fitted.evidence.one_table or _searches_wider(options, fitted):
        return _predict(options, inputs, evidence, model)

    known = _cluster.fitted_records(evidence.tables, inputs.labelled, fitted)
    evidence = evidence.on(_cluster.with_fitted_pairs((evidence.i, evidence.j), known, fitted))
    prediction = model.predict(evidence, Labels.among(evidence, inputs.labelled))
    probability = _cluster.with_fitted_probability(evidence, prediction.probability, known, fitted)
    return _resolve(options, inputs, evidence, model, prediction._replace(probability=probability))


def link_within_other_limits(options: Options, inputs: Inputs, fitted: Linkage) -> Linkage:
    """Link the fitted tables under another `top_k` or `min_probability`."""
    if _searches_wider(options, fitted):
        return link_with_saved_model(options, inputs, fitted.model)
    parts = fitted.evidence, fitted.model, fitted.prediction
    return _cluster.resolve(*parts, options.limits, inputs.labelled, inputs.given)


def _searches_wider(options: Options, fitted: Linkage) -> bool:
    kept = max(_compare.FEWEST_KEPT, fitted.scored.limits.top_k or 0)
    return options.source == "search" and (options.limits.top_k or 0) > kept


def evidence_for_fitting(options: Options, inputs: Inputs) -> Evidence:
    """Run the first three stages. Two tables that prove to differ steadily in a field are read once more."""
    if inputs.right is not None:
        options.check_two_tables()
    work = options.work()
    evidence = _evidence(options, inputs, inputs.tables or fitted_tables(options, inputs, work), work)
    if inputs.tables is not None or not (steady := _compare.steady_differences(evidence)):
        return evidence
    del evidence  # Memory need not hold two runs.
    return _evidence(options, inputs, fitted_tables(options, inputs, work, steady), work)


def fitted_tables(options: Options, inputs: Inputs, work: Work, steady: Mapping[int, Steady] | None = None) -> Tables:
    """Run the first stage, which settles the fields."""
    readings = read(options, inputs)
    return _preprocess.preprocess(readings, options.spec, work, inputs.labelled.rows, steady=steady)


def evidence_for_lookup(options: Options, inputs: Inputs, fitted: Tables) -> Evidence:
    """Run the first three stages for new left rows. The fitted reference is not read again."""
    work = options.work()
    reading = _preprocess.read_table(inputs.left, 0, fitted.spec, like=fitted.left.clues)
    _blocking.check_size(options.source, [reading], fitted.right)
    tables = _preprocess.preprocess_lookup(reading, fitted, work, inputs.labelled.rows)
    return _evidence(options, inputs, tables, work)


def _evidence_for_new_tables(options: Options, inputs: Inputs, fitted: Tables) -> Evidence:
    """Run the first three stages for two new tables, whose fields are read as the fitted ones were."""
    work, labelled = options.work(), inputs.labelled.rows
    tables = _preprocess.preprocess(
        read(options, inputs), fitted.spec, work, labelled, fitted.plan, mode=Mode.NEW_TABLES
    )
    return _evidence(options, inputs, tables, work)


def read(options: Options, inputs: Inputs) -> list[Reading]:
    """Read the cells of the tables, and refuse a source of candidates that would give too many."""
    readings = _preprocess.read_tables(inputs.left, inputs.right, options.spec)
    _blocking.check_size(options.source, readings)
    return readings


def _evidence(options: Options, inputs: Inputs, tables: Tables, work: Work) -> Evidence:
    """Find the candidates, and compare them. Of those that the search found, only the shortlist is kept."""
    wanted = max(options.limits.top_k or 0, inputs.neighbours)
    pairs = _blocking.candidate_pairs(tables, Blocking(options.source, inputs.given, wanted), work, inputs.labelled)
    if tables.mode is not Mode.LOOKUP:
        tables = _preprocess.without_spent_keys(tables)
    evidence = _compare.compare_pairs(tables, pairs, work)
    if options.source != "search" or inputs.neighbours:
        return evidence
    is_kept, labels = _compare.shortlisted(evidence, options.limits.top_k or 0), Labels.among(evidence, inputs.labelled)
    if _blocking.misses_many(is_kept[labels.at[labels.match]]):
        return evidence
    is_kept[labels.at] = is_kept[evidence.same] = True
    return evidence.take(is_kept)


def _predict(options: Options, inputs: Inputs, evidence: Evidence, model: Model) -> Linkage:
    prediction = model.predict(evidence, Labels.among(evidence, inputs.labelled))
    return _resolve(options, inputs, evidence, model, prediction)


def _resolve(options: Options, inputs: Inputs, evidence: Evidence, model: Model, prediction: Prediction) -> Linkage:
    if evidence.one_table and options.source == "search":
        evidence, prediction = _searched_again(evidence, model, prediction, inputs.labelled)
    return _cluster.resolve(evidence, model, prediction, options.limits, inputs.labelled, inputs.given)


def _searched_again(
    evidence: Evidence, model: Model, prediction: Prediction, labelled: LabelledPairs
) -> tuple[Evidence, Prediction]:
    """Where a cluster fills its records' lists of neighbours, search beyond it, for as long as clusters grow."""
    searched_at = np.zeros(evidence.tables.left.size)
    for _ in range(_MOST_SEARCHES):
        clusters = _cluster.large_clusters(evidence, prediction.probability, model.cutoff)
        sizes = _cluster.crowding(evidence, clusters)
        if not len(records := np.flatnonzero(sizes > _GROWTH * searched_at)):
            break
        searched_at[records] = sizes[records]
        found = evidence.on(_blocking.pairs_beyond(evidence.tables, records, clusters, evidence.work))
        links = np.sum(prediction.probability >= model.cutoff)
        evidence, prediction = model.extended(evidence, labelled, prediction, found, clusters)
        if np.sum(prediction.probability >= model.cutoff) <= links:
            break
    return evidence, prediction
