"""Regressions in which each coefficient keeps the sign that its term declares; scikit-learn has none."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from softlink._model.terms import CONSTANT, TERMS


class Sample(NamedTuple):
    """Some pairs of one example, and how much the example counts as a whole."""

    terms: dict
    truth: np.ndarray
    weights: np.ndarray
    importance: float


def _stacked(samples):
    """Return the names of the terms, their values turned so that no coefficient is negative, and each pair's sample."""
    names = list(samples[0].terms)
    parts = [np.column_stack([TERMS[name].sign * sample.terms[name] for name in names]) for sample in samples]
    return names, np.vstack(parts, dtype=np.float32), np.repeat(np.arange(len(parts)), list(map(len, parts)))


def _named(names, values, constant):
    signed = {name: TERMS[name].sign * value for name, value in zip(names, values, strict=True)} | {CONSTANT: constant}
    return {name: round(float(value), 2) + 0.0 for name, value in signed.items()}


def _minimum(loss, features, weights, free):
    """Minimise a loss of the log odds, and of so many `free` values, of which the first is the constant."""
    means = np.average(features, axis=0, weights=weights).astype(np.float32)
    centred, count = features - means, features.shape[1]
    scales = np.sqrt(np.average(centred**2, axis=0, weights=weights)) + 0.05

    def scaled(values):
        slopes = values[:count] / scales
        cost, by_pair, by_slope, by_free = loss(centred @ slopes.astype(np.float32), slopes, values[count:])
        return cost, np.concatenate([(by_pair.astype(np.float32) @ centred + by_slope) / scales, by_free])

    start, bounds = np.append(np.full(count, 0.1), np.zeros(free)), [(0, None)] * count + [(None, None)] * free
    found = minimize(
        scaled, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 200, "ftol": 1e-8}
    ).x
    return found[:count] / scales, found[count] - found[:count] / scales @ means


def logistic(samples, ridge=0.02, robust=True):
    """If `robust`, an example that no fit explains, perhaps for its labels, counts for less."""
    names, features, example = _stacked(samples)
    truth, weights, importance = (np.hstack(part) for part in list(zip(*samples, strict=True))[1:])

    def loss(logits, slopes, free):
        logits = logits + free[0]
        costs = np.bincount(example, weights * (np.logaddexp(0, logits) - truth * logits), len(samples))
        by_pair = weights * (expit(logits) - truth)
        if robust:
            by_pair /= (1 + costs / importance)[example]
            costs = importance * np.log1p(costs / importance)
        return costs.sum() + ridge * slopes @ slopes / 2, by_pair, ridge * slopes, [by_pair.sum()]

    return _named(names, *_minimum(loss, features, weights, 1))


def conditional_logit(samples, groups, ridge=0.15, spread=0.02):
    """Pick the true candidate of each group, or none. Each example's own constant is held near the common one."""
    names, features, example = _stacked(samples)
    truth, group_weights, importance = (np.hstack(part) for part in list(zip(*samples, strict=True))[1:])
    offsets = np.cumsum([0, *(len(sample.weights) for sample in samples)])
    group = np.concatenate(groups) + offsets[example]
    weights, scales = group_weights[group], np.sqrt(importance.sum() / importance) / 3

    def loss(logits, slopes, free):
        own = free[1:] * scales
        logits = logits + free[0] + own[example]
        odds = np.exp(logits)
        totals = 1 + np.bincount(group, odds, len(group_weights))
        cost = group_weights @ np.log(totals) - (weights * truth) @ logits
        cost += ridge * slopes @ slopes / 2 + spread * importance @ own**2 / 2
        by_pair = weights * (odds / totals[group] - truth)
        by_example = (np.bincount(example, by_pair, len(samples)) + spread * importance * own) * scales
        return cost, by_pair, ridge * slopes, np.append(by_pair.sum(), by_example)

    return _named(names, *_minimum(loss, features, weights, 1 + len(samples)))
