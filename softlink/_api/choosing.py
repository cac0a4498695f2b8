"""Complete the options of a call that names no columns, or those of only one table."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from .._core.pairs import SIDES
from .._core.select import check_table
from .options import Options, parse

if TYPE_CHECKING:
    from .._choose import Sampler

Table = TypeVar("Table", pd.DataFrame, pd.Series)


def sources_of(left: pd.DataFrame, right: pd.DataFrame | None) -> "list[Sampler]":
    """Offer samples of one pandas table or two."""
    from .._choose import Sampler, sample_rows  # It loads SciPy, which calls that name their columns may not need.

    tables = [left] if right is None else [left, right]
    for side, table in zip(SIDES, tables, strict=False):
        check_table(side, table)
    return [Sampler(len(table), partial(sample_rows, table)) for table in tables]


def with_columns(options: Options, sources: "list[Sampler]") -> Options:
    """Return the options as if the user had named the columns that softlink chooses."""
    from .._choose import choose

    spec, keywords = options.spec, dict(options.keywords)
    named = [keywords.pop(f"{side}_on", None) for side in SIDES]
    if len(sources) == 1 and spec.names:
        return parse(named[1] if named[0] is None else named[0], keywords)
    sources = [
        source if own is None else source._replace(named=fields)
        for source, own, fields in zip(sources, named, spec.fields, strict=False)
    ]
    ruled = [*spec.blocks, spec.one_per, *([] if isinstance(spec.previous, pd.Series) else [spec.previous])]
    left_on, right_on, left_out = choose(sources, [name for name in ruled if name is not None], spec.reader)
    if left_on == right_on:
        return replace(parse(left_on, keywords), left_out=left_out)
    return replace(parse(None, keywords | {"left_on": left_on, "right_on": right_on}), left_out=left_out)


def with_choice(result: Table, options: Options) -> Table:
    """Note the chosen columns in a result's `attrs`, as plain text, which Parquet can store."""
    if options.left_out is not None:
        result.attrs.update(fields=list(map(repr, options.spec.fields[0])), left_out=dict(options.left_out))
    return result


def by_reason(left_out: Mapping[str, str]) -> str:
    """List the columns that were left out, with each reason once."""
    columns: dict[str, list[str]] = {}
    for column, reason in left_out.items():
        columns.setdefault(reason, []).append(column)
    return "; ".join(f"{', '.join(names)}: {reason}" for reason, names in columns.items())
