"""Refit softlink/_model/coefficients.json on the benchmark tasks and other versions of them.

    python benchmarks/refit.py

accuracy.py calls `fit` too, to leave families of tasks out. No fit starts from the shipped coefficients.
"""

import json
from pathlib import Path

import numpy as np
import tasks
from examples import examples
from regression import Sample, conditional_logit, logistic

from softlink._compare.rivals import Graph, sigmoid
from softlink._model import Labels, terms
from softlink._model.choice import NOBODY, RIVALS, choice_terms
from softlink._model.logistic import learn_habits
from softlink._model.match_weight import read, weighed_terms
from softlink._model.one_table import Crowding, Neighbourhood
from softlink._model.parameters import MatchParameters
from softlink._model.terms import CHOICE, FIRST_GUESS, ONE_TABLE, PAIR_TERMS, SHARING, STRENGTH, TWO_TABLES
from softlink._model.two_tables import Surveys

TARGET = Path(terms.__file__).with_name("coefficients.json")
# With this share of its linked records having a second partner, a table's sharing counts as 1.
FULL_SHARING = 0.3


class Case:
    """An example under some habits, and then under some coefficients for the strength."""

    def __init__(self, example, coefficients):
        evidence = example.evidence
        if coefficients is None or evidence.is_lookup:
            habits = MatchParameters.usual(evidence, example.chance)
        else:
            habits = learn_habits(evidence, Labels.none(), coefficients)[0]
        rows = read(evidence, habits, lambda seen: list(map(seen.terms.get, PAIR_TERMS))).astype(np.float16)
        self.example, self.graph = example, Graph.of(evidence)
        self.terms = dict(zip(PAIR_TERMS, rows, strict=True))

    def weigh(self, coefficients):
        self.weighed = weighed_terms(None, self.terms, coefficients)
        self.picked = self.pick(self.weighed.strength, 1500)

    def size(self, usual):
        """Examples that count for little get fewer pairs."""
        return usual * (4 if self.example.weight > 0.9 else 1 if self.example.weight > 0.1 else 0.3)

    def pick(self, strength, usual):
        """Hopeless pairs are many and teach little, so few of them are kept, each with more weight."""
        best = self.graph.highest(strength, 1, NOBODY)[:, 0]
        close = strength > np.minimum(*(best[nodes] for nodes in self.graph.ends)) - 1
        chances = np.maximum.reduce([self.example.truth > 0, sigmoid(strength + 1).clip(0.02), 0.4 * close])
        chances = np.minimum(1, chances * self.size(usual) / chances.sum())
        at = np.flatnonzero(np.random.default_rng(0).random(len(strength)) < chances)
        return at, self.example.pair_weight / chances[at]

    def sample(self, terms):
        at, weights = self.picked
        picked = {name: np.broadcast_to(values, self.graph.size)[at] for name, values in terms.items()}
        return Sample(picked, self.example.truth[at], weights, self.example.importance)

    def choices(self):
        """Return groups of candidates of which at most one is true, and the group of each."""
        evidence, true = self.example.evidence, self.example.truth > 0
        likeness = (self.terms["score"] + self.terms["trigram cosine"]).astype(np.float32)
        if evidence.one_table:
            at, weights = self.pick(6 * likeness - 3, 500)
            groups, weights = np.arange(len(at)), weights / 2
        else:
            sides = [evidence.i] if evidence.is_lookup else [evidence.i, evidence.j]
            records = max(sides, key=lambda side: ((np.bincount(side, true) == 1).sum(), -side.max()))
            partners = np.bincount(records, true).astype(int)
            chances = np.minimum(1, self.size(130) / np.bincount(partners)[partners]) * (partners < 2)
            drawn = np.random.default_rng(0).random(len(partners)) < chances
            near = Graph((records, records), len(partners), None).highest(likeness, 2 * RIVALS, -1)[records, -1]
            at = np.flatnonzero(drawn[records] & (true | (likeness >= near)))
            chosen, groups = np.unique(records[at], return_inverse=True)
            weights = self.example.pair_weight / chances[chosen]
        picked = {name: values[at] for name, values in self.terms.items()}
        return Sample(picked, self.example.truth[at], weights, self.example.importance), groups

    def true_sharing(self, end):
        partners = np.bincount(self.graph.ends[end], self.example.truth > 0)
        return min(1, (partners > 1).sum() / (partners > 0).sum() / FULL_SHARING) ** 0.7


def fit_choice(cases, coefficients):
    def sample(case):
        graph, strength = case.graph, case.weighed.strength
        return case.sample(choice_terms(graph.highest(strength, RIVALS, NOBODY), graph.ends[0], strength))

    coefficients[CHOICE] = logistic(list(map(sample, cases)))


def fit_two_tables(cases, coefficients):
    surveyed = [(case, Surveys.of(case.graph, case.weighed, coefficients)) for case in cases]
    for at, name in enumerate(SHARING):
        samples = [
            Sample(surveys.sharing_terms()[at], case.true_sharing(surveys.chooser ^ at), weight, weight)
            for case, surveys in surveyed
            if (weight := case.example.weight) and case.example.truth.any()
        ]
        coefficients[name] = logistic(samples, robust=False)
    coefficients[TWO_TABLES] = logistic(
        [case.sample(surveys.profile(coefficients, None).terms(case.graph, case.weighed)) for case, surveys in surveyed]
    )


def fit_one_table(cases, coefficients):
    arounds = [(case, Neighbourhood.of(case.graph, case.weighed)) for case in cases]
    coefficients[FIRST_GUESS] = logistic([case.sample(around.first_terms()) for case, around in arounds])

    def sample(case, around):
        guess = around.guess(coefficients)
        return case.sample(Crowding.of(around, guess).terms(around, guess))

    coefficients[ONE_TABLE] = logistic([sample(*both) for both in arounds])


def fit_cases(cases):
    coefficients = {STRENGTH: conditional_logit(*zip(*(case.choices() for case in cases), strict=True))}
    lookups, two_tables, one_table = [], [], []
    for case in cases:
        case.weigh(coefficients[STRENGTH])
        evidence = case.example.evidence
        (lookups if evidence.is_lookup else one_table if evidence.one_table else two_tables).append(case)
    fit_choice(lookups, coefficients)
    fit_two_tables(two_tables, coefficients)
    fit_one_table(one_table, coefficients)
    return coefficients


def fit(examples):
    """Return the content of coefficients.json. A first fit, under the usual habits, lets each table show its own."""
    first = fit_cases([Case(example, None) for example in examples])
    return fit_cases([Case(example, first) for example in examples])


if __name__ == "__main__":
    TARGET.write_text(json.dumps(fit(list(examples(tasks.arguments(__doc__).parse_args().data))), indent=2) + "\n")
    print(f"Wrote {TARGET.name}")
