"""Hand the decision to a recordlinkage or scikit-learn classifier."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._runtime.arrays import Array
from .labelled import Known
from .model import Contest
from .rivals import sigmoid


def _features(contest: Contest) -> Array:
    """Return features from 0 to 1. A missing column looks like the rest of its pair."""
    evidence = contest.evidence
    columns = np.where(np.isnan(evidence.similarities), np.nan_to_num(contest.score), evidence.similarities)
    features: Array = np.vstack([columns, evidence.signals[:4], sigmoid(contest.margins)]).T.clip(0, 1)
    return features


def _named(classifier: Any, *names: str) -> bool:
    """Recognise recordlinkage's classes without importing it."""
    return any(
        kind.__module__.startswith("recordlinkage") and kind.__name__ in names for kind in type(classifier).__mro__
    )


def _wants_binary(classifier: Any) -> bool:
    """Whether the classifier needs 0 and 1, and has not been told where to cut."""
    binary = _named(classifier, "ECMClassifier", "NaiveBayesClassifier") or type(classifier).__name__ == "BernoulliNB"
    return binary and not getattr(classifier, "kernel", classifier).binarize


@dataclass(frozen=True)
class Trained:
    """A fitted copy of the user's classifier, and where its features are cut if it wants 0 and 1."""

    classifier: Any
    cuts: Array | None

    @classmethod
    def fit(cls, classifier: Any, contest: Contest, guess: Array, known: Known) -> "Trained":
        """Train on the known pairs, or on all candidates if the classifier needs no labels."""
        classifier, features, cuts = copy.deepcopy(classifier), _features(contest), None
        # One perfect and one hopeless pair give both classes a member, however few the candidates.
        features = np.vstack([features, np.ones_like(features[0]), np.zeros_like(features[0])])
        guess = np.append(guess, [1, 0])
        if _wants_binary(classifier):
            # Halfway between what likely matches and likely non-matches show.
            cuts = np.mean([np.average(features, 0, weights) for weights in (guess, 1 - guess)], axis=0)
        trained = cls(classifier, cuts)
        if _named(classifier, "ECMClassifier", "KMeansClassifier"):
            classifier.fit(trained._table(features))
        elif len(set(known.match.tolist())) < 2:
            raise ValueError(
                f"classifier={type(classifier).__name__}() learns from examples: "
                "pass labels= with at least one match and one non-match, or leave classifier out."
            )
        elif _named(classifier, "BaseClassifier"):
            table = trained._table(features[known.at])
            classifier.fit(table, table.index[known.match])
        else:
            classifier.fit(trained._table(features[known.at]), known.match.astype(int))
        return trained

    def _table(self, features: Array) -> pd.DataFrame:
        rows = np.arange(len(features))
        values = features if self.cuts is None else (features > self.cuts).astype(int)
        return pd.DataFrame(values, pd.MultiIndex.from_arrays([rows, rows]))

    def probability(self, contest: Contest) -> Array:
        """Return the classifier's probabilities, or just 0 and 1 if it has none."""
        table, classifier = self._table(_features(contest)), self.classifier
        if _named(classifier, "KMeansClassifier", "SVMClassifier"):
            return np.asarray(table.index.isin(classifier.predict(table)), float)
        if _named(classifier, "BaseClassifier"):
            return np.asarray(classifier.prob(table), float)
        if hasattr(classifier, "predict_proba"):
            return np.asarray(classifier.predict_proba(table)[:, 1], float)
        if hasattr(classifier, "decision_function"):
            return sigmoid(classifier.decision_function(table))
        return np.asarray(classifier.predict(table), float)
