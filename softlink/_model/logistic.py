"""The built-in model: fitted to a pair of tables, then applied."""

from dataclasses import asdict, dataclass, replace
from itertools import chain

import numpy as np

from .._evidence import Evidence
from .._evidence.rivals import Graph, sigmoid
from .._options import Exclusive, Options
from .._prepare import Mode
from .._runtime.arrays import Array
from .agreement import Agreement
from .cutoff import best_cutoff
from .features import PairFeatures, Profile, Terms, weighted_sum
from .interface import Contributions, Json, Labels
from .labelled import label_terms, learn_correction
from .reasons import log_odds_parts
from .relationship import overruled, relationship_of, settled, stated
from .terms import Coefficients, check_coefficients, setting

# A saved model of another edition is retired, and the current one is fitted in its place.
_EDITION = 1
_LIKENESS_SIGNALS = ("soft cosine", "soft containment", "trigram cosine", "trigram containment")


@dataclass(frozen=True)
class LogisticModel:
    """A `Model` whose log odds are a weighted sum of terms."""

    coefficients: Coefficients
    one_table: bool
    stated: Exclusive | None
    agreement: Agreement
    profile: Profile
    correction: dict[str, float]  # What labels taught.
    relationship: Exclusive
    cutoff: float
    losers: Array  # The mass of each right record's losing candidates, against which a lookup is measured.
    doubt: str | None = None

    @property
    def field_weights(self) -> Array:
        return self.agreement.weights

    def adapted(self, evidence: Evidence, labels: Labels) -> "LogisticModel":
        if not self.one_table:
            return self
        # One table teaches its fields, but not how rows from elsewhere link to it.
        pairs = PairFeatures(evidence, Graph(evidence), self.agreement)
        return replace(_learn(pairs, labels, self.stated, self.coefficients), losers=np.zeros(evidence.sizes[1]))

    def score(self, evidence: Evidence) -> Array:
        return self.agreement.score(evidence.similarities)

    def predict(self, evidence: Evidence, labels: Labels) -> Array:
        return self._probability(self._ranked(evidence, labels), labels)

    def contributions(self, evidence: Evidence, labels: Labels, at: int) -> Contributions:
        pairs = self._ranked(evidence, labels)
        final, terms = _steps(self.coefficients, evidence)["final"], {}
        for name, values in chain(self._terms(pairs), label_terms(pairs, labels)):
            price = final.get(name, 0) + self.correction.get(name, 0)
            terms[name] = price * float(np.broadcast_to(values, pairs.size)[at])
        return log_odds_parts(pairs, at, terms, self._probability(pairs, labels)[at])

    def features(self, evidence: Evidence, labels: Labels) -> Array:
        pairs = self._ranked(evidence, labels)
        # A missing field looks like the rest of its pair.
        fields = np.where(np.isnan(evidence.similarities), np.nan_to_num(pairs.score), evidence.similarities)
        signals = map(evidence.signal, _LIKENESS_SIGNALS)
        return np.asarray(np.vstack([fields, *signals, sigmoid(pairs.margins)]).T.clip(0, 1))

    def saved(self) -> Json:
        agreement = {name: None if part is None else part.tolist() for name, part in vars(self.agreement).items()}
        return asdict(self) | {"edition": _EDITION, "agreement": agreement, "losers": self.losers.tolist()}

    def _ranked(self, evidence: Evidence, labels: Labels) -> PairFeatures:
        pairs = PairFeatures(evidence, Graph(evidence), self.agreement)
        floor = np.concatenate([np.zeros(evidence.sizes[0]), self.losers]) if evidence.mode is Mode.LOOKUP else 0.0
        pairs.rank(_steps(self.coefficients, evidence)["strength"], floor, labels.at[~labels.match])
        return pairs

    def _terms(self, pairs: PairFeatures) -> Terms:
        guess = pairs.guess(_steps(self.coefficients, pairs.evidence)["first"], self.profile.size_skew)
        return pairs.final_terms(guess, self.profile)

    def _probability(self, pairs: PairFeatures, labels: Labels) -> Array:
        logits = weighted_sum(self._terms(pairs), _steps(self.coefficients, pairs.evidence)["final"], pairs.size)
        if self.correction:
            logits += weighted_sum(chain(self._terms(pairs), label_terms(pairs, labels)), self.correction, pairs.size)
        probability = overruled(sigmoid(logits.astype(np.float64)), pairs.score, labels)
        return settled(pairs.graph, probability, labels, self.relationship)


def _steps(coefficients: Coefficients, evidence: Evidence) -> dict[str, dict[str, float]]:
    return coefficients[setting(evidence.one_table, evidence.several_fields)]


def fit(evidence: Evidence, labels: Labels, options: Options, coefficients: Coefficients) -> LogisticModel:
    """Fit the built-in model."""
    check_coefficients(coefficients)
    return _learn(PairFeatures.learning(evidence, options.field_weights), labels, stated(options), coefficients)


def _learn(pairs: PairFeatures, labels: Labels, asked: Exclusive | None, coefficients: Coefficients) -> LogisticModel:
    evidence = pairs.evidence
    steps = _steps(coefficients, evidence)
    pairs.rank(steps["strength"], ruled_out=labels.at[~labels.match])
    guess = pairs.guess(steps["first"], pairs.size_skew)
    profile = pairs.profile(guess)
    logits = weighted_sum(pairs.final_terms(guess, profile), steps["final"], pairs.size)

    def all_terms() -> Terms:
        return chain(pairs.final_terms(guess, profile), label_terms(pairs, labels))

    correction = learn_correction(all_terms(), logits, labels) if len(labels.at) else {}
    if correction:
        logits += weighted_sum(all_terms(), correction, pairs.size)
    probability = overruled(sigmoid(logits.astype(np.float64)), pairs.score, labels)
    relationship = relationship_of(evidence, probability, asked)
    probability = settled(pairs.graph, probability, labels, relationship)
    cutoff = best_cutoff(probability, min(evidence.filled), evidence.one_table)
    masses = np.exp(pairs.strength, dtype=np.float64) * (probability < cutoff)
    losers = np.bincount(evidence.j, masses, evidence.sizes[1])
    return LogisticModel(
        coefficients, evidence.one_table, asked, pairs.agreement, profile, correction, relationship, cutoff, losers
    )


def restore(saved: Json) -> LogisticModel | None:
    """Read what `Model.saved` gave. Return None for a model that is retired."""
    if saved["edition"] != _EDITION:
        return None
    agreement = {name: None if part is None else np.array(part) for name, part in saved["agreement"].items()}
    return LogisticModel(
        coefficients=saved["coefficients"],
        one_table=saved["one_table"],
        stated=saved["stated"] and tuple(saved["stated"]),
        agreement=Agreement(**agreement),  # type: ignore[arg-type]
        profile=Profile(**saved["profile"]),
        correction=saved["correction"],
        relationship=tuple(saved["relationship"]),
        cutoff=saved["cutoff"],
        losers=np.array(saved["losers"]),
    )
