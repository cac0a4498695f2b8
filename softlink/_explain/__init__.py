"""The account of one pair: why it is, or is not, a link."""

from .account import Account, account
from .highlight import Piece
from .wording import label_text, percent, plain, row_described

__all__ = ["Account", "Piece", "account", "label_text", "percent", "plain", "row_described"]
