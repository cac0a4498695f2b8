"""The built-in model: the network, and what it has made of the fitted tables."""

from dataclasses import asdict, dataclass, field, replace
from functools import partial

import numpy as np

from .._compare import Evidence, FeatureReader, chance_agreement, surprise, usual_similarity
from .._core.arrays import Array
from .._core.pairs import Exclusive, LabelledPairs
from ..measures._measure import ratio
from . import network
from .correction import Correction, state_terms
from .doubt import doubt_of
from .forward import (
    among,
    between_clusters,
    column_summaries,
    encoded,
    graph_of,
    in_context,
    nearest_between_entities,
    own_log_odds,
    surroundings,
    with_labels,
    with_rival_likeness,
)
from .interface import (
    ANSWERS,
    CUTOFF,
    RIVALS,
    START,
    TABLE,
    Contributions,
    Json,
    Labels,
    Prediction,
    Terms,
    logistic,
    logit,
)
from .network import Graph, NumpyBackend, Weights, checksum, shipped_weights
from .rules import are_equal, relationship_of, with_rules, within_bounds

# The score of a pair: the weighted mean of its fields' similarities. It is shown to users, and decides nothing.

_CHANCE_SURPRISE = 1.0  # A random pair has at most this on average.
_USUAL_GAIN, _PSEUDOCOUNT = 1.0, 2  # Each field is imagined to have beaten that by so much, in so many links.
# A field has no weight if, in enough links, it hardly ever agrees and is hardly more alike than by chance.
_ENOUGH_LINKS, _AGREES, _HARDLY_EVER, _SLIGHTLY = 10, 0.75, 0.1, 0.1


def field_weights(reader: FeatureReader, is_link: Array) -> Array:
    """Return each field's share of the score: the user's, or else its share of what links agree on beyond chance."""
    tables = reader.evidence.tables
    if (chosen := tables.spec.field_weights) is not None:
        return np.asarray(chosen / chosen.sum())
    links, is_read = reader.similarities[:, is_link], np.array([not fitted.is_idle for fitted in tables.plan.fields])
    gains = np.nansum(surprise(links, reader.chance) - _CHANCE_SURPRISE, axis=1)
    filled, agreeing = np.sum(~np.isnan(links), axis=1), np.sum(links >= _AGREES, axis=1)
    is_weak = np.nansum(links, axis=1) < (usual_similarity(reader.chance) + _SLIGHTLY) * filled
    is_noise = (filled >= _ENOUGH_LINKS) & (agreeing < _HARDLY_EVER * filled) & is_weak
    worths = (np.maximum(gains, 0) + _PSEUDOCOUNT * _USUAL_GAIN) * is_read
    if (is_read & ~is_noise).any():
        worths[is_noise] = 0
    return np.asarray((worths / worths.sum()).round(9))


def weighted_mean(similarities: Array, weights: Array) -> Array:
    """Return the weighted mean similarity of the fields that both records have; NaN if there is none."""
    if len(similarities) == 1:
        return np.asarray(similarities[0])
    present = ~np.isnan(similarities)
    whole = (weights[:, None] * present).sum(axis=0)
    mean = ratio((weights[:, None] * np.where(present, similarities, 0)).sum(axis=0), whole)
    return np.where(whole > 0, mean.round(12), np.nan)


_HOPEFUL = 0.05  # A second search keeps no less likely pair with a lone record.
_FEW_PAIRS = 100_000  # The terms of more are made only once answers need them.
_ARRAYS = ("chance", "columns", "sides", "field_weights")


