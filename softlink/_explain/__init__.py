"""The account of one pair: why it is, or is not, a link."""

from .account import Account, account

__all__ = ["Account", "account"]
