"""Gather the facts about one pair."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from .._cluster import Linkage, Links, ScoredPairs, example_rows, row_probability
from .._compare import compare_pairs, narrowed
from .._core.arrays import Array, joined
from .._core.pairs import Pairs
from .._core.work import Work
from .._driver.fit import Fit
from .._labels.keys import positions
from .._model import Contributions
from .._records import Tables
from ..measures import Affinity, SoftCardinality
from ..measures._soft import SoftSets
from .verdict import Case, find, is_corrected, judged_among, lost_at, rivals_of, shared_end, verdict
from .wording import Passage, marked, percent, row_cells, row_described, row_name

# Which tokens of a pair met, and what each adds to its score.

_LEFT_OVER = 0.5  # A token with no affinity this high has not really met another.
_PLOTTED_TOKENS = 40
# Past so many pairs of tokens, each token is tried only against a window of others on either side.
_MOST_TOKEN_PAIRS, _WINDOW = 250_000, 8
_BATCH = 10_000  # Word vectors take kilobytes for each pair.
_TOKEN_COLUMNS = ["column", "side", "token", "met", "affinity", "weight", "share", "left_over"]


def token_tables(
    tables: Tables, records: Pairs, fields: pd.DataFrame
) -> tuple[pd.DataFrame, dict[Hashable, pd.DataFrame]]:
    """Return a row for each token, and each field's affinities, given the `parts` of an account for its fields."""
    left, right, first, second = narrowed(tables, *records, Work())
    tokens, affinities = [], {}
    for at, (name, mine, theirs, similarity, weight, _) in enumerate(fields.itertuples()):
        measure, share = tables.plan.measures[at], weight * similarity
        if np.isnan(similarity):
            continue
        (a, i), (b, j) = left.field(at, first), right.field(at, second)
        if isinstance(measure, SoftCardinality) and isinstance(a, SoftSets) and isinstance(b, SoftSets):
            rows, affinities[name] = _meetings(measure, a, i, b, j, share)
            tokens += [(name, *row) for row in rows]
        else:
            tokens.append((name, "both", str(mine), str(theirs), similarity, 1.0, share, similarity < _LEFT_OVER))
    return pd.DataFrame(tokens, columns=_TOKEN_COLUMNS), affinities


def _meetings(
    measure: SoftCardinality, left: SoftSets, i: Array, right: SoftSets, j: Array, total: float
) -> tuple[list[tuple[object, ...]], pd.DataFrame]:
    """Return a row for each token, with shares that add up to `total`, and the table of affinities."""
    cross = measure._crossing(left, right, i, j, Work())(i, j)
    entries = left.bags.entries(i), right.bags.entries(j)
    words = [[side.bags.tokens[t] for t in side.bags.ids[at]] for side, at in zip((left, right), entries, strict=True)]
    masses = [s.weights[at] * c / (s.own[at] + c) for s, at, c in zip((left, right), entries, cross, strict=True)]
    scale = total / (sum(mass.sum() for mass in masses) or 1)

    rows: list[tuple[object, ...]] = []
    for end, side in enumerate((left, right)):
        partners, affinities = _best_partners(measure.affinity, words[end], words[1 - end])
        weights = side.weights[entries[end]] * side.own[entries[end]]
        for token, partner, best, weight, mass in zip(
            words[end], partners, affinities, weights, masses[end], strict=True
        ):
            met = words[1 - end][partner] if best else None
            rows.append((("left", "right")[end], token, met, best, weight, mass * scale, best < _LEFT_OVER))
    mine, theirs = (side[:_PLOTTED_TOKENS] for side in words)
    return rows, pd.DataFrame(_affinities(measure.affinity, mine, theirs, _everyone(mine, theirs)), mine, theirs)


def _best_partners(affinity: Affinity, mine: list[str], theirs: list[str]) -> tuple[Array, Array]:
    """Return for each of my tokens the position of the most alike of theirs, and their affinity."""
    tried = _everyone(mine, theirs) if len(mine) * len(theirs) <= _MOST_TOKEN_PAIRS else _neighbours(mine, theirs)
    values = _affinities(affinity, mine, theirs, tried)
    return tried[np.arange(len(mine)), values.argmax(axis=1)], values.max(axis=1)


