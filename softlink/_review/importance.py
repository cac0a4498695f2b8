"""Read the column of `importance`: how much is at stake in each row."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import read_cells
from .._core.select import pick
from .._core.spelling import Spelling, survey
from ..fields._number import amounts, plain_amount
from ..fields._placeholders import blanked, possible_placeholders


def read_importance(table: pd.DataFrame, column: Hashable) -> Array | None:
    """Return the size of each row's amount, or 0 where it has none."""
    if column is None:
        return None
    series = pick(table, column, "importance", "left")
    sizes = np.abs(series.to_numpy(float, na_value=0) if series.dtype.kind in "biuf" else _from_text(series))
    if not (is_finite := np.isfinite(sizes)).all():
        [(label, cell)] = series.iloc[[is_finite.argmin()]].items()
        raise ValueError(
            f"importance={column!r} holds {str(cell)!r} in row {label!r}, which is no amount. "
            "Convert the column with pandas.to_numeric(..., errors='coerce')."
        )
    return np.asarray(sizes)


def _from_text(series: pd.Series) -> Array:
    cells = read_cells(series, "auto")
    cells = blanked(cells, possible_placeholders(cells))
    spelling = Spelling.infer(survey(cells, "auto"), series.name)
    plain = [plain_amount(cell, spelling) if any(map(str.isalnum, cell)) else "0" for cell in cells.values]
    return np.asarray(amounts(plain)[cells.codes])
