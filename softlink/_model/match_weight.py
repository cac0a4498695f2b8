"""The strength of a pair: what its two records say by themselves, given the habits of their tables."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from .._compare import Evidence
from .._compare.comparison import Chunk, Chunks
from .._compare.evidence import Compared
from .._core.arrays import Array
from .._core.work import Work
from .interface import Weighed
from .parameters import GENERATION_STRESS, MatchParameters
from .terms import REPEATED, Terms, weighted_sum
from .token_errors import Outlook, WordSums, word_sums

NEUTRAL = 0.5  # Likeness is counted from here, so that too little of it speaks against a pair.
_WHOLE, _EQUAL = 0.97, 0.999
_LONGEST_NAME = 3.0  # The rarity of all its words.
_TELLING = 1.5  # Words this rare, taken together, are seldom shared by chance.
_TWINS = 0.5
_PLAIN_COSTS = 0.8, 2.0  # Between these, a difference turns from a habit of partners into a plain contradiction.
_USUAL_MARKER_COST = 2.3
_ONE_SIDED = 0.4
_TINY = np.float32(1e-6)


class Seen(NamedTuple):
    """A chunk of pairs in the light of some habits."""

    chunk: Chunk
    terms: Terms
    score: Array
    field_odds: list[Array]


Summary: TypeAlias = Callable[[Seen], list[Array] | Array]


def read(source: Evidence | Compared, habits: MatchParameters, summary: Summary) -> Array:
    """Return the rows that a `summary` makes of what is seen in each pair."""
    return source.read(partial(_read_chunks, habits, summary))


def _read_chunks(habits: MatchParameters, summary: Summary, chunks: Chunks, work: Work) -> Array:
    sides = zip(habits.words, chunks.first.words, strict=True)
    outlooks = [seen.outlook(words.side.text, words.rarity) for seen, words in sides]
    return chunks.columns(lambda chunk: np.asarray(summary(_see(chunk, habits, outlooks))), work)


def weigh(source: Evidence | Compared, habits: MatchParameters, coefficients: Mapping[str, float]) -> Weighed:
    """Weigh each pair."""
    found = read(source, habits, partial(_weighed, coefficients))
    return Weighed(*(found[name].copy() for name in Weighed._fields))


def weighed_terms(score: Array, terms: Terms, coefficients: Mapping[str, float]) -> Weighed:
    """Sum up the terms of some pairs."""
    cover, siblings, namesakes, sequels = (terms[name].astype(np.float32) for name in (*REPEATED, "sequels"))
    twins, equal = terms["twins"] > _TWINS, terms["equal"] > 0
    return Weighed(score, weighted_sum(terms, coefficients), cover, siblings, namesakes, sequels, twins, equal)


def _weighed(coefficients: Mapping[str, float], seen: Seen) -> Array:
    """Return a record for each pair, so that each part keeps its own narrow dtype."""
    weighed = weighed_terms(seen.score, seen.terms, coefficients)
    return np.rec.fromarrays(weighed, names=Weighed._fields)  # type: ignore[no-any-return,call-overload]


def _see(chunk: Chunk, habits: MatchParameters, outlooks: list[Outlook]) -> Seen:
    sum_words = partial(word_sums, stress=habits.stress, given=np.array(habits.given))
    (mine, my_clashes), (theirs, their_clashes) = map(sum_words, chunk.words, outlooks)
    score = habits.fields.score(chunk.similarities)
    odds = [habits.fields.log_odds(chunk, field) for field in range(len(habits.in_text))]
    likeness = np.clip(np.nan_to_num(score), 0, 1).astype(np.float32)
    covers = [_Cover.of(sums, likeness) for sums in (mine, theirs)]
    cosine, containment = chunk.trigrams
    has_words = mine.weight + theirs.weight > 0
    is_equal = ((cosine > _EQUAL) & (likeness > _EQUAL)) | _equal_but_fillers(chunk, habits, mine, theirs)
    # Words that are rarer, taken together, than those of a name are not shared by chance.
    is_name = np.clip(_LONGEST_NAME - np.minimum(mine.rarity, theirs.rarity), 0, 1) * has_words
    differences = _what_differs(mine, theirs, my_clashes & their_clashes != 0, is_name)
    same_name = is_name * np.minimum(covers[0].met, covers[1].met) ** 3
    terms = {
        "trigram cosine": np.where(has_words, cosine, likeness) - NEUTRAL,
        "trigram containment": np.where(has_words, containment, likeness) - NEUTRAL,
        "equal": is_equal.astype(np.float32),
        **_what_is_shared(covers[0], covers[1], mine, theirs),
        **differences,
        "namesakes": np.maximum(same_name, differences["siblings"]) * _figures_clash(habits, odds),
        **_what_fields_say(chunk, habits, likeness, odds),
    }
    return Seen(chunk, terms, score, odds)


def _equal_but_fillers(chunk: Chunk, habits: MatchParameters, mine: WordSums, theirs: WordSums) -> Array:
    """Mark the pairs in which one record only adds words such as a legal form or a title."""
    only_adds = (mine.changes + theirs.changes == 0) & ((mine.lost_fillers > 0) != (theirs.lost_fillers > 0))
    figures = chunk.similarities[~np.array(habits.in_text)]
    return np.asarray(only_adds & ~(figures <= _EQUAL).any(axis=0))


class _Cover(NamedTuple):
    """Shares of one record's words, by weight."""

    met: Array
    met_of_all: Array  # Also of those whose field the other record lacks.
    explained: Array
    shortened: Array

    @classmethod
    def of(cls, sums: WordSums, fallback: Array) -> "_Cover":
        """Where no word can be compared, as with dates alone, the fields' likeness is the `fallback`."""
        weight, nothing = np.maximum(sums.weight, _TINY), (sums.weight == 0) * fallback
        met_of_all = sums.met / (weight + sums.absent) + nothing * (sums.absent == 0)
        return cls(sums.met / weight + nothing, met_of_all, sums.explained / weight + nothing, sums.shortened / weight)