def _everyone(mine: list[str], theirs: list[str]) -> Array:
    return np.tile(np.arange(len(theirs)), (len(mine), 1))


def _neighbours(mine: list[str], theirs: list[str]) -> Array:
    """Return a row for each of my tokens: those of theirs that sort next to it, spelled forwards or backwards.

    This is the sorted neighbourhood method. It finds an equal token, and nearly always one with a slip in it.
    """
    found = []
    for step in (1, -1):
        own, other = (np.array([token[::step] for token in side], object) for side in (mine, theirs))
        order = np.argsort(other)
        places = np.searchsorted(other[order], own)[:, None] + np.arange(-_WINDOW, _WINDOW)
        found.append(order[places.clip(0, len(other) - 1)])
    return np.sort(np.hstack(found), axis=1)


def _affinities(affinity: Affinity, mine: list[str], theirs: list[str], tried: Array) -> Array:
    """Return the affinity of my token `a` with each of theirs in the row `tried[a]`."""
    lookup = affinity.between(mine, theirs)
    a, b = np.repeat(np.arange(len(mine)), tried.shape[1]), tried.ravel()
    batches = (lookup(a[at : at + _BATCH], b[at : at + _BATCH]) for at in range(0, len(a), _BATCH))
    return joined(batches, np.float64).reshape(tried.shape)


_RIVALS, _RIVALS_SHOWN = 5, 3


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
    rivals: Links  # Of rows.
    affinities: dict[Hashable, pd.DataFrame]
    verdict: str
    same_cluster: bool | None
    # For display only.
    row_names: tuple[str, str]
    values: list[tuple[Hashable, list[Passage], list[Passage]]]  # Each field's name and two marked values.
    rival_texts: list[tuple[str, str, str]]  # Whose rival it is, who, and how likely.


def account(fit: Fit, pair: tuple[Hashable, Hashable], work: Work) -> Account:
    """Gather the facts about a pair of row labels."""
    rows = _rows(pair, fit.left.index, fit.reference.index, fit.tables.one_table)
    return account_of_rows(fit, *rows, work)


def account_of_rows(fit: Fit, i: int, j: int, work: Work) -> Account:
    """Gather the facts about the rows at two positions."""
    linkage, left, right = fit.linkage, fit.left, fit.reference
    scored, model = linkage.scored, linkage.model
    tables = scored.tables
    records = tables.left.record_of_row[[i]], tables.right.record_of_row[[j]]
    evidence = compare_pairs(tables, records, work)
    similarities = evidence.similarities()[:, 0]
    present = ~np.isnan(similarities)

    ends = (max(i, j), min(i, j)) if tables.one_table else (i, j)
    [a], [b] = tables.record_pairs((np.array([i]), np.array([j])))
    probability, odds = _odds(linkage, a, b, work)
    link = linkage.link(*ends)
    if is_corrected(linkage, *ends):
        probability, odds = 0.0, Contributions([np.nan] * len(similarities), {})
    fields = pd.DataFrame(
        {
            "left": pd.Series(row_cells(fit, 0, i), dtype=object),
            "right": pd.Series(row_cells(fit, 1, j), dtype=object),
            "similarity": similarities,
            "weight": model.field_weights * present / (model.field_weights @ present or 1),
        }
    )
    names = pd.Index([*tables.spec.names, *odds.groups], tupleize_cols=False, name="part")
    parts = fields.reindex(range(len(names))).set_axis(names).assign(log_odds=[*odds.fields, *odds.groups.values()])
    tokens, affinities = token_tables(tables, records, parts.iloc[: len(fields)])
    case = Case(
        fit,
        *ends,
        score=float(model.score(evidence)[0]),
        probability=float(link.probability[0]) if len(link.i) else probability,
        lost_at=None if len(link.i) else lost_at(linkage, *ends, bool(present.any()), work),
        parts=parts,
    )
    same_cluster = bool(linkage.clusters()[i] == linkage.clusters()[j]) if scored.gives_clusters else None
    rivals = _best_rivals(scored, a, b)
    return Account(
        pair=(left.index[[i]].tolist()[0], right.index[[j]].tolist()[0]),
        score=case.score,
        probability=case.probability,
        cutoff=scored.cutoff,
        lost_at=case.lost_at,
        tokens=tokens,
        parts=parts,
        rivals=rivals,
        affinities=affinities,
        verdict=verdict(case, same_cluster),
        same_cluster=same_cluster,
        row_names=(row_name(fit, 0, i), row_name(fit, 1, j)),
        values=[
            (fitted.field.name, *marked(fitted.kind, mine, theirs, similarity, _are_several(tables, at, records)))
            for fitted, (at, mine, theirs, similarity, _) in zip(tables.plan.fields, fields.itertuples(), strict=True)
        ],
        rival_texts=_rival_texts(fit, ends, rivals),
    )


