"""Find codes and figures that are noise, such as an id that each table made up for itself.

Such a field says nothing, but it crowds the search and makes equal rows look different. It is
known by the pairs that the other fields single out: in those it is no more alike than by chance.
Long texts are noise too, if they describe each row rather than the thing that many rows name.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, owners, ranges
from .._core.warn import warn
from .._core.work import Work
from .._preprocess import Plan
from ..fields import Code, Date, Number, Role, Text
from ..fields._fitted import FittedField
from .comparison import CLOSE, EQUAL, LEVEL_EDGES, MISSING, AlignedWords, Chunk, Chunks
from .evidence import Evidence, Sample
from .rivals import Graph
from .token_alignment import FULL_LIKENESS, OUTCOME_BITS

# The other fields single out a pair if it is this alike, and so far ahead of the next at one of its ends.
_ALIKE, _AHEAD = 0.6, 0.1
_LESS_ALIKE, _FAR_AHEAD = 0.4, 0.25
_FEWEST_PAIRS = 20
_ERRORS = 3.5  # A field must beat chance by so many standard errors, and by these shares of pairs and of levels.
_LEAST_GAIN, _LEAST_LEVELS = 0.01, 0.25
_AGREES, _SAME = LEVEL_EDGES[-2:]
_HARDLY_EVER = 0.1
_MANY_REPEATS, _MOST_ROWS = 2, 0.5
_LONG_TEXT = 7  # More words than an address has.


class _Bar(NamedTuple):
    """The share of records that must be singled out and, in one table, how rare their shared words must be."""

    share: float
    rarity: float


# Namesakes are alike in all but the field that tells them apart, so it takes many pairs to call a field noise.
_USUAL_BAR = _Bar(share=0.25, rarity=1.4)
# It takes fewer for a code that next to no two rows share, since that could link nothing.
_BAR_FOR_IDS, _STRAY_EQUALS = _Bar(share=0.03, rarity=0.7), 0.005


def noisy_fields(evidence: Evidence) -> list[int]:
    """Return the fields to leave out."""
    sample, active = evidence.sample, _active(evidence.tables.plan)
    if sample is None or len(active) < 2 or len(sample.at) < _FEWEST_PAIRS:
        return []
    random = _random_fields(evidence, sample, active)
    descriptions = _descriptions(evidence, sample, [at for at in active if at not in random])
    if descriptions and not random:  # They may have hidden the pairs that give a random field away.
        random = _random_fields(evidence, sample, [at for at in active if at not in descriptions])
    return random + descriptions


def warn_of_noise(names: list[Hashable]) -> None:
    """Name the fields that are left out because they do not go with the others."""
    warn(
        f"softlink left out {', '.join(map(repr, names))}: rows that are alike in the other columns hardly ever "
        "agree on it. If rows that differ in it are different things, name it in must_agree, "
        "or give it a weight. Otherwise leave it out of on."
    )


def suspects(plan: Plan) -> list[int]:
    """Return the codes and figures that could be noise, provided that another field is left to go by."""
    active = _active(plan)
    found = [at for at in active if _may_be_noise(plan.fields[at])]
    return found if len(found) < len(active) else []


def _active(plan: Plan) -> list[int]:
    return [at for at, fitted in enumerate(plan.fields) if not fitted.is_idle and fitted.weight != 0]


def _descriptions(evidence: Evidence, sample: Sample, active: list[int]) -> list[int]:
    """Return the long texts that hardly ever agree, where most rows of one table repeat a name in the first field."""
    plan, name = evidence.tables.plan.fields, active[0]
    texts = [at for at in active[1:] if isinstance(plan[at].kind, Text) and plan[at].weight is None]
    if not evidence.one_table or not texts:
        return []
    similarities, lengths = np.split(sample.compared.read(_similarities_and_lengths), 2)
    same_name = (similarities[name] > _SAME) & (lengths[name] > 1)
    graph = Graph.of(evidence, only_sample=True)
    repeats = graph.total(same_name)[graph.counted[0]]
    if same_name.sum() < _FEWEST_PAIRS or (repeats >= _MANY_REPEATS).mean() < _MOST_ROWS:
        return []
    is_long, agrees = lengths[:, same_name].mean(axis=1) >= _LONG_TEXT, similarities[:, same_name] > _AGREES
    return [at for at in texts if is_long[at] and agrees[at].mean() < _HARDLY_EVER]


def _similarities_and_lengths(chunks: Chunks, work: Work) -> Array:
    def facts(chunk: Chunk) -> Array:
        lengths = (_field_lengths(words, len(chunk.levels)) for words in chunk.words)
        return np.vstack([chunk.similarities, sum(lengths) / 2], dtype=np.float32)

    return chunks.columns(facts, work)


def _field_lengths(words: AlignedWords, fields: int) -> Array:
    """Return the number of words, by field and pair."""
    text, (records, pairs) = words.side.text, np.unique(words.side.records, return_inverse=True)
    held = text.fields[text.ids[ranges(text.starts[records], text.lengths[records])]]
    counts = np.bincount(held * len(records) + owners(text.lengths[records]), minlength=fields * len(records))
    return counts.reshape(fields, len(records))[:, pairs]


def _random_fields(evidence: Evidence, sample: Sample, active: list[int]) -> list[int]:
    plan = evidence.tables.plan.fields
    if not (doubted := suspects(evidence.tables.plan)):
        return []
    graph = Graph.of(evidence, only_sample=True)
    similarities, rarities, *levels = np.split(
        sample.compared.read(_facts), np.cumsum([len(plan), len(plan), *map(len, sample.chance)])[:-1]
    )
    telling = np.array([_telling(field[0]) for field in sample.chance])
    noisy: list[int] = []
    for at in reversed(doubted):
        others = [other for other in active if other != at and other not in noisy]
        likeness = telling[others] @ np.nan_to_num(similarities[others]) / telling[others].sum()
        is_unshared = (levels[at][0] == EQUAL).sum() <= _STRAY_EQUALS * len(graph.counted[0])
        bar = _BAR_FOR_IDS if is_unshared and isinstance(plan[at].kind, Code) else _USUAL_BAR
        pairs = _singled_out(graph, likeness.astype(np.float32), rarities[others].sum(axis=0), evidence.one_table, bar)
        verdicts = set(map(_beats_chance, levels[at][:, pairs].astype(int), sample.chance[at]))
        if verdicts - {None} == {False}:
            noisy.append(at)
    return noisy


def _telling(chance: Array) -> float:
    """A field tells more if its values are seldom alike by chance, and seldom missing."""
    filled = chance[:MISSING].sum() + 2
    return float(-np.log((chance[CLOSE:MISSING].sum() + 1) / filled) * filled / (chance.sum() + 2))


def _may_be_noise(fitted: FittedField) -> bool:
    """A field that the user gave a weight or a limit is meant, and so is one of words or places."""
    return isinstance(fitted.kind, Code | Date | Number) and fitted.weight is None and fitted.limit is None


def _facts(chunks: Chunks, work: Work) -> Array:
    def facts(chunk: Chunk) -> Array:
        rarities = _shared_rarity(chunk.words[0], len(chunk.levels)), _shared_rarity(chunk.words[1], len(chunk.levels))
        return np.vstack([chunk.similarities, np.minimum(*rarities), *chunk.levels], dtype=np.float32)

    return chunks.columns(facts, work)


def _shared_rarity(words: AlignedWords, fields: int) -> Array:
    """Return, by field and pair, the rarity of the words that were met. Markers may be noise too, so they count 0."""
    text, records = words.side.text, words.side.records
    pairs = np.repeat(np.arange(len(records)), text.lengths[records])
    met = np.flatnonzero(words.alignments >> OUTCOME_BITS)
    pairs = pairs[met]
    ids = text.ids[text.starts[records[pairs]] + met - words.side.firsts[pairs]]
    rarity = words.rarity.words[ids] * (text.roles[ids] != Role.MARKER) * (words.alignments[met] >> OUTCOME_BITS)
    sums = np.bincount(text.fields[ids] * len(records) + pairs, rarity / FULL_LIKENESS, fields * len(records))
    return sums.reshape(fields, len(records))


def _singled_out(graph: Graph, likeness: Array, rarity: Array, one_table: bool, bar: _Bar) -> Array:
    """Return the pairs that are plainly partners, if there are enough of them."""
    highest, alike = graph.highest(likeness, 2, 0), likeness >= _ALIKE
    for nodes, counted in zip(graph.ends, graph.counted, strict=True):
        is_counted = graph.marked(counted)
        if one_table:
            pairs = np.flatnonzero(alike & (rarity >= bar.rarity))
            found = is_counted[np.union1d(graph.ends[0][pairs], graph.ends[1][pairs])].sum()
        else:
            lead = (likeness - highest[nodes, 1]) * is_counted[nodes]
            pairs = np.flatnonzero((alike & (lead >= _AHEAD)) | ((likeness >= _LESS_ALIKE) & (lead >= _FAR_AHEAD)))
            found = len(pairs)
        if found >= max(_FEWEST_PAIRS, bar.share * len(counted)):
            return pairs
    return np.empty(0, np.int64)


def _beats_chance(levels: Array, chance: Array) -> bool | None:
    """Whether pairs reach higher levels than random ones do. None if there are too few values to tell."""
    levels, chance = levels[levels != MISSING], chance[:MISSING]
    if len(levels) < _FEWEST_PAIRS or not chance.sum():
        return None
    steps = np.arange(MISSING)
    for worth, least in ((steps >= CLOSE, _LEAST_GAIN), (steps, _LEAST_LEVELS)):
        usual = np.average(worth, weights=chance)
        error = np.sqrt(np.average((worth - usual) ** 2, weights=chance) / len(levels))
        if worth[levels].mean() - usual > max(_ERRORS * error, least):
            return True
    return False
