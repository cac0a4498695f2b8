"""Why a column is not worth comparing. Only its cells can show that, and when in doubt it stays."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._core.arrays import Array
from .._core.cells import Reader
from .._core.checks import warn
from ..fields import Company
from ..fields._field import NAMES
from .contents import Content, content_similarities, cosines, heading_similarity, naming_power
from .partners import FEWEST, Agreement, ColumnPair, Partners

DISAGREES = "rows that are otherwise alike differ in it"
DESCRIPTION = "it is a description that each row words in its own way"
_OF_THE_ROW = "each row has a value of its own"

_HIGH_CONCORDANCE, _LEAST_CONCORDANCE = 0.4, 0.15
_TRACE, _ERRORS = 2, 3  # In standard errors.
_FEWEST_TO_RULE_OUT = 7
_FIGURES = {"date", "amount"}
_LEAST_EQUAL, _HARDLY_EVER_EQUAL, _LEAST_GAIN = 0.3, 0.03, 0.03
_MOST, _SOME, _ALIKE_COLUMNS = 0.5, 0.3, 0.2  # Shares of a few partners; and a similarity of whole columns.
_LONG_TEXT, _WORDY = 120, 4  # Characters and words, on average.
_SERIAL = re.compile(r"(\D*)(\d{1,15})")
_WITH_SECONDS = re.compile(r"\d{8} \d{4}(?!00$)\d\d.*")
_WIDEST_GAPS = 10  # A table may have been filtered down to this fraction of its numbered rows.
_FEWEST_BY_CHANCE, _ENTERED_TWICE = 3, 0.01


def numbers_the_rows(column: Content, rows: int) -> bool:
    """Whether the column numbers the `rows` of its table, as in 1, 2, 3 or A-001, A-002."""
    values = column.cells.values
    if len(values) < max(len(column.filled()), 2) or not all(found := list(map(_SERIAL.fullmatch, values))):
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
    if all(map(_is_of_the_row, pair)) and set(pair.mine.text().values).isdisjoint(pair.theirs.text().values):
        return _OF_THE_ROW
    if (
        not (agreement.are_sure or partners.have_no_rivals()) or not agreement.pairs
    ):  # This may be what parts the rivals.
        return None if content_similarities([pair.mine], [pair.theirs])[0, 0] >= _ALIKE_COLUMNS else DISAGREES
    least = _SOME if heading_similarity(*pair) else _MOST
    return None if agreement.pairs < FEWEST and agreement.alike >= least else DISAGREES


def faults_in_one_table(agreements: dict[Content, Agreement], partners: Partners) -> dict[Content, str]:
    """Return the columns that describe a row and not its thing, each with the reason."""
    faults = {column: fault for column, own in agreements.items() if (fault := _fault(column, own, partners))}
    faults = dict.fromkeys(_figures_of_events(agreements, partners), DISAGREES) | faults
    doubtful = [column for column, fault in faults.items() if fault == DISAGREES]
    choices = [column for column in doubtful if not _is_varied(column)]
    figures = [column for column in doubtful if column.kind.holds in _FIGURES]
    telling = choices * _are_variants(choices, partners) + figures * _are_entered_twice(figures, partners.name.mine)
    return {column: fault for column, fault in faults.items() if column not in telling}


def _fault(column: Content, agreement: Agreement, partners: Partners) -> str | None:
    agrees = _agrees(agreement) and not (column.numbers() is not None and _is_never_equal(agreement))
    is_wordy = column.words().nnz > _WORDY * column.filled().sum()
    if (_is_long(column) or (is_wordy and agrees)) and _is_reworded(agreement):
        return DESCRIPTION
    if agrees:
        return None
    if _is_of_the_row(column) and column.distinct() >= FEWEST:
        return _OF_THE_ROW
    says_who_or_where = column.kind.holds in (*NAMES, "email", "phone", "place") and _is_varied(column)
    may_part_namesakes = not agreement.are_sure and partners.name.mine.has_namesakes()
    return None if says_who_or_where or may_part_namesakes or agreement.pairs < _FEWEST_TO_RULE_OUT else DISAGREES


def _figures_of_events(agreements: dict[Content, Agreement], partners: Partners) -> list[Content]:
    """A few partners cannot rule out one column. But if all differ in both date and amount, rows are events."""
    found = {one: agreement for one, agreement in agreements.items() if one.kind.holds in _FIGURES}
    all_differ = all(1 < agreement.pairs < _FEWEST_TO_RULE_OUT and agreement.equal <= 0 for agreement in found.values())
    may_be_namesakes = partners.name.mine.kind.holds == "person" or partners.name.mine.has_namesakes()
    has_both = {one.kind.holds for one in found} == _FIGURES
    return list(found) if has_both and all_differ and not may_be_namesakes else []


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
    is_filled = np.all([column.filled() for column in figures], axis=0)
    rows, (whole, by_name, by_figures) = (
        is_filled.sum(),
        (_chance_of_equality(_combinations(some)[is_filled]) for some in ([name, *figures], [name], figures)),
    )
    return bool(whole > _FEWEST_BY_CHANCE * by_name * by_figures and whole * rows >= 2 * _ENTERED_TWICE)


def _combinations(columns: list[Content]) -> Array:
    return np.asarray(pd.MultiIndex.from_arrays([column.text().codes for column in columns]).factorize()[0])


def _chance_of_equality(codes: Array) -> float:
    counts = np.bincount(codes)
    return float(counts @ (counts - 1) / max(len(codes) * (len(codes) - 1), 1))


def _is_never_equal(agreement: Agreement) -> bool:
    """A figure that is near but never the same was measured anew for each row, as a candidate's votes are."""
    return agreement.are_sure and agreement.pairs >= FEWEST and agreement.equal < _HARDLY_EVER_EQUAL


