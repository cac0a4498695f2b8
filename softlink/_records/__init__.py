"""Stage 1: read cells, collapse copies, tokenise and count. DataFrames come in, and `Tables` of records go out."""

from .plan import Plan, make_plan
from .previous import NEW, Previous, TextIds, as_written, read_previous
from .reading import Clues, Reading, distinct_rows, mixed_hashes, read_importance, read_table, read_tables
from .records import Counts, Rarity, Records, RecordText, Tokens
from .rules import Near, Rule, Unique, block_rule, limit_rule, permitted
from .search_keys import LONGEST_GRAM, DocumentFrequencies, Searchable
from .spec import ColumnSpec
from .tables import (
    Mode,
    OnTables,
    Part,
    Table,
    Tables,
    counts_of,
    preprocess,
    preprocess_lookup,
    read_values,
    romanised_tables,
    romanised_tokens,
    tokenise,
    tokenise_rows,
    without_spent_keys,
)
from .values import Comparison, Values, closest_forms

__all__ = [
    "LONGEST_GRAM",
    "NEW",
    "Clues",
    "ColumnSpec",
    "Comparison",
    "Counts",
    "DocumentFrequencies",
    "Mode",
    "Near",
    "OnTables",
    "Part",
    "Plan",
    "Previous",
    "Rarity",
    "Reading",
    "RecordText",
    "Records",
    "Rule",
    "Searchable",
    "Table",
    "Tables",
    "TextIds",
    "Tokens",
    "Unique",
    "Values",
    "as_written",
    "block_rule",
    "closest_forms",
    "counts_of",
    "distinct_rows",
    "limit_rule",
    "make_plan",
    "mixed_hashes",
    "permitted",
    "preprocess",
    "preprocess_lookup",
    "read_importance",
    "read_previous",
    "read_table",
    "read_tables",
    "read_values",
    "romanised_tables",
    "romanised_tokens",
    "tokenise",
    "tokenise_rows",
    "without_spent_keys",
]
