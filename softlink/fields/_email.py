"""Email addresses."""

import re

import numpy as np

from .._core.arrays import Array
from .._core.tokens import normalize
from ..measures import Measure
from ._field import Canonical, ValueTally
from ._lists import word_set
from ._measures import WholeValue, slips, strings
from ._words import Role, tokenize

ADDRESS = re.compile(r"(?<![^\s@<>,;:\"(])([^\s@<>,;:\"(]+) ?@ ?([\w-]+(?:\.[\w-]+)*)")
_OFFICES, _NOBODY = word_set("internet", "offices"), word_set("internet", "nobody")
_GMAIL = ("gmail.com", "googlemail.com")
_DISPLAYED = re.compile(r'"[^"]*"|\([^()]*\)')
_IN_BRACKETS = re.compile(r"<([^<>]*@[^<>]*)>")
_BREAK = re.compile(r"[;,|\n]|(?<=\w)/(?=\w)")


class Email(Canonical):
    """An email address. Case, a display name, a "+tag" and the dots of a Gmail address do not matter.

    The part before the "@" identifies the owner, but for mailboxes such as "info", where the domain does.
    A cell may list several. It takes one column.

    Examples
    --------
    >>> Email("email").read("Ada Byron <Ada.Byron+news@Example.org>")
    'ada.byron@example.org'
    """

    holds = "email"
    _reads_as_written = True
    _most_columns = 1
    _may_be_several = re.compile("@[^\0]*@")
    _misfit = "is not an email address. Use Text for this column"

    def read(self, *cells: str) -> str:
        text = normalize(cells[0]).casefold()
        found = ADDRESS.search(self.split(text)[0] if text.count("@") > 1 else text)
        if found is None:
            return "".join(text.split()) if tokenize(text) else ""
        mailbox, domain = found[1].lstrip("'").partition("+")[0] or found[1], found[2]
        return f"{mailbox.replace('.', '')}@{_GMAIL[0]}" if domain in _GMAIL else f"{mailbox}@{domain}"

    def words(self, value: str) -> list[str]:
        mailbox, _, domain = value.partition("@")
        if mailbox in _OFFICES and domain:
            return [mailbox, *tokenize(domain.rpartition(".")[0] or domain)]
        return tokenize(mailbox) + ([f"@{domain}"] if domain else [])

    def role(self, word: str) -> Role:
        return Role.FILLER if word[0] == "@" or word in _OFFICES else super().role(word)

    def measure(self) -> Measure:
        return WholeValue(_parts, _compare)

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"owner": WholeValue(_owners, slips)}

    @staticmethod
    def _admits(cell: str) -> bool:
        return "@" in normalize(cell)

    def split(self, cell: str) -> list[str]:
        # What stands in quotes, or before an address in angle brackets, is a display name, whatever it looks like.
        bare = _DISPLAYED.sub(" ", cell)
        pieces = _BREAK.split(bare if "@" in bare else cell)
        listed = [" ".join(_IN_BRACKETS.findall(piece)) or piece for piece in pieces]
        return [found[0] for found in ADDRESS.finditer(" ".join(listed))] or [cell]

    def is_placeholder(self, value: str) -> bool:
        return value.partition("@")[0] in _NOBODY

    def _may_be_sentinel(self, value: str, tally: ValueTally) -> bool:
        return tally.exceeds(5, times=3)


def _parts(values: list[str]) -> Array:
    return strings([value.partition("@")[::2] for value in values])


def _owners(values: list[str]) -> Array:
    return strings([domain if mailbox in _OFFICES else mailbox.replace(".", "") for mailbox, domain in _parts(values)])


def _compare(mine: Array, theirs: Array) -> Array:
    mailboxes, domains = slips(mine[:, 0], theirs[:, 0]), slips(mine[:, 1], theirs[:, 1])
    # One person often keeps a mailbox's name at several providers, but every firm has an "info".
    is_personal = np.array([mailbox not in _OFFICES for mailbox in mine[:, 0]], bool)
    return np.asarray(mailboxes * np.where(is_personal, (1 + domains) / 2, domains))
