"""Countries, and their states and provinces."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from rapidfuzz import distance, process

from .._core.arrays import Array
from .._core.tokens import Bags, Frequencies, text_hashes
from .._core.work import Work
from ..measures import Measure
from ..measures._measure import Lookup
from ..measures._soft import SoftSets
from ._field import Boxes, Limit
from ._lists import word_table
from ._measures import CanonicalWords
from ._profile import ColumnProfile
from ._text import Text
from ._words import split_words

_WORLD = ""  # In place of a country, for the countries themselves.
_SKIPPED, _SHORTEST_MISTYPED = frozenset({"the", "of"}), 8
_REMARK = re.compile(r" [\[(].*")
_LONGEST_CODE, _LONGEST_NAME = 3, 60
# A column holds regions if this share of its values name one, or if nearly all of a few are codes.
_NAMED_SHARE, _CODED_SHARE, _FEWEST_CODES = 0.6, 0.8, 5


class Region(Text):
    """A country, or a state or province of one, by its name or its code in ISO 3166.

    Two different known regions are not alike, however they are spelled. Where this is the only field, they never link.
    Any other value is compared as `Text`.

    Parameters
    ----------
    country : str, optional
        The country whose regions the column holds, such as "US". Default: the column holds countries.

    Examples
    --------
    >>> Region("country").read("U.S.A."), Region("state", country="US").read("TX")
    ('united states', 'texas')
    """

    def __init__(
        self,
        *columns: Hashable,
        country: Any = None,
        name: Hashable = None,
        right_on: Any = None,
        min_score: float | None = None,
    ) -> None:
        super().__init__(*columns, name=name, right_on=right_on, min_score=min_score)
        if country is not None and (not isinstance(country, str) or not country or country not in _regions()):
            raise ValueError(
                f"Region({self.name!r}): country={country!r} must be a code of two capitals, such as 'US'."
            )
        self.country = country

    def read(self, *cells: str) -> str:
        known, key = _regions()[self.country or _WORLD], _key(" ".join(cells))
        if key not in known and len(key) >= _SHORTEST_MISTYPED:
            # A slip in "Great Britain" would be far from "united kingdom". One in that name itself stays near.
            near = process.extractOne(key, list(known), scorer=distance.OSA.distance, score_cutoff=1)
            key = near[0] if near and near[0] != _key(known[near[0]]) else key
        return known.get(key) or super().read(*cells)

    def measure(self) -> Measure:
        return _UnlessKnown(_names(self.country or _WORLD))

    @property
    def _limit_if_alone(self) -> Limit:
        def places(values: list[str]) -> Boxes:
            numbers = _numbers(values, _names(self.country or _WORLD))[:, None]
            return numbers, numbers

        return Limit(f"the same known region in {self.name!r}", 0.5, places)


@dataclass(frozen=True)
class _NumberedSets(SoftSets):
    numbers: Array


class _UnlessKnown(CanonicalWords):
    """Soft cardinality, but 0 for two different known names."""

    def __init__(self, known: frozenset[str]) -> None:
        super().__init__()
        self._known = {" ".join(sorted(set(name.split()))) for name in known}

    def _encode(self, bags: Bags, frequencies: Frequencies, work: Work) -> SoftSets:
        values = [
            " ".join(sorted(bags.tokens[word] for word in ids)) for ids in np.split(bags.ids, bags.starts[1:])[:-1]
        ]
        return _NumberedSets(**vars(super()._encode(bags, frequencies, work)), numbers=_numbers(values, self._known))

    def _scorer(self, left: Any, right: Any, i: Array, j: Array, work: Work) -> Lookup:
        score = super()._scorer(left, right, i, j, work)
        return lambda a, b: np.where(np.abs(left.numbers[a] - right.numbers[b]) > 0, 0, score(a, b))


def _numbers(values: list[str], known: set[str] | frozenset[str]) -> Array:
    """Return a number of its own for each known name, and NaN for any other."""
    return np.where([value in known for value in values], text_hashes(values) % 2**40, np.nan)


def region_of(columns: Sequence[ColumnProfile]) -> Region | None:
    """Return the field for a column in each table, if most of their values are regions of one country or countries."""
    if not all(
        column.mostly(lambda cell: len(cell) < _LONGEST_NAME and _key(cell) in _scopes(), 0.5) for column in columns
    ):
        return None
    keys = [list(map(_key, column.values)) for column in columns]
    found = Counter(scope for own in keys for key in own for scope in _scopes().get(key, ()))
    scope = min(found, key=lambda scope: (-found[scope], scope), default=_WORLD)
    for own in keys:
        known = [key for key in own if key in _regions()[scope]]
        has_names = any(len(key) > _LONGEST_CODE for key in known)
        if len(known) >= (_NAMED_SHARE * len(own) if has_names else max(_CODED_SHARE * len(own), _FEWEST_CODES)):
            return Region(None, country=scope or None)
    return None


def _key(name: str) -> str:
    """Return what all spellings of a name or a code have in common."""
    return "".join("st" if word == "saint" else word for word in split_words(name) if word not in _SKIPPED)


@cache
def _regions() -> dict[str, dict[str, str]]:
    """Return, for each country and for the world, the usual name of each region by the keys of its names and codes."""
    found: dict[str, dict[str, str]] = {}
    for scope, names in _listed():
        # "Korea, Republic of" is also written the other way round.
        keys = map(_key, [*names, *(" ".join(reversed(name.split(","))) for name in names if "," in name)])
        found.setdefault(scope, {}).update(dict.fromkeys(filter(None, keys), " ".join(split_words(names[0]))))
    return found


def _listed() -> Iterator[tuple[str, list[str]]]:
    import pycountry

    everyday = word_table("regions", "countries")
    for country in map(dict, pycountry.countries):
        official = [country[name] for name in ("common_name", "name", "official_name") if name in country]
        codes = country["alpha_2"], country["alpha_3"]
        yield _WORLD, [*filter(None, everyday.get(codes[0], "").split(",")), *official, *codes]
    for region in pycountry.subdivisions:
        scope, code = region.code.split("-")
        yield scope, [_REMARK.sub("", region.name), *([code, region.code] if len(code) > 1 and code.isalpha() else [])]


@cache
def _scopes() -> dict[str, list[str]]:
    """Return, for each key, the countries that have such a region."""
    found: dict[str, list[str]] = {}
    for scope, known in _regions().items():
        for key in known:
            found.setdefault(key, []).append(scope)
    return found


@cache
def _names(scope: str) -> frozenset[str]:
    return frozenset(_regions()[scope].values())
