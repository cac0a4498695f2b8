"""A run, as explanations and result frames take it."""

from typing import NamedTuple

import pandas as pd

from .._cluster import Linkage


class Result(NamedTuple):
    """A run, and the tables that its positions refer to. With one table, `right` is `left`."""

    linkage: Linkage
    left: pd.DataFrame
    right: pd.DataFrame
