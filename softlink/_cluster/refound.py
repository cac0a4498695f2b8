"""Rows that are looked up, but were in the fit, keep what the fit made of them: there all their rivals were seen."""

import numpy as np
import pandas as pd

from .._compare import Evidence
from .._core.arrays import Array, locate, owners, ranges
from .._core.labels import LabelledPairs
from .._core.pairs import Pairs, concatenated, distinct_pairs, pair_keys
from .._preprocess import Tables, mixed_hashes
from .linkage import Linkage

_OUTBID = 1e-6  # The probability of a pair whose right row has its one partner elsewhere.


def fitted_records(tables: Tables, labelled: LabelledPairs, fitted: Linkage) -> Array:
    """Return, for each left record of a lookup, the fitted left record that it equals, or -1."""
    keys = _identities(fitted.scored.tables, fitted.scored.labelled)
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
    if fitted.scored.limits.exclusive[1]:
        linked = pair_keys(*old.tables.record_pairs(fitted.links[:2]))
        probability[at[fitted.scored.accepted()[source] & ~np.isin(keys, linked)]] = _OUTBID
    return probability
