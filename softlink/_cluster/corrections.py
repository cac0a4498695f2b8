"""Corrections: what the user says of whole sets of rows. They lie over the model's result, and change nothing else.

A correction is some labels with one origin. All the rows of its matches are one entity. Of its non-matches in one
table, no left row shares an entity with any right row.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, best_in_groups
from .._core.pairs import ACCEPT, CONFIRM, REJECT, Exclusive, LabelledPairs, Pairs, pair_keys, rows_when_confirmed
from .._records import permitted
from .scored import Links, ScoredPairs

UNSAID = -1  # In place of True or False.


class Statement(NamedTuple):
    """A correction, or a single label."""

    lines: Array  # Its places among the labels.
    together: frozenset[int]
    apart: list[tuple[frozenset[int], frozenset[int]]]
    is_closed: bool  # Whether no other row may join those that are together.

    @property
    def rows(self) -> frozenset[int]:
        """All that it names."""
        return self.together.union(*(side for sides in self.apart for side in sides))


def statements(labelled: LabelledPairs, rows: int) -> list[Statement]:
    """Read the labels of one table of so many rows. A confirmed entity is open only once the table has grown."""
    found = []
    for lines in labelled.actions():
        own, origin = labelled.take(lines), labelled.origin[lines[0]]
        i, j = (ends[~own.match].tolist() for ends in own.rows)
        apart = [(frozenset(i), frozenset(j))] * bool(i)
        if origin[0] in (ACCEPT, REJECT):
            apart = [(frozenset([a]), frozenset([b])) for a, b in zip(i, j, strict=True)]
        together = frozenset(np.concatenate(own.take(own.match).rows).tolist())
        found.append(Statement(lines, together, apart, origin[0] == CONFIRM and rows <= rows_when_confirmed(origin)))
    return found


class Constraints:
    """The groups of rows that some statements put together, and what keeps each from others."""

    def __init__(self, stated: list[Statement]) -> None:
        from scipy.cluster.hierarchy import DisjointSet  # It is slow to import.

        self.groups = DisjointSet(row for one in stated for row in one.rows)
        for first, *others in (sorted(one.together) for one in stated if one.together):
            for row in others:
                self.groups.merge(first, row)
        # The two sides of a non-match have opposite numbers.
        self._sides: dict[int, set[int]] = defaultdict(set)
        for number, sides in enumerate((sides for one in stated for sides in one.apart), 1):
            for sign, side in zip((1, -1), sides, strict=True):
                for row in side:
                    self._sides[self.groups[row]].add(sign * number)
        self._closed = {self.groups[min(one.together)] for one in stated if one.is_closed and one.together}

    def verdict(self, a: int, b: int) -> int:
        """Return whether two rows must be one entity, or else `UNSAID`."""
        a, b = (self.groups[row] if row in self.groups else row for row in (a, b))  # noqa: SIM401
        if a == b:
            return True
        is_parted = any(-side in self._sides.get(b, ()) for side in self._sides.get(a, ()))
        return False if is_parted or a in self._closed or b in self._closed else UNSAID

    def verdicts(self, pairs: Pairs) -> Array:
        """Return the `verdict` on each of many pairs."""
        found, named = np.full(len(pairs[0]), UNSAID), list(self.groups)
        at = np.flatnonzero(np.isin(pairs[0], named) | np.isin(pairs[1], named))
        found[at] = list(map(self.verdict, pairs[0][at].tolist(), pairs[1][at].tolist()))
        return found

    def standing(self, row: int) -> tuple[int, ...]:
        """Return what the rows share of which the same is said."""
        group = self.groups[row]
        return (0, group) if self.groups.subset_size(row) > 1 else tuple(sorted(self._sides.get(group, ())))

    def join(self, a: int, b: int) -> bool:
        """Merge the groups of two rows, which must each have one, unless that is forbidden. Say whether it is done."""
        if not self.verdict(a, b):
            return False
        if (mine := self.groups[a]) != (theirs := self.groups[b]):
            larger, smaller = sorted((self._sides.pop(mine, set()), self._sides.pop(theirs, set())), key=len)[::-1]
            larger |= smaller
            self.groups.merge(a, b)
            self._sides[self.groups[a]] = larger
        return True


def contradiction(stated: list[Statement]) -> list[Statement]:
    """Return a few statements that cannot all be right, or none."""
    groups = Constraints(stated).groups
    for one in stated:
        for left, right in one.apart:
            if shared := {groups[row] for row in left} & {groups[row] for row in right}:
                a, b = (min(row for row in side if groups[row] == min(shared)) for side in (left, right))
                return [*(other for other in _chain(stated, a, b) if other is not one), one]
        if one.is_closed and one.together and (others := groups.subset(min(one.together)) - one.together):
            return [*(other for other in _chain(stated, min(one.together), min(others)) if other is not one), one]
    return []


def _chain(stated: list[Statement], start: int, end: int) -> list[Statement]:
    """Return the fewest statements that join two rows."""
    paths: dict[int, tuple[Statement, ...]] = {start: ()}
    while end not in paths:
        before = dict(paths)
        for one in stated:
            if reached := one.together & before.keys():
                shortest = min((before[row] for row in reached), key=len)
                paths |= dict.fromkeys(one.together - paths.keys(), (*shortest, one))
    return list(paths[end])


def corrected_clusters(clusters: Array, said: LabelledPairs, scored: ScoredPairs) -> Array:
    """Return the model's clusters as all that is `said` leaves them. The parts of one stay together where they may."""
    is_touched = np.isin(clusters, clusters[np.concatenate(said.corrections.rows)])
    stated = statements(said.take(is_touched[said.rows[0]] | is_touched[said.rows[1]]), len(clusters))
    if contradiction(stated):
        raise ValueError("labels holds corrections that contradict others. Give the file to Linker.label, and pick.")
    constraints, table = Constraints(stated), scored.left
    named = np.array([row for row in constraints.groups if is_touched[row]], int)
    others = np.setdiff1d(np.flatnonzero(is_touched), named)
    standings = {row: (clusters[row], constraints.standing(row)) for row in named.tolist()}
    sizes, contents = Counter(standings.values()), table.contents

    parts: dict[int, list[int]] = defaultdict(list)  # A row of each part of each cluster.

    def place(row: int, among: Iterable[int]) -> None:
        constraints.groups.add(row)
        allowed = (other for other in among if _keeps_the_rules(row, other, constraints, clusters, scored))
        if not any(constraints.join(row, other) for other in allowed):
            parts[clusters[row]].append(row)

    for row in sorted(standings, key=lambda row: (-sizes[standings[row]], contents[row])):
        place(row, parts[clusters[row]])
    # Rows of which nothing is said are new, or came with what the model has learned since.
    for row, nearest in zip(others.tolist(), _nearest(others, named, clusters, scored).tolist(), strict=True):
        place(row, [nearest] * (nearest >= 0) + parts[clusters[row]])

    corrected, touched = clusters.copy(), np.flatnonzero(is_touched)
    corrected[touched] = [len(clusters) + constraints.groups[row] for row in touched.tolist()]
    return np.asarray(pd.factorize(corrected)[0], np.int64)


