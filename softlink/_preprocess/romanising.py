"""Tables in Latin letters, for the search across scripts. The ordinary search is left as it is."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array
from .._core.cells import Column
from .._core.work import Work
from ..fields._field import NAMES
from ..fields._scripts import LATIN, romanised, script_of
from .plan import Plan
from .records import Rows, Tokens
from .searchable import Searchable
from .tables import Grouping, Mode, Table, Tables


class Romanised(NamedTuple):
    """A table's records in Latin letters, and the script in which each was written."""

    search: Searchable
    scripts: Array


def romanised_tables(tables: Tables, work: Work) -> tuple[Romanised, Romanised]:
    """Return the left and the right table, ready to search each other."""
    plan, sides = tables.plan, [tables.left] if tables.one_table else [tables.left, tables.right]
    tokens = [
        romanised_tokens([field.column for field in table.records.fields], table, plan, tables.gram_length, work)
        for table in sides
    ]
    counts = [own.counts(plan, table.fingerprints) for own, table in zip(tokens, sides, strict=True)]
    # New rows must not sway each other's results.
    trigrams = [table.trigrams[0] for table in (counts[1:] if tables.mode is Mode.LOOKUP else counts)]
    found = [
        Romanised(
            Searchable.of(
                own.trigrams, own.blocking_keys, (trigrams, other.blocking_keys[0]), table.fingerprints, table.rules
            ),
            _scripts(table, plan),
        )
        for table, own, other in zip(sides, tokens, reversed(counts), strict=True)
    ]
    return found[0], found[-1]


def romanised_tokens(columns: list[Column], table: Grouping, plan: Plan, q: int, work: Work) -> Tokens:
    """Tokenise a table's records in Latin letters, given their values in each field."""

    def in_latin(column: Column) -> Column:
        return column.each_value(lambda single: single.rewritten(romanised))

    plan = Plan([replace(fitted, by_sound=fitted.kind.holds in NAMES) for fitted in plan.fields])
    columns = [in_latin(one) if fitted.romanises else one for one, fitted in zip(columns, plan.fields, strict=True)]
    return Tokens.of(Rows(columns, columns), np.arange(table.size), table.copies, table.rules, plan, q, work)


def _scripts(table: Table, plan: Plan) -> Array:
    """Name each record's script: the first in any of its fields that is not Latin."""
    scripts = np.full(table.size, LATIN, object)
    for field, fitted in zip(table.records.fields, plan.fields, strict=True):
        if fitted.romanises:
            own = np.array(list(map(script_of, field.column.values)), object)[field.column.codes]
            scripts = np.where(scripts == LATIN, own, scripts)
    return scripts
