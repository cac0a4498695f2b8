"""What a Linker says of itself."""

from collections.abc import Hashable
from html import escape
from itertools import compress
from textwrap import fill

import numpy as np
import pandas as pd

from .._cluster import observed_relationship, row_counts
from .._core.arrays import distinct
from .._driver.fit import Fit
from .._driver.options import DEFAULTS, Options, by_reason
from .._explain.explanation import block, table
from .._model import LITTLE_GAIN

_NO_WEIGHT = 0.0005  # Less is shown as 0.000.
_LINE = 110
_MOST_PLACEHOLDERS = 8


def field_weights(fit: Fit) -> pd.Series:
    """Return each field's share of the score."""
    names = pd.Index(fit.spec.names, tupleize_cols=False)
    return pd.Series(fit.model.field_weights, names, name="weight", copy=True)


def summary(fit: Fit) -> pd.Series:
    """Return the main facts of a fit."""
    scored, estimates, weights = fit.scored, fit.linkage.estimates(), field_weights(fit)
    rows = {"rows": len(fit.left)} if fit.right is None else {"left rows": len(fit.left), "right rows": len(fit.right)}
    fields = scored.plan.fields
    remarks = {
        "corrections": len(fit.said.corrections.actions()),
        **{f"placeholders in {one.field.name}": _placeholders(one.placeholders) for one in fields},
        **{f"steady difference in {one.field.name}": str(one.steady) for one in fields if one.steady},
        "left out": by_reason(fit.asked.left_out or {}),
        "no evidence from": ", ".join(map(str, _idle_fields(fit))),
        "doubt": fit.linkage.doubt,
        "more answers": _prospect(fit.model.gain),
    }
    facts = {
        **rows,
        "fields": ", ".join(map(repr, fit.spec.fields[0])),
        "candidates": int(row_counts(scored).sum()),
        "links": estimates.links,
        **(_entities(fit) if scored.gives_clusters else _unmatched(fit)),
        "labels": len(scored.labelled.match),
        "relationship": observed_relationship(scored),
        **{f"weight of {name}": weight for name, weight in weights.items()},
        "cut-off": scored.cutoff,
        "estimated precision": estimates.precision,
        "estimated recall": estimates.recall,
        **_importance_in_doubt(fit),
        **{name: remark for name, remark in remarks.items() if remark},
    }
    return pd.Series(facts, dtype=object, name="Linker")


def _importance_in_doubt(fit: Fit) -> dict[str, float]:
    if fit.importance is None:
        return {}
    share = fit.learner().importance_in_doubt() / (fit.importance.sum() or 1)
    return {f"share of {fit.spec.importance} in doubt": min(float(share), 1)}


def _prospect(gain: float | None) -> str | None:
    if gain is None:
        return None
    return "unlikely to help" if gain < LITTLE_GAIN else "may still help"


def _placeholders(found: tuple[tuple[str, int], ...]) -> str:
    """List what counted as missing, the most common first."""
    ranked = sorted(found, key=lambda item: -item[1])
    listed = [f"{text!r} ({rows:,} {'row' if rows == 1 else 'rows'})" for text, rows in ranked[:_MOST_PLACEHOLDERS]]
    rest = len(ranked) - len(listed)
    return ", ".join(listed) + (f" and {rest:,} more" if rest else "")


def _entities(fit: Fit) -> dict[str, int]:
    sizes = pd.Series(fit.linkage.clusters()).value_counts().to_numpy()
    return {
        "entities": len(sizes),
        "unmatched rows": int((sizes == 1).sum()),
        "largest entity": int(sizes.max(initial=0)),
    }


def _unmatched(fit: Fit) -> dict[str, int]:
    scored = fit.scored
    if fit.linkage.lists_links or scored.given is not None:
        i, j = fit.linkage.links()[:2]
    else:  # Without building the links, which may be too many.
        accepted, tables = scored.pairs.take(scored.accepted()), scored.tables
        i = np.flatnonzero(np.isin(tables.left.record_of_row, accepted.i))
        j = np.flatnonzero(np.isin(tables.right.record_of_row, accepted.j))
    if fit.right is None:
        return {"unmatched rows": len(fit.left) - len(np.union1d(i, j))}
    return {
        "unmatched left rows": len(fit.left) - len(distinct(i)),
        "unmatched right rows": len(fit.right) - len(distinct(j)),
    }


def _idle_fields(fit: Fit) -> list[Hashable]:
    """Name the fields that are left out, or have next to no weight."""
    idle = np.array([fitted.is_idle for fitted in fit.tables.plan.fields])
    return list(compress(fit.spec.names, idle | (fit.model.field_weights < _NO_WEIGHT)))


def _shown(fit: Fit) -> pd.Series:
    return summary(fit).map(lambda v: f"{v:.3f}" if isinstance(v, float) else v if isinstance(v, str) else f"{v:,}")


def as_text(fit: Fit | None, options: Options) -> str:
    """Return the call that made a Linker and, if it is fitted, its summary."""
    stated = [(name, options.keywords[name]) for name in DEFAULTS if name in options.keywords]
    shown = [f"{name}={_brief(value)}" for name, value in stated]
    lines = [f"Linker({', '.join(shown)})"]
    if fit is not None:
        facts = _shown(fit)
        indent = max(map(len, facts.index)) + 2
        lines += [
            fill(name.ljust(indent) + fact, _LINE, subsequent_indent=" " * indent) for name, fact in facts.items()
        ]
    return "\n".join(lines)


def _brief(value: object) -> str:
    if isinstance(value, pd.MultiIndex | pd.Series):
        return f"<{len(value):,} {'ids' if isinstance(value, pd.Series) else 'pairs'}>"
    return repr(value)


def as_html(fit: Fit | None, options: Options) -> str:
    """Return a Linker as a notebook shows it."""
    if fit is None:
        return block(f"<code>{escape(as_text(None, options))}</code>")
    return block(table([], [[f"<b>{escape(name)}</b>", escape(fact)] for name, fact in _shown(fit).items()]))
