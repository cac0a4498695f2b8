"""The HTML that every view shares. Translucent colours on the page's own suit light and dark themes alike."""

from collections.abc import Container
from html import escape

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
