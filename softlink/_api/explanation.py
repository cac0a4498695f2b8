"""An explanation as a DataFrame, as text and as HTML."""

from collections.abc import Hashable
from html import escape
from typing import Any, ClassVar

import pandas as pd

from .._explain import account
from .._pipeline import Result
from .frames import pairs_frame

_VERDICTS = {
    None: "Linked",
    "label": "Not linked: labels say that it is no match",
    "missing": "Not linked: no column has a value on both sides",
    "blocking": "Not linked: blocking kept it out of the candidates",
    "search": "Not linked: the search did not find it",
    "probability": "Not linked: its probability or score is too low",
    "rival": "Not linked: it lost to a better rival",
}
_LONGEST = 80
_MOST_TOKENS = 200
# Translucent colours on the page's own text colour suit light and dark themes alike.
_CELL = "padding:3px 10px;text-align:{};border-bottom:1px solid rgba(128,128,128,.25)"
_MET = "background:rgba(46,160,67,{:.2f});border-radius:3px;padding:1px 4px"
_LEFT_OVER = "border-bottom:2px dotted rgb(219,109,40);padding:1px 2px"


class Explanation(pd.DataFrame):  # type: ignore[misc]
    """Why a pair is, or is not, a link: a DataFrame with one row for each token.

    Its columns are the `column` and `side` of each `token`, the token that it `met` best and their
    `affinity`, its `weight`, its `share` of the score, and whether it was `left_over`. The shares
    add up to the score. A column compared by another measure than soft cardinality has one row.

    Attributes
    ----------
    pair : tuple
        The two row labels.
    score, probability, cutoff : float
        For a pair that was no candidate, what they would have been.
    linked : bool
        Whether `match` returns the pair.
    lost_at : str or None
        If not, why: "blocking", "search", "probability", "rival", "label" or "missing".
    parts : DataFrame
        Each column's values, similarity, weight and log odds, then the other parts of the log odds.
    rivals : DataFrame
        The best other candidates of the two rows.
    affinities : dict of DataFrame
        For each column, the affinities between the first 40 tokens of each side.

    Examples
    --------
    >>> left, right = pd.DataFrame({"name": ["Oak Mill"]}), pd.DataFrame({"name": ["Oak Mills"]})
    >>> why = left.softcard.explain(right, on="name", pair=(0, 0))
    >>> why["met"].tolist(), bool(round(why["share"].sum() - why.score, 9) == 0)
    (['oak', 'mills', 'oak', 'mill'], True)
    """

    _metadata: ClassVar = [
        "pair",
        "score",
        "probability",
        "cutoff",
        "linked",
        "lost_at",
        "parts",
        "rivals",
        "affinities",
    ]

    @classmethod
    def _of(cls, result: Result, pair: tuple[Hashable, Hashable]) -> "Explanation":
        found = account(result, pair)
        facts = vars(found) | {"linked": found.lost_at is None, "rivals": pairs_frame(result, found.rivals)}
        explanation = cls(found.tokens)
        for name in cls._metadata:
            setattr(explanation, name, facts[name])
        return explanation

    def _figures(self) -> str:
        return (
            f"pair {self.pair}, score {self.score:.3f}, probability {self.probability:.3f}, cut-off {self.cutoff:.3f}"
        )

    def __repr__(self) -> str:
        tables = {
            "Tokens": pd.DataFrame(self),
            "Parts of the log odds": self.parts,
            "Best rivals": self.rivals,
        }
        sections = [f"{_VERDICTS[self.lost_at]}\n{self._figures()}"]
        for title, table in tables.items():
            if len(table):
                text = table.map(_short).to_string(index=title != "Tokens", max_rows=60)
                sections.append(f"{title}\n{text}")
        return "\n\n".join(sections)

    def _repr_html_(self) -> str:
        rows = [
            [
                _text(name),
                self._marked(name, "left", left),
                self._marked(name, "right", right),
                *map(_text, figures),
            ]
            for name, left, right, *figures in self.parts.itertuples()
        ]
        html = f"<p><b>{_VERDICTS[self.lost_at]}</b><br>{_text(self._figures(), 400)}</p>"
        html += _table(["", "left", "right", "similarity", "weight", "log odds"], rows, range(3, 6))
        html += f'<p style="font-size:90%"><span style="{_MET.format(0.4)}">met a token</span> &nbsp; '
        html += f'<span style="{_LEFT_OVER}">left over</span> &nbsp; The small figure is its share of the score.</p>'
        if len(self.rivals):
            rows = [
                [f'<span style="white-space:nowrap">{_text(pair)}</span>', *map(_text, values)]
                for pair, *values in self.rivals.itertuples()
            ]
            html += "<p><b>Best rivals</b></p>" + _table(["pair", *self.rivals.columns], rows, range(1, 3))
        # The classes keep MathJax from typesetting what stands between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'

    def _marked(self, column: Hashable, side: str, value: Any) -> str:
        """Show a value's tokens, each shaded by how well it met another."""
        tokens = [row for row in self.itertuples() if row.column == column and row.side == side]
        spans = []
        for row in tokens[:_MOST_TOKENS]:
            style = _LEFT_OVER if row.left_over else _MET.format(0.4 * row.affinity**2)
            met = "met nothing" if pd.isna(row.met) else f"met {row.met}: affinity {row.affinity:.2f}"
            share = f"{row.share:.2f}".lstrip("0")
            tip = f"{_text(met)}, weight {row.weight:.2f}"
            spans.append(
                f'<span style="{style};white-space:nowrap;line-height:1.9" title="{tip}">'
                f'{_text(row.token)} <small style="opacity:.75">{share}</small></span>'
            )
        return " ".join(spans) + " …" * (len(tokens) > _MOST_TOKENS) or _text(value)


def _short(value: Any, longest: int = _LONGEST) -> str:
    if not isinstance(value, tuple) and pd.isna(value):
        return ""
    text = f"{value:.3f}" if isinstance(value, float) and abs(value) < 100 else str(value)
    text = "".join(letter if letter.isprintable() else " " for letter in text[: longest + 1])
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _text(value: Any, longest: int = _LONGEST) -> str:
    return escape(_short(value, longest))


def _table(headings: list[Any], rows: list[list[str]], figures: range) -> str:
    def line(tag: str, cells: list[str]) -> str:
        styles = (_CELL.format("right" if at in figures else "left") for at in range(len(cells)))
        return "".join(f'<{tag} style="{style}">{cell}</{tag}>' for style, cell in zip(styles, cells, strict=True))

    lines = [line("th", list(map(_text, headings))), *(line("td", row) for row in rows)]
    body = "".join(f"<tr>{cells}</tr>" for cells in lines)
    return f'<table style="border-collapse:collapse;table-layout:auto">{body}</table>'
