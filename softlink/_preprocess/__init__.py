"""A table, in partitions, becomes distinct records and their search keys."""

from .plan import Plan, make_plan
from .previous import NEW, read_previous
from .reading import Reading, distinct_rows, read_table
from .records import Records
from .rulebook import limit_rule
from .rules import Near, Rule, Unique, permitted
from .searchable import Searchable
from .tables import Mode, Table, Tables, prepare, prepare_lookup, read_values, without_spent_keys
from .text import Rarity, Text
from .values import Values

__all__ = [
    "NEW",
    "Mode",
    "Near",
    "Plan",
    "Rarity",
    "Reading",
    "Records",
    "Rule",
    "Searchable",
    "Table",
    "Tables",
    "Text",
    "Unique",
    "Values",
    "distinct_rows",
    "limit_rule",
    "make_plan",
    "permitted",
    "prepare",
    "prepare_lookup",
    "read_previous",
    "read_table",
    "read_values",
    "without_spent_keys",
]
