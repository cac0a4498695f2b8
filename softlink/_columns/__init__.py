"""Any pandas column becomes codes and distinct strings."""

from .cells import Column, Reader, check_reader, combined, read_cells
from .select import check_table, column_names, pick
from .spelling import Kind, Spelling, common_kind, is_date, possible_readings, read_column, survey

__all__ = [
    "Column",
    "Kind",
    "Reader",
    "Spelling",
    "check_reader",
    "check_table",
    "column_names",
    "combined",
    "common_kind",
    "is_date",
    "pick",
    "possible_readings",
    "read_cells",
    "read_column",
    "survey",
]
