"""Stage 1: read cells, collapse copies, tokenise and count. DataFrames come in, and `Tables` of records go out."""

from .plan import Plan, make_plan
from .reading import NEW, Reading, distinct_rows, mixed_hashes, read_table, read_tables
from .records import Records
from .romanising import romanised_tables
from .rules import Near, Rule, Unique, block_rule, limit_rule, permitted
from .searchable import Searchable
from .spec import ColumnSpec
from .tables import Mode, Table, Tables, preprocess, preprocess_lookup, read_values, without_spent_keys
from .text import Rarity, RecordText
from .values import Values

__all__ = [
    "NEW",
    "ColumnSpec",
    "Mode",
    "Near",
    "Plan",
    "Rarity",
    "Reading",
    "RecordText",
    "Records",
    "Rule",
    "Searchable",
    "Table",
    "Tables",
    "Unique",
    "Values",
    "block_rule",
    "distinct_rows",
    "limit_rule",
    "make_plan",
    "mixed_hashes",
    "permitted",
    "preprocess",
    "preprocess_lookup",
    "read_table",
    "read_tables",
    "read_values",
    "romanised_tables",
    "without_spent_keys",
]
