"""Regressions in which each coefficient keeps the sign that its term declares; scikit-learn has none.

The terms that are named in `without` get the coefficient 0.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from softlink._model.terms import CONSTANT, TERMS

_CUTOFF, _STEEPNESS = 0.35, 2  # Of the soft cut-off in the smooth F1.
_SMOOTHING = 0.2  # Gives an F1 to the examples with no true pair, too.


class Sample(NamedTuple):
    """Some pairs of one example, and how much the example counts as a whole."""

    terms: dict
    truth: np.ndarray
    weights: np.ndarray
    importance: float
    offset: np.ndarray = 0  # What the model adds to each pair's log odds, whatever the coefficients.
    reach: np.ndarray = 0  # The pairs of rows that each stands for, as a share of the example's true ones.


class _Problem:
    """The samples in one table, with each term turned so that no coefficient is negative."""

    def __init__(self, samples, without):
        self.names, self.without = list(samples[0].terms), without
        parts = [np.column_stack([TERMS[name].sign * one.terms[name] for name in self.names]) for one in samples]
        self.features = np.vstack(parts, dtype=np.float32)
        self.lengths = np.array(list(map(len, parts)))
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.importance = np.array([sample.importance for sample in samples])
        self.samples = samples

    def by_pair(self, part):
        parts = (
            np.broadcast_to(getattr(one, part), size) for one, size in zip(self.samples, self.lengths, strict=True)
        )
        return np.concatenate(list(parts), dtype=np.float32)

    def sums(self, values):
        return np.add.reduceat(values, self.starts).astype(float)

    def spread(self, by_example):
        return np.repeat(by_example.astype(np.float32), self.lengths)

    def solve(self, loss, weights, ridge, free=1):
        """Minimise a loss of the log odds, and of so many `free` values, of which the first is the constant."""
        means = np.average(self.features, axis=0, weights=weights).astype(np.float32)
        centred, count = self.features - means, len(self.names)
        # In these units the loss curves about as much along every term, and few steps are needed.
        scales = np.sqrt(0.15 * np.append(weights @ centred**2, np.full(free, weights.sum())) + 0.3).astype(float)

        def scaled(values):
            slopes, others = np.split(values / scales, [count])
            cost, by_pair, by_free = loss(centred @ slopes.astype(np.float32) + np.float32(others[0]), others[1:])
            gradient = [by_pair.astype(np.float32) @ centred + ridge * slopes, [by_pair.sum(dtype=float)], by_free]
            return cost + ridge * slopes @ slopes / 2, np.concatenate(gradient) / scales

        bounds = [(0, 0 if name in self.without else None) for name in self.names] + [(None, None)] * free
        start, options = np.append(np.full(count, 0.3), np.zeros(free)) * scales, {"maxiter": 120, "ftol": 1e-7}
        found = minimize(scaled, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x / scales
        signed = {name: TERMS[name].sign * value for name, value in zip(self.names, found, strict=False)}
        signed[CONSTANT] = found[count] - found[:count] @ means
        return {name: round(float(value), 2) + 0.0 for name, value in signed.items()}


def logistic(samples, without=(), ridge=0.1, f1_weight=0):
    """Minimise the log loss, and so many times the shortfall of a smooth F1.

    An example that no fit explains, perhaps for its labels, counts for less in the log loss.
    """
    problem = _Problem([sample for sample in samples if np.size(sample.truth)], without)
    truth, weights, offset, reach = map(problem.by_pair, ("truth", "weights", "offset", "reach"))
    importance, true_pairs = problem.importance, problem.sums(reach * truth)

    def loss(logits, _):
        logits = np.clip(logits + offset, -25, 25)
        odds = np.exp(logits)
        costs = problem.sums(weights * (np.log1p(odds) - truth * logits)) / (2 * importance)
        cost, by_pair = 2 * importance @ np.log1p(costs), weights * (odds / (1 + odds) - truth)
        by_pair /= problem.spread(1 + costs)
        if f1_weight:
            linked = expit(_STEEPNESS * (logits - np.float32(logit(_CUTOFF))))
            sizes = problem.sums(reach * linked) + true_pairs + _SMOOTHING
            f1 = (2 * problem.sums(reach * truth * linked) + _SMOOTHING) / sizes
            cost += f1_weight * importance @ (1 - f1)
            by_link = reach * (2 * truth - problem.spread(f1)) * problem.spread(f1_weight * importance / sizes)
            by_pair -= by_link * _STEEPNESS * linked * (1 - linked)
        return cost, by_pair, []

    return problem.solve(loss, weights, ridge)


def conditional_logit(samples, groups, without=(), ridge=0.15, spread=0.02):
    """Pick the true candidate of each group, or none. Each example's own constant is held near the common one.

    Here the `weights` of a sample are those of its groups.
    """
    problem = _Problem(samples, without)
    truth, importance = problem.by_pair("truth"), problem.importance
    group_weights = np.concatenate([sample.weights for sample in samples])
    offsets = np.cumsum([0, *(len(sample.weights) for sample in samples)])
    group = np.concatenate(groups) + np.repeat(offsets[:-1], problem.lengths)
    weights, scales = group_weights[group].astype(np.float32), np.sqrt(importance.sum() / importance)

    def loss(logits, free):
        own = free * scales
        logits = np.minimum(logits + problem.spread(own), 40).astype(float)
        odds = np.exp(logits)
        totals = 1 + np.bincount(group, odds, len(group_weights))
        cost = group_weights @ np.log(totals) - (weights * truth) @ logits + spread * importance @ own**2 / 2
        by_pair = weights * (odds / totals[group] - truth)
        return cost, by_pair, (problem.sums(by_pair) + spread * importance * own) * scales

    return problem.solve(loss, weights, ridge, free=1 + len(samples))
