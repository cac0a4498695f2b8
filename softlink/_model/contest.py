"""The three ways in which strengths become log odds: in a lookup, between two tables and within one."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .._compare import Evidence
from .._compare.rivals import Graph, sigmoid
from .._core.arrays import Array
from .._core.pairs import Exclusive
from .choice import NOBODY, RIVALS, choice_terms
from .interface import Weighed
from .one_table import Crowding, Neighbourhood
from .terms import CHOICE, CONSTANT, ONE_TABLE, TWO_TABLES, Coefficients, Terms, weighted_sum
from .two_tables import Profile, fit_two_tables, waived_rivalry

# Equal records are linked however few others are, as equal rows of one table are copies.
_EQUAL_LOGIT = 2.2
_SEED_SHARE, _FEWEST_SEEDS, _SEED_BARS = 0.4, 20, (0.2, 0.7)


@dataclass(frozen=True)
class Lookup:
    """What is known of the rows that are looked up. Nothing here comes from the batch at hand."""

    shift: float  # What such rows' decoys added to their log odds, if the fit saw any.
    sharing: float  # How usual it is for one to have several partners.
    stated_many: bool


Setting: TypeAlias = Lookup | Profile | Crowding


@dataclass(frozen=True)
class Contest:
    """The terms of each pair among its rivals, and their coefficients."""

    terms: Terms
    coefficients: dict[str, float]
    equal: Array

    @classmethod
    def of(cls, setting: Setting, graph: Graph, weighed: Weighed, coefficients: Coefficients) -> "Contest":
        """Set the pairs against each other."""
        if isinstance(setting, Crowding):
            around = Neighbourhood.of(graph, weighed, setting.sure)
            return cls(setting.terms(around, around.guess(coefficients)), coefficients[ONE_TABLE], weighed.equal)
        if isinstance(setting, Profile):
            shifted = _shifted(coefficients[TWO_TABLES], setting.last_shift)
            return cls(setting.terms(graph, weighed), shifted, weighed.equal)
        terms = choice_terms(graph.highest(weighed.strength, RIVALS, NOBODY), graph.ends[0], weighed.strength)
        waived = waived_rivalry(weighed, setting.sharing, setting.stated_many)
        for name in ("lead", "above the rest"):  # Where rivals do not count, a pair leads by its own strength.
            terms[name] = terms[name] + waived * np.maximum(terms["strength"] - terms[name], 0)
        return cls(terms, _shifted(coefficients[CHOICE], setting.shift), weighed.equal)

    def logits(self) -> Array:
        """Return the log odds of each pair."""
        logits = weighted_sum(self.terms, self.coefficients)
        return np.where(self.equal, np.maximum(logits, _EQUAL_LOGIT), logits)


def _shifted(coefficients: dict[str, float], shift: float) -> dict[str, float]:
    return coefficients | {CONSTANT: coefficients[CONSTANT] + shift}


def fit_contest(
    evidence: Evidence, graph: Graph, weighed: Weighed, coefficients: Coefficients, stated: Exclusive | None
) -> tuple[Profile | Crowding, Contest]:
    """Find what the tables are like, and set their pairs against each other."""
    if evidence.one_table:
        around = Neighbourhood.of(graph, weighed)
        guess = around.guess(coefficients)
        crowding = Crowding.of(around, guess)
        return crowding, Contest(crowding.terms(around, guess), coefficients[ONE_TABLE], weighed.equal)
    profile, terms = fit_two_tables(graph, weighed, coefficients, stated)
    return profile, Contest(terms, _shifted(coefficients[TWO_TABLES], profile.last_shift), weighed.equal)


def _bar_for_seeds(best: Array) -> float:
    """Lower the bar where hardly any link is sure yet: the tables may have habits that hide them all."""
    seeds = max(int(_SEED_SHARE * best.sum(dtype=float)), _FEWEST_SEEDS)
    return float(np.clip(np.sort(best)[-seeds], *_SEED_BARS)) if best.sum() > seeds else _SEED_BARS[1]


def likely_links(evidence: Evidence, graph: Graph, weighed: Weighed, coefficients: Coefficients) -> Array:
    """Return how far to believe each pair of a sample, where only the counted records have all their rivals."""
    if evidence.one_table:
        probability, bar, nodes = Neighbourhood.of(graph, weighed).guess(coefficients), 0.5, graph.counted[0]
    else:
        profile, contest = fit_contest(evidence, graph, weighed, coefficients, None)
        assert isinstance(profile, Profile)
        probability, nodes = sigmoid(contest.logits()), graph.counted[profile.chooser]
        bar = _bar_for_seeds(graph.highest(probability, 1, 0)[nodes, 0])
    is_counted = graph.marked(nodes)
    # Doubtful pairs would teach that partners differ as look-alikes do.
    beliefs = probability * sigmoid(12 * (probability - bar)) * (probability > bar / 2)
    return np.asarray(beliefs * (is_counted[graph.ends[0]] | is_counted[graph.ends[1]]), float).round(4)
