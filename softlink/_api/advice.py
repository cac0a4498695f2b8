"""The code that a warning offers: it fits a Linker as the user's call did, and opens the widget."""

import ast
import inspect
from collections.abc import Mapping
from traceback import walk_stack

import pandas as pd

from ..fields import Field
from .options import Options


def code_to_label(options: Options, left: pd.DataFrame, right: pd.DataFrame | None) -> str:
    """Return two lines that run where the call was made, as far as its tables and keywords have names there."""
    variables = _callers_variables()
    keywords = (
        f"{name}={_as_code(value, variables) or name}" for name, value in options.keywords.items() if name != "labels"
    )
    tables = {"table": left} if right is None else {"left": left, "right": right}
    names = (variables.get(id(table), usual) for usual, table in tables.items())
    return f"linker = softlink.Linker({', '.join(keywords)}).fit({', '.join(names)})\nlinker.label()"


def _callers_variables() -> dict[int, str]:
    """Return the names that the user's code has for objects, by their ids."""
    for frame, _ in walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("softlink", "pandas"):
            scope = {**frame.f_globals, **frame.f_locals}
            return {id(value): name for name, value in scope.items() if not name.startswith("_")}
    return {}


def _as_code(value: object, variables: Mapping[int, str]) -> str | None:
    if isinstance(value, list):
        return f"[{', '.join(_as_code(item, variables) or repr(item) for item in value)}]"
    if isinstance(value, Field):
        return "softlink.fields." * type(value).__module__.startswith("softlink.") + repr(value)
    if not isinstance(value, str | int | float | tuple | dict | None):
        return variables.get(id(value))
    try:
        ast.literal_eval(repr(value))
    except (SyntaxError, ValueError):
        return None
    return repr(value)
