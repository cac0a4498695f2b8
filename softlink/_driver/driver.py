"""The pandas driver: it calls the stages in order, and hands each its own part of the options."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import _cluster, _compare, _model, _records, _search
from .._cluster import Linkage
from .._compare import Evidence
from .._core.arrays import Array
from .._core.checks import collected_warnings, warn
from .._core.pairs import CORRECTIONS, EXAMPLE, NO_LABELS, LabelledPairs, Pairs, distinct_pairs
from .._core.work import Work
from .._labels.learner import Learner
from .._model import Correction, Labels, Model, NetworkModel, Prediction, Weights
from .._records import Mode, Reading, Tables
from .._search import Blocking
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
    return _taught_and_checked(options, inputs, _untaught(options, inputs, partial(_fitted, options, weights)), weights)


def refit(options: Options, inputs: Inputs, fitted: Linkage) -> Linkage:
    """Do as `fit` would for the same tables and other labels, but keep all that those do not change."""
    said, untaught = inputs.labelled, fitted.untaught
    if _teaching(said).lines() == _teaching(fitted.said).lines():
        linkage = fitted.corrected(said)
        warn_of_conflicts(linkage, inputs)
        return linkage
    if _known_beforehand(options, said).lines() != untaught.said.lines() or _need_own_records(said.answers, untaught):
        return fit(options, inputs)
    return _taught_and_checked(options, inputs, untaught, None)


def _teaching(said: LabelledPairs) -> LabelledPairs:
    return said.take(~said.are_of(CORRECTIONS))


def _taught_and_checked(options: Options, inputs: Inputs, untaught: Linkage, weights: Weights | None) -> Linkage:
    linkage = _taught(options, inputs, untaught)
    if wider := _neighbours_needed(options, linkage):
        inputs = inputs._replace(neighbours=wider)
        widened = _taught(options, inputs, _untaught(options, inputs, partial(_fitted, options, weights)))
        linkage = replace(widened.uncorrected, earlier=untaught).corrected(inputs.labelled)

    if linkage.doubt:
        warn(linkage.doubt if inputs.advice is None else f"{linkage.doubt} To answer questions:\n{inputs.advice()}")
    warn_of_conflicts(linkage, inputs)
    return linkage


def warn_of_conflicts(linkage: Linkage, inputs: Inputs) -> None:
    """Say where the rules are at odds with the labels, with `same_if` or with the table."""
    _cluster.warn_of_own_duplicates(linkage)
    right = inputs.left if inputs.right is None else inputs.right
    binding = linkage.said.take(~linkage.said.are_of(EXAMPLE))
    _cluster.warn_of_overruled(replace(linkage.scored, labelled=binding), inputs.left.index, right.index)
    _cluster.warn_of_parted(linkage, inputs.left.index, right.index)


def _fitted(options: Options, weights: Weights | None, inputs: Inputs) -> Linkage:
    evidence = evidence_for_fitting(options, inputs)
    labels = Labels.among(evidence, inputs.labelled)
    built_in, guess = _model.fit(evidence, labels, options.limits.stated, weights)
    if options.classifier is None or not len(evidence.i):
        return _resolve(options, inputs, evidence, built_in, guess)
    model, prediction = _model.fit_classifier(evidence, labels, options.classifier, built_in, guess)
    return _resolve(options, inputs, evidence, model, prediction)


def _untaught(options: Options, inputs: Inputs, run: Callable[[Inputs], Linkage]) -> Linkage:
    """Run the stages without the answers to questions, if those can be applied afterwards."""
    beforehand, answers = _known_beforehand(options, inputs.labelled), inputs.labelled.answers
    with collected_warnings() as cautions:
        linkage = run(inputs._replace(labelled=beforehand))
    if len(beforehand.match) < len(answers.match) and _need_own_records(answers, linkage):
        return run(inputs._replace(labelled=answers))
    for caution in cautions:
        warn(*caution)
    return linkage


def _known_beforehand(options: Options, said: LabelledPairs) -> LabelledPairs:
    """Return the labels that the search and the model must know of. A question is about a pair that they found."""
    answers = said.answers
    return answers if options.classifier is not None or options.given is not None else answers.take(~answers.asked)


def _need_own_records(answers: LabelledPairs, linkage: Linkage) -> bool:
    """Whether some answer cannot hold for all the copies of its rows."""
    tables = linkage.tables
    i, j = tables.record_pairs(answers.rows)
    has_copies = (tables.left.copies[i] > 1) | (tables.right.copies[j] > 1)
    is_blank = (tables.left.fingerprints[i] == 0) | (tables.right.fingerprints[j] == 0)
    return bool((has_copies & (linkage.scored.caps_partners | is_blank | (tables.one_table & (i == j)))).any())


def _taught(options: Options, inputs: Inputs, untaught: Linkage, saved: NetworkModel | None = None) -> Linkage:
    """Apply the answers, then what the labels teach unless a `saved` model knows that, and then the corrections."""
    linkage, model, said = untaught, untaught.model, inputs.labelled
    if not isinstance(model, NetworkModel) or not (len(_teaching(said).match) or saved):
        return linkage.corrected(said)
    evidence, prediction = _with_pairs(untaught, said.answers)
    labels = Labels.among(evidence, said.answers)

    def resolved(evidence: Evidence, model: Model, prediction: Prediction) -> Linkage:
        found = _cluster.resolve(evidence, model, prediction, options.limits, said.answers, inputs.given)
        return replace(found, said=_teaching(said), earlier=untaught)

    if saved is not None:
        model, taught = saved, saved.corrected(evidence, labels, prediction)
    else:
        taught = model.corrected(evidence, labels, prediction)
        if labels.can_teach or said.are_of(EXAMPLE).any():
            correction = Learner.of(resolved(evidence, model, taught)).correction()
            model, taught = model.taught(
                replace(correction, neighbours=inputs.neighbours), evidence, labels, prediction
            )
    if evidence.one_table and options.source == "search" and model.correction.coefficients:
        evidence, taught = _searched_again(evidence, model, taught, said.answers, untaught.crowding())
    return resolved(evidence, model, taught).corrected(said)


def _with_pairs(linkage: Linkage, answers: LabelledPairs) -> tuple[Evidence, Prediction]:
    """Add to the candidates the pairs that were asked about, if the tables have changed so that some are lacking."""
    evidence = linkage.evidence
    if len(Labels.among(evidence, answers).at) == len(answers.match):
        return evidence, linkage.prediction
    asked = evidence.on(distinct_pairs(*evidence.tables.record_pairs(answers.rows), evidence.one_table))
    evidence, at = evidence.joined(asked)
    return evidence, linkage.prediction.followed_by(linkage.model.predict(asked, Labels.none())).take(at)


def _neighbours_needed(options: Options, linkage: Linkage) -> int:
    """Return how wide to search if answers have made links of whole lists of neighbours. One table sees to that."""
    if linkage.model.gain is None or linkage.evidence.one_table or options.source != "search":
        return 0
    links = linkage.scored.pairs.take(linkage.scored.accepted())
    return _search.wider_search(links[:2], _search.neighbours(False, options.limits.top_k))


def link_with_saved_model(options: Options, inputs: Inputs, model: Model) -> Linkage:
    """Link tables again with the model that was fitted to them."""
    saved = model if isinstance(model, NetworkModel) else None
    before = model if saved is None else replace(saved, correction=Correction())

    def run(inputs: Inputs) -> Linkage:
        evidence = evidence_for_fitting(options, inputs._replace(neighbours=model.neighbours))
        return _predict(options, inputs, evidence, before)

    untaught = _untaught(options, inputs, run)
    return _taught(
        options, inputs, untaught, saved if saved and (saved.gain is not None or len(inputs.labelled.match)) else None
    )


def link_new_rows(options: Options, inputs: Inputs, fitted: Linkage, mode: Mode) -> Linkage:
    """Link rows that the fitted model has not seen: to the fitted reference in a `LOOKUP`, or else to a new one."""
    return _new_rows_linked(options, inputs._replace(labelled=inputs.labelled.answers), fitted, mode).corrected(
        inputs.labelled
    )


def _new_rows_linked(options: Options, inputs: Inputs, fitted: Linkage, mode: Mode) -> Linkage:
    find = evidence_for_lookup if mode is Mode.LOOKUP else _evidence_for_new_tables
    evidence = find(options, inputs._replace(neighbours=fitted.model.neighbours), fitted.tables)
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
    return _cluster.resolve(*parts, options.limits, inputs.labelled.answers, inputs.given).corrected(inputs.labelled)


def _searches_wider(options: Options, fitted: Linkage) -> bool:
    kept = max(_compare.FEWEST_KEPT, fitted.limits.top_k or 0)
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
    return _records.preprocess(readings, options.spec, work, inputs.labelled.rows, steady=steady)


def evidence_for_lookup(options: Options, inputs: Inputs, fitted: Tables) -> Evidence:
    """Run the first three stages for new left rows. The fitted reference is not read again."""
    work = options.work()
    reading = _records.read_table(inputs.left, 0, fitted.spec, like=fitted.left.clues)
    _search.check_size(options.source, [reading], fitted.right)
    tables = _records.preprocess_lookup(reading, fitted, work, inputs.labelled.rows)
    return _evidence(options, inputs, tables, work)


def _evidence_for_new_tables(options: Options, inputs: Inputs, fitted: Tables) -> Evidence:
    """Run the first three stages for two new tables, whose fields are read as the fitted ones were."""
    work, labelled = options.work(), inputs.labelled.rows
    tables = _records.preprocess(read(options, inputs), fitted.spec, work, labelled, fitted.plan, mode=Mode.NEW_TABLES)
    return _evidence(options, inputs, tables, work)


def read(options: Options, inputs: Inputs) -> list[Reading]:
    """Read the cells of the tables, and refuse a source of candidates that would give too many."""
    readings = _records.read_tables(inputs.left, inputs.right, options.spec)
    _search.check_size(options.source, readings)
    return readings


def _evidence(options: Options, inputs: Inputs, tables: Tables, work: Work) -> Evidence:
    """Find the candidates, and compare them. Of those that the search found, only the shortlist is kept."""
    wanted = max(options.limits.top_k or 0, inputs.neighbours)
    pairs = _search.candidate_pairs(tables, Blocking(options.source, inputs.given, wanted), work, inputs.labelled)
    if tables.mode is not Mode.LOOKUP:
        tables = _records.without_spent_keys(tables)
    evidence = _compare.compare_pairs(tables, pairs, work)
    if options.source != "search" or inputs.neighbours:
        return evidence
    is_kept, labels = _compare.shortlisted(evidence, options.limits.top_k or 0), Labels.among(evidence, inputs.labelled)
    if _search.misses_many(is_kept[labels.at[labels.match]]):
        return evidence
    is_kept[labels.at] = is_kept[evidence.same()] = True
    return evidence.take(is_kept)


def _predict(options: Options, inputs: Inputs, evidence: Evidence, model: Model) -> Linkage:
    prediction = model.predict(evidence, Labels.among(evidence, inputs.labelled))
    return _resolve(options, inputs, evidence, model, prediction)


def _resolve(options: Options, inputs: Inputs, evidence: Evidence, model: Model, prediction: Prediction) -> Linkage:
    if evidence.one_table and options.source == "search":
        evidence, prediction = _searched_again(evidence, model, prediction, inputs.labelled, np.zeros(evidence.records))
    return _cluster.resolve(evidence, model, prediction, options.limits, inputs.labelled, inputs.given)


def _searched_again(
    evidence: Evidence, model: Model, prediction: Prediction, labelled: LabelledPairs, searched_at: Array
) -> tuple[Evidence, Prediction]:
    """Where a cluster fills its records' lists of neighbours, search beyond it, for as long as clusters grow.

    `searched_at` is the size that the cluster had when each record last did so.
    """
    for _ in range(_MOST_SEARCHES):
        clusters = _cluster.large_clusters(evidence, prediction.probability, model.cutoff)
        sizes = _cluster.crowding(evidence, clusters)
        if not len(records := np.flatnonzero(sizes > _GROWTH * searched_at)):
            break
        searched_at = np.where(sizes > _GROWTH * searched_at, sizes, searched_at)
        found = evidence.on(_search.pairs_beyond(evidence.tables, records, clusters, evidence.work))
        links = np.sum(prediction.probability >= model.cutoff)
        evidence, prediction = model.extended(evidence, labelled, prediction, found, clusters)
        if np.sum(prediction.probability >= model.cutoff) <= links:
            break
    return evidence, prediction
