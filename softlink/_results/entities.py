"""The clusters of one table, and the rows that stand for them."""

from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from .._cluster import NO_RIVAL, Change, centrality, membership
from .._core.arrays import Array, best_in_groups
from .._core.checks import check_choice, check_flag
from .._driver.fit import Fit
from .._driver.options import with_choice
from .._driver.renumbering import MEMORY, AnyTable, memory_of

Result = TypeVar("Result", pd.Series, pd.DataFrame)


def check_clusterable(fit: Fit) -> None:
    """Refuse a fit that has no clusters."""
    if fit.right is not None:
        raise ValueError("This Linker was fitted on two tables. To find duplicates, fit it on one.")
    fit.options.check_clustering()


def dedupe(fit: Fit) -> pd.Series:
    """Return the cluster of each row."""
    check_clusterable(fit)
    ids = pd.Series(fit.linkage.written(fit.linkage.ids()), fit.left.index.copy(), name="cluster", copy=True)
    ids.attrs[MEMORY] = memory_of(AnyTable.of(fit.left), AnyTable.of(ids.to_frame()), fit.spec)
    return with_choice(with_changes(ids, fit), fit.options)


def clusters(fit: Fit) -> pd.DataFrame:
    """Return the cluster of each row, how surely it belongs there, and its likeliest other cluster."""
    ids = dedupe(fit)
    found = membership(fit.linkage, fit.linkage.ids())
    rival = fit.linkage.written(found.rival)
    if rival.dtype != object:
        rival = pd.arrays.IntegerArray(rival, rival == NO_RIVAL)
    return ids.to_frame().assign(**found._asdict() | {"rival": rival})


def with_changes(result: Result, fit: Fit) -> Result:
    """Report on a result what became of the entities in `previous`, as plain data that pandas can copy and save."""
    if fit.spec.previous is not None:
        result.attrs["changes"] = changes(fit).to_dict("records")
    return result


def changes(fit: Fit) -> pd.DataFrame:
    """Return what became of the entities in `previous`."""
    check_clusterable(fit)
    table = pd.DataFrame(fit.linkage.entities().changes, columns=Change._fields)
    table = table.astype(dict.fromkeys(Change._fields[1:], np.int64))
    return table.assign(**{name: fit.linkage.written(table[name].to_numpy()) for name in ("previous", "cluster")})


def drop_duplicates(fit: Fit, keep: str | Literal[False], ignore_index: bool) -> pd.DataFrame:
    """Return one row for each cluster."""
    check_keep(keep)
    check_flag("ignore_index", ignore_index)
    check_clusterable(fit)
    kept = fit.left.take(_survivors(fit, keep))
    kept.columns = kept.columns.copy()  # Or naming them would name those of the fitted table.
    return kept.reset_index(drop=True) if ignore_index else kept


def check_keep(keep: object) -> None:
    """Refuse a bad `keep` before any work is done."""
    if keep is not False:
        check_choice("keep", keep, ["central", "first", "last", "complete"])


def _survivors(fit: Fit, keep: str | Literal[False]) -> Array:
    """Return the row that stands for each cluster, in the table's order. Ties go to the first."""
    linkage = fit.linkage
    if keep is False:
        return np.flatnonzero(np.bincount(linkage.clusters())[linkage.clusters()] == 1)
    merit = np.arange(len(fit.left)) * (keep == "last")
    if keep == "central":
        merit = centrality(linkage.scored, linkage.clusters())
    elif keep == "complete":
        merit = fit.filled_cells()
    return np.sort(best_in_groups(linkage.clusters(), merit, -np.arange(len(merit))))
