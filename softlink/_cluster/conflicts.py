"""Where the rules are at odds with the labels, or with the table."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from .._core.arrays import Array, run_heads
from .._core.pairs import Pairs, distinct_pairs, pair_keys
from .._core.peers import Peers
from .._preprocess import Tables, permitted
from .._review.hints import Hints
from .average_linkage import components
from .scored import ScoredPairs

# Two rows are plainly the same from this score on, and a source plainly has duplicates from this share of its rows.
_PLAIN_SCORE, _PLAIN_SHARE = 0.85, 0.03


def overruled(tables: Tables, hints: Hints) -> Iterator[tuple[str, Pairs]]:
    """Yield each rule that known matches break, with those pairs of rows."""
    i, j = (rows[hints.match] for rows in hints.labelled)
    if not len(i):
        return
    a, b = tables.records((i, j))
    for mine, theirs in zip(tables.left.rules, tables.right.rules, strict=True):
        broken = ~permitted([mine], [theirs], a, b)
        if tables.one_table:  # Known matches may also join two such rows through a third.
            groups = components(tables.left.size, (a, b))
            broken |= mine.broken(groups)[groups[a]] & ~np.isin(groups[a], groups[a[broken]])
        if broken.any():
            yield mine.name, (i[broken], j[broken])
    shared = [
        pd.Index(rows).duplicated(keep=False) & one for rows, one in zip((i, j), tables.options.exclusive, strict=True)
    ]
    if (broken := shared[0] | shared[1]).any():
        yield f"relationship={tables.options.relationship!r}", (i[broken], j[broken])


def own_duplicates(scored: ScoredPairs, score: Callable[[Pairs], Array], peers: Peers) -> Array:
    """Return a row for each duplicate within the `one_per` sources that plainly have some.

    Rows of one source are never candidates. But copies are known, and near copies claim the same partner.
    """
    table, sources = scored.tables.left, scored.tables.left.sources
    assert sources is not None
    source = pd.factorize(sources)[0]
    rivals = _closest_rivals(scored, source, peers)
    repeats = table.copies - 1
    repeats[np.unique(peers.summed_up(rivals[0][score(rivals) >= _PLAIN_SCORE], np.concatenate))] += 1
    repeats[(sources == 0) | (table.fingerprints == 0)] = 0
    plain = np.bincount(source, repeats) >= _PLAIN_SHARE * np.bincount(source, table.copies)
    return np.repeat(table.first_rows, repeats * plain[source])


def _closest_rivals(scored: ScoredPairs, source: Array, peers: Peers) -> Pairs:
    """Return the pairs of records of one source that are the two best candidates of some record in that source."""
    pairs = scored.pairs.take((scored.pairs.score >= _PLAIN_SCORE / 2) & (scored.pairs.i != scored.pairs.j))
    claimed, claimant = np.concatenate([pairs.i, pairs.j]), np.concatenate([pairs.j, pairs.i])
    contest, claimant, scores = peers.regrouped(pair_keys(claimed, source[claimant]), claimant, np.tile(pairs.score, 2))
    order = np.lexsort((scored.tables.left.fingerprints[claimant], -scores, contest))
    first = run_heads(contest[order])
    best = np.flatnonzero(first[:-1] & ~first[1:])
    return distinct_pairs(claimant[order[best]], claimant[order[best + 1]], one_table=True)
