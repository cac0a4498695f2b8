"""Identifiers."""

from ..measures import Measure
from ..measures._named import as_measure
from ._field import Field


class Code(Field):
    """Identifiers, compared character by character.

    Parameters
    ----------
    *columns, name
        As for `Field`.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"x": ["4711", "4171"]})
    >>> table.softcard.compare(on=Code("x"), candidates="all")["x"].tolist()
    [0.75]
    """

    def measure(self) -> Measure:
        return as_measure("digits")
