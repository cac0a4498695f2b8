"""The match weight of a pair: what its two records say by themselves, given how partners differ in their tables."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from .._compare import Evidence
from .._compare.comparison import MISSING, Chunk, Chunks
from .._compare.evidence import Compared
from .._core.arrays import Array
from .._core.work import Work
from . import constants as const
from .interface import Weighed
from .name_field import with_moves
from .parameters import MatchParameters
from .terms import PAIR_TERMS, Terms, weighted_sum
from .token_errors import Outlook, WordSums, word_sums

_TINY, _SMALL = np.float32(1e-6), np.float32(1e-3)  # They keep a share of nothing defined.


class Seen(NamedTuple):
    """A chunk of pairs in the light of some parameters."""

    chunk: Chunk
    facts: Terms  # The `PAIR_TERMS`, and what else `Weighed` is made of.
    score: Array
    field_odds: list[Array]
    outlooks: list[Outlook]


Summary: TypeAlias = Callable[[Seen], list[Array] | Array]


def read(source: Evidence | Compared, parameters: MatchParameters, summary: Summary) -> Array:
    """Return the rows that a `summary` makes of what is seen in each pair."""
    return source.read(partial(_read_chunks, parameters, summary))


def _read_chunks(parameters: MatchParameters, summary: Summary, chunks: Chunks, work: Work) -> Array:
    sides = zip(parameters.words, chunks.first.words, strict=True)
    are_few = len(chunks) == 1  # As in a lookup, which need not go through all the words of its reference.
    outlooks = [seen.outlook(side.text, rarity, side.records if are_few else None) for seen, (side, rarity, _) in sides]
    return chunks.columns(lambda chunk: np.asarray(summary(_see(chunk, parameters, outlooks))), work)


def weigh_fields(
    source: Evidence | Compared, parameters: MatchParameters, coefficients: Mapping[str, float]
) -> Weighed:
    """Weigh each pair by the fields that the parameters heed."""
    return _unpacked(read(source, parameters, lambda seen: _packed(weigh_facts(seen.score, seen.facts, coefficients))))


def weigh(source: Evidence | Compared, parameters: MatchParameters, coefficients: Mapping[str, float]) -> Weighed:
    """Give each pair its match weight: by all fields and, where some links keep little else, by its name."""
    if not parameters.moved:
        return weigh_fields(source, parameters, coefficients)
    of_name = parameters.of_name()

    def both_ways(seen: Seen) -> Array:
        ways = seen, _see(seen.chunk, of_name, seen.outlooks)
        by_all, by_name = (weigh_facts(way.score, way.facts, coefficients) for way in ways)
        return _packed(with_moves(by_all, by_name, parameters))

    return _unpacked(read(source, parameters, both_ways))


def weigh_facts(score: Array, facts: Terms, coefficients: Mapping[str, float]) -> Weighed:
    """Sum up what is seen in some pairs."""
    return Weighed(
        score=score,
        weight=weighted_sum({name: facts[name] for name in PAIR_TERMS}, coefficients),
        cover=np.where(facts["rarity"] > 0, facts["fuller cover"], -const.NEUTRAL).astype(np.float32),
        rarity=facts["rarity"].astype(np.float32),
        siblings=facts["siblings"].astype(np.float32),
        namesakes=facts["namesakes"].astype(np.float32),
        twins=facts["twins"] > 0.5,
        same_words=(facts["lesser cover"] > const.WHOLE_COVER - const.NEUTRAL) & (facts["siblings"] < 0.5),
        equal=facts["equal"] > 0,
    )


def _packed(weighed: Weighed) -> Array:
    """Return a record for each pair, so that each part keeps its own narrow dtype."""
    return np.rec.fromarrays(weighed, names=Weighed._fields)  # type: ignore[no-any-return,call-overload]


def _unpacked(records: Array) -> Weighed:
    return Weighed(*(records[name].copy() for name in Weighed._fields))


def _see(chunk: Chunk, parameters: MatchParameters, outlooks: list[Outlook]) -> Seen:
    if parameters.by_name:
        chunk = _without_idle_fields(chunk, parameters)
    given, is_read = np.array(parameters.given), parameters.is_read
    sum_words = partial(word_sums, stress=parameters.stress, given=given, is_read=is_read)
    (mine, my_clashes), (theirs, their_clashes) = map(sum_words, chunk.words, outlooks)
    score = parameters.fields.score(chunk.similarities)
    odds = [parameters.fields.log_odds(chunk, field) for field in range(len(parameters.in_text))]
    likeness = np.clip(np.nan_to_num(score), 0, 1).astype(np.float32)
    covers = [_Cover.of(sums, likeness) for sums in (mine, theirs)]
    cosine, containment = chunk.trigrams
    has_words, rarity = mine.weight + theirs.weight > 0, np.minimum(mine.rarity, theirs.rarity)
    is_equal = np.minimum(cosine, likeness) > const.EQUAL_LIKENESS
    is_name = np.clip(const.NAME_RARITY - rarity, 0, 1) * has_words
    differences = _what_differs(mine, theirs, my_clashes & their_clashes != 0, is_name)
    # In a text as brief as "AUS", one letter is the whole difference.
    differences["siblings"] = np.maximum(differences["siblings"], _are_brief(chunk) & (mine.changes > 0))
    same_name = is_name * np.minimum(covers[0].met, covers[1].met) ** const.SIBLING_POWER
    facts = {
        "trigram containment": np.where(has_words, containment, likeness) - const.NEUTRAL,
        "equal": (is_equal | _equal_but_fillers(chunk, parameters, mine, theirs)).astype(np.float32),
        "rarity": rarity,
        **_what_is_shared(covers[0], covers[1], mine, theirs),
        **differences,
        "namesakes": np.maximum(same_name, differences["siblings"]) * _figures_clash(parameters, odds),
        **_what_fields_say(chunk, parameters, odds),
    }
    return Seen(chunk, facts, score, odds, outlooks)


def _without_idle_fields(chunk: Chunk, parameters: MatchParameters) -> Chunk:
    """The trigrams are those of whole records, so the name's similarity stands in for them."""
    idle, similarity = parameters.fields.idle, np.nan_to_num(chunk.similarities[parameters.name]).mean(axis=0)
    return replace(
        chunk,
        trigrams=np.array([similarity, similarity], np.float32),
        similarities=np.where(idle[:, None], np.nan, chunk.similarities),
        levels=[np.full_like(levels, MISSING) if idle[at] else levels for at, levels in enumerate(chunk.levels)],
    )


