"""One field as a feature of pairs that arrive in batches. What it knows of the tables comes from a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from .._core.cells import Column, Reader, read_cells
from .._core.repair import repaired
from .._core.spelling import Spelling, survey
from ..fields import Field
from ..fields._fitted import FittedField
from ..fields._profile import ColumnProfile
from ..fields._settle import Request, settle
from ..measures import Measure


@dataclass(frozen=True)
class FieldFeature:
    """Reads the cells of either side in the same way, whichever rows a batch holds."""

    fitted: FittedField
    reader: Reader
    spellings: tuple[list[Spelling], list[Spelling]]

    @classmethod
    def of(cls, field: Field, measure: Measure | None, reader: Reader, corpus: list[list[pd.Series]]) -> "FieldFeature":
        """Settle a field, given its columns in each table of the corpus: the left one first, the right one last."""
        profiles = [[_profile(series, reader) for series in table] for table in corpus]
        spellings = [[Spelling.infer(column.clues, column.label) for column in table] for table in profiles]
        spellings = spellings or [[Spelling()] * len(columns) for columns in (field.columns, field.right_columns)]
        left, right = ([replace(one, numeric=reader == "auto") for one in spellings[end]] for end in (0, -1))
        columns = [column for table in profiles for column in table]
        fitted = settle(Request(field, ((), ()), measure, None), columns, left + right, reader)
        return cls(fitted, reader, (left, right))

    def values(self, columns: Sequence[pd.Series], side: int) -> Column:
        """Return the value of each row."""
        is_plain = self.reader != "auto" or type(self.fitted.kind) is Field
        cells = [read_cells(series, self.reader) for series in columns]
        cells = cells if is_plain else list(map(repaired, cells))
        if self.fitted.kind._misfit and not self.fitted.fits(ColumnProfile.of(None, cells[0], self.reader)):
            self.fitted.refuse_strangers(cells[0])
        return self.fitted.without_sentinel_values(self.fitted.read(cells, self.spellings[side]))


def _profile(series: pd.Series, reader: Reader) -> ColumnProfile:
    cells = read_cells(series, reader)
    cells = repaired(cells) if reader == "auto" else cells
    return ColumnProfile.of(series.name, cells, reader, survey(cells, reader))
