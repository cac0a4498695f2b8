"""The limits on links."""

from dataclasses import dataclass

from .._core.pairs import EXCLUSIVE, Exclusive


@dataclass(frozen=True)
class LinkLimits:
    """How good a link must be, and how many a row may have. By default the model decides."""

    relationship: str = "auto"  # Or a key of `EXCLUSIVE`.
    top_k: int | None = None
    min_probability: float | None = None
    min_score: float | None = None
    one_per_source: bool = False  # Whether the tables have a `one_per` column.
    merge_previous: bool = False  # Whether earlier entities may merge.
    as_written: tuple[str, ...] = ()  # The limits on partners in the user's own words, for messages.

    @property
    def stated(self) -> Exclusive | None:
        """The relationship, unless it is left to the model."""
        return EXCLUSIVE.get(self.relationship)

    @property
    def exclusive(self) -> Exclusive:
        """Whether a left row, and whether a right row, may have only one partner."""
        return self.stated or (False, False)
