"""One partner at most for each left row, how sure that is, and the next best."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._compare import Evidence
from .._core.arrays import Array, best_in_groups, locate, owners, ranges, ranks_within, run_heads
from .._core.pairs import LabelledPairs, Pairs, concatenated, distinct_pairs, pair_keys
from .._records import Tables, mixed_hashes
from .linkage import Linkage
from .scored import Links, to_rows

STATUSES = "sure", "doubtful", "none"
SURE, DOUBTFUL, NO_PARTNER = range(len(STATUSES))
NO_ROW = -1

_SURE_LEAD = 0.85  # A partner is sure if its probability is this far above that of any other row.
_WORTH_A_LOOK = 0.1  # A row with no link is doubtful if the probabilities of its candidates add up to this.


class BestPartners(NamedTuple):
    """What a lookup says of each left row."""

    best: Links  # One for each, with `NO_ROW` and NaN where there is none.
    status: Array
    alternatives: Links  # Sorted by left row, the likeliest first.


def partners(linkage: Linkage, alternatives: int) -> BestPartners:
    """Give each left row its best link or, failing that, a candidate that is worth a look."""
    rows, limits = linkage.left.rows, linkage.limits
    links, candidates = _ranked(linkage, linkage.links()), _open_candidates(linkage, alternatives + 1)
    links, guesses = links.take(run_heads(links.i)), candidates.take(run_heads(candidates.i))

    is_cut_by_user = limits.min_probability is not None or limits.min_score is not None
    is_hopeful = np.bincount(candidates.i, candidates.probability, rows) >= _WORTH_A_LOOK
    is_hopeful[links.i] = False
    guesses = guesses.take(is_hopeful[guesses.i] & (not is_cut_by_user))
    if limits.exclusive[1]:
        guesses = _of_free_rows(guesses, links)
    best = Links(np.arange(rows), np.full(rows, NO_ROW), np.full(rows, np.nan), np.full(rows, np.nan))
    for some in (links, guesses):
        best.j[some.i], best.score[some.i], best.probability[some.i] = some.j, some.score, some.probability

    entity = np.append(linkage.right.entity_of_row, NO_ROW)
    others = candidates.take(entity[candidates.j] != entity[best.j[candidates.i]])
    runners_up, lead = others.take(run_heads(others.i)), best.probability.copy()
    lead[runners_up.i] -= runners_up.probability
    is_sure = (lead[links.i] >= _SURE_LEAD) | (linkage.verdicts(links[:2]) == 1) | _are_answered(linkage, links, True)
    status = np.where(best.j == NO_ROW, NO_PARTNER, DOUBTFUL)
    status[links.i[is_sure]] = SURE
    return BestPartners(best, status, others.take(ranks_within(others.i) < alternatives))


def _open_candidates(linkage: Linkage, copies: int) -> Links:
    """Rank each left row's candidates, without those that the user has turned down. One row stands for an entity."""
    scored, right = linkage.scored, linkage.right
    pairs, _ = to_rows(scored, np.arange(scored.size), (None, copies))
    pairs = pairs.take((linkage.verdicts(pairs[:2]) != 0) & ~_are_answered(linkage, pairs, False))
    pairs = _ranked(linkage, pairs)
    if scored.links_entities:
        return pairs.take(np.sort(np.unique(pair_keys(pairs.i, right.entity_of_row[pairs.j]), return_index=True)[1]))
    return pairs


def _ranked(linkage: Linkage, pairs: Links) -> Links:
    """Sort pairs by left row, and then the best first. Ties go by content."""
    merit = pairs.probability if linkage.limits.min_score is None else pairs.score
    # One key sorts far faster than five, and leaves few ties.
    keys = pairs.i - np.nan_to_num(merit).clip(0, 1) / 2
    order = np.argsort(keys, kind="stable")
    is_first = run_heads(keys[order])
    is_tied = ~is_first | ~np.roll(is_first, -1)
    at = order[is_tied]
    ties = pairs.j[at], linkage.right.contents[pairs.j[at]], -pairs.score[at], -merit[at], pairs.i[at]
    order[is_tied] = at[np.lexsort(ties)]
    return pairs.take(order)


def _are_answered(linkage: Linkage, pairs: Links, match: bool) -> Array:
    """Mark the pairs of rows that have a label with this answer."""
    labelled, tables = linkage.scored.labelled, linkage.tables
    if not len(labelled.match):
        return np.zeros(len(pairs.i), bool)
    answered = tables.record_pairs(labelled.take(labelled.match == match).rows)
    return np.isin(pair_keys(*tables.record_pairs(pairs[:2])), pair_keys(*answered))


def _of_free_rows(guesses: Links, links: Links) -> Links:
    """Keep, for each right row with no link, the likeliest guess."""
    guesses = guesses.take(~np.isin(guesses.j, links.j))
    return guesses.take(best_in_groups(guesses.j, guesses.probability, guesses.score))


# Rows that are looked up, but were in the fit, keep what the fit made of them: there all their rivals were seen.

_OUTBID = 1e-6  # The probability of a pair whose right row has its one partner elsewhere.


def fitted_records(tables: Tables, labelled: LabelledPairs, fitted: Linkage) -> Array:
    """Return, for each left record of a lookup, the fitted left record that it equals, or -1."""
    keys = _identities(fitted.tables, fitted.scored.labelled)
    order, wanted = np.argsort(keys, kind="stable"), _identities(tables, labelled)
    return np.asarray(np.append(order, -1)[locate(keys[order], wanted)])


def _identities(tables: Tables, labelled: LabelledPairs) -> Array:
    """Hash all that a left record's links depend on: its content, its values of `same_if` and its labels."""
    keys = mixed_hashes([tables.left.fingerprints, tables.left.identity]).copy()
    answers = pd.util.hash_array(pair_keys(labelled.rows[1] + 1, labelled.match))
    np.add.at(keys, tables.left.record_of_row[labelled.rows[0]], answers)
    return keys


def with_fitted_pairs(pairs: Pairs, known: Array, fitted: Linkage) -> Pairs:
    """Give the records that are `known` from the fit the candidates that they had there."""
    old, i = fitted.evidence, np.flatnonzero(known >= 0).astype(np.int32)
    first, end = np.searchsorted(old.i, [known[i], known[i] + 1])
    theirs, is_new = (i[owners(end - first)], old.j[ranges(first, end - first)]), known[pairs[0]] < 0
    return distinct_pairs(*concatenated((pairs[0][is_new], pairs[1][is_new]), theirs), one_table=False)


def with_fitted_probability(evidence: Evidence, probability: Array, known: Array, fitted: Linkage) -> Array:
    """Give those candidates the probability that they had there."""
    at, old, probability = np.flatnonzero(known[evidence.i] >= 0), fitted.evidence, probability.copy()
    if not len(at):
        return probability
    keys = pair_keys(known[evidence.i[at]], evidence.j[at])
    source = locate(pair_keys(old.i, old.j), keys)
    probability[at] = fitted.prediction.probability[source]
    if fitted.limits.exclusive[1]:
        linked = pair_keys(*old.tables.record_pairs(fitted.links()[:2]))
        probability[at[fitted.scored.accepted()[source] & ~np.isin(keys, linked)]] = _OUTBID
    return probability
