"""Plots of a fitted Linker, an explanation and clusters. Each takes and returns a matplotlib Axes."""

from collections.abc import Hashable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from . import metrics
from ._api.linker import Linker
from ._cluster import row_counts
from ._core.checks import check_type, suggestion
from ._explain.explanation import Explanation
from ._labels.answers import known_pairs
from ._labels.keys import pair_index
from ._labels.sheets import KEY

try:
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "softlink.plot needs the plot extra. Run pip install matplotlib, "
        'or pip install ".[plot]" in a clone of softlink.',
        name=error.name,
    ) from error

__all__ = ["affinities", "cluster_sizes", "precision_recall", "probabilities"]

_MOST_BARS = 15


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        check_type("ax", ax, Axes, "a matplotlib Axes")
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def probabilities(linker: Linker, ax: Axes | None = None) -> Axes:
    """Draw a histogram of the candidates' probabilities, with the cut-off.

    Parameters
    ----------
    linker : Linker
        A fitted Linker.
    ax : Axes, optional
        Where to draw. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> probabilities(Linker(on="name").fit(pd.DataFrame({"name": ["Oak Mill", "Oak Mil"]}))).get_xlabel()
    'probability'
    """
    check_type("linker", linker, Linker, "a fitted Linker")
    scored, ax = linker._fitted.scored, _axes(ax)
    values = scored.pairs.probability
    ax.hist(values, bins=40, range=(0, 1), weights=row_counts(scored), log=len(values) > 0)
    ax.axvline(scored.cutoff, color="C1", linestyle="--", label=f"cut-off {scored.cutoff:.2f}")
    ax.set(xlabel="probability", ylabel="candidate pairs")
    ax.legend()
    return ax


def precision_recall(linker: Linker, truth: Any = None, ax: Axes | None = None) -> Axes:
    """Draw precision against recall as the cut-off moves, and mark the cut-off in use.

    Parameters
    ----------
    linker : Linker
        A fitted Linker.
    truth : pairs, clusters or answers, optional
        The true pairs or clusters, as for `softlink.evaluate`. Of a Series or table of answers, only the
        answered pairs count, and the legend says so: a sample's curve is not that of the whole result.
        Default: estimate the curve from the probabilities.
    ax : Axes, optional
        Where to draw. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> precision_recall(Linker(on="name").fit(pd.DataFrame({"name": ["Oak Mill", "Oak Mil"]}))).get_xlabel()
    'recall'
    """
    check_type("linker", linker, Linker, "a fitted Linker")
    if truth is None:
        label, curve = "estimated", _estimated_curve(linker)
    else:
        label, curve = _curve_against(linker, truth)
    ax = _axes(ax)
    [line] = ax.plot(curve["recall"], curve["precision"], label=label)
    at_cutoff = curve[curve.index >= linker.cutoff_].tail(1)
    ax.plot(at_cutoff["recall"], at_cutoff["precision"], "o", color=line.get_color())
    ax.set(xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02))
    ax.legend(loc="lower left", title="dot: the cut-off")
    return ax


def _estimated_curve(linker: Linker) -> pd.DataFrame:
    linkage = linker._fitted.linkage
    order = np.argsort(-linkage.scored.pairs.probability)
    cuts, counts = linkage.scored.pairs.probability[order], row_counts(linkage.scored)[order]
    hits = np.cumsum(cuts * counts)
    recall = linkage.calibrated(hits / hits.max(initial=1e-9))
    return pd.DataFrame({"precision": hits / np.cumsum(counts), "recall": recall}, cuts)


def _curve_against(linker: Linker, truth: Any) -> tuple[str, pd.DataFrame]:
    """Return the curve, and what the legend may call it."""
    fit, scores = linker._fitted, linker.candidates_["probability"]
    if isinstance(truth, pd.DataFrame) and KEY in [*truth.columns, *truth.index.names]:
        rows, match, _ = known_pairs("truth", truth, fit.sides()).labelled
        truth = pd.Series(match, pair_index(fit.left.index, fit.reference.index, *rows))
    if metrics._is_clustering("truth", truth):
        if fit.right is not None:
            raise ValueError("truth is clusters, but this Linker was fitted on two tables. Pass the true pairs.")
        return "true", metrics.precision_recall(scores, truth)

    answers = metrics._answers("truth", truth)
    listed = metrics._pairs("truth", truth) if answers is None else answers.dropna().index
    if fit.right is None:  # Within one table, the truth may hold a pair either way round.
        turned = scores.index.swaplevel().isin(listed) & ~scores.index.isin(listed)
        scores = pd.concat([scores[~turned], scores[turned].swaplevel()])
    answered = scores.index.isin(listed)
    if answers is None or answered.all():
        return "true", metrics.precision_recall(scores, truth)
    return f"on the {len(listed):,} answered pairs only", metrics.precision_recall(scores[answered], truth)


