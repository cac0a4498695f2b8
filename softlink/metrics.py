"""How good links and rankings are, given the truth."""

from typing import Any

import numpy as np
import pandas as pd

from ._core.arrays import Array, run_heads
from ._core.checks import check_type, warn_if_swapped
from ._labels.sheets import ANSWER, are_answers, column_called, read_answers

__all__ = ["best_f1", "evaluate", "interpolated_average_precision", "precision_recall"]


def _answers(argument: str, value: Any) -> pd.Series | None:
    """Return True, False or NA by pair, if the value is a table or a Series of answers."""
    if isinstance(value, pd.DataFrame) and (column := column_called(ANSWER, value)) is not None:
        if value.index.nlevels == 2:
            return read_answers(argument, column)
        if value.shape[1] > 2:
            raise TypeError(f"{argument} must have the two row labels as its index. Read it with index_col=[0, 1].")
    # A table on a MultiIndex may have clusters 0 and 1, but `dedupe` names them.
    on_pairs = isinstance(value, pd.Series) and value.index.nlevels == 2 and value.name != "cluster"
    return read_answers(argument, value) if on_pairs and (value.name == ANSWER or are_answers(value)) else None


def _is_clustering(argument: str, value: Any) -> bool:
    return isinstance(value, pd.Series) and _answers(argument, value) is None


def _pairs(argument: str, value: Any) -> pd.MultiIndex:
    """Return distinct pairs, from any of the forms in which they are held."""
    if (answers := _answers(argument, value)) is not None:
        value = answers[answers.fillna(False)]
    if isinstance(value, pd.DataFrame) and value.index.nlevels == 1 and value.shape[1] == 2:
        value = pd.MultiIndex.from_frame(value)
    if isinstance(value, list | set | frozenset) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in value):
        value = pd.MultiIndex.from_tuples(list(value), names=[None, None])
    index = value.index if isinstance(value, pd.DataFrame | pd.Series) else value
    if not isinstance(index, pd.MultiIndex) or index.nlevels != 2:
        raise TypeError(f"{argument} must be pairs: a MultiIndex of two levels, a table on one, or a list of tuples.")
    return index.unique()


