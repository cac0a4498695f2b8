"""What is known about each candidate pair before anything is decided."""

from dataclasses import dataclass, replace
from functools import cached_property

from .._prepare import Mode
from .._runtime.arrays import Array

# Signals from the two records as wholes, whatever column each word stands in.
SIGNALS = (
    "soft cosine",  # Soft cardinality's coefficients.
    "soft containment",
    "trigram cosine",  # The same from character trigrams, which see through split and joined words.
    "trigram containment",
    "shared rarity",  # How much rare text the records share, against what would single out one row.
    "number clash",  # The share of numbers and codes that differ on both sides.
    "word clash",  # The share of words that met nothing, in the record with fewer of them.
    "lead clash",  # Whether neither record has the other's first word.
    "only typos",  # The soft cosine if every word met one and no number clashes, else 0.
)


@dataclass(frozen=True)
class Evidence:
    """Candidate pairs of distinct records, sorted by `i` and then `j`."""

    i: Array
    j: Array
    signals: Array  # One row for each of `SIGNALS`.
    similarities: Array  # One row for each field; NaN where a value is missing.
    chance: Array  # The similarities of some pairs drawn at random.
    commonness: tuple[Array, Array]  # For each field and record, the share of rows with its rarest token.
    sizes: tuple[int, int]  # Records on each side.
    filled: tuple[int, int]  # Those of them that are not blank.
    one_table: bool
    mode: Mode
    exhaustive: bool  # Whether the pairs are not just each record's nearest.

    @property
    def several_fields(self) -> bool:
        """Whether more than one field is compared."""
        return len(self.similarities) > 1

    def signal(self, name: str) -> Array:
        """Return one of `SIGNALS`."""
        values: Array = self.signals[SIGNALS.index(name)]
        return values

    def take(self, at: Array) -> "Evidence":
        """Keep some of the pairs."""
        signals, similarities = self.signals[:, at], self.similarities[:, at]
        return replace(self, i=self.i[at], j=self.j[at], signals=signals, similarities=similarities)

    @cached_property
    def likeness(self) -> Array:
        """A first impression of each pair, from 0 to 1, that needs nothing learned."""
        mean: Array = (self.signal("soft cosine") + self.signal("trigram cosine")) / 2
        return mean
