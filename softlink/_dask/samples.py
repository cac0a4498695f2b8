"""Samples of Dask tables, from which the columns are chosen. They are those that pandas tables would give."""

from collections.abc import Hashable, Sequence
from functools import partial

import dask.dataframe as dd
import pandas as pd

from .._choose import Sampler, sample_rows
from .._core.select import check_table
from .partitions import later

_JOINED_AT_ONCE = 8


def source_of(table: dd.DataFrame | pd.DataFrame) -> Sampler:
    """Offer samples of a table."""
    if isinstance(table, dd.DataFrame):
        return Sampler(len(table), partial(_sample, table))
    check_table("right", table)
    return Sampler(len(table), partial(sample_rows, table))


def _sample(table: dd.DataFrame, size: int, key: Sequence[Hashable]) -> pd.DataFrame:
    def of_all(*parts: pd.DataFrame) -> pd.DataFrame:
        return sample_rows(pd.concat([part for part in parts if len(part)] or parts[:1]), size, key)

    samples = [later(of_all)(part) for part in table.to_delayed()]
    while len(samples) > 1:
        starts = range(0, len(samples), _JOINED_AT_ONCE)
        samples = [later(of_all)(*samples[start : start + _JOINED_AT_ONCE]) for start in starts]
    return samples[0].compute()
