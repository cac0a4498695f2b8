"""Gather the facts about one pair."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from .._cluster import Linkage, Links, ScoredPairs, example_rows, row_probability
from .._compare import compare_pairs
from .._core.pairs import Pairs
from .._core.work import Work
from .._model import Contributions
from .._preprocess import Tables
from .explain_highlight import Passage
from .explain_lost import find, is_corrected, judged_among, lost_at, rivals_of, shared_end
from .explain_tokens import token_tables
from .explain_verdict import Case, verdict
from .explain_wording import marked, percent, row_cells, row_described, row_name
from .positions import positions
from .result import Result

_RIVALS, _RIVALS_SHOWN = 5, 3


@dataclass(frozen=True)
class Account:
    """The facts of an explanation; see `Explanation` for their meaning."""

    pair: tuple[Hashable, Hashable]
    score: float
    probability: float
    cutoff: float
    lost_at: str | None
    tokens: pd.DataFrame
    parts: pd.DataFrame
    rivals: Links  # Of rows.
    affinities: dict[Hashable, pd.DataFrame]
    verdict: str
    same_cluster: bool | None
    # For display only.
    row_names: tuple[str, str]
    values: list[tuple[Hashable, list[Passage], list[Passage]]]  # Each field's name and two marked values.
    rival_texts: list[tuple[str, str, str]]  # Whose rival it is, who, and how likely.


def account(result: Result, pair: tuple[Hashable, Hashable], work: Work) -> Account:
    """Gather the facts about a pair of row labels."""
    rows = _rows(pair, result.left.index, result.right.index, result.linkage.scored.tables.one_table)
    return account_of_rows(result, *rows, work)


def account_of_rows(result: Result, i: int, j: int, work: Work) -> Account:
    """Gather the facts about the rows at two positions."""
    linkage, left, right = result
    scored, model = linkage.scored, linkage.model
    tables = scored.tables
    records = tables.left.record_of_row[[i]], tables.right.record_of_row[[j]]
    evidence = compare_pairs(tables, records, work)
    similarities = evidence.similarities()[:, 0]
    present = ~np.isnan(similarities)

    ends = (max(i, j), min(i, j)) if tables.one_table else (i, j)
    [a], [b] = tables.record_pairs((np.array([i]), np.array([j])))
    probability, odds = _odds(linkage, a, b, work)
    link = linkage.link(*ends)
    if is_corrected(linkage, *ends):
        probability, odds = 0.0, Contributions([np.nan] * len(similarities), {})
    fields = pd.DataFrame(
        {
            "left": pd.Series(row_cells(result, 0, i), dtype=object),
            "right": pd.Series(row_cells(result, 1, j), dtype=object),
            "similarity": similarities,
            "weight": model.field_weights * present / (model.field_weights @ present or 1),
        }
    )
    names = pd.Index([*tables.spec.names, *odds.groups], tupleize_cols=False, name="part")
    parts = fields.reindex(range(len(names))).set_axis(names).assign(log_odds=[*odds.fields, *odds.groups.values()])
    tokens, affinities = token_tables(tables, records, parts.iloc[: len(fields)])
    case = Case(
        result,
        *ends,
        score=float(model.score(evidence)[0]),
        probability=float(link.probability[0]) if len(link.i) else probability,
        lost_at=None if len(link.i) else lost_at(linkage, *ends, bool(present.any()), work),
        parts=parts,
    )
    same_cluster = bool(linkage.clusters[i] == linkage.clusters[j]) if scored.gives_clusters else None
    rivals = _best_rivals(scored, a, b)
    return Account(
        pair=(left.index[[i]].tolist()[0], right.index[[j]].tolist()[0]),
        score=case.score,
        probability=case.probability,
        cutoff=scored.cutoff,
        lost_at=case.lost_at,
        tokens=tokens,
        parts=parts,
        rivals=rivals,
        affinities=affinities,
        verdict=verdict(case, same_cluster),
        same_cluster=same_cluster,
        row_names=(row_name(result, 0, i), row_name(result, 1, j)),
        values=[
            (fitted.field.name, *marked(fitted.kind, mine, theirs, similarity, _are_several(tables, at, records)))
            for fitted, (at, mine, theirs, similarity, _) in zip(tables.plan.fields, fields.itertuples(), strict=True)
        ],
        rival_texts=_rival_texts(result, ends, rivals),
    )


def _are_several(tables: Tables, at: int, records: Pairs) -> bool:
    """Whether either of two records has several values in a field."""
    sides = zip((tables.left, tables.right), records, strict=True)
    return any(table.records.fields[at].column.take(record).has_several for table, record in sides)


def _rows(pair: object, left: pd.Index, right: pd.Index, one_table: bool) -> tuple[int, int]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError(f"pair={pair!r} must be (left label, right label).")
    index = pd.MultiIndex.from_arrays([pd.Index([label], tupleize_cols=False) for label in pair])
    [i], [j] = positions("pair", index, left, right)
    if one_table and i == j:
        raise ValueError(f"pair={pair!r} names one row twice. Name two different rows.")
    return i, j


def _rival_texts(result: Result, pair: tuple[int, int], rivals: Links) -> list[tuple[str, str, str]]:
    texts = []
    for i, j, _, probability in islice(zip(*rivals, strict=True), _RIVALS_SHOWN):
        end = shared_end(result.linkage.scored, pair, (i, j))
        own, other = row_name(result, end, (i, j)[end]), row_described(result, 1 - end, (i, j)[1 - end])
        texts.append((f"for {own}", other, percent(probability)))
    return texts


def _odds(linkage: Linkage, a: int, b: int, work: Work) -> tuple[float, Contributions]:
    """Return the probability of a pair of records, and the parts of its log odds."""
    tables = linkage.scored.tables
    no_parts = Contributions([np.nan] * len(tables.plan.measures), {})
    if tables.one_table and a == b:  # Copies of one record are never judged.
        return float(tables.left.fingerprints[a] != 0 or tables.left.is_identified[a]), no_parts
    if (at := find(linkage.scored, a, b)) is None:
        linkage, at = judged_among(linkage, a, b, np.ones(len(linkage.scored.pairs.i), bool), work)
    scored, pair = linkage.scored, linkage.scored.pairs.take(np.array([at]))
    [of_records], [of_rows] = pair.probability, row_probability(scored, pair)
    is_stated = at in scored.labels.at or at in linkage.evidence.same
    if is_stated or (tables.one_table and tables.left.fingerprints[a] == tables.left.fingerprints[b]):
        return float(of_rows), no_parts
    parts = linkage.model.contributions(linkage.evidence, scored.labels, linkage.prediction, at)
    if of_rows < of_records and not np.isnan(parts.fields).all():
        before_sharing = sum([*parts.fields, *parts.groups.values()])
        parts.groups["equal rows that share it"] = float(np.log(of_rows / (1 - of_rows)) - before_sharing)
    return float(of_rows), parts


def _best_rivals(scored: ScoredPairs, a: int, b: int) -> Links:
    at = np.flatnonzero(rivals_of(scored, a, b))
    rivals = scored.pairs.take(at)
    return example_rows(scored, at[np.lexsort((-rivals.score, -row_probability(scored, rivals)))[:_RIVALS]])
