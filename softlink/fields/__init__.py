"""Kinds of column. A field says how its columns are read, searched and compared.

Pass fields to `on`, `left_on` and `right_on`, alone or mixed with column names. A bare name gets its
field from what the column holds. Its heading only breaks ties.
Every field takes the columns and the keywords of `Field`.

Examples
--------
>>> import pandas as pd
>>> left = pd.DataFrame({"first": ["Ada"], "last": ["Byron"]})
>>> right = pd.DataFrame({"name": ["Alan Turing", "Byron, Ada"]})
>>> left.softcard.match(right, left_on=Person("first", "last"), right_on=Person("name")).index.tolist()
[(0, 1)]
"""

from ._address import Address
from ._code import Code
from ._company import Company, Payee
from ._date import Date
from ._email import Email
from ._field import Field
from ._geo import Geo
from ._number import Number
from ._person import Person
from ._phone import Phone
from ._region import Region
from ._text import Text
from ._url import Url
from ._words import Role

__all__ = [
    "Address",
    "Code",
    "Company",
    "Date",
    "Email",
    "Field",
    "Geo",
    "Number",
    "Payee",
    "Person",
    "Phone",
    "Region",
    "Role",
    "Text",
    "Url",
]
