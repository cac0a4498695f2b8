"""The user's corrections, each written as labels that name all the rows that it is about."""

from itertools import cycle

import numpy as np

from .._cluster import example_rows
from .._core.arrays import Array
from .._core.pairs import ACCEPT, CONFIRM, EXAMPLE, JOIN, KEEP_APART, REJECT, TAKE_OUT, LabelledPairs, new_origin
from .._driver.fit import Fit
from .._results.questions import Pair

_MOST_ROWS = 20_000  # For one action.
# A confirmation also names the nearest other entities, which must stay out even once the table has grown.
_FAINT, _MOST_NEIGHBOURS, _MOST_OUTSIDERS = 0.001, 10, 200


def members(fit: Fit, row: int) -> list[int]:
    """Return the rows of a row's entity."""
    clusters = fit.linkage.clusters()
    rows = np.flatnonzero(clusters == clusters[row])
    if len(rows) > _MOST_ROWS:
        raise ValueError(f"That entity has {len(rows):,} rows; the limit is {_MOST_ROWS:,}. Use a rule instead.")
    return list(rows.tolist())


def together(fit: Fit, rows: list[int], kind: str = JOIN) -> LabelledPairs:
    """Say that some rows are one entity. Each is named twice, so it holds for the rest if one leaves the table."""
    ring = zip(rows, rows[-1:] + rows[:-1], strict=True)
    return _action(fit, kind, [*ring][len(rows) == 2 :], [])


def joined(fit: Fit, row: int, other: int) -> LabelledPairs:
    """Make one entity of all the rows of two."""
    return together(fit, sorted({*members(fit, row), *members(fit, other)}))


def kept_apart(fit: Fit, row: int, other: int) -> LabelledPairs:
    """Keep all the rows of one entity from all those of another."""
    return _action(fit, KEEP_APART, [], _across(members(fit, row), members(fit, other)))


def taken_out(fit: Fit, rows: list[int]) -> LabelledPairs:
    """Keep some rows of an entity from the rest of it."""
    whole = set(members(fit, rows[0]))
    if not whole.issuperset(rows):
        raise ValueError("Those rows are not of one entity.")
    if not (rest := sorted(whole.difference(rows))):
        raise ValueError("Leave at least one row in the cluster.")
    return _action(fit, TAKE_OUT, [], _across(rows, rest))


def without_joins_to(fit: Fit, labelled: LabelledPairs, rows: list[int]) -> LabelledPairs:
    """Let earlier joins hold for these rows, and for the others, but no longer between them."""
    names_them = labelled.are_of(JOIN) & np.isin(labelled.rows, rows).any(axis=0)
    kept = labelled.take(~np.isin(labelled.origin, labelled.origin[names_them]))
    for origin in dict.fromkeys(labelled.origin[names_them].tolist()):
        named = np.unique(labelled.take(labelled.origin == origin).rows)
        for part in (np.setdiff1d(named, rows), np.intersect1d(named, rows)):
            kept = kept.followed_by(together(fit, part.tolist())) if len(part) > 1 else kept
    return kept


def confirmed(fit: Fit, row: int) -> LabelledPairs:
    """Fix an entity as it is."""
    rows = members(fit, row)
    inside, outside = together(fit, rows, CONFIRM), _outsiders(fit, rows)
    origin = str(inside.origin[0])
    return inside.followed_by(LabelledPairs.of([(*pair, False, origin) for pair in zip(cycle(rows), outside)]))


def _outsiders(fit: Fit, rows: list[int]) -> list[int]:
    """Return the rows of the entities that are nearest to some rows."""
    linkage, records = fit.linkage, fit.tables.left.record_of_row
    pairs = linkage.scored.pairs
    pairs = pairs.take(np.isin(pairs[:2], records[rows]).any(axis=0) & (pairs.probability >= _FAINT))
    chances = np.zeros(linkage.left.size)
    for ends in pairs[:2]:
        np.maximum.at(chances, ends, pairs.probability)
    of_cluster = np.zeros(len(records))
    np.maximum.at(of_cluster, linkage.clusters(), chances[records])
    of_cluster[linkage.clusters()[rows[0]]] = 0
    nearest = np.argsort(-of_cluster, kind="stable")[: min(_MOST_NEIGHBOURS, np.count_nonzero(of_cluster))]
    outside = np.flatnonzero(np.isin(linkage.clusters(), nearest))
    return list(outside[np.argsort(-chances[records[outside]], kind="stable")][:_MOST_OUTSIDERS].tolist())


def replaced_by(fit: Fit, pair: Pair) -> list[Pair]:
    """Return the links that a new one would take the place of, where rows have only one partner."""
    links, limits = fit.linkage.links(), fit.linkage.limits
    is_same = np.array([links.i == pair[0], links.j == pair[1]])
    has_one = np.array(limits.stated or fit.model.relationship)
    at = is_same[has_one].any(axis=0) & ~is_same.all(axis=0)
    return list(zip(links.i[at].tolist(), links.j[at].tolist(), strict=True))


def accepted(fit: Fit, i: int, j: int, replaces: bool = True) -> LabelledPairs:
    """Link two rows, in the place of the links that they must then give up."""
    pair = ordered(fit, i, j)
    return _action(fit, ACCEPT, [pair], replaced_by(fit, pair) if replaces else [])


def rejected(fit: Fit, i: int, j: int) -> LabelledPairs:
    """Say that two rows are no link."""
    return _action(fit, REJECT, [], [ordered(fit, i, j)])


def ordered(fit: Fit, i: int, j: int) -> Pair:
    """Return a pair as links have it: in one table, with the later row first."""
    return (max(i, j), min(i, j)) if fit.right is None else (i, j)


def examples(fit: Fit) -> LabelledPairs:
    """Draw from the corrections the pairs from which the model can learn."""
    drawn, origin = fit.learner().drawn_from_corrections(), new_origin(EXAMPLE, 0)
    rows = example_rows(fit.scored, drawn.at)
    return LabelledPairs(rows[:2], drawn.match, np.full(len(drawn.at), origin))


def confirmed_rows(fit: Fit) -> Array:
    """Return the rows of all confirmed entities."""
    said = fit.said
    return np.unique(said.take(said.are_of(CONFIRM) & said.match).rows)


def _across(some: list[int], others: list[int]) -> list[Pair]:
    """Return the fewest pairs that name every row of two sets."""
    return [(some[at % len(some)], others[at % len(others)]) for at in range(max(len(some), len(others)))]


def _action(fit: Fit, kind: str, matches: list[Pair], non_matches: list[Pair]) -> LabelledPairs:
    origin = new_origin(kind, len(fit.left))
    return LabelledPairs.of(
        [(*pair, True, origin) for pair in matches] + [(*pair, False, origin) for pair in non_matches]
    )
