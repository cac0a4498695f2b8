"""The rules that the user set, with each record's value for them."""

from dataclasses import replace

import numpy as np

from .._api.options import Options
from .._core.arrays import Array
from .._core.cells import Column
from .._core.runner import Runner
from ..fields import Code, Date, Email, Number, Phone, Url
from ..fields._limits import Limit
from .plan import Plan
from .reading import Reading, value_hashes
from .records import Rows
from .rules import Near, Rule, Unique

# These know best when two cells are one value. The others drop what may tell values apart, as in "A+" and "A-".
_EXACT_FIELDS = (Code, Date, Email, Number, Phone, Url)


def record_rules(
    reading: Reading, rows: list[Rows], first_rows: Array, plan: Plan, options: Options, runner: Runner
) -> list[Rule]:
    """Return the rules for the records of one table, `block_on` first."""
    rules: list[Rule] = []
    if options.blocks:  # A missing value does not pass here, so no code is 0.
        codes = reading.row_blocks[first_rows] | np.uint64(1)
        rules.append(Near.equal(f"block_on={options.keywords['block_on']!r}", codes))

    exact = {
        fitted.columns(side): at
        for at, fitted in enumerate(plan.fields)
        for side in (0, 1)
        if isinstance(fitted.kind, _EXACT_FIELDS)
    }
    for (keyword, column), codes in zip(options.ruled[len(options.blocks) :], reading.row_values, strict=True):
        if keyword == "must_agree" and (column,) in exact:
            codes = np.concatenate(runner.fetch([runner.call(_hashes, part, exact[column,], plan) for part in rows]))
        rules.append((Unique if keyword == "one_per" else Near.equal)(f"{keyword}={column!r}", codes[first_rows]))

    for at, fitted in enumerate(plan.fields):
        if fitted.limit is not None:
            parts = runner.fetch([runner.call(_limit_on, part, at, fitted.limit) for part in rows])
            low, high = np.concatenate([part.low for part in parts]), np.concatenate([part.high for part in parts])
            rules.append(replace(parts[0], low=low, high=high).take(first_rows))
    return rules


def limit_rule(values: Column, limit: Limit) -> Near:
    """Return the rule that a field's `within` sets, by row."""
    return Near(limit.rule, *limit.boxes(values.values), limit.reach).take(values.codes)


def _limit_on(rows: Rows, at: int, limit: Limit) -> Near:
    return limit_rule(rows.columns[at], limit)


def _hashes(rows: Rows, at: int, plan: Plan) -> Array:
    values, kind = rows.columns[at], plan.fields[at].kind
    if isinstance(kind, Phone):  # A number is the same with its country code and without.
        values = values.rewritten(lambda value: " ".join(kind.words(value)))
    return value_hashes(values)
