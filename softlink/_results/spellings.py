"""One spelling for each thing in a column. All the work is done on its distinct values."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._cluster import Linkage, Voters, anchored_clusters, centrality, field_votes, membership, quality_of, winners
from .._core.arrays import Array, best_in_groups, intern, run_heads
from .._core.cells import SEVERAL, read_cells
from .._core.checks import check_type
from .._core.pairs import components, pairs_with_first
from .._driver.fit import Fit
from .._driver.frames import with_gaps
from .._driver.options import parse
from .._records import NEW
from ..fields import Field
from .entities import check_clusterable
from .known import ALONE, STANDARD, VALUE, Known, KnownValues, folded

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

    @property
    def texts(self) -> list[str]:
        return read_cells(self.values).texts()


class Standards(NamedTuple):
    """The distinct values of a Series, and the standard of each."""

    own: _Distinct
    spellings: pd.Series
    chosen: Array  # The place of each value's standard among the `spellings`, or -1.
    probability: Array

    def applied(self, series: pd.Series) -> pd.Series:
        """Return the Series with each value replaced by its standard."""
        codes = self.own.codes
        result = with_gaps(self.spellings, np.append(self.chosen, -1)[codes]).set_axis(series.index).rename(series.name)
        if series.dtype == result.dtype == object and (codes < 0).any():
            result.iloc[codes < 0] = series.to_numpy()[codes < 0]  # None stays None, and pd.NA stays pd.NA.
        return result

    def table(self) -> pd.DataFrame:
        """List the values: the largest entity first, and in each the commonest value."""
        own, texts = self.own, np.array(self.own.texts, object)
        standards = np.array([*read_cells(self.spellings).texts(), ""], object)[self.chosen]
        entity = pd.factorize(np.where(self.chosen < 0, texts, standards), sort=True)[0]
        order = np.lexsort((texts, -own.counts, entity, -np.bincount(entity, own.counts)[entity]))
        columns = {
            STANDARD: with_gaps(self.spellings, self.chosen),
            "rows": own.counts,
            "probability": self.probability,
        }
        return pd.DataFrame(columns).set_axis(pd.Index(own.values, name=VALUE, tupleize_cols=False)).take(order)


def standards_of(
    series: pd.Series,
    reference: pd.Series | None,
    known: Known,
    field: type[Field] | None,
    keywords: Mapping[str, object],
) -> Standards:
    """Give each value its known standard, or else its entity's usual spelling, or that of the reference."""
    if field is not None and not (isinstance(field, type) and issubclass(field, Field)):
        raise TypeError(f"field={field!r} must be a class from softlink.fields, as in field=Company.")
    name: Hashable = "value" if series.name is None else series.name
    on, own = name if field is None else field(name), _Distinct.of(pd.Series(series, name=name))
    settled = KnownValues({} if known is None else known)

    def fit(*columns: pd.Series, **more: object) -> Fit:
        left, *right = (pd.DataFrame({name: column}) for column in columns)
        return Fit.of(parse(on, {**keywords, **more}), left, right[0] if right else None, None)

    if reference is None:
        return _among_themselves(own, settled, fit)[0]
    kinds = pd.Series | pd.Index | np.ndarray | list | tuple
    check_type("reference", reference, kinds, "a Series or a list of the right spellings")
    entries = _Distinct.of(pd.Series(reference, name="reference"))
    settled.check_reference(entries.texts)
    found, scores = _in_reference(own, entries, fit(own.values, entries.values, relationship="m:1"))
    if not settled.standards:
        return found
    drawn, nearness = _among_themselves(own, settled, fit)
    return _overlaid(found, drawn, nearness > scores)


