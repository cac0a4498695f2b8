"""Word lists, which are data files in the folder `lists`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def _read(file: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "lists" / f"{file}.toml").read_text("utf-8"))


def word_list(file: str, name: str) -> list[str]:
    """Return the words of one list, in order."""
    return list(_read(file)[name].split())


def word_set(file: str, name: str) -> frozenset[str]:
    """Return the words of one list."""
    return frozenset(word_list(file, name))


def word_table(file: str, name: str) -> dict[str, str]:
    """Return one table of a file."""
    return dict(_read(file)[name])


def word_tables(file: str) -> dict[str, dict[str, str]]:
    """Return all tables of a file."""
    return _read(file)