def _are_brief(chunk: Chunk) -> Array:
    """Mark the pairs in which each record is a single short word."""
    are_brief = np.ones(chunk.size, bool)
    for text, records, _ in (words.side for words in chunk.words):
        are_brief &= text.lengths[records] == 1
        words = text.ids[text.starts[records[are_brief]]]
        are_brief[are_brief] = text.letter_starts[words + 1] - text.letter_starts[words] <= const.BRIEF_WORD
    return are_brief


def _equal_but_fillers(chunk: Chunk, parameters: MatchParameters, mine: WordSums, theirs: WordSums) -> Array:
    """Mark the pairs in which one record only adds words such as a legal form or a title."""
    only_adds = (mine.changes + theirs.changes == 0) & ((mine.lost_fillers > 0) != (theirs.lost_fillers > 0))
    figures = chunk.similarities[~np.array(parameters.in_text)]
    return np.asarray(only_adds & ~(figures <= const.EQUAL_LIKENESS).any(axis=0))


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
    telling = np.minimum(np.minimum(mine.rarity, theirs.rarity) / const.TELLING_RARITY, 1)
    return {
        "fuller cover": fuller - const.NEUTRAL,
        "telling cover": fuller * telling - const.NEUTRAL,
        "lesser cover": np.minimum(a.met_of_all, b.met_of_all) - const.NEUTRAL,
        "twins": (np.minimum(a.explained, b.explained) > const.TWIN_COVER) * telling**2,
        "short forms": np.maximum(a.shortened, b.shortened) * np.minimum(a.explained, b.explained) ** 2,
        "shared marker": np.minimum(mine.rarest_marker, theirs.rarest_marker),
    }