def _among_themselves(own: _Distinct, known: KnownValues, fit: Callable[[pd.Series], Fit]) -> tuple[Standards, Array]:
    """Cluster the values around the known ones. Also return how alike each is to the nearest of those, or -1."""
    texts, size = own.texts, len(own.counts)
    absent = sorted(known.standards.keys() - set(texts))
    cells = pd.Series([known.cells.get(text, text) for text in absent], absent, object)
    values = _joined(own.values, cells) if absent else own.values
    places = {text: at for at, text in enumerate([*texts, *absent])}

    # A known value is anchored to the place of its standard or, if it is to be left alone, to its own.
    found = [known.find(text) for text in texts] + absent
    anchors = np.array([NEW if one is None else places[known.standards[one] or one] for one in found], np.int64)
    is_alone = np.array([one is not None and known.standards[one] == ALONE for one in found], bool)

    fitted, is_known = fit(values), anchors != NEW
    linkage, each = fitted.linkage, np.arange(len(values))
    clusters = anchored_clusters(linkage.scored, anchors) if is_known.any() else linkage.clusters()
    speaker = _usual(fitted, clusters, np.append(own.counts, np.zeros(len(absent))))
    a_known_one = np.full(len(values), -1)
    a_known_one[clusters[is_known]] = each[is_known]
    source = np.where(is_known, each, a_known_one[clusters])
    chosen = np.where(source < 0, speaker, np.where(is_alone[source], each, anchors[source]))
    probability = np.where(is_known, 1, membership(linkage, clusters).probability)
    nearness = np.where(is_known, np.inf, _nearest_scores(linkage, clusters, is_known))
    return Standards(own, values, chosen[:size], probability[:size]), nearness[:size]


def _joined(values: pd.Series, more: pd.Series) -> pd.Series:
    """Return some values followed by more, in the dtype of the first where that can hold them."""
    both = pd.Series([*values, *more], [*values.index, *more.index], object)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return both.astype(
            pd.CategoricalDtype(pd.unique(pd.Series([*values.cat.categories, *more])), values.cat.ordered)
        )
    fits = pd.api.types.infer_dtype(both) == pd.api.types.infer_dtype(values.astype(object))
    is_narrow = values.dtype.kind in "iuf" and values.dtype.itemsize < 8
    return both.astype(values.dtype) if fits and not is_narrow else both


def _nearest_scores(linkage: Linkage, clusters: Array, is_known: Array) -> Array:
    """Return each row's best score with a known row of its cluster, or -1."""
    table, pairs = linkage.left, linkage.scored.pairs
    has_known, home = np.bincount(table.record_of_row, is_known, table.size) > 0, clusters[table.first_rows]
    scores = np.full(table.size, -1.0)
    for own, other in (pairs[:2], pairs[1::-1]):
        at = has_known[other] & (home[own] == home[other])
        np.maximum.at(scores, own[at], pairs.score[at])
    return scores[table.record_of_row]


def _usual(fit: Fit, clusters: Array, counts: Array) -> Array:
    """Return for each row the one that speaks for its cluster, given how many rows each stands for."""
    scored = fit.scored
    contents, votes = scored.left.contents, field_votes(scored.tables, fit.left, 0)
    # A placeholder links to nothing, but "unknown" and "Unknown" are still one.
    groups, _ = intern(map(folded, read_cells(_first_column(fit, 0)).texts()))
    blank, first = pairs_with_first(groups, contents == 0)
    entity = components(clusters.max(initial=-1) + 1, (clusters[blank], clusters[first]))[clusters]
    entity = np.unique(entity, return_inverse=True)[1]
    voters = Voters(entity, counts, np.zeros(len(counts)), centrality(scored, clusters), contents)
    return np.asarray(winners(votes, voters)[entity])


def _in_reference(own: _Distinct, reference: _Distinct, fit: Fit) -> tuple[Standards, Array]:
    """Give each value the one entry of the reference that fits it best, or none. Also return that score, or -1."""
    links, entries = fit.linkage.links(), reference.texts
    links = links.take(~_tied(fit.linkage, entries))
    chosen, probability, scores = (np.full(len(own.counts), nothing) for nothing in (-1, np.nan, -1.0))
    chosen[links.i], probability[links.i], scores[links.i] = links.j, links.probability, links.score
    # Whatever else reads alike, a value that is in the reference is spelled right. So is a placeholder.
    listed = _places_in(entries, own.texts)
    chosen, is_listed = np.where(listed >= 0, listed, _representatives(entries)[chosen]), listed >= 0
    return Standards(own, reference.values, chosen, np.where(is_listed, 1, probability)), np.where(is_listed, 1, scores)


