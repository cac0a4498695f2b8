"""The widget's lists, as JSON: only the part that is in view."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from re import findall

import numpy as np
import pandas as pd

from .._cluster import DOUBTFUL, NO_RIVAL, BestPartners, Membership, example_rows, membership, partners
from .._core.arrays import Array
from .._core.cells import read_any_cells
from .._core.pairs import ACCEPT, CONFIRM, EXAMPLE, JOIN, KEEP_APART, REJECT, TAKE_OUT, LabelledPairs, pair_keys
from .._core.tokens import normalize
from .._core.work import once
from .._driver.fit import Fit
from .._explain.wording import highlight, percent, plain, row_described, row_name
from .._model import Json
from .._results.consolidate import ColumnVotes
from .._results.questions import Pair
from . import corrections

PAGE, _ROWS_SHOWN, _CANDIDATES_SHOWN, _ROWS_NAMED = 8, 8, 3, 3
_KINDS = {
    JOIN: "Joined", TAKE_OUT: "Taken out", KEEP_APART: "Kept apart", CONFIRM: "Confirmed", ACCEPT: "Accepted",
    REJECT: "Rejected", EXAMPLE: "Taught from the corrections",
}  # fmt: skip


@dataclass(frozen=True)
class Query:
    """Which part of a list is in view."""

    search: str = ""
    page: int = 0
    opened: int = -1  # A row whose cluster shows further rows.
    rows_page: int = 0
    marked: int = -1  # A row whose cluster waits to be joined with another.
    seeker: list[int] | None = None  # The side and the place of a row for which the user seeks a partner.
    sought: str = ""

    def settled(self) -> "Query":
        """Return the query once the join is made, or the partner is found."""
        return replace(self, marked=-1, seeker=None, sought="")


class Lasting:
    """What the pages of one table or two can share, whatever the user says of their rows."""

    def __init__(self, fit: Fit) -> None:
        self._fit, self.searches = fit, [RowSearch(fit.left), RowSearch(fit.reference)]

    def serves(self, fit: Fit) -> bool:
        """Whether a fit is to the same tables."""
        return fit.left is self._fit.left

    @once
    def votes(self) -> ColumnVotes:
        """Return what golden rows are chosen by."""
        return ColumnVotes.of(self._fit, {})


@dataclass(frozen=True)
class Pages:
    """The lists of one fit."""

    fit: Fit
    lasting: Lasting = field(repr=False)

    def _found(self, side: int, search: str) -> Array:
        return self.lasting.searches[side].find(search)

    @once
    def _membership(self) -> Membership:
        return membership(self.fit.linkage, self.fit.linkage.ids())

    @once
    def _is_confirmed(self) -> Array:
        return np.isin(np.arange(len(self.fit.left)), corrections.confirmed_rows(self.fit))

    def entities(self, query: Query) -> Json:
        """Return a page of clusters, the most doubtful first and the confirmed ones last."""
        clusters, sureness, found = self.fit.linkage.clusters(), self._membership(), self._found(0, query.search)
        doubt, best_found = np.zeros((2, clusters.max(initial=-1) + 1))
        is_shared = np.bincount(clusters)[clusters] > 1
        if self.fit.importance is None:
            np.maximum.at(doubt, clusters, np.fmax(is_shared * (1 - sureness.probability), sureness.rival_probability))
        else:
            doubt = self._importance_in_doubt(self.fit.importance, is_shared)
        np.maximum.at(best_found, clusters, found)
        doubt[clusters[self._is_confirmed()]] = -1
        order = np.lexsort((-np.bincount(clusters), -doubt, -best_found))
        shown, paging = _paged(order[: np.count_nonzero(best_found)], query.page, PAGE)
        golden = self.lasting.votes().golden_rows(self.fit, shown) if shown else pd.DataFrame()
        hits = found * bool(query.search.strip())
        return {
            "columns": shown_columns(self.fit, 0),
            "clusters": [self._cluster(one, query, hits, golden.take([at])) for at, one in enumerate(shown)],
            "marked": self._entity(query.marked) if query.marked >= 0 else None,
            **paging,
        }

    def _importance_in_doubt(self, importance: Array, is_shared: Array) -> Array:
        """Return what each cluster is expected to hold wrongly, and to lack of its likeliest rival."""
        (clusters, ids, _), sureness = self.fit.linkage.entities(), self._membership()
        totals, lacking = pd.Series(importance).groupby(ids).sum(), np.zeros(clusters.max(initial=-1) + 1)
        lesser = np.minimum(totals.reindex(ids).to_numpy(), totals.reindex(sureness.rival).to_numpy())
        np.fmax.at(lacking, clusters, lesser * sureness.rival_probability)
        return np.asarray(lacking + np.bincount(clusters, importance * is_shared * (1 - sureness.probability)))

    @once
    def _stakes(self) -> Array:
        """Return the importance of each left row and its copies together, or else 1."""
        records, importance = self.fit.tables.left.record_of_row, self.fit.importance
        return np.ones(len(records)) if importance is None else np.bincount(records, importance)[records]

    @once
    def _partners(self) -> BestPartners:
        return partners(self.fit.on(top_k=_CANDIDATES_SHOWN).linkage, _CANDIDATES_SHOWN - 1)

    def _cluster(self, cluster: int, query: Query, hits: Array, golden: pd.DataFrame) -> Json:
        sureness, rows = self._membership().probability, np.flatnonzero(self.fit.linkage.clusters() == cluster)
        rows = rows[np.argsort(sureness[rows], kind="stable")]
        page = query.rows_page if query.opened in rows else int(hits[rows].argmax()) // _ROWS_SHOWN
        shown, paging = _paged(rows, page, _ROWS_SHOWN)
        surest, next_surest = int(rows[-1]), int(rows[-2:][0])
        members = [
            shown_row(self.fit, 0, row, sureness=percent(sureness[row]), isFound=bool(hits[row]))
            | {"beside": next_surest if row == surest else surest}
            for row in shown
        ]
        return {
            "id": self._entity(surest),
            "row": int(rows.min()),
            "rows": members,
            "golden": list(cells_of(self.fit, 0, golden).values()),
            "isConfirmed": bool(self._is_confirmed()[rows].all()),
            "nearest": self._nearest(rows),
            **paging,
        }

    def _nearest(self, rows: Array) -> Json:
        """Return the likeliest row of the likeliest other cluster, if there is one."""
        found = self._membership()
        if not len(rivalled := rows[found.rival[rows] != NO_RIVAL]):
            return None
        own = rivalled[np.argmax(found.rival_probability[rivalled])]
        others = np.flatnonzero(self.fit.linkage.ids() == found.rival[own])
        facts = {"id": self._entity(others[0]), "size": len(others), "beside": int(own)}
        return shown_row(
            self.fit, 0, self._likeliest(own, others), sureness=percent(found.rival_probability[own]), **facts
        )

    def _entity(self, row: int) -> Json:
        return self.fit.linkage.written(self.fit.linkage.ids()[[row]]).item()

    def _likeliest(self, row: int, others: Array) -> int:
        """Return the one of some rows that is likeliest to match a row of the same table."""
        scored = self.fit.scored
        pairs, records = scored.pairs, scored.left.record_of_row
        pairs = pairs.take((pairs.i == records[row]) | (pairs.j == records[row]))
        chances = pd.Series(pairs.probability, pairs.i + pairs.j - records[row]).reindex(records[others], fill_value=0)
        return int(others[chances.argmax()])

    def links(self, query: Query) -> Json:
        """Return a page of links, the weakest first."""
        links, said = self.fit.linkage.links(), self.fit.said
        is_known = np.isin(pair_keys(links.i, links.j), pair_keys(*said.rows))
        found = np.maximum(self._found(0, query.search)[links.i], self._found(1, query.search)[links.j])
        order = np.lexsort((links.score, (links.probability - 1) * self._stakes()[links.i], is_known, -found))
        shown, paging = _paged(order[: np.count_nonzero(found)], query.page, PAGE)
        items = []
        for at in shown:
            link = shown_row(
                self.fit, 1, links.j[at], sureness=percent(links.probability[at]), known=bool(is_known[at])
            )
            items.append(self._item(0, int(links.i[at]), [link | {"isLink": True, "replaces": []}], query))
        return self._list_of(items, paging)

    def doubtful(self, query: Query) -> Json:
        """Return a page of the left rows that a lookup calls doubtful, each with its partner and the next best."""
        best, status, others = self._partners()
        found = self._found(0, query.search) * (status == DOUBTFUL)
        shown, paging = _paged(np.lexsort((-self._stakes(), -found))[: np.count_nonzero(found)], query.page, PAGE)
        items = []
        for row in shown:
            rows = zip(best.take(np.array([row])), others.take(others.i == row), strict=True)
            _, candidates, _, chances = (np.concatenate(values).tolist() for values in rows)
            offers = [self._offer(0, row, *one) for one in zip(candidates, map(percent, chances), strict=True)]
            items.append(self._item(0, row, offers, query))
        return self._list_of(items, paging)

    def unlinked(self, side: int, query: Query) -> Json:
        """Return a page of one table's rows that have no link, those with the best candidates first."""
        linkage, scored = self.fit.linkage, self.fit.scored
        records = (scored.left, scored.right)[side].record_of_row
        ends = [scored.pairs.i, scored.pairs.j] if scored.one_table else [scored.pairs[side]]
        is_open = np.ones(scored.size, bool)
        is_open[scored.labels.at] = False
        best = np.full(len(records), -1.0)
        expected = scored.pairs.probability * self._stakes()[scored.left.first_rows[scored.pairs.i]]
        for own in ends:
            np.maximum.at(best, own[is_open], expected[is_open])
        found = self._found(side, query.search)
        found[np.array(linkage.links()[:2] if scored.one_table else linkage.links()[side])] = 0
        shown, paging = _paged(np.lexsort((-best[records], -found))[: np.count_nonzero(found)], query.page, PAGE)
        items = []
        for row in shown:
            at = np.flatnonzero(is_open & np.any([own == records[row] for own in ends], axis=0))
            rows = example_rows(scored, at[np.lexsort((-scored.pairs.score[at], -scored.pairs.probability[at]))])
            others = np.where(records[rows[side]] == records[row], rows[1 - side], rows[side]).tolist()
            candidates = [
                (other, percent(chance))
                for other, chance in zip(others, rows.probability, strict=True)
                if not self._is_rejected(side, row, other)
            ]
            items.append(
                self._item(side, row, [self._offer(side, row, *one) for one in candidates[:_CANDIDATES_SHOWN]], query)
            )
        return self._list_of(items, paging)

    def _list_of(self, items: list[Json], paging: dict[str, int]) -> Json:
        columns, is_stated = [shown_columns(self.fit, side) for side in (0, 1)], any(self.fit.options.limits.exclusive)
        return {"columns": columns, "items": items, "mayAdd": not is_stated, **paging}

    def _item(self, side: int, row: int, others: list[Json], query: Query) -> Json:
        """Return a row and some of the other table. If the user seeks a partner for it, add what the search finds."""
        item = {"side": side, "own": shown_row(self.fit, side, row), "others": others, "sought": None}
        if query.seeker != [side, row]:
            return item
        found = self._found(1 - side, query.sought) * bool(query.sought.strip())
        if self.fit.right is None:
            found[row] = 0
        rows = np.argsort(-found, kind="stable")[: min(np.count_nonzero(found), _ROWS_SHOWN)].tolist()
        offers = [self._offer(side, row, other, "") for other in rows]
        return item | {"sought": {"text": query.sought, "count": int(np.count_nonzero(found)), "rows": offers}}

    def _pair(self, side: int, row: int, other: int) -> Pair:
        return corrections.ordered(self.fit, *((other, row) if side else (row, other)))

    def _is_rejected(self, side: int, row: int, other: int) -> bool:
        said = self.fit.said.corrections
        i, j = self._pair(side, row, other)
        return bool(((said.rows[0] == i) & (said.rows[1] == j)).any())

    def _offer(self, side: int, row: int, other: int, sureness: str) -> Json:
        """Return a row that could be another's partner, with the links that it would then replace."""
        replaced = corrections.replaced_by(self.fit, self._pair(side, row, other))
        texts = [
            " with ".join(row_described(self.fit, *end) for end in enumerate(link)) for link in replaced[:_ROWS_NAMED]
        ]
        more = [f"{len(replaced) - _ROWS_NAMED:,} more"] * (len(replaced) > _ROWS_NAMED)
        return shown_row(self.fit, 1 - side, other, sureness=sureness, known=False, isLink=False, replaces=texts + more)

    def answers(self, labelled: LabelledPairs, unsure: list[Pair], query: Query) -> Json:
        """Return a page of all that the user has said. An entry is known by its place: actions, then `unsure`."""
        entries = [labelled.take(lines) for lines in labelled.actions()]
        found = [self._found(side, query.search) for side in (0, 1)]
        rows = [one.rows for one in entries] + [([i], [j]) for i, j in unsure]
        best = np.array([max(found[0][i].max(), found[1][j].max()) for i, j in rows], int)
        order = np.lexsort((-np.arange(len(rows)), np.arange(len(rows)) >= len(entries), -best))
        shown, paging = _paged(order[: np.count_nonzero(best)], query.page, PAGE)
        listed = (
            self.described(entries[at]) if at < len(entries) else self._unsure(unsure[at - len(entries)])
            for at in shown
        )
        return {"entries": [entry | {"at": at} for entry, at in zip(listed, shown, strict=True)], **paging}

    def _unsure(self, pair: Pair) -> Json:
        return {"kind": "Unsure", "rows": [self._named(side, [row]) for side, row in enumerate(pair)], "change": None}

    def described(self, action: LabelledPairs) -> Json:
        """Return what an action or an answer says, and of which rows."""
        letter, same = action.origin[0][0], bool(action.match.any())
        i, j = (list(dict.fromkeys(rows.tolist())) for rows in action.take(action.match == same).rows)
        rows = [self._named(0, i), self._named(1, j)]
        if letter in (JOIN, CONFIRM):
            rows = [self._named(0, sorted({*i, *j})), ""]
        elif letter == EXAMPLE:
            rows = [f"{len(action.match):,} pairs", ""]
        change = None if letter in (JOIN, CONFIRM, EXAMPLE) else "Different" if same else "Same"
        return {
            "kind": _KINDS.get(letter, "Same" if same else "Different"),
            "rows": rows,
            "same": same,
            "change": change,
        }

    def _named(self, side: int, rows: list[int]) -> str:
        more = [f"and {len(rows) - _ROWS_NAMED:,} more"] * (len(rows) > _ROWS_NAMED)
        return "\n".join([*(row_described(self.fit, side, row) for row in rows[:_ROWS_NAMED]), *more])


