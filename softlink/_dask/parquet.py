"""Tell Dask what the object columns of a result hold. It takes them all for text, and then cannot write the others.

Dask knows a table by its `meta`, which has no rows. This is its way to extend one, so the types outlast later steps.
"""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import ClassVar

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from dask.dataframe.dispatch import meta_nonempty, pyarrow_schema_dispatch
from dask.delayed import Delayed
from dask.utils import M

from .partitions import any_frame, later, persisted


class TypedMeta(pd.DataFrame):  # type: ignore[misc]
    """A table with no rows that knows the Arrow types of its object columns."""

    _metadata: ClassVar[list[str]] = ["arrow_types", "levels"]
    arrow_types: Mapping[Hashable, pa.DataType] = {}
    levels: Sequence[Hashable] = ()  # Those of its index, which Dask would write in any order.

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
    result.arrow_types, result.levels = types, list(meta.index.names)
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
    result.arrow_types, result.levels = meta.arrow_types, meta.levels
    return result


@pyarrow_schema_dispatch.register(TypedMeta)  # type: ignore[untyped-decorator]
def _schema(meta: TypedMeta, preserve_index: bool | None = None) -> pa.Schema:
    objects = [name for name, dtype in meta.dtypes.items() if pd.api.types.is_object_dtype(dtype)]
    table = pd.DataFrame(meta).assign(**dict.fromkeys(objects, "text"))  # Unless another type is known.
    if table.index.nlevels > 1 and set(table.index.names) == set(meta.levels):
        table = table.reorder_levels(list(meta.levels))
    objects += [name for name in table.index.names if name and table.index.get_level_values(name).dtype == object]
    schema = pa.Schema.from_pandas(table, preserve_index=preserve_index)
    for name in meta.arrow_types.keys() & set(objects) & set(schema.names):
        schema = schema.set(schema.get_field_index(name), pa.field(name, meta.arrow_types[name]))
    return schema
