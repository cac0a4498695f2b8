"""The rules that the user set, with each record's value for them."""

import numpy as np

from .._core.arrays import Array
from .._core.cells import Column
from ..fields import Code, Date, Email, Number, Phone, Url
from ..fields._limits import Limit
from .plan import Plan
from .reading import Reading, value_hashes
from .records import Rows
from .rules import Near, Rule, Unique
from .spec import ColumnSpec

# These know best when two cells are one value. The others drop what may tell values apart, as in "A+" and "A-".
_EXACT_FIELDS = (Code, Date, Email, Number, Phone, Url)


def record_rules(reading: Reading, rows: Rows, first_rows: Array, plan: Plan, spec: ColumnSpec) -> list[Rule]:
    """Return the rules for the records of one table, `block_on` first."""
    rules: list[Rule] = []
    if spec.blocks:  # A missing value does not pass here, so no code is 0.
        codes = reading.row_blocks[first_rows] | np.uint64(1)
        rules.append(Near.equal(spec.block_rule, codes))

    exact = {
        fitted.columns(side): at
        for at, fitted in enumerate(plan.fields)
        for side in (0, 1)
        if isinstance(fitted.kind, _EXACT_FIELDS)
    }
    for (keyword, column), codes in zip(spec.ruled[len(spec.blocks) :], reading.row_values, strict=True):
        if keyword == "must_agree" and (column,) in exact:
            codes = _exact_values(rows, exact[column,], plan)
        rules.append((Unique if keyword == "one_per" else Near.equal)(f"{keyword}={column!r}", codes[first_rows]))

    for at, fitted in enumerate(plan.fields):
        if fitted.limit is not None:
            rules.append(limit_rule(rows.columns[at], fitted.limit).take(first_rows))
    return rules


def limit_rule(values: Column, limit: Limit) -> Near:
    """Return the rule that a field's `within` sets, by row."""
    return Near(limit.rule, *limit.boxes(values.values), limit.reach).take(values.codes)


def _exact_values(rows: Rows, at: int, plan: Plan) -> Array:
    """Return a hash of each row's value as a field reads it, or 0 if it has none."""
    values, kind = rows.columns[at], plan.fields[at].kind
    if isinstance(kind, Phone):  # A number is the same with its country code and without.
        values = values.rewritten(lambda value: " ".join(kind.words(value)))
    return value_hashes(values)