@dataclass(frozen=True)
class NetworkModel:
    """A `Model` whose probabilities are the network's."""

    chance: Array  # How alike random pairs are in each field.
    columns: Array  # The network's summary of each field. Zeros say that it has none.
    sides: Array  # Its summary of each side, in each round.
    field_weights: Array
    one_table: bool  # Whether it was fitted on one.
    stated: Exclusive | None = None  # The relationship that the user asked for.
    relationship: Exclusive = (False, False)
    correction: Correction = field(default_factory=Correction)
    doubt: str | None = None
    weights: Weights = field(default_factory=shipped_weights)

    @property
    def cutoff(self) -> float:
        return CUTOFF

    @property
    def gain(self) -> float | None:
        return self.correction.gain

    @property
    def neighbours(self) -> int:
        return self.correction.neighbours

    def adapted(self, evidence: Evidence, labels: Labels, stated: Exclusive | None) -> "NetworkModel":
        if not self.one_table:
            return self
        # How a table's own rows differ from each other says little of how rows from elsewhere do.
        if not evidence.is_lookup:
            return fit(evidence, labels, stated, self.weights)[0]
        unseen = np.zeros_like(self.columns), np.zeros_like(self.sides)
        relationship = stated is None or stated[0], False
        return NetworkModel(self.chance, *unseen, self.field_weights, False, stated, relationship, weights=self.weights)

    def score(self, evidence: Evidence) -> Array:
        return weighted_mean(evidence.similarities(), self.field_weights)

    def predict(self, evidence: Evidence, labels: Labels) -> Prediction:
        reader, judged = self._run(evidence, labels, needs_terms=bool(self.correction.coefficients))
        return self.corrected(evidence, labels, judged.under_rules(reader, labels, self))

    def _run(self, evidence: Evidence, labels: Labels, needs_terms: bool) -> tuple[FeatureReader, "_Judged"]:
        net, reader = NumpyBackend(self.weights, evidence.work), FeatureReader.of(evidence, self.chance)
        graph = graph_of(evidence, self.stated)
        return reader, _judged(net, reader, graph, labels, self.columns, self.sides, needs_terms)

    def terms_of(self, evidence: Evidence) -> Array:
        """Run the network again, for the terms that were not kept."""
        return np.asarray(self._run(evidence, Labels.none(), needs_terms=True)[1].terms)

    def taught(
        self, correction: Correction, evidence: Evidence, labels: Labels, fitted: Prediction
    ) -> tuple["NetworkModel", Prediction]:
        """Return the model with a correction, and what then becomes of the prediction that fitting gave."""
        # Answers may show that rows have several partners.
        model = replace(self, correction=correction, relationship=self.stated or (False, False))
        unshared = model.corrected(evidence, labels, fitted).probability
        model = replace(model, relationship=relationship_of(evidence, unshared, self.stated))
        prediction = model.corrected(evidence, labels, fitted)
        return model._concluded(evidence, prediction), prediction

    def extended(
        self, evidence: Evidence, labelled: LabelledPairs, prediction: Prediction, found: Evidence, clusters: Array
    ) -> tuple[Evidence, Prediction]:
        typical, graph, of_pair = between_clusters(found, clusters)
        reader, net = FeatureReader.of(typical, self.chance), NumpyBackend(self.weights, found.work)
        columns = column_summaries(net, reader, graph)
        judged = _judged(net, reader, graph, Labels.none(), columns, None, needs_terms=True)
        new = self.corrected(typical, Labels.none(), judged.under_rules(reader, Labels.none(), self))
        # A cluster is known by the good pairs that lead out of its parts. Those to lone strangers would dilute them.
        is_of_two_clusters = (np.bincount(clusters)[graph.ends] > 1).all(axis=0)
        is_hopeful = np.maximum(new.probability, new.label_free) >= _HOPEFUL
        kept = np.flatnonzero((is_of_two_clusters | is_hopeful)[of_pair])
        found = found.take(kept)
        new = new.take(of_pair[kept])._replace(score=self.score(found))
        evidence, at = evidence.joined(found)
        return evidence, prediction.followed_by(new).take(at)

    def contributions(self, evidence: Evidence, labels: Labels, prediction: Prediction, at: int) -> Contributions:
        net, pair = NumpyBackend(self.weights, evidence.work.quiet()), np.array([at])
        evidence = replace(evidence, work=net.work)
        start, fields = own_log_odds(net, evidence.take(pair), self.chance, self.columns)
        graph = with_labels(graph_of(evidence, self.stated), evidence, labels)
        near = surroundings(graph, at)
        graph, reader = with_rival_likeness(graph, evidence, near), FeatureReader.of(evidence.take(near), self.chance)
        states = encoded(net, reader, self.columns, np.zeros(len(near))).states
        with_table, without_table = (
            float(in_context(net, states.copy(), graph, sides)[0][np.searchsorted(near, at), 0])
            for sides in (self.sides, np.zeros_like(self.sides))
        )
        taught = 0.0
        if self.correction.coefficients:
            [taught] = self.correction.added(prediction.terms.matrix()[pair], evidence.one_table, net.work).tolist()
        in_the_end, by_itself = logistic(np.array([[with_table], [start + fields.sum()]]))
        bounded = within_bounds(in_the_end, by_itself, evidence.likeness[pair], evidence.one_table)
        room = float(logit(bounded)[0]) - with_table
        # What the other rules have changed goes to the fields if the rows are equal, and else to the rivals.
        ruled = float(logit(prediction.probability[at])) - taught - room - with_table
        rivals = without_table - start - fields.sum()
        if ruled > 0 and prediction.is_equal[at]:
            fields, ruled = fields + ruled * self.field_weights, 0
        groups = {RIVALS: float(rivals + ruled), TABLE: with_table - without_table + room, START: start}
        return Contributions(fields.tolist(), groups | ({ANSWERS: taught} if taught else {}))

    def saved(self) -> Json:
        return {
            "weights": checksum(self.weights),
            **{name: getattr(self, name).tolist() for name in _ARRAYS},
            **{name: getattr(self, name) for name in ("one_table", "stated", "relationship", "doubt")},
            "correction": asdict(self.correction),
        }

    def corrected(self, evidence: Evidence, labels: Labels, prediction: Prediction) -> Prediction:
        """Apply the labels and what they have taught to a prediction that was made without them."""
        if not self.correction.coefficients and not len(labels.at):
            return prediction
        probability = prediction.unruled
        if self.correction.coefficients:
            added = self.correction.added(prediction.terms.matrix(), evidence.one_table, evidence.work)
            probability = logistic(logit(probability) + added)
        return prediction._replace(probability=with_rules(evidence, prediction, probability, labels, self.relationship))

    def _concluded(self, evidence: Evidence, prediction: Prediction) -> "NetworkModel":
        """Read any doubt from the probabilities."""
        doubt = doubt_of(evidence, prediction, self.field_weights, self.stated, self.gain)
        return replace(self, doubt=doubt)