def _is_reworded(agreement: Agreement) -> bool:
    """A long text would drown the name, so it must be nearly the same."""
    return agreement.pairs >= FEWEST and agreement.equal < _LEAST_EQUAL


def _is_long(column: Content) -> bool:
    return bool(column.cells.counts @ list(map(len, column.cells.values)) > _LONG_TEXT * column.filled().sum())


def _is_varied(column: Content) -> bool:
    return bool(column.distinct() ** 2 > column.filled().sum())


def _is_of_the_row(column: Content) -> bool:
    """Whether the column holds an id that no two rows share, or the very second at which each was entered."""
    is_own_id = column.kind.holds == "code" and column.distinct() == len(column.filled())
    values = column.cells.values
    return is_own_id or 2 * sum(1 for value in values if _WITH_SECONDS.fullmatch(value)) > len(values)


# Where the rows do not say what one thing is, say which reading was taken, and how to get the other.

_REPEATED, _UNLIKE = 0.2, 0.5  # The share of rows that repeat a name, and the cosine below which two values differ.
_WORDS_IN_A_FULL_NAME, _SHORTEST_NAME = 1.5, 5


def warn_of_reading(kept: list[Content], left_out: list[Content], agreements: dict[Content, Agreement]) -> None:
    """One thing may be less than a row says, as a shirt is whatever its size, or more, as a payment is than a payee."""
    repeated = [one for one in kept if one.kind.holds in ("name", "person") and _repeats_among_unlike_rows(one, kept)]
    may_be_the_thing = any(_names_a_thing(one, kept[0]) and not one.has_namesakes() for one in repeated)
    parting = [one for one in kept[1:] if agreements[one].errors <= -_ERRORS]
    if not (left_out or parting or may_be_the_thing):
        return
    said = [f"The rows do not say what one thing is. softlink compares on={_labels(kept)!r}."]
    if left_out:
        listed = ", ".join(map(repr, _labels(left_out)))
        said.append(f"It left out {listed}, in which rows that are otherwise alike differ.")
    if len(kept) > 1:
        options = " or ".join(f"on={label!r}" for label in _labels([kept[0], *repeated]))
        said.append(f"If rows with one name are one thing, whatever else they say, pass {options}.")
    if parting and len(others := [one for one in kept if one not in parting]) > 1:
        listed = " or ".join(map(repr, _labels(parting)))
        said.append(f"If {listed} only says where a row came from, pass on={_labels(others)!r}.")
    if left_out:
        said.append(
            "If what it left out makes rows different things, as two payments to one payee are, "
            f"pass on={_labels(kept + left_out)!r}."
        )
    warn(" ".join(said))


def warn_of_names_in_the_index(sample: pd.DataFrame, name: Content, side: str, reader: Reader) -> None:
    """The index labels the rows of a result, and is not compared."""
    for at, level in enumerate(sample.index.names):
        labels = sample.index.get_level_values(at)
        if labels.inferred_type != "string" or labels.str.len().to_numpy().mean() < _SHORTEST_NAME:
            continue
        found = Content.of(pd.Series(labels, name=level), reader)
        if found.kind.holds in ("name", "person") and naming_power(found) > naming_power(name):
            cure = f"pass on={[level, *_labels([name])]!r}" if level is not None else "call .reset_index() first"
            warn(
                f"The index of the {side} table seems to hold names, but only columns are compared. To use it, {cure}."
            )


def _repeats_among_unlike_rows(name: Content, columns: list[Content]) -> bool:
    """Whether many rows repeat a full name, and mostly differ in another column."""
    order = np.flatnonzero(name.filled())[np.argsort(name.text().codes[name.filled()], kind="stable")]
    is_repeat = np.diff(name.text().codes[order]) == 0
    i, j = order[:-1][is_repeat], order[1:][is_repeat]
    is_full_name = name.words().nnz >= _WORDS_IN_A_FULL_NAME * len(order)
    if len(i) < max(FEWEST, _REPEATED * len(order)) or not is_full_name:
        return False
    return any(
        np.mean((cosines(one, one, i, j) < _UNLIKE) & one.filled()[i] & one.filled()[j]) > _MOST for one in columns
    )


def _labels(columns: list[Content]) -> list[Hashable]:
    return list(dict.fromkeys(label for column in columns for label in column.labels))


def _names_a_thing(column: Content, best: Content) -> bool:
    """Besides the `best` name, only those of people and firms are likely to be what the rows are about."""
    return column is best or column.kind.holds == "person" or isinstance(column.kind, Company)
