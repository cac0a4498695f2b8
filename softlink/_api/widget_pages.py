"""What the widget shows of a fit, as JSON: only the rows that are in view, and their cells as text."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .._cluster import NO_RIVAL, example_rows, membership
from .._cluster.membership import Membership
from .._core.arrays import Array
from .._core.pairs import pair_keys
from .._model import Json
from .._review.explain_account import account_of_rows
from .._review.explain_highlight import highlight
from .._review.explain_wording import percent, plain, row_described, row_name
from .consolidate import consolidate
from .fit import Fit
from .teach import Pair
from .views import as_html

PAGE, _ROWS_SHOWN, _CANDIDATES_SHOWN = 8, 8, 3
_LONGEST_CELL, _LONGEST_MARKED = 2000, 300


@dataclass(frozen=True)
class Query:
    """Which part of a list is in view."""

    search: str = ""
    page: int = 0
    opened: int = -1  # A row whose cluster shows further rows.
    rows_page: int = 0


def _text(cell: object) -> str | None:
    return plain(cell, _LONGEST_CELL).strip() or None


def _marked(mine: str | None, theirs: str | None) -> list[Json]:
    """Return two cells as pieces of text, each with whether it differs."""
    if mine is None or theirs is None or mine == theirs:
        return [text and [[text, False]] for text in (mine, theirs)]
    if max(len(mine), len(theirs)) > _LONGEST_MARKED:
        return [[[mine, True]], [[theirs, True]]]
    return [[[text, mark == "differs"] for text, mark in pieces] for pieces in highlight(mine, theirs)]


@dataclass(frozen=True)
class Pages:
    """The views of one fit."""

    fit: Fit

    def _table(self, side: int) -> pd.DataFrame:
        return self.fit.reference if side else self.fit.left

    def _cells(self, side: int, row: int) -> dict[Hashable, str | None]:
        """Return a row's cells by their columns, the compared ones first. Those may be levels of the index."""
        table = self._table(side).take([row])
        cells = {series.name: series for field in self.fit.spec.compared(table, side) for series in field}
        for name, series in table.items():
            is_repeated = name in cells and not table.columns.is_unique
            cells[f"{name} ({len(cells) + 1})" if is_repeated else name] = series
        return {name: _text(series.iloc[0]) for name, series in cells.items()}

    def _row(self, side: int, row: int, **facts: object) -> Json:
        name = row_name(self.fit.on(), side, row)
        return {"row": int(row), "name": name, "cells": list(self._cells(side, row).values()), **facts}

    def _columns(self, side: int) -> list[str]:
        return list(map(plain, self._cells(side, 0))) if len(self._table(side)) else []

    def pair(self, pair: Pair) -> Json:
        """Return two whole rows side by side: the compared fields, and then the other columns by their names."""
        cells = [self._cells(side, row) for side, row in enumerate(pair)]
        lines: list[tuple[str, bool, str | None, str | None]] = []
        fields = list(zip(*self.fit.spec.fields, strict=True))
        for both in fields:
            headings = dict.fromkeys(", ".join(map(plain, field.columns)) for field in both)
            texts = (filter(None, map(own.get, field.columns)) for own, field in zip(cells, both, strict=True))
            left, right = (" ".join(parts) or None for parts in texts)
            lines.append((" / ".join(headings), True, left, right))
        for own, side in zip(cells, self.fit.spec.fields, strict=True):
            for name in (name for field in side for name in field.columns):
                own.pop(name, None)
        lines += [(plain(name), False, cells[0].get(name), cells[1].get(name)) for name in cells[0] | cells[1]]
        return {
            "pair": list(pair),
            "names": [row_name(self.fit.on(), side, row) for side, row in enumerate(pair)],
            "lines": [{"column": name, "compared": used, "cells": _marked(a, b)} for name, used, a, b in lines],
        }

    def brief(self, pair: Pair) -> list[str]:
        """Describe two rows in a line each."""
        return [row_described(self.fit.on(), side, row) for side, row in enumerate(pair)]

    def why(self, pair: Pair) -> Json:
        """Return the explanation of a pair, in which all text is escaped."""
        html = as_html(account_of_rows(self.fit.on(), *pair, self.fit.options.work()))
        return {"pair": list(pair), "html": html}

    def _holds(self, side: int, search: str) -> Array:
        """Mark the rows with some text in a cell or in their label."""
        table, found = self._table(side), np.full(len(self._table(side)), not search.strip())
        for series in [] if found.all() else [table.index.to_series(), *(column for _, column in table.items())]:
            texts = series.astype(object).map(str).str.casefold()
            found |= (texts.str.contains(search.strip().casefold(), regex=False) & series.notna()).to_numpy(bool)
        return found

    @cached_property
    def _membership(self) -> Membership:
        return membership(self.fit.linkage.scored, self.fit.linkage.clusters)

    @cached_property
    def _golden(self) -> "Pages":
        return Pages(replace(self.fit, left=consolidate(self.fit, None, None, False)))

    def entities(self, query: Query) -> Json:
        """Return a page of clusters, the most doubtful first."""
        clusters, found = self.fit.linkage.clusters, self._membership
        doubt = np.zeros(clusters.max(initial=-1) + 1)
        is_shared = np.bincount(clusters)[clusters] > 1
        np.maximum.at(doubt, clusters, np.fmax(is_shared * (1 - found.probability), found.rival_probability))
        listed = np.unique(clusters[self._holds(0, query.search)])
        listed = listed[np.lexsort((-np.bincount(clusters)[listed], -doubt[listed]))]
        shown, paging = _paged(listed, query.page, PAGE)
        return {"columns": self._columns(0), "clusters": [self._cluster(one, query) for one in shown], **paging}

    def _cluster(self, cluster: int, query: Query) -> Json:
        linkage, found = self.fit.linkage, self._membership
        rows = np.flatnonzero(linkage.clusters == cluster)
        rows = rows[np.argsort(found.probability[rows], kind="stable")]
        shown, paging = _paged(rows, query.rows_page * (query.opened in rows), _ROWS_SHOWN)
        surest, next_surest = int(rows[-1]), int(rows[-2:][0])
        members = [
            self._row(0, row, sureness=percent(found.probability[row]), beside=next_surest if row == surest else surest)
            for row in shown
        ]
        nearest = None
        if len(rivalled := rows[found.rival[rows] != NO_RIVAL]):
            own = rivalled[np.argmax(found.rival_probability[rivalled])]
            others = np.flatnonzero(linkage.clusters == found.rival[own])
            facts = self._entity(others[0]) | {"size": len(others), "beside": int(own)}
            other = self._likeliest(own, others)
            nearest = self._row(0, other, sureness=percent(found.rival_probability[own]), **facts)
        entity = self._entity(rows[0])
        golden = list(self._golden._cells(0, self._golden.fit.left.index.get_loc(entity["id"])).values())
        return {**entity, "row": surest, "rows": members, "golden": golden, "nearest": nearest, **paging}

    def _entity(self, row: int) -> dict[str, int]:
        return {"id": int(self.fit.linkage.entities.ids[row])}

    def _likeliest(self, row: int, others: Array) -> int:
        """Return the one of some rows that is likeliest to match a row of the same table."""
        scored = self.fit.linkage.scored
        pairs, records = scored.pairs, scored.tables.left.record_of_row
        pairs = pairs.take((pairs.i == records[row]) | (pairs.j == records[row]))
        chances = pd.Series(pairs.probability, pairs.i + pairs.j - records[row]).reindex(records[others], fill_value=0)
        return int(others[chances.argmax()])

    def links(self, query: Query) -> Json:
        """Return a page of links, the weakest first."""
        links, labelled = self.fit.linkage.links, self.fit.linkage.scored.labelled
        is_known = np.isin(pair_keys(links.i, links.j), pair_keys(*labelled.rows))
        listed = np.flatnonzero(self._holds(0, query.search)[links.i] | self._holds(1, query.search)[links.j])
        listed = listed[np.lexsort((links.score[listed], links.probability[listed], is_known[listed]))]
        shown, paging = _paged(listed, query.page, PAGE)
        items = [
            {
                "side": 0,
                "own": self._row(0, links.i[at]),
                "others": [
                    self._row(1, links.j[at], sureness=percent(links.probability[at]), known=bool(is_known[at]))
                ],
            }
            for at in shown
        ]
        return {"columns": [self._columns(0), self._columns(1)], "items": items, **paging}

    def unlinked(self, side: int, query: Query) -> Json:
        """Return a page of one table's rows that have no link, those with the best candidates first."""
        scored = self.fit.linkage.scored
        records = (scored.tables.left, scored.tables.right)[side].record_of_row
        ends = [scored.pairs.i, scored.pairs.j] if scored.tables.one_table else [scored.pairs[side]]
        is_open = np.ones(len(scored.pairs.i), bool)
        is_open[scored.labels.at] = False
        best = np.full(len(records), -1.0)
        for own in ends:
            np.maximum.at(best, own[is_open], scored.pairs.probability[is_open])
        linked = self.fit.linkage.links[:2] if scored.tables.one_table else self.fit.linkage.links[side]
        listed = np.setdiff1d(np.flatnonzero(self._holds(side, query.search)), linked)
        shown, paging = _paged(listed[np.argsort(-best[records[listed]], kind="stable")], query.page, PAGE)
        items = []
        for row in shown:
            at = np.flatnonzero(is_open & np.any([own == records[row] for own in ends], axis=0))
            at = at[np.lexsort((-scored.pairs.score[at], -scored.pairs.probability[at]))[:_CANDIDATES_SHOWN]]
            found = example_rows(scored, at)
            is_own = records[found[side]] == records[row]
            others = zip(np.where(is_own, found[1 - side], found[side]), found.probability, strict=True)
            candidates = [self._row(1 - side, other, sureness=percent(p), known=False) for other, p in others]
            items.append({"side": side, "own": self._row(side, row), "others": candidates})
        return {"columns": [self._columns(0), self._columns(1)], "items": items, **paging}


def _paged(listed: Array, page: int, size: int) -> tuple[list[int], dict[str, int]]:
    pages = max(-(-len(listed) // size), 1)
    page = min(max(page, 0), pages - 1)
    return listed[page * size : (page + 1) * size].tolist(), {"page": page, "pages": pages, "count": len(listed)}