def _what_is_shared(a: _Cover, b: _Cover, mine: WordSums, theirs: WordSums) -> Terms:
    fuller = np.maximum(a.met, b.met)
    telling = np.minimum(np.minimum(mine.rarity, theirs.rarity) / _TELLING, 1)
    return {
        "fuller cover": fuller - NEUTRAL,
        "telling cover": fuller * telling - NEUTRAL,
        "lesser cover": np.minimum(a.met_of_all, b.met_of_all) - NEUTRAL,
        "all words met": (np.maximum(a.explained, b.explained) > _WHOLE).astype(np.float32),
        "twins": (np.minimum(a.explained, b.explained) > _WHOLE) * telling**2,
        "short forms": np.maximum(a.shortened, b.shortened) * np.minimum(a.explained, b.explained) ** 2,
        "shared marker": np.minimum(mine.rarest_marker, theirs.rarest_marker),
    }


def _what_differs(mine: WordSums, theirs: WordSums, clash: Array, is_name: Array) -> Terms:
    """Siblings, such as "Fund II" and "Fund III", are alike in all but a marker."""
    others = (
        (sums.met - sums.marker_met + 1e-3) / (sums.weight - sums.marker_weight + 1e-3) for sums in (mine, theirs)
    )
    else_alike = np.minimum(*others)
    else_alike *= else_alike * else_alike
    clash_cost = clash * np.minimum(mine.marker_cost, theirs.marker_cost)
    marker_cost = np.maximum(mine.marker_cost, theirs.marker_cost)
    # Names with other serial numbers are sequels. So is one with and one without, unless partners often lose theirs.
    both_numbered = np.minimum(mine.lost_serial, theirs.lost_serial)
    sequel = is_name * np.maximum(both_numbered, _plainness(np.maximum(mine.serial_cost, theirs.serial_cost)))
    # Any other marker that only one side has is less plain, unless it is a generation.
    plain = np.maximum(sequel, _plainness(np.maximum(clash_cost, marker_cost / GENERATION_STRESS)))
    plain = np.maximum(plain, _ONE_SIDED * _plainness(marker_cost))
    return {
        "worst loss": np.maximum(mine.worst_cost, theirs.worst_cost) / 3,
        "both leads lost": np.minimum(mine.lead_cost, theirs.lead_cost) / 3,
        "a lead lost": np.maximum(mine.lead_cost, theirs.lead_cost) / 3,
        "marker clash": np.log1p(clash_cost),
        "only markers clash": else_alike * np.minimum(clash_cost / _USUAL_MARKER_COST, 4),
        "sequels": else_alike * sequel,
        "siblings": else_alike * np.maximum(plain, np.minimum(mine.lost_sign, theirs.lost_sign) ** 2),
    }


def _figures_clash(habits: MatchParameters, odds: list[Array]) -> Array:
    figures = zip(odds, habits.fields.prominence, habits.in_text, strict=True)
    cost = sum(np.maximum(-field, 0) * np.float32(weight) for field, weight, in_text in figures if not in_text)
    return _plainness(np.asarray(cost, np.float32))


def _plainness(cost: Array) -> Array:
    usual, plain = _PLAIN_COSTS
    return np.asarray(np.clip((cost - usual) / (plain - usual), 0, 1))


def _what_fields_say(chunk: Chunk, habits: MatchParameters, likeness: Array, odds: list[Array]) -> Terms:
    """Figures, such as dates, places and amounts, have no words, so they speak only here."""
    weights, nothing = habits.fields.weights, np.zeros(chunk.size, np.float32)
    best = np.fmax.reduce(chunk.similarities * (weights / weights.max())[:, None], axis=0, initial=0)
    figures = [field for field, in_text in zip(odds, habits.in_text, strict=True) if not in_text]
    spread = np.float32(1 - weights @ weights)  # With one field, the words have said it all.
    margin = sum(odds, nothing) - np.float32(np.log(habits.records + 1))
    return {
        "score": likeness - NEUTRAL,
        "best field": np.minimum(best, 1).astype(np.float32) - NEUTRAL,
        "field odds": spread * np.arcsinh(margin / 3),
        "figures agree": np.log1p(sum((np.maximum(field, 0) for field in figures), nothing)),
        "figures disagree": np.minimum(sum((np.maximum(-field, 0) for field in figures), nothing), 8) / 3,
    }
