"""Stage 1: any pandas column becomes codes and distinct strings."""

from .cells import Column, Reader, check_reader, read_cells
from .select import check_table, column_names, paired_columns, pick
from .spelling import Kind, Spelling, common_kind, read_column, survey

__all__ = [
    "Column",
    "Kind",
    "Reader",
    "Spelling",
    "check_reader",
    "check_table",
    "column_names",
    "common_kind",
    "paired_columns",
    "pick",
    "read_cells",
    "read_column",
    "survey",
]
