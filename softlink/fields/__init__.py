"""Kinds of column. A field says how its columns are read, searched and compared.

Pass fields to `on`, `left_on` and `right_on`, alone or mixed with column names. A bare name gets its
field from what the column holds.

Examples
--------
>>> import pandas as pd
>>> left = pd.DataFrame({"first": ["Ada"], "last": ["Byron"]})
>>> right = pd.DataFrame({"name": ["Alan Turing", "Byron, Ada"]})
>>> left.softcard.match(right, left_on=Text("first", "last"), right_on="name").index.tolist()
[(0, 1)]
"""

from ._code import Code
from ._field import Field
from ._number import Number
from ._text import Text

__all__ = ["Code", "Field", "Number", "Text"]
