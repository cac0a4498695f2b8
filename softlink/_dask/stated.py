"""The pairs that the user names by their rows' labels or keys: answers, and candidates."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.arrays import Array, locate
from .._core.pairs import NO_LABELS, LabelledPairs, Pairs
from .._driver.driver import Inputs
from .._driver.options import Options
from .._labels.answers import as_sheet, known_pairs, may_be_answered
from .._labels.sheets import Side, Sides
from .partitions import Chunked, Piece, joined_pieces, later


class Stated(NamedTuple):
    """Pairs of positions in the whole tables."""

    labelled: LabelledPairs = NO_LABELS
    given: Pairs | None = None

    @classmethod
    def find(cls, options: Options, labels: object, tables: list[Chunked]) -> "Stated":
        """Gather just the rows that may be meant, and read the pairs as on pandas."""
        if labels is None and options.given is None:
            return cls()
        pieces, labels = [], None if labels is None else as_sheet("labels", labels)
        for side, table in enumerate(tables):
            sides = [0, 1] if len(tables) == 1 else [side]
            mentioned = [later(_mentioned, options, labels, sides)(chunk) for chunk in table.chunks]
            pieces.append(later(joined_pieces)(mentioned).compute())
        left, right = pieces[0].table, pieces[1].table if len(pieces) == 2 else None
        labelled = known_pairs("labels", labels, Sides.of(options.spec, left, right)).labelled

        def in_whole_tables(pairs: Pairs) -> Pairs:
            return pieces[0].rows[pairs[0]], pieces[-1].rows[pairs[1]]

        given = options.given_pairs(left, right)
        return cls(labelled._replace(rows=in_whole_tables(labelled.rows)), given and in_whole_tables(given))

    def inputs(self, pieces: list[Piece]) -> Inputs:
        """Return what the pandas driver takes for some rows of the tables, with the pairs that lie among them."""

        def placed(pairs: Pairs) -> tuple[Pairs, Array]:
            i, j = (locate(pieces[end].rows, pairs[end]).astype(np.int32) for end in (0, -1))
            kept = (i >= 0) & (j >= 0)
            return (i[kept], j[kept]), kept

        rows, kept = placed(self.labelled.rows)
        labelled, given = self.labelled.take(kept)._replace(rows=rows), self.given and placed(self.given)[0]
        return Inputs(pieces[0].table, pieces[1].table if len(pieces) == 2 else None, labelled, given)


def _mentioned(options: Options, labels: object, sides: list[int], chunk: Piece) -> Piece:
    is_meant = np.zeros(len(chunk.rows), bool)
    for side in sides:
        if labels is not None:
            is_meant |= may_be_answered("labels", labels, Side(side, chunk.table, options.spec))
        if isinstance(options.given, pd.MultiIndex):
            is_meant |= chunk.table.index.to_flat_index().isin(options.given.get_level_values(side))
    return chunk.take(is_meant)
