"""Tell Dask what the object columns of a result hold. It takes them all for text, and then cannot write the others.

Dask knows a table by its `meta`, which has no rows. This is its way to extend one, so the types outlast later steps.
"""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import ClassVar

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from dask.dataframe.dispatch import meta_nonempty, pyarrow_schema_dispatch
from dask.delayed import Delayed
from dask.utils import M

from .._core.pairs import SIDES
from .partitions import any_frame, later, persisted


class TypedMeta(pd.DataFrame):  # type: ignore[misc]
    """A table with no rows that knows the Arrow types of its object columns."""

    _metadata: ClassVar[list[str]] = ["arrow_types"]
    arrow_types: Mapping[Hashable, pa.DataType] = {}

    @property
    def _constructor(self) -> type["TypedMeta"]:
        return TypedMeta


def result_frame(parts: list[Delayed], meta: pd.DataFrame) -> dd.DataFrame:
    """Return frames as a Dask DataFrame that can be written to Parquet."""
    parts = persisted(parts)
    # Joining the parts would drop the types, so they are added in a step that changes nothing else.
    return (
        any_frame(parts, meta).map_partitions(M.copy, False, meta=_typed(meta, parts), enforce_metadata=False).persist()
    )


def _typed(meta: pd.DataFrame, parts: list[Delayed]) -> TypedMeta:
    """Return the `meta` of some frames, with types that hold the cells of all."""
    found, result = dask.compute(*map(later(_arrow_types), parts)), TypedMeta(meta)
    types = {}
    for name in set().union(*found):
        with suppress(pa.ArrowException):  # Parquet has no type for a mixture.
            schemas = [pa.schema({"cells": own[name]}) for own in found if name in own]
            types[name] = pa.unify_schemas(schemas, promote_options="permissive").field("cells").type
    result.arrow_types = types
    return result


def _arrow_types(frame: pd.DataFrame) -> dict[Hashable, pa.DataType]:
    levels = [(name, frame.index.get_level_values(at)) for at, name in enumerate(frame.index.names)]
    types = {}
    for name, cells in [*levels, *frame.items()]:
        if cells.dtype == object and cells.notna().any():
            with suppress(pa.ArrowException, OverflowError):
                types[name] = pa.array(cells.to_numpy(), from_pandas=True).type
    return types


@meta_nonempty.register(TypedMeta)  # type: ignore[untyped-decorator]
def _with_made_up_rows(meta: TypedMeta) -> TypedMeta:
    result = TypedMeta(meta_nonempty(pd.DataFrame(meta)))
    result.arrow_types = meta.arrow_types
    return result


@pyarrow_schema_dispatch.register(TypedMeta)  # type: ignore[untyped-decorator]
def _schema(meta: TypedMeta, preserve_index: bool | None = None) -> pa.Schema:
    table = pd.DataFrame(meta)
    if set(table.index.names) == set(SIDES):  # Dask lists the levels of the links in any order.
        table = table.reorder_levels(list(SIDES))
    schema = pa.Schema.from_pandas(table, preserve_index=preserve_index)
    dtypes = {**dict(table.index.to_frame().dtypes), **dict(table.dtypes)}
    for at, name in enumerate(schema.names):
        if name in meta.arrow_types and pd.api.types.is_object_dtype(dtypes[name]):
            schema = schema.set(at, pa.field(name, meta.arrow_types[name]))
    return schema
