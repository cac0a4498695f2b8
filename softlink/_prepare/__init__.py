"""A table, in partitions, becomes distinct records and their search keys."""

from .plan import Plan
from .reading import Reading, field_values, read_table
from .records import Records
from .searchable import Searchable
from .tables import Mode, Table, Tables, prepare, prepare_lookup, without_spent_keys

__all__ = [
    "Mode",
    "Plan",
    "Reading",
    "Records",
    "Searchable",
    "Table",
    "Tables",
    "field_values",
    "prepare",
    "prepare_lookup",
    "read_table",
    "without_spent_keys",
]
