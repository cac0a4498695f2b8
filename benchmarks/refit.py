"""Refit softlink/_model/coefficients.json on the benchmark tasks and their harder versions.

    python benchmarks/refit.py

accuracy.py calls `fit` too, to leave each family of tasks out in turn.
"""

import json
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import tasks
from scenarios import scenarios
from scipy.sparse import coo_array

from softlink import _model
from softlink._evidence.rivals import sigmoid
from softlink._model.features import PairFeatures
from softlink._model.terms import TERMS, setting

TARGET = Path(_model.__file__).with_name("coefficients.json")
RIDGE = 5e-3
# A group of n tasks counts as n ** this many tasks, for two tables and for one.
GROUP_POWER = {False: 0.65, True: 0.35}


@dataclass
class Example:
    """The candidates of one scenario, the truth about each, and a weighted sample of them."""

    family: str
    scenario: str
    pairs: PairFeatures
    truth: np.ndarray
    weight: float
    sample: np.ndarray
    chances: np.ndarray

    def features(self, terms, at):
        return {name: np.broadcast_to(values, len(self.truth))[at] for name, values in terms}


def true_shares(task, tables, i, j):
    """For each pair of records, the share of its pairs of rows that are true."""
    left, right = tables.left, tables.right
    if task.right is None:
        members = coo_array((np.ones(left.rows), (left.record_of_row, task.truth))).tocsr()
        hits = members[i].multiply(members[j]).sum(axis=1)
    else:
        pairs = left.record_of_row[task.truth[0]], right.record_of_row[task.truth[1]]
        hits = coo_array((np.ones(len(pairs[0])), pairs), (left.size, right.size)).tocsr()[i, j]
    return hits / (left.copies[i] * right.copies[j])


def examples(data, **keywords):
    every = list(tasks.load(data))
    sizes = Counter(task.group for task in every)
    for whole in every:
        for scenario, weight, task in scenarios(whole):
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                tables, _, evidence, _ = task.candidates(**keywords)
            i, j = evidence.i, evidence.j
            if not len(i):
                continue
            pairs = PairFeatures.learning(evidence, None)
            truth = true_shares(task, tables, i.copy(), j.copy())
            weight *= sizes[task.group] ** (GROUP_POWER[tables.one_table] - 1)
            weight /= max(truth.sum(), 0.15 * min(pairs.evidence.sizes), 3)

            # Hopeless pairs are many and teach little, so few of them are kept, each with more weight.
            likeness, graph = pairs.evidence.likeness, pairs.graph
            close = (likeness - graph.best(likeness)[graph.ends]).min(axis=0) > -0.1
            chances = np.where((truth > 0) | close, 1, 0.03 + 0.3 * likeness**2)
            chances = np.minimum(1, chances * (3000 if sizes[task.group] > 1 else 8000) / chances.sum())
            sample = np.flatnonzero(np.random.default_rng(0).random(len(i)) < chances)
            yield Example(task.family, scenario, pairs, truth, weight, sample, chances[sample])


def newton(loss, derivatives, names):
    """Minimise a convex loss with a ridge, keeping the signs of the terms."""
    values, signs = np.zeros(len(names)), np.array([TERMS[name].sign for name in names])
    lowest, gain = loss(values), np.inf
    while gain > 1e-6:
        gradient, hessian = derivatives(values)
        gradient, hessian = gradient + RIDGE * values, hessian + RIDGE * np.eye(len(names))
        free, step, gain = (values != 0) | (signs * gradient <= 0), np.zeros(len(names)), 0
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        for halvings in range(20):
            trial = values - step / 2**halvings
            trial[signs * trial < 0] = 0
            if (cost := loss(trial) + RIDGE * trial @ trial / 2) < lowest:
                values, lowest, gain = trial, cost, lowest - cost
                break
    return {name: value for name, value in zip(names, values.round(2).tolist(), strict=True) if value}


def stacked(tables):
    table = pd.concat(map(pd.DataFrame, tables)).fillna(0)
    return list(table), table.to_numpy(float)


def fit_strength(examples):
    """A conditional logit: from each record's candidates, pick its one true partner."""
    tables, choices, picked, weights = [], [], [], []
    for example in examples:
        evidence, true = example.pairs.evidence, example.truth > 0
        records = max(evidence.j, evidence.i, key=lambda side: (np.bincount(side, true) == 1).sum())
        if evidence.sizes[0] < evidence.sizes[1] and np.bincount(evidence.i, true).max() == 1:
            records = evidence.i
        single = np.flatnonzero(np.bincount(records, true) == 1)
        at = np.flatnonzero(np.isin(records, single[:1000]))
        tables.append(example.features(example.pairs.evidence_terms(), at))
        choices.append(np.searchsorted(single, records[at]) + 1000 * len(choices))
        picked.append(true[at])
        weights.append(np.full(len(at), example.weight * max(1, len(single) / 1000)))
    names, features = stacked(tables)
    choices, picked, weights = map(np.concatenate, (choices, picked, weights))

    def chances(values):
        odds = np.exp(features @ values)
        return odds / np.bincount(choices, odds)[choices]

    def loss(values):
        return -weights[picked] @ np.log(chances(values)[picked])

    def derivatives(values):
        chance = chances(values)
        centred = features - np.column_stack([np.bincount(choices, chance * column) for column in features.T])[choices]
        return centred.T @ (weights * (chance - picked)), (centred.T * (weights * chance)) @ centred

    return newton(loss, derivatives, names)


def fit_logistic(examples, terms):
    names, features = stacked([example.features(terms(example.pairs), example.sample) for example in examples])
    truth = np.concatenate([example.truth[example.sample] for example in examples])
    weights = np.concatenate([example.weight / example.chances for example in examples])

    def loss(values):
        logits = features @ values
        return weights @ (np.logaddexp(0, logits) - truth * logits)

    def derivatives(values):
        chance = sigmoid(features @ values)
        return features.T @ (weights * (chance - truth)), (features.T * (weights * chance * (1 - chance))) @ features

    return newton(loss, derivatives, names)


def fit(examples):
    """Return the content of coefficients.json."""
    strength = fit_strength([e for e in examples if not e.pairs.evidence.one_table and e.scenario in ("whole", "1:m")])
    for example in examples:
        example.pairs.rank(strength)

    def fit_setting(examples):
        first = fit_logistic(examples, lambda pairs: pairs.first_terms(pairs.size_skew))

        def final_terms(pairs):
            guess = pairs.guess(first, pairs.size_skew)
            return pairs.final_terms(guess, pairs.profile(guess))

        return {"strength": strength, "first": first, "final": fit_logistic(examples, final_terms)}

    settings = {}
    for example in examples:
        evidence = example.pairs.evidence
        settings.setdefault(setting(evidence.one_table, evidence.several_fields), []).append(example)
    return {name: fit_setting(settings[name]) for name in sorted(settings, reverse=True)}


if __name__ == "__main__":
    coefficients = fit(list(examples(tasks.arguments(__doc__).parse_args().data)))
    TARGET.write_text(json.dumps(coefficients, indent=2) + "\n")
    print(f"Wrote {TARGET.name}")
