"""The field of a column that the user only named."""

from collections.abc import Sequence

from .._columns import Kind, Spelling, common_kind
from ._code import Code
from ._field import Field
from ._number import Number
from ._text import Text

_FIELDS: dict[Kind, type[Field]] = {"text": Text, "digits": Code, "amount": Number}


class Unspecified(Field):
    """A bare column name, whose kind is still to be found."""


def plain_field(spellings: Sequence[Spelling]) -> Field:
    """Return the field for columns that are compared with each other, going only by how they are spelled."""
    return _FIELDS[common_kind(spellings)](spellings[0].name)


def settle(left: Field, right: Field, spellings: Sequence[Spelling]) -> tuple[Field, Field]:
    """Give both sides of a comparison a kind: the one named on either side, or else the one that the cells show."""
    named = [field for field in (left, right) if not isinstance(field, Unspecified)]
    if len(named) == 2:
        return left, right
    kind = named[0] if named else plain_field(spellings)
    return kind._over(left), kind._over(right)
