"""Give each group the counts of the whole tables, for just the tokens that it holds. No task sees all tokens."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from dask.delayed import Delayed

from .._core.arrays import Array, distinct
from .._core.bags import Frequencies
from .._core.grams import text_hashes
from .._preprocess import Counts, DocumentFrequencies
from .partitions import TO, by_key, later, numbers_frame, sent

_ENTRIES = {"token": np.uint64, "count": np.int64, "place": np.int32, TO: np.int32}


def summed_counts(counts: list[Delayed], weights: list[int]) -> list[Delayed]:
    """Return each group's `Counts`, summed over all groups. Those of each count so many times."""
    listed = [later(_entries, *group)(own) for group, own in zip(enumerate(weights), counts, strict=True)]
    entries = by_key(numbers_frame(listed, **_ENTRIES), "token")
    totals = sent(entries.map_partitions(_summed, meta=entries._meta), len(counts))
    return [later(_with_totals)(*group) for group in zip(counts, totals, strict=True)]


def _tallies(counts: Counts) -> Iterator[DocumentFrequencies]:
    """Yield all that adds up. Blocking keys do not, since each group searches only itself."""
    for field in counts.fields:
        for one in field.values():
            yield DocumentFrequencies(one.rows, text_hashes(list(one.counts)), np.fromiter(one.counts.values(), int))
    yield from counts.values
    for tables in (counts.words, counts.trigrams):
        held = distinct(np.concatenate([table.hashes for table in tables]))  # Another group may add to either table's.
        yield from (DocumentFrequencies(table.records, held, table.lookup(held, are_sorted=True)) for table in tables)
    yield from (DocumentFrequencies(records, np.empty(0, np.uint64), np.empty(0, int)) for records in counts.records)


def _entries(group: int, weight: int, counts: Counts) -> pd.DataFrame:
    """List each tally's number of records, and then its counts."""
    tallies = list(_tallies(counts))
    salts = pd.util.hash_array(np.arange(len(tallies)))
    tokens = np.concatenate([np.append(salt, one.hashes + salt) for salt, one in zip(salts, tallies, strict=True)])
    values = weight * np.concatenate([np.append(one.records, one.counts) for one in tallies])
    return pd.DataFrame({"token": tokens, "count": values, "place": np.arange(len(tokens)), TO: group}).astype(_ENTRIES)


def _summed(entries: pd.DataFrame) -> pd.DataFrame:
    return entries.assign(count=entries.groupby("token", sort=False)["count"].transform("sum").clip(lower=0))


def _with_totals(counts: Counts, entries: pd.DataFrame) -> Counts:
    totals = np.empty(len(entries), np.int64)
    totals[entries["place"]] = entries["count"]
    summed = _refilled(_tallies(counts), totals)

    def by_token(own: Frequencies, total: DocumentFrequencies) -> Frequencies:
        return Frequencies(total.records, dict(zip(own.counts, total.counts.tolist(), strict=True)))

    return replace(
        counts,
        fields=[{name: by_token(own, next(summed)) for name, own in field.items()} for field in counts.fields],
        values=[next(summed) for _ in counts.values],
        words=[next(summed) for _ in counts.words],
        trigrams=[next(summed) for _ in counts.trigrams],
        records=[next(summed).records for _ in counts.records],
    )


def _refilled(tallies: Iterator[DocumentFrequencies], totals: Array) -> Iterator[DocumentFrequencies]:
    for tally in tallies:
        own, totals = np.split(totals, [1 + len(tally.hashes)])
        yield DocumentFrequencies(int(own[0]), tally.hashes, own[1:])
