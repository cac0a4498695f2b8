"""Word lists, which are data files in the folder `lists`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def lists_in(file: str) -> dict[str, Any]:
    """Return all that a file holds: strings of words, and tables of such."""
    return tomllib.loads((Path(__file__).parent / "lists" / f"{file}.toml").read_text("utf-8"))


@cache
def word_set(file: str, name: str) -> frozenset[str]:
    """Return the words of one list."""
    return frozenset(lists_in(file)[name].split())


def word_table(file: str, name: str) -> dict[str, str]:
    """Return one table of a file."""
    return dict(lists_in(file)[name])
