"""One spelling for each thing in a column. All the work is done on its distinct values."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._cluster import Linkage, Voters, centrality, field_votes, quality_of, winners
from .._core.arrays import Array, intern
from .._core.cells import SEVERAL, read_cells
from .._core.checks import check_type
from .._core.pairs import components, pairs_with_first
from ..fields import Field
from .fit import Fit
from .options import parse

# Two entries of a reference fit equally if the second has this share of the first's probability, or the same score.
_TIE = 0.8


class _Distinct(NamedTuple):
    """The distinct values of a Series that are not missing."""

    codes: Array  # Of each row; -1 where it is missing.
    values: pd.Series  # Each under the label of its first row, which an error can then name.
    counts: Array

    @classmethod
    def of(cls, series: pd.Series) -> "_Distinct":
        try:
            codes, values = pd.factorize(series.to_numpy()) if series.dtype == object else series.array.factorize()
        except (TypeError, NotImplementedError):
            read_cells(series)  # It names the row that holds a dict or the like.
            label, cell = next(item for item in series.items() if isinstance(item[1], SEVERAL))
            raise TypeError(
                f"Column {series.name!r} holds a {type(cell).__name__} in row {label!r}, but standardize gives each "
                "row one spelling. Explode it first."
            ) from None
        firsts = np.full(len(values) + 1, len(codes))
        np.minimum.at(firsts, codes + 1, np.arange(len(codes)))
        # Without a name, the index cannot be mistaken for the column.
        labels = series.index[firsts[1:]].to_flat_index().set_names([None])
        counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
        return cls(codes, pd.Series(values, labels, series.dtype), counts)


def standardize(
    series: pd.Series, reference: pd.Series | None, field: type[Field] | None, keywords: Mapping[str, object]
) -> pd.Series:
    """Return each value in its entity's usual spelling, or in that of the reference."""
    if field is not None and not (isinstance(field, type) and issubclass(field, Field)):
        raise TypeError(f"field={field!r} must be a class from softlink.fields, as in field=Company.")
    name: Hashable = "value" if series.name is None else series.name
    on, own = name if field is None else field(name), _Distinct.of(pd.Series(series, name=name))
    if reference is None:
        fit = Fit.of(parse(on, keywords), pd.DataFrame({name: own.values}), None, None)
        spellings, chosen = own.values, _usual(fit, own.counts)
    else:
        kinds = pd.Series | pd.Index | np.ndarray | list | tuple
        check_type("reference", reference, kinds, "a Series or a list of the right spellings")
        spellings = _Distinct.of(pd.Series(reference, name="reference")).values
        tables = pd.DataFrame({name: own.values}), pd.DataFrame({name: spellings})
        chosen = _best_entries(Fit.of(parse(on, {**keywords, "relationship": "m:1"}), *tables, None))

    rows = np.append(chosen, -1)[own.codes]
    if spellings.dtype.kind in "biu" and rows.min(initial=0) < 0:
        spellings = spellings.convert_dtypes()  # Gaps would turn ids into floats.
    result = pd.Series(spellings.array.take(rows, allow_fill=True), series.index, spellings.dtype, series.name)
    if series.dtype == result.dtype == object and own.counts.sum() < len(series):
        result.iloc[own.codes < 0] = series.to_numpy()[own.codes < 0]  # None stays None, and pd.NA stays pd.NA.
    return result


def _usual(fit: Fit, counts: Array) -> Array:
    """Return for each distinct value the one that speaks for its entity."""
    linkage, records = fit.linkage, fit.linkage.scored.tables.left
    fingerprints, central = records.fingerprints[records.record_of_row], centrality(linkage.scored, linkage.clusters)
    # A placeholder links to nothing, but "unknown" and "Unknown" are still one.
    folded, _ = intern(map(_folded, read_cells(fit.left.iloc[:, 0]).texts()))
    clusters = linkage.clusters
    blank, first = pairs_with_first(folded, fingerprints == 0)
    entity = components(clusters.max(initial=-1) + 1, (clusters[blank], clusters[first]))[clusters]
    entity = np.unique(entity, return_inverse=True)[1]
    voters = Voters(entity, counts, np.zeros(len(counts)), central, fingerprints)
    [(_, votes)] = field_votes(linkage.scored.tables, fit.left)
    return np.asarray(winners(votes, voters)[entity])


def _best_entries(fit: Fit) -> Array:
    """Return for each distinct value the one entry of the reference that fits it best, or -1."""
    links, reference = fit.linkage.links, fit.reference
    chosen = np.full(len(fit.left), -1)
    chosen[links.i] = links.j
    texts, entries = read_cells(fit.left.iloc[:, 0]).texts(), read_cells(reference.iloc[:, 0]).texts()
    chosen[links.i[_tied(fit.linkage, entries)]] = -1
    # Whatever else reads alike, a value that is in the reference is spelled right.
    places = {entry: at for at, entry in enumerate(entries)}
    exact = np.array([places.get(text, -1) for text in texts], np.int64)
    # A placeholder links to nothing, so it finds its entry here, however it is cased.
    by_case = {_folded(entry): at for at, entry in enumerate(entries)}
    records = fit.linkage.scored.tables.left
    for at in np.flatnonzero(records.fingerprints[records.record_of_row] == 0):
        chosen[at] = by_case.get(_folded(texts[at]), -1)
    return np.where(exact >= 0, exact, _representatives(entries)[chosen])


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _representatives(entries: list[str]) -> Array:
    """Return for each entry the one that stands for all that differ from it only in case and spaces; then -1."""
    folded, _ = intern(map(_folded, entries))
    tidiest = {
        folded[at]: at for at in sorted(range(len(entries)), key=lambda at: (quality_of(entries[at]), entries[at]))
    }
    return np.array([*map(tidiest.__getitem__, folded), -1])


def _tied(linkage: Linkage, entries: list[str]) -> Array:
    """Mark the links that might as well have gone to another entry."""
    scored, links = linkage.scored, linkage.links
    pairs, left, right = scored.pairs, scored.tables.left, scored.tables.right
    merit, tie = (pairs.probability, _TIE) if scored.limits.min_score is None else (pairs.score.round(9), 1)
    best = np.zeros(left.size)
    np.maximum.at(best, pairs.i, merit)
    spellings = np.bincount(right.record_of_row[np.unique(_representatives(entries)[:-1])], minlength=right.size)
    choices = np.bincount(pairs.i, spellings[pairs.j] * (merit >= tie * best[pairs.i]), left.size)
    return np.asarray(choices[left.record_of_row[links.i]] > 1)
