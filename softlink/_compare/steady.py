"""Find how two tables steadily differ in an amount or a date, from the pairs that their other fields single out."""

import numpy as np

from ..fields import Date, Field, Number
from ..fields._steady import steady_kind
from .evidence import Evidence
from .rivals import Graph, leads

_ALIKE, _AHEAD = 0.3, 0.1  # A pair is sure if it is this alike, and so far ahead of the next at both ends.


def steady_differences(evidence: Evidence) -> dict[int, Field]:
    """Return, by their places, the fields that allow for such a difference."""
    sample, tables = evidence.sample, evidence.tables
    active = [at for at, fitted in enumerate(tables.plan.fields) if not fitted.is_idle and fitted.weight != 0]
    figures = [at for at in active if isinstance(tables.plan.fields[at].kind, Date | Number)]
    if sample is None or evidence.one_table or not figures or len(active) < 2:
        return {}
    graph, found = Graph.of(evidence, only_sample=True), {}
    similarities = np.nan_to_num(sample.compared.chunks.similarities).astype(np.float32)
    # Figures may be what differs, so words alone get the first try.
    for at in [at for at in figures if tables.plan.fields[at].chosen is None]:
        for others in ([one for one in active if one not in figures], [one for one in active if one != at]):
            likeness = similarities[others].sum(axis=0) / max(len(others), 1)
            highest = graph.highest(likeness, 2, 0)
            lead = np.minimum(*(leads(highest, nodes, likeness) for nodes in graph.ends))
            sure = sample.at[(likeness >= _ALIKE) & (lead >= _AHEAD)]
            mine = tables.left.records.fields[at].column.take(evidence.i[sure]).texts()
            theirs = tables.right.records.fields[at].column.take(evidence.j[sure]).texts()
            if kind := steady_kind(tables.plan.fields[at].kind, mine, theirs):
                found[at] = kind
                break
    return found
