"""What a Linker says of itself."""

from html import escape

import pandas as pd

from .._options import DEFAULTS, Options
from .._pipeline import Fit
from .._resolve import observed_relationship, row_counts


def field_weights(fit: Fit) -> pd.Series:
    """Return each field's share of the score."""
    return pd.Series(fit.linkage.model.field_weights, pd.Index(fit.options.names, tupleize_cols=False), name="weight")


def summary(fit: Fit) -> pd.Series:
    """Return the main facts of a fit."""
    scored, estimates = fit.linkage.scored, fit.linkage.estimates
    rows = {"rows": len(fit.left)} if fit.right is None else {"left rows": len(fit.left), "right rows": len(fit.right)}
    facts = {
        **rows,
        "candidates": int(row_counts(scored).sum()),
        "links": estimates.links,
        "relationship": observed_relationship(scored),
        **{f"weight of {name}": weight for name, weight in field_weights(fit).items()},
        "cut-off": scored.cutoff,
        "estimated precision": estimates.precision,
        "estimated recall": estimates.recall,
    }
    return pd.Series(facts, dtype=object, name="Linker")


def _shown(fit: Fit) -> pd.Series:
    return summary(fit).map(lambda v: f"{v:.3f}" if isinstance(v, float) else v if isinstance(v, str) else f"{v:,}")


def as_text(options: Options, fit: Fit | None) -> str:
    """Return the call that made a Linker and, if it is fitted, its summary."""
    stated = [(name, options.keywords[name]) for name in DEFAULTS if name in options.keywords]
    shown = [
        f"{name}=<{len(value):,} pairs>" if isinstance(value, pd.MultiIndex) else f"{name}={value!r}"
        for name, value in stated
    ]
    return f"Linker({', '.join(shown)})" + ("" if fit is None else "\n" + _shown(fit).to_string())


def as_html(options: Options, fit: Fit | None) -> str:
    """Return a Linker as a notebook shows it."""
    html = f"<code>{escape(as_text(options, None))}</code>" if fit is None else _shown(fit).to_frame().to_html()
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
