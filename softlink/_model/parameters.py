"""How partners differ in the fitted tables: in their words, and in their fields."""

from dataclasses import dataclass, replace

import numpy as np

from .._compare import Evidence
from .._compare.comparison import Chunks
from .._compare.evidence import Compared
from .._core.arrays import Array, starts_of
from ..fields import Address, Code, Person, Phone
from .field_parameters import FieldParameters, count_levels
from .token_errors import TokenErrorRates

GENERATION_STRESS = 4.0


@dataclass(frozen=True)
class MatchParameters:
    """How partners differ in the fitted tables."""

    words: tuple[TokenErrorRates, TokenErrorRates]
    fields: FieldParameters
    in_text: list[bool]
    codes: list[bool]  # The fields that are told apart by their markers alone, as codes and addresses are.
    people: list[bool]
    given: list[bool]  # Those of them that open with a given name.
    records: int  # Among which a partner is sought: the larger table's, or a lookup's reference. Not the empty ones.

    @classmethod
    def usual(cls, evidence: Evidence, chance: list[Array]) -> "MatchParameters":
        """Return the habits that are assumed before any link is known."""
        tables, plan = evidence.tables, evidence.tables.plan
        idle = np.array([fitted.is_idle for fitted in plan.fields])
        fields = FieldParameters([np.zeros(field.shape) for field in chance], chance, tables.spec.field_weights, idle)
        words = TokenErrorRates.none(len(idle))
        searched = [tables.right] if evidence.is_lookup else [tables.left, tables.right]
        records = max(int(np.count_nonzero(table.fingerprints)) for table in searched)
        codes = [isinstance(fitted.kind, Address | Code | Phone) for fitted in plan.fields]
        people = [isinstance(fitted.kind, Person) for fitted in plan.fields]
        given = [isinstance(fitted.kind, Person) and fitted.kind._has_given_name for fitted in plan.fields]
        return cls((words, words), fields, [fitted.in_text for fitted in plan.fields], codes, people, given, records)

    @property
    def stress(self) -> Array:
        """How much another marker counts in each field.

        A code alone is all that there is to go by, but among many fields a marker is just one more clue.
        The only marker of a person, such as "Jr", is there to tell relatives apart.
        """
        as_code = 2 * self.fields.weights**2
        return np.select([self.codes, self.people], [as_code, GENERATION_STRESS], self.fields.prominence)

    def learned(self, compared: Compared, beliefs: Array, one_table: bool) -> "MatchParameters":
        """Return the habits of some pairs, each counted as far as it is believed to be a link."""
        left, right, levels = _count(compared.chunks, beliefs)
        sides = [[left, right]] * 2 if one_table else [[left], [right]]
        links = [field.round(3) for field in levels]
        words = TokenErrorRates.total(sides[0]), TokenErrorRates.total(sides[1])
        return replace(self, words=words, fields=replace(self.fields, links=links))


def _count(chunks: Chunks, beliefs: Array) -> tuple[TokenErrorRates, TokenErrorRates, list[Array]]:
    by_chunk = np.split(beliefs, starts_of([chunk.size for chunk in chunks])[1:-1])
    left, right = (TokenErrorRates.seen([chunk.words[end] for chunk in chunks], by_chunk) for end in (0, 1))
    levels = zip(*map(count_levels, chunks, by_chunk), strict=True)
    return left, right, [np.sum(field, axis=0) for field in levels]