def affinities(explanation: Explanation, column: Hashable | None = None, ax: Axes | None = None) -> Axes:
    """Draw the affinity of each left token with each right token of a pair.

    Parameters
    ----------
    explanation : Explanation
        From `explain`.
    column : label, optional
        Which compared column. Default: the first that has tokens on both sides.
    ax : Axes, optional
        Where to draw. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> why = pd.DataFrame({"name": ["Oak Mill", "Oak Mil"]}).softcard.explain(on="name", pair=(0, 1))
    >>> [label.get_text() for label in affinities(why).get_xticklabels()]
    ['oak', 'mil']
    """
    check_type("explanation", explanation, Explanation, "the result of explain")
    known = explanation.affinities
    column = next(iter(known), None) if column is None else column
    if column not in known:
        raise KeyError(
            f"column={column!r} has no token affinities; these have: {list(known)}.{suggestion(column, known)}"
        )
    table, ax = known[column], _axes(ax)
    values = table.to_numpy()
    ax.imshow(values, cmap="Greens", vmin=0, vmax=1)
    # Users' text is never mathtext.
    ax.set_xticks(range(table.shape[1]), table.columns, rotation=45, ha="right", parse_math=False)
    ax.set_yticks(range(table.shape[0]), table.index, parse_math=False)
    ax.set_title(f"Token affinities in {column}", parse_math=False)
    ax.set(xlabel="right", ylabel="left")
    if max(table.shape) <= 12:
        for row, at in zip(*np.nonzero(values), strict=True):
            colour = "white" if values[row, at] > 0.6 else "black"
            ax.text(at, row, f"{values[row, at]:.2f}", ha="center", va="center", color=colour)
    return ax


def cluster_sizes(clusters: pd.Series | Linker, ax: Axes | None = None) -> Axes:
    """Draw how many clusters there are of each size. If one is large, sizes are grouped into ranges.

    Parameters
    ----------
    clusters : Series or Linker
        Cluster ids from `dedupe`, or a Linker fitted on one table.
    ax : Axes, optional
        Where to draw. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> [int(bar.get_height()) for bar in cluster_sizes(pd.Series([0, 0, 1, 2])).patches]
    [2, 1]
    """
    check_type("clusters", clusters, pd.Series | Linker, "the result of dedupe, or a fitted Linker")
    sizes = (clusters.dedupe() if isinstance(clusters, Linker) else clusters).value_counts().to_numpy()
    sizes, ax = sizes[sizes > 0], _axes(ax)  # A categorical counts its unused ids too.
    largest = sizes.max(initial=0)
    if largest <= _MOST_BARS:
        places, counts = np.unique(sizes, return_counts=True)
        ax.set_xticks(range(1, largest + 1))
    else:
        firsts = [1, 2, 3, 4, 5, 10, 20, 50, *(10**power for power in range(2, len(str(largest))))]
        edges = [*(first for first in firsts if first <= largest), largest + 1]
        places, counts = np.arange(len(edges) - 1), np.histogram(sizes, edges)[0]
        spans = [f"{low:,}" if low + 1 == high else f"{low:,}–{high - 1:,}" for low, high in pairwise(edges)]
        ax.set_xticks(places, spans, rotation=45, ha="right", rotation_mode="anchor")
    # Each bar has its count on it, so even one cluster beside thousands is seen.
    bars = ax.bar(places, counts, log=bool(counts.max(initial=0) > 100))
    ax.bar_label(bars, [f"{count:,}" if count else "" for count in counts], padding=2, fontsize="small")
    if ax.get_yscale() == "linear":
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.margins(y=0.1)
    ax.set(xlabel="rows in the cluster", ylabel="clusters")
    return ax
