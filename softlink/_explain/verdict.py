"""What became of a pair, and the main reason in one sentence."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._cluster import UNSAID, Linkage, Links, ScoredPairs, candidate_rows, example_rows, rejudge
from .._core.arrays import Array
from .._core.pairs import distinct_pairs, pair_keys
from .._core.work import Work
from .._driver.fit import Fit
from .._model import RIVALS, START, TABLE, ClassifierModel
from .._records import NEW
from .._search import broken_rule
from .wording import percent, plain, row_described, row_name

# What became of a pair: its rivals, and the stage that let go of it.


def find(scored: ScoredPairs, a: int, b: int) -> int | None:
    """Return the place of a pair of records among the candidates."""
    found = np.flatnonzero((scored.pairs.i == a) & (scored.pairs.j == b))
    return int(found[0]) if len(found) else None


def is_labelled(scored: ScoredPairs, i: int, j: int) -> bool:
    """Whether a pair of rows has a label. An answer to a question holds for the copies of its rows too."""
    records = scored.tables.record_pairs((np.array([i]), np.array([j])))
    return bool((pair_keys(*scored.tables.record_pairs(scored.labelled.rows)) == pair_keys(*records)).any())


def is_corrected(linkage: Linkage, i: int, j: int) -> bool:
    """Whether a correction says if two rows are one."""
    return bool(linkage.verdicts((np.array([i]), np.array([j]))) != UNSAID)


def rivals_of(scored: ScoredPairs, a: int, b: int) -> Array:
    """Mark the other candidates of either record."""
    i, j = scored.pairs.i, scored.pairs.j
    touching = (np.isin(i, (a, b)) | np.isin(j, (a, b))) & (i != j) if scored.one_table else (i == a) | (j == b)
    return np.asarray(touching & ~((i == a) & (j == b)))


def shared_end(scored: ScoredPairs, pair: tuple[int, int], rival: tuple[int, int]) -> int:
    """Return the end of a rival, 0 or 1, that is a row of the pair or, failing that, a copy of one."""
    tables = scored.tables
    for end in (0, 1):
        if rival[end] in (pair if tables.one_table else [pair[end]]):
            return end
    own_records = tables.left.record_of_row[list(pair) if tables.one_table else [pair[0]]]
    return int(tables.left.record_of_row[rival[0]] not in own_records)


def judged_among(linkage: Linkage, a: int, b: int, others: Array, work: Work) -> tuple[Linkage, int]:
    """Judge a pair of records in the company of some of the candidates, whether or not it is one."""
    pairs, one_table = linkage.scored.pairs, linkage.one_table
    company = distinct_pairs(np.append(pairs.i[others], a), np.append(pairs.j[others], b), one_table)
    again = rejudge(linkage, company, work)
    return again, find(again.scored, a, b) or 0


def lost_at(linkage: Linkage, i: int, j: int, comparable: bool, work: Work) -> str:
    """Name the first stage that let go of a pair of rows."""
    scored = linkage.scored
    tables, pairs = scored.tables, scored.pairs
    [a], [b] = tables.record_pairs((np.array([i]), np.array([j])))
    if is_labelled(scored, i, j) or is_corrected(linkage, i, j):
        return "label"
    if not comparable:
        return "missing"
    if not tables.share_a_block(i, j):
        return "blocking"
    if broken_rule(tables, a, b):
        return "rule"
    if scored.given is not None:
        given = distinct_pairs(*scored.given, tables.one_table)
        if not ((given[0] == i) & (given[1] == j)).any():
            return "blocking"
    if (at := find(scored, a, b)) is None:
        return "search"
    if scored.accepted()[at]:
        return "rival"
    if tables.one_table and a == b:
        return "probability"
    # It is a rival's doing if the pair would have passed without the better ones.
    better = rivals_of(scored, a, b) & (pairs.probability >= pairs.probability[at])
    alone, at = judged_among(linkage, a, b, ~better, work)
    return "rival" if alone.scored.accepted()[at] else "probability"


# One sentence: what became of a pair, and the main reason.

_SECOND_REASON = np.log(2)  # It is given if it doubles the odds, or halves them.
_MOST_NAMED = 3


class Case(NamedTuple):
    """A pair of rows, in one table the later one first, and what is known of it."""

    fit: Fit
    i: int
    j: int
    score: float
    probability: float
    lost_at: str | None
    parts: pd.DataFrame

    @property
    def linkage(self) -> Linkage:
        """The run that judged the pair."""
        return self.fit.linkage

    @property
    def records(self) -> tuple[int, int]:
        """The two records."""
        [a], [b] = self.linkage.tables.record_pairs((np.array([self.i]), np.array([self.j])))
        return a, b


class _Push(NamedTuple):
    size: float
    wording: str
    is_field: bool


def verdict(case: Case, same_cluster: bool | None) -> str:
    """Say whether the pair is a link and why. Where its cluster tells another story, tell that one."""
    linked = case.lost_at is None
    if is_corrected(case.linkage, case.i, case.j):
        return f"{'Linked' if linked else 'Not linked'}: your correction says so."
    if same_cluster is not None and same_cluster != _were_together(case):
        return f"{'In the same cluster' if same_cluster else 'In different clusters'}, because of your corrections."
    reason = _why_linked(case) if linked else _why_not(case)
    if linked and same_cluster is False:
        return f"Linked as a pair, but in different clusters, because {_why_apart(case.fit, case.i, case.j)}."
    if not linked and same_cluster:
        together = _why_together(case.fit, case.i, case.j)
        return f"Not linked directly, but in the same cluster {together}; as a pair, {reason}."
    outcome = "Not linked" if not linked else "Linked and in the same cluster" if same_cluster else "Linked"
    return f"{outcome}: {reason}."


def _were_together(case: Case) -> bool:
    clusters = case.linkage.uncorrected.clusters()
    return bool(clusters[case.i] == clusters[case.j])


def _why_linked(case: Case) -> str:
    scored, (a, b) = case.linkage.scored, case.records
    limits, tables = scored.limits, scored.tables
    if is_labelled(scored, case.i, case.j):
        rule = broken_rule(tables, a, b)
        return "you labelled this pair a match" + (f", and a label overrides {rule}" if rule else "")
    if tables.are_same(np.array([a]), np.array([b]))[0]:
        return f"{tables.spec.same_rule} makes the two rows one entity"
    if tables.one_table and tables.left.fingerprints[a] == tables.left.fingerprints[b]:
        return "the two rows read the same"
    if limits.min_score is not None:
        return f"the score, {case.score:.3f}, reaches min_score={limits.min_score:g}"
    if limits.min_probability is not None and case.probability < case.linkage.model.cutoff:
        return f"the probability is only {percent(case.probability)}, but that reaches {_limit(case)}"
    return f"the probability is {percent(case.probability)}{_mainly(case, +1)}"


def _why_not(case: Case) -> str:
    scored = case.linkage.scored
    limits = scored.limits
    match case.lost_at:
        case "label":
            return "you labelled this pair as no match"
        case "missing":
            return "no compared column has a value in both rows"
        case "rule":
            return f"the rows break the rule {broken_rule(scored.tables, *case.records)}"
        case "blocking":
            return _blocked(case)
        case "search":
            return f"the search did not find this pair, whose probability would have been {percent(case.probability)}"
        case "rival":
            return _lost_to(case)
    if limits.min_score is not None and case.score < limits.min_score:
        return f"the score, {case.score:.3f}, is below min_score={limits.min_score:g}"
    below = "just below" if percent(case.probability) == percent(scored.cutoff) else "below"
    return f"the probability, {percent(case.probability)}, is {below} {_limit(case)}{_mainly(case, -1)}"


def _limit(case: Case) -> str:
    scored = case.linkage.scored
    stated = scored.limits.min_probability is not None
    return f"min_probability={scored.cutoff:g}" if stated else f"the cut-off of {percent(scored.cutoff)}"


def _blocked(case: Case) -> str:
    scored = case.linkage.scored
    tables = scored.tables
    if not tables.share_a_block(case.i, case.j):
        return f"{tables.spec.block_rule} asks for equal values, and the rows do not have them"
    return "the pair is not among the candidates that you gave"


def _mainly(case: Case, sign: int) -> str:
    """Name what pushes the log odds most, up or down."""
    if isinstance(case.linkage.model, ClassifierModel):
        return ", according to your classifier"
    fields = len(case.linkage.spec.names)
    pushes = []
    for at, (name, similarity, log_odds) in enumerate(case.parts[["similarity", "log_odds"]].itertuples()):
        wording = _field_wording(plain(name), similarity, sign) if at < fields else _group_wording(name, sign)
        if sign * log_odds > 0 and wording and wording not in (START, TABLE):
            pushes.append(_Push(sign * log_odds, wording, at < fields))
    if not pushes:
        return "" if sign > 0 else ", because too little speaks for the pair"
    main, *others = sorted(pushes, reverse=True)
    # What the reader can see in the rows is always worth naming, and comes first.
    second = [push for push in others if push.is_field > main.is_field or push.size >= _SECOND_REASON]
    named = sorted([main, *second[:1]], key=lambda push: not push.is_field)
    return f", mainly because of {' and '.join(push.wording for push in named)}"


def _group_wording(name: str, sign: int) -> str:
    if name != RIVALS:
        return name
    return "the lack of a close rival" if sign > 0 else "how it compares with other pairs"


def _field_wording(name: str, similarity: float, sign: int) -> str | None:
    if np.isnan(similarity):
        return f"the missing {name}" if sign < 0 else None
    if sign > 0:
        return f"the same {name}" if similarity == 1 else f"the likeness in {name}" if similarity > 0 else None
    return f"the difference in {name}" if similarity < 1 else None


def _lost_to(case: Case) -> str:
    fit, scored = case.fit, case.linkage.scored
    limits, (rivals, linked) = scored.limits, _winners(case)
    if not len(rivals.i):
        return f"equal rows compete for one partner, so the probability is only {percent(case.probability)}"
    [i], [j], _, [probability] = rivals.take(np.array([0]))
    side = shared_end(scored, (case.i, case.j), (i, j))
    own, winner = row_name(fit, side, (i, j)[side]), row_described(fit, 1 - side, (i, j)[1 - side])
    if is_labelled(scored, i, j) and linked:
        return f"you labelled {own} a match for {winner}"
    if not linked:
        return f"{own} fits {winner} at least as well, so neither is likely enough"
    under = f", under {' and '.join(limits.as_written)}" if scored.caps_partners else ""
    return f"{own} is linked to {winner} instead, with probability {percent(probability)}{under}"


def _winners(case: Case) -> tuple[Links, bool]:
    """Return the links that took the pair's place, likeliest first, and True; or else its rivals, and False."""
    linkage = case.linkage
    scored, limits = linkage.scored, linkage.limits
    near = rivals_of(scored, *case.records)
    if scored.caps_partners:
        links, rows = linkage.links(), (case.i, case.j)
        ends = [np.isin(links[side], rows if scored.one_table else rows[side]) for side in (0, 1)]
        # A link of the row that may have only so many partners comes before any other.
        limited = (ends[0] & (limits.exclusive[0] or limits.top_k is not None)) | (ends[1] & limits.exclusive[1])
        winners = links.take(limited if limited.any() else ends[0] | ends[1])
    else:
        winners = example_rows(scored, np.flatnonzero(near & scored.accepted()))
    linked = bool(len(winners.i))
    if not linked:
        winners = example_rows(scored, np.flatnonzero(near & (scored.pairs.probability >= case.probability)))
    return winners.take(np.lexsort((-winners.score, -winners.probability))), linked