def _what_differs(mine: WordSums, theirs: WordSums, clash: Array, is_name: Array) -> Terms:
    """Siblings, such as "Fund II" and "Fund III", are alike in all but a marker."""
    others = (
        (sums.met - sums.marker_met + _SMALL) / (sums.weight - sums.marker_weight + _SMALL) for sums in (mine, theirs)
    )
    else_alike = np.minimum(*others) ** const.SIBLING_POWER
    clash_cost = clash * np.minimum(mine.marker_cost, theirs.marker_cost)
    marker_cost = np.maximum(mine.marker_cost, theirs.marker_cost)
    # Names with other serial numbers are sequels. So is one with and one without, unless partners often lose theirs.
    both_numbered = np.minimum(mine.lost_serial, theirs.lost_serial)
    sequel = is_name * np.maximum(both_numbered, _plainness(np.maximum(mine.serial_cost, theirs.serial_cost)))
    # Any other marker that only one side has is less plain, unless it is a generation.
    plain = np.maximum(sequel, _plainness(np.maximum(clash_cost, marker_cost / const.GENERATION_STRESS)))
    plain = np.maximum(plain, const.ONE_SIDED * _plainness(marker_cost))
    return {
        "worst loss": np.maximum(mine.worst_cost, theirs.worst_cost) / const.COST_UNIT,
        "both leads lost": np.minimum(mine.lead_cost, theirs.lead_cost) / const.COST_UNIT,
        "only markers clash": else_alike * np.minimum(clash_cost / const.MARKER_COST, const.MOST_MARKERS),
        "siblings": else_alike * np.maximum(plain, np.minimum(mine.lost_sign, theirs.lost_sign) ** 2),
    }


def _figures_clash(parameters: MatchParameters, odds: list[Array]) -> Array:
    figures = zip(odds, parameters.fields.prominence, parameters.in_text, strict=True)
    cost = sum(np.maximum(-field, 0) * np.float32(weight) for field, weight, in_text in figures if not in_text)
    return _plainness(np.asarray(cost, np.float32))


def _plainness(cost: Array) -> Array:
    return np.asarray(np.clip((cost - const.USUAL_COST) / (const.PLAIN_COST - const.USUAL_COST), 0, 1))


def _what_fields_say(chunk: Chunk, parameters: MatchParameters, odds: list[Array]) -> Terms:
    """Figures, such as dates, places and amounts, have no words, so they speak only here."""
    weights, nothing = parameters.fields.weights, np.zeros(chunk.size, np.float32)
    best = np.fmax.reduce(chunk.similarities * (weights / weights.max())[:, None], axis=0, initial=0)
    figures = [field for field, in_text in zip(odds, parameters.in_text, strict=True) if not in_text]
    spread = np.float32(1 - weights @ weights)  # With one field, the words have said it all.
    counted_once = (
        field * np.float32(share) for field, share in zip(odds, parameters.fields.independence, strict=True)
    )
    margin = sum(counted_once, nothing) - np.float32(np.log(parameters.records + 1))
    against = sum((np.maximum(-field, 0) for field in figures), nothing)
    return {
        "best field": np.minimum(best, 1).astype(np.float32) - const.NEUTRAL,
        "field odds": spread * np.arcsinh(margin / const.COST_UNIT),
        "figures agree": np.log1p(sum((np.maximum(field, 0) for field in figures), nothing)),
        "figures disagree": np.minimum(against, const.MOST_COST) / const.COST_UNIT,
    }
