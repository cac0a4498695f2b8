"""Why one pair is, or is not, a link."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._candidates import Pairs, distinct_pairs
from .._decide.reasons import log_odds_parts
from .._decide.verdict import Verdict
from .._runtime.arrays import Array
from .._runtime.work import Work
from ..measures._soft import SoftCardinality, SoftSets
from .frames import links_frame
from .labels import positions
from .run import Links, Run

_LEFT_OVER = 0.5  # A token with no affinity this high has not really met another.
_RIVALS = 5
_PLOTTED_TOKENS = 40
_TOKEN_COLUMNS = ["column", "side", "token", "met", "affinity", "weight", "share", "left_over"]


@dataclass(frozen=True)
class Account:
    """The facts of an explanation; see `Explanation` for their meaning."""

    pair: tuple[Hashable, Hashable]
    score: float
    probability: float
    cutoff: float
    lost_at: str | None
    tokens: pd.DataFrame
    parts: pd.DataFrame
    rivals: pd.DataFrame
    affinities: dict[Hashable, pd.DataFrame]


def account(run: Run, left: pd.DataFrame, right: pd.DataFrame, pair: Any) -> Account:
    """Gather the facts about a pair of row labels."""
    tables, options = run.tables, run.options
    i, j = _rows(pair, left.index, right.index, tables.within)
    records = tables.left.groups[[i]], tables.right.groups[[j]]
    similarities = tables.evidence(*records, run.runner).similarities
    agreement, present = run.verdict.contest.agreement, ~np.isnan(similarities[:, 0])
    weights = agreement.weights * present / (agreement.weights @ present or 1)

    ends = (max(i, j), min(i, j)) if tables.within else (i, j)
    [a], [b] = run.records((np.array([i]), np.array([j])))
    probability, column_odds, other_odds = _odds(run, a, b)
    link = run.links.take((run.links.i == ends[0]) & (run.links.j == ends[1]))
    columns = pd.DataFrame(
        {
            "left": pd.Series([series.iloc[i] for series in options.select(left, 0)[0]], dtype=object),
            "right": pd.Series([series.iloc[j] for series in options.select(right, 1)[0]], dtype=object),
            "similarity": similarities[:, 0],
            "weight": weights,
        }
    )
    names = pd.Index([*options.columns[0], *other_odds], tupleize_cols=False, name="part")
    parts = columns.reindex(range(len(names))).set_axis(names).assign(log_odds=[*column_odds, *other_odds.values()])
    return Account(
        pair=(pair[0], pair[1]),
        score=float(agreement.score(similarities)[0]),
        probability=float(link.probability[0]) if len(link.i) else probability,
        cutoff=run.cutoff,
        lost_at=None if len(link.i) else _lost_at(run, *ends, bool(present.any())),
        parts=parts,
        rivals=links_frame(_rivals(run, a, b), left, right, options),
        **_tokens(run, records, parts.iloc[: len(columns)]),
    )


def _rows(pair: Any, left: pd.Index, right: pd.Index, within: bool) -> tuple[int, int]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError(f"pair={pair!r} must be (left label, right label).")
    index = pd.MultiIndex.from_arrays([pd.Index([label], tupleize_cols=False) for label in pair])
    [i], [j] = positions("pair", index, left, right)
    if within and i == j:
        raise ValueError(f"pair={pair!r} names one row twice. Name two different rows.")
    return i, j


def _odds(run: Run, a: int, b: int) -> tuple[float, list[float], dict[str, float]]:
    """Return the probability of a pair of records, and the parts of its log odds."""
    if run.tables.within and a == b:  # Copies of one record are never judged.
        return float(run.tables.left.prints[a] != 0), [np.nan] * len(run.tables.plan.measures), {}
    verdict, at = _judged(run, a, b, np.ones(len(run.verdict.probability), bool))
    return float(verdict.probability[at]), *log_odds_parts(verdict, at)


def _judged(run: Run, a: int, b: int, others: Array) -> tuple[Verdict, int]:
    """Judge a pair of records in the company of some of the candidates, whether or not it is one."""
    verdict, evidence = run.verdict, run.verdict.contest.evidence
    if not (others.all() and ((evidence.i == a) & (evidence.j == b)).any()):
        pairs = distinct_pairs(np.append(evidence.i[others], a), np.append(evidence.j[others], b), evidence.within)
        verdict = run.judge(*pairs, verdict.model)
    evidence = verdict.contest.evidence
    return verdict, int(np.flatnonzero((evidence.i == a) & (evidence.j == b))[0])


def _touching(run: Run, a: int, b: int) -> Array:
    """Mark the other candidates of either record."""
    i, j = run.verdict.contest.evidence.i, run.verdict.contest.evidence.j
    touching = np.isin(i, (a, b)) | np.isin(j, (a, b)) if run.tables.within else (i == a) | (j == b)
    return np.asarray(touching & ~((i == a) & (j == b)))


def _rivals(run: Run, a: int, b: int) -> Links:
    rivals = run.candidates.take(np.flatnonzero(_touching(run, a, b)))
    return run.first_rows(rivals.take(np.lexsort((-rivals.score, -rivals.probability))[:_RIVALS]))


def _lost_at(run: Run, i: int, j: int, comparable: bool) -> str:
    """Name the first stage that let go of a pair of rows."""
    tables, verdict = run.tables, run.verdict
    [a], [b] = run.records((np.array([i]), np.array([j])))
    if ((run.hints.labelled[0] == i) & (run.hints.labelled[1] == j)).any():
        return "label"
    if not comparable:
        return "missing"
    if run.options.blocks and not 0 != tables.left.row_blocks[i] == tables.right.row_blocks[j]:
        return "blocking"
    if run.hints.given is not None:
        given = distinct_pairs(*run.hints.given, tables.within)
        if not ((given[0] == i) & (given[1] == j)).any():
            return "blocking"
    found = np.flatnonzero((run.candidates.i == a) & (run.candidates.j == b))
    if not len(found):
        return "search"
    pair = run.candidates.take(found)
    if run.passes(pair.score, pair.probability)[0]:
        return "rival"
    # It is a rival's doing if the pair would have passed without the better ones.
    better = _touching(run, a, b) & (verdict.contest.strength >= verdict.contest.strength[found[0]])
    alone, at = _judged(run, a, b, ~better)
    return "rival" if run.passes(alone.score, alone.probability)[at] else "probability"


def _tokens(run: Run, records: Pairs, columns: pd.DataFrame) -> dict[str, Any]:
    """Return the `tokens` and `affinities` of an account."""
    [left], [right] = run.tables.left.parts, run.tables.right.parts
    tokens, affinities = [], {}
    for at, (name, mine, theirs, similarity, weight, _) in enumerate(columns.itertuples()):
        measure, share = run.tables.plan.measures[at], weight * similarity
        if np.isnan(similarity):
            continue
        if isinstance(measure, SoftCardinality):
            (a, i), (b, j) = left.column(at, records[0]), right.column(at, records[1])
            rows, affinities[name] = _meetings(measure, a, i, b, j, share)
            tokens += [(name, *row) for row in rows]
        else:
            tokens.append((name, "both", str(mine), str(theirs), similarity, 1.0, share, similarity < _LEFT_OVER))
    return {"tokens": pd.DataFrame(tokens, columns=_TOKEN_COLUMNS), "affinities": affinities}


def _meetings(
    measure: SoftCardinality, left: SoftSets, i: Array, right: SoftSets, j: Array, total: float
) -> tuple[list[tuple[Any, ...]], pd.DataFrame]:
    """Return a row for each token, with shares that add up to `total`, and the table of affinities."""
    cross = measure._crossing(left, right, i, j, Work())(i, j)
    entries = left.bags.entries(i), right.bags.entries(j)
    words = [[side.bags.tokens[t] for t in side.bags.ids[at]] for side, at in zip((left, right), entries, strict=True)]
    masses = [s.weights[at] * c / (s.own[at] + c) for s, at, c in zip((left, right), entries, cross, strict=True)]
    scale = total / (sum(mass.sum() for mass in masses) or 1)

    rows, shown = [], []
    for end, side in enumerate((left, right)):
        lookup, others = measure.affinity.between(words[end], words[1 - end]), np.arange(len(words[1 - end]))
        for at, (token, entry) in enumerate(zip(words[end], entries[end], strict=True)):
            values = lookup(np.full(len(others), at), others)
            best = float(values.max())
            met = words[1 - end][int(values.argmax())] if best else None
            weight = side.weights[entry] * side.own[entry]
            rows.append((("left", "right")[end], token, met, best, weight, masses[end][at] * scale, best < _LEFT_OVER))
            if end == 0 and at < _PLOTTED_TOKENS:
                shown.append(values[:_PLOTTED_TOKENS])
    return rows, pd.DataFrame(shown, words[0][:_PLOTTED_TOKENS], words[1][:_PLOTTED_TOKENS])
