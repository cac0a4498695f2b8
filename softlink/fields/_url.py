"""Web addresses."""

import re
from contextlib import suppress
from urllib.parse import unquote

import numpy as np

from .._core.arrays import Array
from .._core.spelling import mended
from .._core.tokens import Tokenizer, normalize
from ..measures import Measure
from ._field import Canonical, ValueTally
from ._lists import word_set
from ._measures import TWO_SLIPS, WholeValue, slips, strings
from ._words import Role, tokenize

# `urlsplit` would need a scheme, and refuses some typing slips.
_PARTS = re.compile(
    r"(?:[a-z]*:?//)?(?:[^/@?#]*@)?(?:www\d?\.)?(?P<host>[^/?#]*?)\.?(?::80|:443)?"
    r"(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.IGNORECASE,
)
_DEFAULT_PAGE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?)$", re.IGNORECASE)
_TRACKING = re.compile(r"utm_|(?:gclid|fbclid|msclkid|mc_cid|mc_eid)=", re.IGNORECASE)
_SUFFIX = re.compile(r"(?:\.(?:co|com|org|net|ac|gov|edu))?\.[^.]*$")
_LIKE_ADDRESS = re.compile(r"\w\.\w|//")
_HOST_END = re.compile(r"(?=[/?#])|$")
_BREAK = re.compile(
    r"[;,|\s]+(?=https?://|www\.)|(?:[;,] |[|\n]| / )\s*(?=[\w-]+\.\w)|[;,](?=[\w-]+\.[a-z]{2}[^?=]*$)", re.IGNORECASE
)
_PUNYCODE = "xn--"
_cased_words = Tokenizer(lowercase=False)
_SHARED_SITES = word_set("internet", "shared_sites")


class Url(Canonical):
    """A web address. The scheme, "www", a last slash, an anchor and tracking parameters do not matter.

    The host identifies the owner, with its subdomains, but for sites such as Facebook, where the path does.
    The path keeps its case. A cell may list several. It takes one column.

    Examples
    --------
    >>> Url("site").read("https://www.Example.org/shop/?utm_source=mail#top")
    'example.org/shop'
    """

    holds = "url"
    _reads_as_written = True
    _most_columns = 1
    _may_be_several = _BREAK
    _misfit = "is not a web address. Use Text for this column"

    def read(self, *cells: str) -> str:
        text = "".join(normalize(cells[0]).split())
        parts = _PARTS.fullmatch(text)
        if parts is None or not any(map(str.isalnum, text)):
            return ""
        host = ".".join(map(_decoded, parts["host"].casefold().split(".")))
        path = _DEFAULT_PAGE.sub("", normalize(unquote(parts["path"] or ""))).rstrip("/").replace(" ", "")
        path = path.casefold() if host in _SHARED_SITES else path
        query = "&".join(
            sorted(item for item in (parts["query"] or "").split("&") if item and not _TRACKING.match(item))
        )
        # An anchor that starts as a path does is a page of its own.
        page = parts["fragment"].strip("!/") if (parts["fragment"] or "").startswith(("/", "!")) else ""
        return host + path + (query and f"?{query}") + (page and f"#{page}")

    def words(self, value: str) -> list[str]:
        host, page = _host_and_page(value)
        return tokenize(_SUFFIX.sub("", host) or host) + _cased_words(page)

    def role(self, word: str) -> Role:
        return Role.MARKER  # Any other letter leads to another place.

    def measure(self) -> Measure:
        return WholeValue(_parts, _compare)

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"owner": WholeValue(_parts, _same_owner)}

    @staticmethod
    def _admits(cell: str) -> bool:
        return bool(_LIKE_ADDRESS.search(cell))

    def split(self, cell: str) -> list[str]:
        return [piece for piece in _BREAK.split(cell) if piece.strip()] or [cell]

    def _may_be_sentinel(self, value: str, tally: ValueTally) -> bool:
        return tally.exceeds(5, times=3)


def _decoded(label: str) -> str:
    """Write a part of a host in its own letters."""
    if label.startswith(_PUNYCODE):
        with suppress(UnicodeError):
            return normalize(mended(label.removeprefix(_PUNYCODE).encode().decode("punycode")))
    return label


def _host_and_page(value: str) -> list[str]:
    return _HOST_END.split(value, maxsplit=1)


def _parts(values: list[str]) -> Array:
    """Return the owner of each address, the domain that it belongs to, and the page."""
    return strings(
        [
            (page, host, "") if host in _SHARED_SITES else (*host.partition(".")[::2], page)
            for host, page in map(_host_and_page, values)
        ]
    )


def _same_owner(mine: Array, theirs: Array) -> Array:
    """However long the domain that two hosts share, it does not make their own names more alike."""
    scores = slips(mine[:, 0], theirs[:, 0]) * np.maximum(slips(mine[:, 1], theirs[:, 1]), TWO_SLIPS)
    is_within = (mine[:, 1] == theirs[:, 0] + "." + theirs[:, 1]) | (theirs[:, 1] == mine[:, 0] + "." + mine[:, 1])
    return np.where(is_within, TWO_SLIPS, scores)


def _compare(mine: Array, theirs: Array) -> Array:
    # Another page of one site is still more alike than the same page of another.
    return np.asarray(_same_owner(mine, theirs) * np.maximum(slips(mine[:, 2], theirs[:, 2]), TWO_SLIPS))