def _pairs_within(*clusterings: Any) -> int:
    sizes = pd.DataFrame(dict(enumerate(clusterings))).value_counts().to_numpy()
    return int((sizes * (sizes - 1) // 2).sum())


def _of_the_same_rows(links: Any, truth: Any) -> bool:
    both_series = isinstance(links, pd.Series) and isinstance(truth, pd.Series)
    return both_series and links.index.nlevels == truth.index.nlevels and set(links.index) == set(truth.index)


def _counts(links: Any, truth: Any, unordered: bool) -> tuple[int, int, int]:
    """Return the numbers of right, of found and of true pairs."""
    clustered = _is_clustering("links", links), _is_clustering("truth", truth)
    if all(clustered) or (any(clustered) and _of_the_same_rows(links, truth)):
        if not links.index.equals(truth.index):
            if not (truth.index.is_unique and len(links) == len(truth) and links.index.isin(truth.index).all()):
                raise ValueError("links and truth are clusterings of different rows. Give them the same index.")
            truth = truth.reindex(links.index)
        found, true = links.to_numpy(), truth.to_numpy()
        return _pairs_within(found, true), _pairs_within(found), _pairs_within(true)
    if any(clustered):
        flipped = clustered[0]
        clusters, pairs = (links, _pairs("truth", truth)) if flipped else (truth, _pairs("links", links))
        distinct = {frozenset(pair) for pair in pairs if pair[0] != pair[1]}
        of = clusters.dropna().to_dict()
        hits = sum(a in of and b in of and of[a] == of[b] for a, b in distinct)
        within = _pairs_within(clusters.to_numpy())
        return (hits, within, len(distinct)) if flipped else (hits, len(distinct), within)
    links, truth, key = _pairs("links", links), _pairs("truth", truth), frozenset if unordered else tuple
    if not unordered:
        warn_if_swapped("links", list(links.names), list(truth.names))
    mine, theirs = set(map(key, links)), set(map(key, truth))
    return len(mine & theirs), len(mine), len(theirs)


def evaluate(links: Any, truth: Any, *, unordered: bool = False) -> pd.Series:
    """Return the precision, recall and F1 of links or clusters, counted in pairs.

    Parameters
    ----------
    links, truth : pairs or clusters
        Pairs are a MultiIndex, a DataFrame on one, a DataFrame of two columns, or a list of tuples. Of a
        Series of answers on a MultiIndex (True and False, 1 and 0, yes and no), or a table with a `match`
        column, the pairs answered yes count. Clusters are a Series of cluster ids, as from `dedupe`.
        `truth` is taken to be complete: to judge by a sample, see `Linker.audit`.
    unordered : bool, default False
        Count (a, b) and (b, a) as one pair, as for pairs within one table.

    Returns
    -------
    Series
        `precision`, `recall` and `f1`. Where there is nothing to divide by, 0.

    Examples
    --------
    >>> evaluate([(0, 0), (1, 2)], [(0, 0)]).round(2).to_dict()
    {'precision': 0.5, 'recall': 1.0, 'f1': 0.67}
    """
    hits, found, true = _counts(links, truth, unordered)
    return pd.Series(
        {"precision": hits / (found or 1), "recall": hits / (true or 1), "f1": 2 * hits / (found + true or 1)}
    )


def precision_recall(scores: pd.Series, truth: Any) -> pd.DataFrame:
    """Return precision and recall at every threshold. Pairs with tied scores are taken together.

    Parameters
    ----------
    scores : Series
        On a MultiIndex of pairs. NaN counts as the lowest score.
    truth : pairs or clusters
        As for `evaluate`. True pairs that have no score are never found.

    Returns
    -------
    DataFrame
        `precision` and `recall` by threshold, highest first.

    Examples
    --------
    >>> scores = pd.Series({(0, 0): 0.9, (0, 1): 0.5, (1, 1): 0.5})
    >>> precision_recall(scores, [(0, 0), (1, 1)]).round(2).to_numpy().tolist()
    [[1.0, 0.5], [0.67, 1.0]]
    """
    check_type("scores", scores, pd.Series, "a Series on a MultiIndex of pairs")
    check_type("scores' index", scores.index, pd.MultiIndex, "a MultiIndex of pairs")
    is_true, true_count = _judged(scores.index, truth)
    if not true_count:
        raise ValueError("truth has no pairs, so recall is undefined. Pass at least one.")
    values = scores.to_numpy(float, na_value=-np.inf)
    order = np.argsort(-values)
    ends = np.flatnonzero(run_heads(values[order][::-1])[::-1])
    hits = np.cumsum(is_true[order])[ends]
    return pd.DataFrame(
        {"precision": hits / (ends + 1), "recall": hits / true_count},
        pd.Index(values[order][ends], name="threshold"),
    )


def _judged(pairs: pd.MultiIndex, truth: Any) -> tuple[Array, int]:
    """Mark the true ones among some pairs, and count all true pairs."""
    if _is_clustering("truth", truth):
        if not truth.index.is_unique:
            raise ValueError("truth has clusters whose row labels repeat. Give the table a unique index.")
        clusters, rows = np.append(pd.factorize(truth)[0], -1), truth.index.to_flat_index()
        left, right = (clusters[rows.get_indexer(pairs.get_level_values(level))] for level in (0, 1))
        return (left == right) & (left >= 0), _pairs_within(truth.to_numpy())
    true = _pairs("truth", truth)
    warn_if_swapped("scores", list(pairs.names), list(true.names))
    return pairs.isin(true), len(true)


def _curve(scores: pd.Series, truth: Any) -> tuple[Array, Array]:
    precision, recall = precision_recall(scores, truth).to_numpy().T
    return precision, recall


def interpolated_average_precision(scores: pd.Series, truth: Any) -> float:
    """Return the standard 11-point IAP: the mean best precision at a recall of at least 0, 0.1, ..., 1.

    Parameters
    ----------
    scores, truth
        As for `precision_recall`.

    Returns
    -------
    float

    Examples
    --------
    >>> interpolated_average_precision(pd.Series({(0, 0): 0.5, (0, 1): 0.5}), [(0, 0)])
    0.5
    """
    precision, recall = _curve(scores, truth)
    return float(np.mean([precision[recall >= tenths / 10].max(initial=0) for tenths in range(11)]))


def best_f1(scores: pd.Series, truth: Any) -> float:
    """Return the F1 at the best threshold.

    Parameters
    ----------
    scores, truth
        As for `precision_recall`.

    Returns
    -------
    float

    Examples
    --------
    >>> best_f1(pd.Series({(0, 0): 0.9, (0, 1): 0.5}), [(0, 0)])
    1.0
    """
    precision, recall = _curve(scores, truth)
    return float((2 * precision * recall / np.maximum(precision + recall, 1e-300)).max(initial=0))
