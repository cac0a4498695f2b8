"""Plots of a fitted Linker, an explanation and clusters. Each takes and returns a matplotlib Axes."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from . import metrics
from ._api.explanation import Explanation
from ._api.linker import Linker
from ._resolve import row_counts
from ._runtime.checks import check_type, suggestion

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
    scored, ax = linker._fitted.linkage.scored, _axes(ax)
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
    truth : pairs, optional
        The true pairs, as for `softlink.evaluate`. A boolean Series is a labelled sample, and only
        its pairs count. Default: estimate the curve from the probabilities.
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
    fit, ax = linker._fitted, _axes(ax)
    if truth is None:
        scored = fit.linkage.scored
        order = np.argsort(-scored.pairs.probability)
        cuts, counts = scored.pairs.probability[order], row_counts(scored)[order]
        hits = np.cumsum(cuts * counts)
        precision, recall = hits / np.cumsum(counts), hits / hits.max(initial=1e-9)
    else:
        scores = linker.candidates_["probability"]
        if fit.right is None:  # Within one table, the truth may hold a pair either way round.
            listed = truth.index if isinstance(truth, pd.Series) else metrics._pairs("truth", truth)
            turned = scores.index.swaplevel().isin(listed) & ~scores.index.isin(listed)
            scores = pd.concat([scores[~turned], scores[turned].swaplevel()])
        if isinstance(truth, pd.Series):
            scores = scores[scores.index.isin(truth.dropna().index)]
        curve = metrics.precision_recall(scores, truth)
        cuts, precision, recall = (
            curve.index.to_numpy(),
            curve["precision"].to_numpy(),
            curve["recall"].to_numpy(),
        )
    [line] = ax.plot(recall, precision, label="estimated" if truth is None else "true")
    last = np.flatnonzero(cuts >= linker.cutoff_)[-1:]
    ax.plot(recall[last], precision[last], "o", color=line.get_color())
    ax.set(xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02))
    ax.legend(loc="lower left", title="dot: the cut-off")
    return ax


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
    """Draw how many clusters there are of each size.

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
    counts = (
        (clusters.dedupe() if isinstance(clusters, Linker) else clusters).value_counts().value_counts().sort_index()
    )
    ax = _axes(ax)
    ax.bar(counts.index, counts.to_numpy(), log=bool(counts.max() > 100))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="rows in the cluster", ylabel="clusters")
    return ax