def _paged(listed: Array, page: int, size: int) -> tuple[list[int], dict[str, int]]:
    pages = max(-(-len(listed) // size), 1)
    page = min(max(page, 0), pages - 1)
    return listed[page * size : (page + 1) * size].tolist(), {"page": page, "pages": pages, "count": len(listed)}


# Rows and pairs of rows as the widget shows them: as JSON, with their cells as text.

_LONGEST_CELL, _LONGEST_MARKED = 20_000, 300
_LONGEST_LISTED = 2000


def cells_of(fit: Fit, side: int, table: pd.DataFrame, longest: int = _LONGEST_LISTED) -> dict[Hashable, str | None]:
    """Return the cells of a table's one row by their columns, the compared ones first. Those may be in the index."""
    cells = {series.name: series for field in fit.spec.compared(table, side) for series in field}
    for name, series in table.items():
        is_repeated = name in cells and not table.columns.is_unique
        cells[f"{name} ({len(cells) + 1})" if is_repeated else name] = series
    return {name: plain(series.iloc[0], longest).strip() or None for name, series in cells.items()}


def _row_table(fit: Fit, side: int, row: int) -> pd.DataFrame:
    return fit.table(side).take([row])


def shown_row(fit: Fit, side: int, row: int, **facts: object) -> Json:
    """Return a row of a list."""
    cells = cells_of(fit, side, _row_table(fit, side, row))
    return {"row": int(row), "name": row_name(fit, side, row), "cells": list(cells.values()), **facts}


def shown_columns(fit: Fit, side: int) -> list[str]:
    """Return the headings of such rows."""
    is_empty = not len(fit.table(side))
    return [] if is_empty else list(map(plain, cells_of(fit, side, _row_table(fit, side, 0))))


def shown_pair(fit: Fit, pair: Pair) -> Json:
    """Return two whole rows side by side: the compared fields, and then the other columns by their names."""
    cells = [cells_of(fit, side, _row_table(fit, side, row), _LONGEST_CELL) for side, row in enumerate(pair)]
    lines: list[tuple[str, bool, str | None, str | None]] = []
    for both in zip(*fit.spec.fields, strict=True):
        headings = dict.fromkeys(", ".join(map(plain, field.columns)) for field in both)
        texts = (filter(None, map(own.get, field.columns)) for own, field in zip(cells, both, strict=True))
        left, right = (" ".join(parts) or None for parts in texts)
        lines.append((" / ".join(headings), True, left, right))
    for own, side in zip(cells, fit.spec.fields, strict=True):
        for name in (name for one in side for name in one.columns):
            own.pop(name, None)
    lines += [(plain(name), False, cells[0].get(name), cells[1].get(name)) for name in cells[0] | cells[1]]
    return {
        "pair": list(pair),
        "names": [row_name(fit, side, row) for side, row in enumerate(pair)],
        "lines": [{"column": name, "compared": used, "cells": _marked(a, b)} for name, used, a, b in lines],
    }


def _marked(mine: str | None, theirs: str | None) -> list[Json]:
    """Return two cells as pieces of text, each with whether it differs. Long ones are compared word by word."""
    if mine is None or theirs is None or mine == theirs:
        return [text and [[text, False]] for text in (mine, theirs)]
    if max(len(mine), len(theirs)) <= _LONGEST_MARKED:
        return [[[text, mark == "differs"] for text, mark in pieces] for pieces in highlight(mine, theirs)]
    a, b = (findall(r"\S{1,30}\s*|\s+", text) for text in (mine, theirs))
    # Repetitive text would take the matcher long, and most long cells that are compared differ in one place.
    start = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    marked: list[Json] = [[["".join(a[:start]), False]], [["".join(b[:start]), False]]]
    a, b = a[start:], b[start:]
    for change, a_from, a_to, b_from, b_to in SequenceMatcher(None, a, b).get_opcodes():
        marked[0].append(["".join(a[a_from:a_to]), change != "equal"])
        marked[1].append(["".join(b[b_from:b_to]), change != "equal"])
    return marked


# Find rows by what they hold, in any case, with or without accents and in any order of words, or by their labels.

NOT_FOUND, BY_WORDS, BY_LABEL = range(3)


class RowSearch:
    """The search in one table."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    @once
    def _columns(self) -> list[tuple[Array, list[str]]]:
        """Return the row labels and then each column, as the place of each row's value among the distinct ones."""
        labels = pd.Series(list(map(str, self._table.index)), dtype=object)
        read = map(read_any_cells, [labels, *(column for _, column in self._table.items())])
        return [(column.codes, list(map(_folded, column.values))) for column in read]

    def find(self, text: str) -> Array:
        """Return, for each row, how well it answers a search."""
        words = _folded(text).split()
        found = np.full(len(self._table), BY_WORDS)
        for word in words:
            found *= np.any(
                [np.array([word in one for one in values], bool)[codes] for codes, values in self._columns()], axis=0
            )
        if words:
            (codes, labels), wanted = self._columns()[0], " ".join(words)
            spellings = wanted, wanted.rpartition("row ")[2].strip("'")
            found[np.array([label in spellings for label in labels], bool)[codes]] = BY_LABEL
        return found


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else normalize(text).casefold()