def _places_in(entries: list[str], texts: list[str]) -> Array:
    """Return the entry that each text is or, failing that, is but for case and spaces; or -1."""
    places = dict(zip(map(folded, entries), _representatives(entries).tolist(), strict=False))
    exact = {entry: at for at, entry in enumerate(entries)}
    return np.array([exact.get(text, places.get(folded(text), -1)) for text in texts], np.int64)


def _overlaid(found: Standards, drawn: Standards, is_drawn: Array) -> Standards:
    """Let known values overrule what was `found` in a reference. Only those that are left alone are not in it."""
    entries, standards = (read_cells(one.spellings).texts() for one in (found, drawn))
    places, spellings = _places_in(entries, standards)[drawn.chosen], found.spellings
    if len(alone := np.flatnonzero(is_drawn & (places < 0))):
        places[alone] = len(entries) + np.arange(len(alone))
        spellings = _joined(spellings, found.own.values.take(alone))
    chosen = np.where(is_drawn, places, found.chosen)
    probability = np.where(is_drawn, drawn.probability, found.probability)
    return Standards(found.own, spellings, chosen, probability)


def standards_of_fit(fit: Fit) -> Standards:
    """Return what a fit makes of the first compared column. Where a value's rows disagree, most of them decide."""
    own, linkage = _Distinct.of(_first_column(fit, 0)), fit.linkage
    if fit.right is None:
        check_clusterable(fit)
        spellings, chosen = _first_column(fit, 0), _usual(fit, linkage.clusters(), np.ones(len(fit.left)))
        probability = membership(linkage, linkage.ids()).probability
    else:
        links, spellings = fit.on(top_k=1).linkage.links(), _first_column(fit, 1)
        links, chosen, probability = links.take(run_heads(links.i)), np.full(len(fit.left), -1), np.zeros(len(fit.left))
        chosen[links.i], probability[links.i] = links.j, links.probability

    groups, _ = intern(map(folded, own.texts))
    standards = np.array([*read_cells(spellings).texts(), ""], object)[chosen]
    votes = pd.DataFrame(
        {"group": np.append(groups, -1)[own.codes], "standard": standards, "row": chosen, "p": probability}
    )
    votes = (
        votes[own.codes >= 0].groupby(["group", "standard"]).agg(row=("row", "min"), p=("p", "sum"), rows=("p", "size"))
    )
    best = votes.take(best_in_groups(votes.index.codes[0], votes["rows"].to_numpy(), votes["p"].to_numpy().round(6)))
    shares = np.where(best["row"] >= 0, best["p"] / np.bincount(groups, own.counts), np.nan)
    return Standards(own, spellings, best["row"].to_numpy()[groups], shares[groups].round(6))


def _first_column(fit: Fit, side: int) -> pd.Series:
    [first, *others], *_ = fit.spec.compared(fit.table(side), side)
    if others:
        raise ValueError(
            f"spellings lists the values of one column, but the first field is {fit.spec.fields[0][0]!r}. "
            "Put a field of one column first in on=."
        )
    return first


def _representatives(entries: list[str]) -> Array:
    """Return for each entry the one that stands for all that differ from it only in case and spaces; then -1."""
    groups, _ = intern(map(folded, entries))
    tidiest = {
        groups[at]: at for at in sorted(range(len(entries)), key=lambda at: (quality_of(entries[at]), entries[at]))
    }
    return np.array([*(tidiest[group] for group in groups), -1])


def _tied(linkage: Linkage, entries: list[str]) -> Array:
    """Mark the links that might as well have gone to another entry."""
    scored, links = linkage.scored, linkage.links()
    pairs, left, right = scored.pairs, scored.left, scored.right
    merit, tie = (pairs.probability, _TIE) if scored.limits.min_score is None else (pairs.score.round(9), 1)
    best = np.zeros(left.size)
    np.maximum.at(best, pairs.i, merit)
    spellings = np.bincount(right.record_of_row[np.unique(_representatives(entries)[:-1])], minlength=right.size)
    choices = np.bincount(pairs.i, spellings[pairs.j] * (merit >= tie * best[pairs.i]), left.size)
    return np.asarray(choices[left.record_of_row[links.i]] > 1)
