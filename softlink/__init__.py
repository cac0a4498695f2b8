"""Record linkage for pandas. Importing it gives DataFrame and Series the `.softcard` accessor.

Examples
--------
>>> import pandas as pd
>>> left = pd.DataFrame({"name": ["Oak Mill Bakery"]})
>>> right = pd.DataFrame({"name": ["Zinc Quay Marine", "Bakery, Oak Mill"]})
>>> left.softcard.match(right, on="name").index.tolist()
[(0, 1)]
"""

import importlib as _importlib
import sys as _sys
import typing as _typing

from . import _first_use

if _typing.TYPE_CHECKING:
    from . import fields, measures, metrics
    from ._api.compare import similarity
    from ._api.linker import Linker
    from ._explain.explanation import Explanation
    from ._labels.files import to_sheet
    from .measures import SoftCardinality, soft_cardinality
    from .metrics import evaluate
else:
    __getattr__ = _first_use.public_name

__version__ = "0.1.0"
__all__ = [
    "Explanation",
    "Linker",
    "SoftCardinality",
    "evaluate",
    "fields",
    "measures",
    "metrics",
    "similarity",
    "soft_cardinality",
    "to_sheet",
]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


_first_use.register_accessors()

# Dask is slow to import, so its tables get the accessor here only if it is in use already.
if hasattr(_sys.modules.get("dask.dataframe"), "DataFrame"):
    _importlib.import_module(".dask", __name__)