def _nearest(rows: Array, named: Array, clusters: Array, scored: ScoredPairs) -> Array:
    """Return, for each of some rows, the likeliest match among the `named` rows of its cluster, or -1."""
    table, pairs = scored.left, scored.pairs
    row_of = np.full(table.size, -1)
    row_of[table.record_of_row[named]] = named
    own, other = np.concatenate([pairs[:2], pairs[1::-1]], axis=1)
    at = np.flatnonzero((row_of[other] >= 0) & (clusters[row_of[other]] == clusters[table.first_rows[own]]))
    merits = own[at] == other[at], np.tile(pairs.probability, 2)[at], table.fingerprints[other[at]]
    best = at[best_in_groups(own[at], *merits)]
    nearest = np.full(table.size, -1)
    nearest[own[best]] = row_of[other[best]]
    return np.asarray(nearest[table.record_of_row[rows]])


def _keeps_the_rules(row: int, other: int, constraints: Constraints, clusters: Array, scored: ScoredPairs) -> bool:
    """Whether the groups of two rows may join. A correction overrules a hard rule only for the rows that it joins."""
    table, groups = scored.left, constraints.groups
    if not (rules := table.rules[bool(scored.spec.blocks) :]) or groups.connected(row, other):
        return True
    mine, theirs = (ends.ravel() for ends in np.meshgrid(list(groups.subset(row)), list(groups.subset(other))))
    is_new = clusters[mine] != clusters[theirs]  # The model has passed the others.
    return bool(permitted(rules, rules, table.record_of_row[mine[is_new]], table.record_of_row[theirs[is_new]]).all())


def pair_verdicts(pairs: Pairs, corrections: LabelledPairs, exclusive: Exclusive) -> Array:
    """Return what corrections to links say of some pairs: True, False or `UNSAID`."""
    keys, accepted = pair_keys(*pairs), corrections.take(corrections.match).rows
    is_denied = np.isin(keys, pair_keys(*corrections.rows))
    for side in np.flatnonzero(exclusive):
        is_denied |= np.isin(pairs[side], accepted[side])
    return np.where(np.isin(keys, pair_keys(*accepted)), True, np.where(is_denied, False, UNSAID))


def corrected_links(links: Links, verdicts: Array, accepted: Links) -> Links:
    """Drop the links that are denied, and put the `accepted` ones first among those of their rows."""
    links = links._replace(probability=np.where(verdicts == 1, 1, links.probability))
    is_kept = (verdicts != 0) & ~np.isin(pair_keys(*links[:2]), pair_keys(*accepted[:2]))
    both = Links(*map(np.concatenate, zip(accepted, links.take(is_kept), strict=True)))
    return both.take(np.argsort(both.i, kind="stable"))
