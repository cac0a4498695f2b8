"""How partners differ in the fitted tables: in their words, and in their fields."""

from dataclasses import dataclass, replace

import numpy as np

from .._compare import Evidence
from .._compare.comparison import Chunks
from .._compare.evidence import Compared
from .._core.arrays import Array, starts_of
from ..fields import Address, Code, Company, Person, Phone, Text
from . import constants as const
from .field_parameters import FieldParameters, count_levels, independence_of
from .token_errors import TokenErrorRates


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
    name: list[int]  # The first field that may be a name, if any. A person's may have several.
    moved: float = 0.0  # The share of links that keep little but that.
    by_name: bool = False  # Whether the words of all other fields are left out.

    @classmethod
    def usual(cls, evidence: Evidence, chance: list[Array]) -> "MatchParameters":
        """Return the parameters that are assumed before any link is known."""
        tables, plan = evidence.tables, evidence.tables.plan
        idle = np.array([fitted.is_idle for fitted in plan.fields])
        links = [np.zeros(field.shape) for field in chance]
        fields = FieldParameters(links, chance, tables.spec.field_weights, idle, np.ones(len(idle)))
        words = TokenErrorRates.none(len(idle))
        records = tables.counts.records[-1] if evidence.is_lookup else max(tables.counts.records)
        codes = [isinstance(fitted.kind, Address | Code | Phone) for fitted in plan.fields]
        people = [isinstance(fitted.kind, Person) for fitted in plan.fields]
        given = [isinstance(fitted.kind, Person) and fitted.kind._has_given_name for fitted in plan.fields]
        in_text = [fitted.in_text for fitted in plan.fields]
        names = [at for at, one in enumerate(plan.fields) if isinstance(one.kind, Text | Company | Person)]
        names = [at for at in names if in_text[at] and not idle[at]]
        name = [at for at in names if at == names[0] or (people[at] and people[names[0]])]
        return cls((words, words), fields, in_text, codes, people, given, records, name)

    @property
    def movable(self) -> list[int]:
        """The fields that may all change while the name stays. Figures never do, nor what the user gave weights."""
        if not self.name or self.fields.chosen is not None:
            return []
        return [at for at in np.flatnonzero(self.in_text & ~self.fields.idle).tolist() if at not in self.name]

    def of_name(self) -> "MatchParameters":
        """Return the parameters that leave the movable fields out."""
        idle = self.fields.idle.copy()
        idle[self.movable] = True
        return replace(self, fields=replace(self.fields, idle=idle), by_name=True)

    @property
    def is_read(self) -> Array:
        """Mark the fields whose words count."""
        return np.asarray(np.isin(np.arange(len(self.in_text)), self.name) | (not self.by_name))

    def within_table(self) -> "MatchParameters":
        """Return the parameters for two rows of one table, of whose differences links between two say nothing."""
        usual = TokenErrorRates.none(len(self.in_text))
        return replace(self, words=(usual, usual))

    @property
    def stress(self) -> Array:
        """How much another marker counts in each field.

        A code alone is all that there is to go by, but among many fields a marker is just one more clue.
        The only marker of a person, such as "Jr", is there to tell relatives apart.
        """
        as_code = 2 * self.fields.weights**2
        return np.select([self.codes, self.people], [as_code, const.GENERATION_STRESS], self.fields.prominence)

    def learned(self, compared: Compared, beliefs: Array, one_table: bool) -> "MatchParameters":
        """Return the parameters of some pairs, each counted as far as it is believed to be a link."""
        left, right, levels = _count(compared.chunks, beliefs)
        sides = [[left, right]] * 2 if one_table else [[left], [right]]
        links = [field.round(3) for field in levels]
        words = TokenErrorRates.total(sides[0]), TokenErrorRates.total(sides[1])
        independence = independence_of(first_levels(compared.chunks)[:, beliefs > 0], beliefs[beliefs > 0])
        return replace(self, words=words, fields=replace(self.fields, links=links, independence=independence))


def first_levels(chunks: Chunks) -> Array:
    """Return a row for each field: the level of each pair by the field's main measure."""
    return np.hstack([[field[0] for field in chunk.levels] for chunk in chunks])


def _count(chunks: Chunks, beliefs: Array) -> tuple[TokenErrorRates, TokenErrorRates, list[Array]]:
    by_chunk = np.split(beliefs, starts_of([chunk.size for chunk in chunks])[1:-1])
    left, right = (TokenErrorRates.seen([chunk.words[end] for chunk in chunks], by_chunk) for end in (0, 1))
    levels = zip(*map(count_levels, chunks, by_chunk), strict=True)
    return left, right, [np.sum(field, axis=0) for field in levels]