@dataclass(frozen=True)
class _Judged:
    """What the network says of some pairs, without the labels and with them."""

    label_free: Array
    probability: Array
    lesser_loss: Array
    terms: Array | None
    sides: Array

    def under_rules(self, reader: FeatureReader, labels: Labels, model: NetworkModel) -> Prediction:
        evidence, score = reader.evidence, weighted_mean(reader.similarities, model.field_weights)
        terms = Terms(partial(model.terms_of, evidence) if self.terms is None else self.terms)
        probabilities = self.probability, self.label_free, self.probability
        pairs = Prediction(score, are_equal(reader), *probabilities, self.lesser_loss, terms)
        probability = label_free = with_rules(evidence, pairs, self.probability, labels, model.relationship)
        if len(labels.at):
            label_free = with_rules(evidence, pairs, self.label_free, Labels.none(), model.relationship)
        return pairs._replace(probability=probability, label_free=label_free)


def _judged(
    net: NumpyBackend,
    reader: FeatureReader,
    graph: Graph,
    labels: Labels,
    columns: Array,
    sides: Array | None,
    needs_terms: bool,
) -> _Judged:
    """Labels play no part in the summaries or the terms. Each would then predict itself, and have less to teach."""
    evidence = reader.evidence
    unlabelled, labelled = (with_labels(graph, evidence, known) for known in (Labels.none(), labels))
    own = encoded(net, reader, columns, labelled.least_log_odds, needs_terms or len(evidence.i) <= _FEW_PAIRS)
    unlabelled = with_rival_likeness(unlabelled, evidence, own.hopeful)
    nearest = nearest_between_entities(evidence)  # It speaks for all the rows of its two entities.

    def bounded(states: Array) -> Array:
        in_the_end = own.log_odds.copy()
        in_the_end[own.hopeful] = states[:, 0]
        last, first = in_the_end[nearest], own.log_odds[nearest]

        def of_block(at: slice) -> Array:
            probability, by_itself = logistic(last[at].astype(float)), logistic(first[at].astype(float))
            return within_bounds(probability, by_itself, evidence.likeness[at], evidence.one_table)

        return net.work.in_blocks(of_block, len(last), float)

    states, sides = in_context(net, own.states.copy() if len(labels.at) else own.states, unlabelled, sides)
    if own.terms is not None:
        own.terms[own.hopeful, : network.STATE_WIDTH] = state_terms(states)
    probability = label_free = bounded(states)
    if len(labels.at):
        labelled = among(labelled, own.hopeful)._replace(rival_likeness=unlabelled.rival_likeness)
        probability = bounded(in_context(net, own.states, labelled, sides)[0])
    return _Judged(label_free, probability, own.lesser_loss, own.terms, sides)


def fit(
    evidence: Evidence, labels: Labels, stated: Exclusive | None = None, weights: Weights | None = None
) -> tuple[NetworkModel, Prediction]:
    """Summarise the tables, and judge their candidates.

    `stated` is the relationship that the user asked for. Only training passes `weights` of its own.
    """
    weights = weights or network.shipped_weights()
    net, chance = NumpyBackend(weights, evidence.work), chance_agreement(evidence.tables, evidence.work)
    reader, graph = FeatureReader.of(evidence, chance), graph_of(evidence, stated)
    columns = column_summaries(net, reader, graph)
    judged = _judged(net, reader, graph, labels, columns, None, needs_terms=labels.can_teach)
    shares = field_weights(reader, judged.label_free >= CUTOFF)
    relationship = relationship_of(evidence, judged.label_free, stated)
    model = NetworkModel(
        chance, columns, judged.sides, shares, evidence.one_table, stated, relationship, weights=weights
    )
    prediction = judged.under_rules(reader, labels, model)
    return model._concluded(evidence, prediction), prediction


def restore(saved: Json) -> NetworkModel | None:
    """Read what `Model.saved` gave. Return None for a model that is retired: one with other weights."""
    if saved["weights"] != checksum(shipped_weights()):
        return None
    chance, columns, sides, shares = (np.array(saved[name], float) for name in _ARRAYS)
    fields = len(shares)
    return NetworkModel(
        chance.reshape(fields, -1),
        columns.reshape(fields, network.COLUMN_SUMMARY).astype(np.float32),
        sides.reshape(network.ROUNDS, 2, network.SIDE_SUMMARY).astype(np.float32),
        shares,
        saved["one_table"],
        saved["stated"] and (saved["stated"][0], saved["stated"][1]),
        (saved["relationship"][0], saved["relationship"][1]),
        Correction(**saved["correction"]),
        saved["doubt"],
    )