def _why_together(fit: Fit, i: int, j: int) -> str:
    """Finish "in the same cluster ..."."""
    mine, theirs = _earlier_ids(fit, i, j)
    if mine == theirs != NEW:
        return f"because both had the id {fit.linkage.written(np.array([mine])).item()!r} in previous"
    tables = fit.tables
    if tables.are_same(*tables.record_pairs((np.array([i]), np.array([j]))))[0]:
        return f"because {tables.spec.same_rule} makes the two rows one entity"
    between = _rows_between(fit, i, j)
    if not between:
        return "because the rows of that cluster are alike on average"
    if len(between) == 1:
        return f"through {row_described(fit, 0, between[0])}"
    more = f" and {len(between) - _MOST_NAMED:,} more" if len(between) > _MOST_NAMED else ""
    return f"through {', then '.join(row_name(fit, 0, row) for row in between[:_MOST_NAMED])}{more}"


def _why_apart(fit: Fit, i: int, j: int) -> str:
    """Finish "in different clusters, because ..."."""
    scored, clusters = fit.scored, fit.linkage.clusters()
    table, labelled, both = scored.left, scored.labelled, clusters[[i, j]]
    a, b = (rows[~labelled.match] for rows in labelled.rows)
    if (parting := np.isin(clusters[a], both) & np.isin(clusters[b], both)).any():
        return f"you labelled {row_name(fit, 0, a[parting][0])} and {row_name(fit, 0, b[parting][0])} as no match"
    for rule in table.rules:
        if rule.take(table.record_of_row).separates(clusters.astype(np.int32), both[:1], both[1:])[0]:
            return f"one cluster of all their rows would break the rule {rule.name}"
    previous = None if scored.limits.merge_previous else table.previous
    if previous is not None and all((previous.ids[clusters == one] != NEW).any() for one in both):
        return "previous made them two entities, which only a label joins, or merge_previous=True"
    return "the other rows of those clusters are too unlike each other"


