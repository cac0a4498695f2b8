"""Load the package when it is first used, so that importing it costs next to nothing."""

from importlib import import_module
from typing import Any

import pandas as pd

_MODULES = ("fields", "measures", "metrics")
_HOMES = {
    "Explanation": "_explain.explanation",
    "Linker": "_api.linker",
    "SoftCardinality": "measures",
    "evaluate": "metrics",
    "similarity": "_api.compare",
    "soft_cardinality": "measures",
    "to_sheet": "_labels.files",
}


def public_name(name: str) -> Any:
    """Return what `softlink.name` is."""
    if name in _MODULES:
        return import_module(f"softlink.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'softlink' has no attribute {name!r}")
    return getattr(import_module(f"softlink.{_HOMES[name]}"), name)


class _Accessor:
    """Stands in for an accessor's class, which is imported when it is first called or looked into."""

    def __init__(self, module: str, name: str) -> None:
        self._home = module, name

    @property
    def __wrapped__(self) -> Any:
        module, name = self._home
        return getattr(import_module(module), name)

    def __call__(self, data: pd.DataFrame | pd.Series) -> Any:
        return self.__wrapped__(data)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.__wrapped__, name)

    def __dir__(self) -> list[str]:
        return dir(self.__wrapped__)


def register_accessors() -> None:
    """Give DataFrame and Series their `.softcard`."""
    pd.api.extensions.register_dataframe_accessor("softcard")(_Accessor("softlink._api.accessors", "TableAccessor"))
    pd.api.extensions.register_series_accessor("softcard")(_Accessor("softlink._api.accessors", "SeriesAccessor"))