def _are_several(tables: Tables, at: int, records: Pairs) -> bool:
    """Whether either of two records has several values in a field."""
    sides = zip((tables.left, tables.right), records, strict=True)
    return any(table.fields[at].column.take(record).has_several for table, record in sides)


def _rows(pair: object, left: pd.Index, right: pd.Index, one_table: bool) -> tuple[int, int]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError(f"pair={pair!r} must be (left label, right label).")
    index = pd.MultiIndex.from_arrays([pd.Index([label], tupleize_cols=False) for label in pair])
    [i], [j] = positions("pair", index, left, right)
    if one_table and i == j:
        raise ValueError(f"pair={pair!r} names one row twice. Name two different rows.")
    return i, j


def _rival_texts(fit: Fit, pair: tuple[int, int], rivals: Links) -> list[tuple[str, str, str]]:
    texts = []
    for i, j, _, probability in islice(zip(*rivals, strict=True), _RIVALS_SHOWN):
        end = shared_end(fit.scored, pair, (i, j))
        own, other = row_name(fit, end, (i, j)[end]), row_described(fit, 1 - end, (i, j)[1 - end])
        texts.append((f"for {own}", other, percent(probability)))
    return texts


def _odds(linkage: Linkage, a: int, b: int, work: Work) -> tuple[float, Contributions]:
    """Return the probability of a pair of records, and the parts of its log odds."""
    tables = linkage.tables
    no_parts = Contributions([np.nan] * len(tables.plan.measures), {})
    if tables.one_table and a == b:  # Copies of one record are never judged.
        return float(tables.left.fingerprints[a] != 0 or tables.left.is_identified[a]), no_parts
    if (at := find(linkage.scored, a, b)) is None:
        linkage, at = judged_among(linkage, a, b, np.ones(linkage.scored.size, bool), work)
    scored, pair = linkage.scored, linkage.scored.pairs.take(np.array([at]))
    [of_records], [of_rows] = pair.probability, row_probability(scored, pair)
    is_stated = at in scored.labels.at or at in linkage.evidence.same()
    if is_stated or (tables.one_table and tables.left.fingerprints[a] == tables.left.fingerprints[b]):
        return float(of_rows), no_parts
    parts = linkage.model.contributions(linkage.evidence, scored.labels, linkage.prediction, at)
    if of_rows < of_records and not np.isnan(parts.fields).all():
        before_sharing = sum([*parts.fields, *parts.groups.values()])
        parts.groups["equal rows that share it"] = float(np.log(of_rows / (1 - of_rows)) - before_sharing)
    return float(of_rows), parts


def _best_rivals(scored: ScoredPairs, a: int, b: int) -> Links:
    at = np.flatnonzero(rivals_of(scored, a, b))
    rivals = scored.pairs.take(at)
    return example_rows(scored, at[np.lexsort((-rivals.score, -row_probability(scored, rivals)))[:_RIVALS]])
