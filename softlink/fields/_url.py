"""Web addresses."""

import re
from urllib.parse import unquote

import numpy as np

from .._core.arrays import Array
from .._core.cells import Column
from .._core.normalize import normalize
from .._core.spelling import Spelling
from ..measures import Measure
from ._field import Canonical, ValueTally
from ._measures import TWO_SLIPS, WholeValue, slips, strings
from ._words import tokenize

# `urlsplit` would need a scheme, and refuses some typing slips.
_PARTS = re.compile(
    r"(?:[a-z]*:?//)?(?:[^/@?#]*@)?(?:www\d?\.)?(?P<host>[^/?#]*?)\.?(?::80|:443)?"
    r"(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?"
)
_DEFAULT_PAGE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?)$")
_TRACKING = re.compile(r"utm_|(?:gclid|fbclid|msclkid|mc_cid|mc_eid)=")
_SUFFIX = re.compile(r"(?:\.(?:co|com|org|net|ac|gov|edu))?\.[^.]*$")
_LIKE_ADDRESS = re.compile(r"\w\.\w|//")
_HOST_END = re.compile(r"(?=[/?#])|$")
# On these sites the first step of the path says whose page it is.
_SHARED_SITES = frozenset(
    f"{site}.com" for site in "facebook instagram twitter x linkedin youtube tiktok github medium etsy yelp".split()
)


class Url(Canonical):
    """A web address. The scheme, "www", a last slash, an anchor and tracking parameters do not matter.

    The host identifies the owner, but for sites such as Facebook, where the path does.

    Parameters
    ----------
    *columns, name, right_on
        As for `Field`. One column.

    Examples
    --------
    >>> Url("site").read("https://www.Example.org/shop/?utm_source=mail#top")
    'example.org/shop'
    """

    _most_columns = 1
    _misfit = "is not a web address. Use Text for this column"

    def read(self, *cells: str) -> str:
        text = "".join(normalize(cells[0]).casefold().split())
        parts = _PARTS.fullmatch(text)
        if parts is None or not any(map(str.isalnum, text)):
            return ""
        path = _DEFAULT_PAGE.sub("", normalize(unquote(parts["path"] or "")).casefold()).rstrip("/").replace(" ", "")
        query = "&".join(
            sorted(item for item in (parts["query"] or "").split("&") if item and not _TRACKING.match(item))
        )
        # An anchor that starts as a path does is a page of its own.
        page = parts["fragment"].strip("!/") if (parts["fragment"] or "").startswith(("/", "!")) else ""
        return parts["host"] + path + (query and f"?{query}") + (page and f"#{page}")

    def words(self, value: str) -> list[str]:
        host, page = _split(value)
        return tokenize(f"{_SUFFIX.sub('', host) or host} {page}")

    def measure(self) -> Measure:
        return WholeValue(_parts, _compare)

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"owner": WholeValue(_owners, slips)}

    @staticmethod
    def _admits(cell: str) -> bool:
        return bool(_LIKE_ADDRESS.search(cell))

    def _may_be_sentinel(self, value: str, tally: ValueTally) -> bool:
        return tally.exceeds(5, times=3)

    def _spelled(self, cells: Column, spelling: Spelling) -> Column:
        return cells


def _split(value: str) -> list[str]:
    return _HOST_END.split(value, maxsplit=1)


def _parts(values: list[str]) -> Array:
    """Return the owner of each address, and the page."""
    return strings([(host + page, "") if host in _SHARED_SITES else (host, page) for host, page in map(_split, values)])


def _owners(values: list[str]) -> Array:
    return _parts(values)[:, 0]


def _compare(mine: Array, theirs: Array) -> Array:
    # Another page of one site is still more alike than the same page of another.
    pages = np.maximum(slips(mine[:, 1], theirs[:, 1]), TWO_SLIPS)
    return np.asarray(slips(mine[:, 0], theirs[:, 0]) * pages)
