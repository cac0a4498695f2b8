"""Code for the user to run, in the names of their own variables."""

import ast
import inspect
from collections.abc import Mapping
from traceback import walk_stack
from typing import NamedTuple

import pandas as pd

from ..fields import Field
from .options import Options


def code_to_label(options: Options, left: pd.DataFrame, right: pd.DataFrame | None) -> str:
    """Return two lines that run where the call was made, as far as its tables and keywords have names there."""
    named = (item for scope in _callers_scopes() for item in scope.items())
    variables = {id(value): name for name, value in named if not name.startswith("_")}
    keywords = (
        f"{name}={_as_code(value, variables) or name}" for name, value in options.keywords.items() if name != "labels"
    )
    tables = {"table": left} if right is None else {"left": left, "right": right}
    names = (variables.get(id(table), usual) for usual, table in tables.items())
    return f"linker = softlink.Linker({', '.join(keywords)}).fit({', '.join(names)})\nlinker.label()"


class Variable(NamedTuple):
    """The variable by which the user's notebook knows a Linker, if it has one."""

    name: str
    scope: Mapping[str, object]
    held: object

    @classmethod
    def holding(cls, linker: object) -> "Variable":
        """Find it where the call was made."""
        scope = _callers_scopes()[0]
        name = next((name for name, value in scope.items() if value is linker and not name.startswith("_")), None)
        return cls(name, scope, linker) if name else cls("linker", {"linker": linker}, linker)

    @property
    def is_replaced(self) -> bool:
        """Whether the variable holds something else by now, and no other has taken over the Linker."""
        return not any(value is self.held and not name.startswith("_") for name, value in list(self.scope.items()))


def _callers_scopes() -> tuple[Mapping[str, object], Mapping[str, object]]:
    """Return the global and the local variables of the user's code."""
    for frame, _ in walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("softlink", "pandas"):
            return frame.f_globals, frame.f_locals
    return {}, {}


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
