"""A table of transactions, in which the same payee and amount on another day is another transaction."""

import numpy as np

from .._core.cells import Column
from ._date import Date, moments
from ._field import Field
from ._fitted import FittedField
from ._labels import mentions
from ._limits import Boxes, Limit
from ._number import Number

# A price or a salary describes a thing, which may well be listed again on another day. These are sums that moved.
_SUMS = frozenset("amount amt paid payment debit credit total sum charge spent betrag montant importe bedrag".split())
_OF_A_LIFE = frozenset("dob born birth birthday birthdate died death".split())
_DAY = 86400


def transaction_day(fields: list[FittedField], values: list[Column]) -> int | None:
    """Return the place of the first field of full dates, if there is a sum of money too. A limit on it overrules."""
    active = [at for at, fitted in enumerate(fields) if not fitted.is_idle and fitted.weight != 0]
    if not any(isinstance(fields[at].kind, Number) and mentions(fields[at].field.name, _SUMS) for at in active):
        return None
    for at in active:
        is_date = isinstance(fields[at].kind, Date) and not mentions(fields[at].field.name, _OF_A_LIFE)
        if is_date and not np.isnan(moments(values[at].values)).all():
            return at if fields[at].limit is None else None
    return None


def same_day(field: Field) -> Limit:
    """Return the limit that keeps the transactions of two days apart."""
    return Limit(f"the same day in {field.name!r}, as these are transactions", 0.0, _days)


def _days(values: list[str]) -> Boxes:
    days = np.floor(moments(values) / _DAY)[:, None]
    return days, days