def _earlier_ids(fit: Fit, i: int, j: int) -> list[int]:
    previous = fit.tables.left.previous
    return [NEW, NEW] if previous is None else list(previous.ids[[i, j]].tolist())


def _rows_between(fit: Fit, i: int, j: int) -> list[int]:
    """Return the rows on the likeliest chain of other pairs from one row to the other, within their cluster."""
    from scipy.sparse import coo_array, csgraph

    scored, clusters = fit.scored, fit.linkage.clusters()
    # The nodes are records, unless the user's pairs set copies apart.
    node_of_row, pairs = scored.left.record_of_row, scored.pairs
    if scored.given is not None:
        node_of_row, (pairs, _) = np.arange(len(clusters)), candidate_rows(scored)
    members = np.flatnonzero(clusters == clusters[i])
    nodes, firsts = np.unique(node_of_row[members], return_index=True)
    start, end = node_of_row[i], node_of_row[j]
    direct = np.isin(pairs.i, (start, end)) & np.isin(pairs.j, (start, end))
    pairs = pairs.take(np.isin(pairs.i, nodes) & np.isin(pairs.j, nodes) & ~direct & (pairs.probability > 0))

    costs = _step_costs(pairs.probability, scored.passes(pairs.score, pairs.probability))
    ends = np.searchsorted(nodes, [pairs.i, pairs.j]).astype(np.int32)
    start, end = np.searchsorted(nodes, [start, end])
    graph = coo_array((costs, tuple(ends)), (len(nodes), len(nodes)))
    _, towards_end = csgraph.dijkstra(graph, directed=False, indices=end, return_predecessors=True)
    chain, node = [], towards_end[start]
    while node >= 0 and node != end:
        chain.append(int(members[firsts[node]]))
        node = towards_end[node]
    return chain


def _step_costs(probability: Array, linked: Array) -> Array:
    """Prefer links to any other steps, then few steps, then likely ones."""
    return np.asarray(np.where(linked, 1, len(linked) + 1) * (2 - probability))
