"""A table, in partitions, becomes distinct records and their search keys."""

from .plan import Plan
from .previous import NEW, read_previous
from .reading import Reading, distinct_rows, field_values, read_table
from .records import Records
from .rules import Near, Rule, Unique, permitted
from .searchable import Searchable
from .tables import Mode, Table, Tables, prepare, prepare_lookup, without_spent_keys

__all__ = [
    "NEW",
    "Mode",
    "Near",
    "Plan",
    "Reading",
    "Records",
    "Rule",
    "Searchable",
    "Table",
    "Tables",
    "Unique",
    "distinct_rows",
    "field_values",
    "permitted",
    "prepare",
    "prepare_lookup",
    "read_previous",
    "read_table",
    "without_spent_keys",
]
