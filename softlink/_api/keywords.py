"""The list of keywords. `softlink.Linker` describes them."""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypedDict, TypeVar

import pandas as pd

from .._core.cells import Reader
from ..fields import Field
from ..measures import Measure

Columns: TypeAlias = Hashable | Field | list[Any] | None
Method = TypeVar("Method", bound=Callable[..., object])


class Indexer(Protocol):
    """What a recordlinkage indexer offers."""

    def index(self, *tables: pd.DataFrame) -> pd.MultiIndex:
        """Return pairs of labels."""


class Comparing(TypedDict, total=False):
    """The keywords that say what to compare."""

    left_on: Columns
    right_on: Columns
    block_on: Columns
    candidates: str | pd.MultiIndex | Indexer | None
    measure: str | Measure | Mapping[Any, str | Measure] | None
    reader: Reader
    n_jobs: int | None
    progress: bool | None


class Linking(Comparing, total=False):
    """Those, and the keywords that say how to decide."""

    must_agree: Columns
    one_per: Hashable
    previous: Hashable | pd.Series
    weights: Sequence[float] | Mapping[Any, float] | None
    min_probability: float | None
    min_score: float | None
    relationship: str
    top_k: int | None
    classifier: object
    labels: pd.Series | pd.DataFrame | None


DEFAULTS: dict[str, object] = {
    **dict.fromkeys(["on", *Linking.__annotations__]),
    "relationship": "auto",
    "reader": "auto",
}


def spelled_out(method: Method) -> Method:
    """Show each of the `Linking` keywords in a method's signature, for help and tab completion."""
    signature = inspect.signature(method)
    *own, _ = signature.parameters.values()
    listed = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=DEFAULTS[name])
        for name in Linking.__annotations__
    ]
    vars(method)["__signature__"] = signature.replace(parameters=[*own, *listed])
    return method
