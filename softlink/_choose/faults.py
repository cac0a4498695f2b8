"""Why a column is not worth comparing. Only its cells can show that, and when in doubt it stays."""

import re

import numpy as np
import pandas as pd

from .._core.arrays import Array
from ..fields._field import NAMES
from .contents import Content, content_similarities
from .naming import heading_similarity
from .partners import FEWEST, Agreement, ColumnPair, Partners

DISAGREES = "rows that are otherwise alike differ in it"
DESCRIPTION = "it is a description that each row words in its own way"
_OF_THE_ROW = "each row has a value of its own"

_HIGH_CONCORDANCE, _LEAST_CONCORDANCE = 0.4, 0.15
_TRACE, _ERRORS = 2, 3  # In standard errors.
_FEWEST_TO_RULE_OUT = 7
_LEAST_EQUAL, _LEAST_GAIN = 0.3, 0.03
_MOST, _SOME, _ALIKE_COLUMNS = 0.5, 0.3, 0.2  # Shares of a few partners; and a similarity of whole columns.
_LONG_TEXT, _WORDY = 120, 4  # Characters and words, on average.
_SERIAL = re.compile(r"(\D*)(\d{1,15})")
_WITH_SECONDS = re.compile(r"\d{8} \d{4}(?!00$)\d\d.*")
_WIDEST_GAPS = 10  # A table may have been filtered down to this fraction of its numbered rows.
_FEWEST_BY_CHANCE, _ENTERED_TWICE = 3, 0.01


def numbers_the_rows(column: Content, rows: int) -> bool:
    """Whether the column numbers the `rows` of its table, as in 1, 2, 3 or A-001, A-002."""
    values = column.cells.values
    if len(values) < max(len(column.filled), 2) or not all(found := list(map(_SERIAL.fullmatch, values))):
        return False
    numbers = [int(match[2]) for match in found if match]
    is_serial = len({match[1] for match in found if match}) == 1 and max(numbers) - min(numbers) < _WIDEST_GAPS * rows
    # A few ages or years may all differ by chance, but they hardly run on.
    return is_serial and (rows >= FEWEST or column.kind.holds == "code" or max(numbers) - min(numbers) < rows)


def without_noise(partners: Partners) -> Partners:
    """Stop chance agreements on useless columns from making partners look sure."""
    return partners.by_columns([pair for pair in partners.evidence if partners.agreement(pair).errors >= _ERRORS])


def fault_between_tables(pair: ColumnPair, partners: Partners) -> str | None:
    """Say why the contents of two tables' columns do not bear out their pairing, if they do not."""
    agreement = partners.agreement(pair)
    if any(map(_is_long, pair)) and _is_reworded(agreement):
        return DESCRIPTION
    if agreement.errors >= _ERRORS and agreement.gain >= _LEAST_GAIN:
        return None
    if all(map(_is_of_the_row, pair)) and set(pair.mine.text.values).isdisjoint(pair.theirs.text.values):
        return _OF_THE_ROW
    if not (agreement.are_sure or partners.have_no_rivals) or not agreement.pairs:  # This may be what parts the rivals.
        return None if content_similarities([pair.mine], [pair.theirs])[0, 0] >= _ALIKE_COLUMNS else DISAGREES
    least = _SOME if heading_similarity(*pair) else _MOST
    return None if agreement.pairs < FEWEST and agreement.alike >= least else DISAGREES


def faults_in_one_table(columns: list[Content], partners: Partners) -> dict[Content, str]:
    """Return the columns that describe a row and not its thing, each with the reason."""
    faults = {column: fault for column in columns if (fault := _fault(column, partners))}
    doubtful = [column for column, fault in faults.items() if fault == DISAGREES]
    choices = [column for column in doubtful if not _is_varied(column)]
    figures = [column for column in doubtful if column.kind.holds in ("date", "amount")]
    telling = choices * _are_variants(choices, partners) + figures * _are_entered_twice(figures, partners.name.mine)
    return {column: fault for column, fault in faults.items() if column not in telling}


def _fault(column: Content, partners: Partners) -> str | None:
    agreement = partners.agreement(ColumnPair(column, column))
    agrees, is_wordy = _agrees(agreement), column.words.nnz > _WORDY * column.filled.sum()
    if (_is_long(column) or (is_wordy and agrees)) and _is_reworded(agreement):
        return DESCRIPTION
    if agrees:
        return None
    if _is_of_the_row(column) and column.distinct >= FEWEST:
        return _OF_THE_ROW
    says_who_or_where = column.kind.holds in (*NAMES, "email", "phone", "place") and _is_varied(column)
    may_part_namesakes = not agreement.are_sure and partners.name.mine.has_namesakes
    return None if says_who_or_where or may_part_namesakes or agreement.pairs < _FEWEST_TO_RULE_OUT else DISAGREES


def _agrees(agreement: Agreement) -> bool:
    """A column that merely goes with the thing, as a date does with a payee, is not enough."""
    if agreement.pairs < FEWEST:
        return agreement.concordance >= _HIGH_CONCORDANCE and agreement.errors >= _TRACE
    least = _HIGH_CONCORDANCE if agreement.are_sure else _LEAST_CONCORDANCE
    return agreement.concordance >= least and agreement.errors >= _ERRORS


def _are_variants(columns: list[Content], partners: Partners) -> bool:
    """Whether rows of one name avoid having all these values in common, as the sizes and colours of a shirt do."""
    if not columns:
        return False
    combinations, (i, j) = _combinations(columns), partners.likeliest()[0]
    by_chance = len(i) * _chance_of_equality(combinations)
    return bool(by_chance < _FEWEST_BY_CHANCE or 2 * np.sum(combinations[i] == combinations[j]) < by_chance)


def _are_entered_twice(figures: list[Content], name: Content) -> bool:
    """Whether some rows agree on the name, a date and an amount, far beyond chance. Each row is then a payment."""
    if len({column.kind.holds for column in figures}) < 2:
        return False
    is_filled = np.all([column.filled for column in figures], axis=0)
    rows, (whole, by_name, by_figures) = (
        is_filled.sum(),
        (_chance_of_equality(_combinations(some)[is_filled]) for some in ([name, *figures], [name], figures)),
    )
    return bool(whole > _FEWEST_BY_CHANCE * by_name * by_figures and whole * rows >= 2 * _ENTERED_TWICE)


def _combinations(columns: list[Content]) -> Array:
    return np.asarray(pd.MultiIndex.from_arrays([column.text.codes for column in columns]).factorize()[0])


def _chance_of_equality(codes: Array) -> float:
    counts = np.bincount(codes)
    return float(counts @ (counts - 1) / max(len(codes) * (len(codes) - 1), 1))


def _is_reworded(agreement: Agreement) -> bool:
    """A long text would drown the name, so it must be nearly the same."""
    return agreement.pairs >= FEWEST and agreement.equal < _LEAST_EQUAL


def _is_long(column: Content) -> bool:
    return bool(column.cells.counts @ list(map(len, column.cells.values)) > _LONG_TEXT * column.filled.sum())


def _is_varied(column: Content) -> bool:
    return bool(column.distinct**2 > column.filled.sum())


def _is_of_the_row(column: Content) -> bool:
    """Whether the column holds an id that no two rows share, or the very second at which each was entered."""
    is_own_id = column.kind.holds == "code" and column.distinct == len(column.filled)
    return is_own_id or 2 * sum(map(bool, map(_WITH_SECONDS.fullmatch, column.cells.values))) > len(column.cells.values)
