"""Which row gives an entity its value: the most trusted, then the commonest value, then the most central."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, group_by, run_heads
from .._core.pairs import pair_keys


class Votes(NamedTuple):
    """What each row holds in one column, or in the columns of one field."""

    value: Array  # A hash of the value as read; 0 if it is missing.
    spelling: Array  # A hash of the cells as written, higher for a tidier spelling.
    filled: Array  # How many of the cells hold something.
    fullness: Array  # A full name is fuller than initials, and a full date than a year.


class Voters(NamedTuple):
    """The rows that vote. Entities are numbered from 0, with no gaps."""

    entity: Array
    weight: Array  # How many rows each stands for.
    trust: Array  # Higher wins, whatever the votes.
    centrality: Array
    fingerprints: Array


def winners(votes: Votes, voters: Voters) -> Array:
    """Return the row that speaks for each entity. The order of the rows plays no part."""
    rows = group_by(voters.entity, 0)[1]
    for merit in (votes.value != 0, np.where(votes.value != 0, voters.trust, 0), votes.filled):
        rows = _best(rows, merit[rows], voters)

    # First the value, by the votes of the rows that are left, and then its spelling.
    rows = _best(rows, _support(rows, votes.value, voters), voters)
    leaders = _settled(rows, [voters.centrality, votes.fullness, voters.fingerprints, votes.value], voters)
    rows = rows[votes.value[rows] == votes.value[leaders][voters.entity[rows]]]
    rows = _best(rows, _support(rows, votes.spelling, voters), voters)
    return _settled(rows, [voters.centrality, voters.fingerprints, votes.spelling], voters)


def _best(rows: Array, merit: Array, voters: Voters) -> Array:
    """Keep the rows with the highest merit in their entity. They are grouped by entity, and stay so."""
    entity = voters.entity[rows]
    kept: Array = rows[merit == np.maximum.reduceat(merit, np.flatnonzero(run_heads(entity)))[entity]]
    return kept


def _settled(rows: Array, merits: list[Array], voters: Voters) -> Array:
    """Return one row for each entity, by each merit in turn."""
    for merit in merits:
        rows = _best(rows, merit[rows], voters)
    return rows[run_heads(voters.entity[rows])]


def _support(rows: Array, hashes: Array, voters: Voters) -> Array:
    """Return for each row the weight of the rows in its entity that have the same hash."""
    party = pd.factorize(pair_keys(voters.entity[rows], pd.factorize(hashes[rows])[0]))[0]
    return np.asarray(np.bincount(party, voters.weight[rows])[party])


def disputed(value: Array, entity: Array, leaders: Array) -> Array:
    """Mark the entities in which some row has another value than the winner's."""
    dissent = (value != 0) & (value != value[leaders][entity])
    return np.bincount(entity[dissent], minlength=len(leaders)) > 0
