"""The explanation of a pair as users get it: a DataFrame, which shows as text or as HTML."""

from collections.abc import Container, Hashable
from html import escape
from textwrap import fill
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from .._core.work import Work
from .._driver.fit import Fit
from .._driver.frames import pairs_frame
from .._model import START
from .account import Account, account
from .wording import Passage, label_text, percent, plain

# The HTML that every view shares. Translucent colours on the page's own suit light and dark themes alike.

_CELL = "padding:3px 12px 3px 0;vertical-align:top;text-align:{};border-bottom:1px solid rgba(128,128,128,.25)"


def block(html: str) -> str:
    """Wrap a view. The classes keep MathJax from typesetting what stands between two dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:62em">{html}</div>'


def table(headings: list[str], rows: list[list[str]], figures: Container[int] = (), note: str = "") -> str:
    """Lay out plain headings over cells and a note in HTML. The columns of `figures` are set to the right."""

    def line(tag: str, cells: list[str]) -> str:
        styles = (_CELL.format("right" if at in figures else "start") for at in range(len(cells)))
        inner = "".join(
            f'<{tag} dir="auto" style="{style}">{cell}</{tag}>' for style, cell in zip(styles, cells, strict=True)
        )
        return f'<tr style="background:none">{inner}</tr>' if cells else ""

    body = line("th", list(map(escape, headings))) + "".join(line("td", row) for row in rows)
    grid = f'<table style="border-collapse:collapse;table-layout:auto;margin:0 0 4px">{body}</table>'
    return f'<div style="margin-bottom:1em">{grid}{note}</div>'


# An account of a pair as text and as HTML: the verdict, the values, a waterfall of the evidence, the rivals.

_LINE, _TEXT_BAR = 100, 30
_LEAST_RANGE = (-2, 2)  # Of log odds, so that slight evidence never gets a long bar.
_MARKS = {
    "shared": "background:rgba(46,160,67,.22);border-radius:2px",
    "differs": "background:rgba(219,109,40,.25);border-bottom:2px solid rgb(219,109,40);border-radius:2px",
}
_FOR, _AGAINST, _NEUTRAL = "rgb(46,160,67)", "rgb(219,109,40)", "rgb(140,149,159)"
_FAINT = "opacity:.7"


class Step(NamedTuple):
    """One bar of the waterfall. `begin` and `end` are shares of its width."""

    name: str
    log_odds: float
    probability: float  # After this step.
    begin: float
    end: float


def _waterfall(account: Account) -> tuple[list[Step], float | None]:
    """Return the steps from even odds to the pair's probability, and the place of the cut-off if it decides."""
    parts = account.parts["log_odds"]
    if not np.isfinite(parts).all():  # A label or a classifier gives no parts.
        return [], None
    fields, groups = parts.iloc[: len(account.values)], parts.iloc[len(account.values) :]
    start = groups.index == START
    parts = pd.concat([groups[start], fields, groups[~start]])
    totals = np.append(0, parts.cumsum())
    cutoffs = [np.log(account.cutoff / (1 - account.cutoff))] if 0 < account.cutoff < 1 else []
    marks = np.concatenate([totals, _LEAST_RANGE, cutoffs])
    places = (marks - marks.min()) / np.ptp(marks)
    probabilities = (1 + np.tanh(totals / 2)) / 2
    steps = [
        Step(plain(name), log_odds, probabilities[at + 1], *sorted(places[at : at + 2]))
        for at, (name, log_odds) in enumerate(parts.items())
        if log_odds
    ]
    return steps, float(places[-1]) if cutoffs else None


def _figures(account: Account) -> str:
    cutoff = f", cut-off {percent(account.cutoff)}" if account.cutoff else ""
    score = "" if np.isnan(account.score) else f"score {account.score:.2f}, "
    return f"Pair {label_text(account.pair)}: {score}probability {percent(account.probability)}{cutoff}"


def _evidence_title(account: Account) -> str:
    return "Evidence" + (", had the pair been compared" if account.lost_at in ("blocking", "rule", "search") else "")


def _similarities(account: Account) -> list[str]:
    similarities = account.parts["similarity"].iloc[: len(account.values)]
    return ["no evidence" if np.isnan(value) else f"{value:.2f}" for value in similarities]


def as_text(account: Account) -> str:
    """Return the account for a terminal, with what differs in brackets."""

    def bracketed(pieces: list[Passage]) -> str:
        return "".join(f"[{text}]" if mark == "differs" else text for text, mark in pieces) or "(missing)"

    values = []
    for (name, left, right), similarity in zip(account.values, _similarities(account), strict=True):
        values += [[plain(name), bracketed(left), similarity], ["", bracketed(right), ""]]
    sections = [
        f"{fill(account.verdict, _LINE, break_on_hyphens=False)}\n{_figures(account)}",
        _aligned(["Values", "[what differs]", "similarity"], values),
    ]
    steps, _ = _waterfall(account)
    if steps:
        rows = [[step.name, f"{step.log_odds:+5.1f}", _text_bar(step), percent(step.probability)] for step in steps]
        sections.append(_aligned([_evidence_title(account), "log odds", "", "probability so far"], rows))
    if account.rival_texts:
        sections.append(_aligned(["Best rivals", "", "probability"], list(map(list, account.rival_texts))))
    return "\n\n".join(sections)


