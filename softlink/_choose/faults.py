"""Why a column is not worth comparing, given how likely partners agree on it."""

from . import hints
from .partners import FEWEST, Agreement, ColumnPair, Partners

_HIGH_CONCORDANCE, _LEAST_CONCORDANCE = 0.4, 0.15
_TRACE, _ERRORS = 2, 3  # In standard errors.
_FEWEST_TO_RULE_OUT = 7
_LEAST_EQUAL, _LEAST_GAIN = 0.3, 0.1

DISAGREES = "rows that are otherwise alike differ in it"
DESCRIPTION = "it is a description that each row words in its own way"
_OF_THE_ROW = "it seems to be about the row, and not the thing"


def without_noise(partners: Partners) -> Partners:
    """Stop chance agreements on useless columns from making partners look sure."""
    return partners.by_columns([pair for pair in partners.evidence if partners.agreement(pair).errors >= _ERRORS])


def fault_of(pair: ColumnPair, partners: Partners) -> str | None:
    """Say why a pair of columns is not to be compared, if it is not."""
    agreement, one_table = partners.agreement(pair), pair.mine is pair.theirs
    if any(map(hints.is_of_the_entry, pair)):
        return _OF_THE_ROW
    # Namesakes differ in just these columns, so it takes sure partners that show no trace of agreement.
    if hints.are_of_the_thing(*pair):
        is_ruled_out = agreement.are_sure and agreement.pairs >= FEWEST and agreement.errors < _TRACE
        return DISAGREES if is_ruled_out else None
    # A long text would drown the name, so it must be nearly the same.
    is_long = any(map(hints.is_long, pair)) or (one_table and hints.is_wordy(pair.mine))
    if is_long and agreement.pairs >= FEWEST and agreement.equal < _LEAST_EQUAL:
        return DESCRIPTION
    if _agrees(agreement, one_table):
        return None
    shares_none = one_table or not set(pair.mine.text.values) & set(pair.theirs.text.values)
    if any(map(hints.is_of_the_row, pair)) or (shares_none and all(map(hints.is_own_id, pair))):
        return _OF_THE_ROW
    return DISAGREES if agreement.pairs >= _FEWEST_TO_RULE_OUT else None


def _agrees(agreement: Agreement, one_table: bool) -> bool:
    """In one table, a column that merely goes with the thing, as a date does with a payee, is not enough."""
    if agreement.pairs < FEWEST:
        return agreement.concordance >= _HIGH_CONCORDANCE and agreement.errors >= _TRACE
    if one_table and agreement.are_sure:
        is_enough = agreement.concordance >= _HIGH_CONCORDANCE
    else:
        is_enough = agreement.concordance >= _LEAST_CONCORDANCE and (one_table or agreement.gain >= _LEAST_GAIN)
    return is_enough and agreement.errors >= _ERRORS
