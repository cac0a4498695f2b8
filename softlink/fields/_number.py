"""Amounts."""

from ..measures import Measure
from ..measures._named import as_measure
from ._field import Field


class Number(Field):
    """Amounts, compared by their size.

    Parameters
    ----------
    *columns, name
        As for `Field`.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"x": [80, 100]})
    >>> table.softcard.compare(on=Number("x"), candidates="all")["x"].tolist()
    [0.8]
    """

    in_text = False  # The digits of a price say nothing about the words around them.

    def measure(self) -> Measure:
        return as_measure("amount")