def _text_bar(step: Step) -> str:
    begin, end = round(step.begin * _TEXT_BAR), round(step.end * _TEXT_BAR)
    return " " * begin + ("+" if step.log_odds > 0 else "-") * (end - begin)


def _aligned(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, *([f"  {first}", *rest] for first, *rest in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def as_html(account: Account) -> str:
    """Return the account for a notebook."""
    outcome, colon, reason = map(escape, account.verdict.partition(":" if ":" in account.verdict[:32] else ","))
    html = f'<p><b>{outcome}{colon}</b>{reason}<br><span style="{_FAINT}">{escape(_figures(account))}</span></p>'
    values = [
        [escape(plain(name)), _marked(left), _marked(right), similarity]
        for (name, left, right), similarity in zip(account.values, _similarities(account), strict=True)
    ]
    key = _marked([Passage("shared", "shared"), Passage(" ", None), Passage("differs", "differs")])
    html += table(["", *account.row_names, "similarity"], values, [3], f"<small>{key}</small>")
    steps, cutoff = _waterfall(account)
    if steps:
        rows = [[escape(s.name), _bar(s, cutoff), f"{s.log_odds:+.1f}", percent(s.probability)] for s in steps]
        note = "" if cutoff is None else f'<small style="{_FAINT}">The dashed line is the cut-off.</small>'
        html += table(
            [_evidence_title(account), "against ← → for", "log odds", "probability so far"], rows, [2, 3], note
        )
    if account.rival_texts:
        html += table(["Best rivals", "", "probability"], [list(map(escape, row)) for row in account.rival_texts], [2])
    return block(html)


def _marked(pieces: list[Passage]) -> str:
    spans = (f'<span style="{_MARKS[mark]}">{escape(text)}</span>' if mark else escape(text) for text, mark in pieces)
    return "".join(spans) or f'<i style="{_FAINT}">missing</i>'


def _bar(step: Step, cutoff: float | None) -> str:
    colour = _NEUTRAL if step.name == START else _FOR if step.log_odds > 0 else _AGAINST
    place = f"left:{step.begin:.1%};width:{step.end - step.begin:.1%};min-width:1px"
    html = f'<div style="position:absolute;top:15%;height:70%;{place};background:{colour}"></div>'
    if cutoff is not None:
        html += f'<div style="position:absolute;top:-3px;bottom:-4px;left:{cutoff:.1%};border-left:1px dashed"></div>'
    return f'<div style="position:relative;width:20em;height:1.3em">{html}</div>'


# The explanation of a pair, as users get it.


class Explanation(pd.DataFrame):  # type: ignore[misc]
    """Why a pair is, or is not, a link.

    It is shown as a verdict, the two rows' values with what they share and where they differ, a waterfall
    of the evidence, and the best rivals.

    It is also a DataFrame that takes the score apart, with one row for each token: the `column` and `side`
    of each `token`, the token that it `met` best and their `affinity`, its rarity `weight`, its `share` of
    the score, and whether it was `left_over`. The shares add up to the score. A column compared by another
    measure than soft cardinality has one row. Between cells of more than about 500 words each, `met` is the
    best of the tokens that start or end most like it; the shares are still exact.

    Attributes
    ----------
    verdict : str
        One sentence: the outcome, and its main reason.
    pair : tuple
        The two row labels.
    score, probability, cutoff : float
        For a pair that was no candidate, what they would have been.
    linked : bool
        Whether `match` returns the pair.
    same_cluster : bool or None
        Whether `dedupe` gives the two rows one id. None if the result has no clusters.
    lost_at : str or None
        If not, why: "blocking", "rule", "search", "probability", "rival", "label" or "missing".
    parts : DataFrame
        Each field's values, similarity, `weight` in the score and log odds, then
        the other parts of the log odds.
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
        "verdict",
        "pair",
        "score",
        "probability",
        "cutoff",
        "linked",
        "same_cluster",
        "lost_at",
        "parts",
        "rivals",
        "affinities",
        "_text",
        "_html",
    ]

    @classmethod
    def _of(cls, fit: Fit, pair: tuple[Hashable, Hashable], work: Work) -> "Explanation":
        found = account(fit, pair, work)
        facts = vars(found) | {"linked": found.lost_at is None, "rivals": pairs_frame(fit, found.rivals)}
        facts |= {"_text": as_text(found), "_html": as_html(found)}
        explanation = cls(found.tokens)
        for name in cls._metadata:
            setattr(explanation, name, facts[name])
        return explanation

    def __repr__(self) -> str:
        return str(self._text)

    def _repr_html_(self) -> str:
        return str(self._html)
