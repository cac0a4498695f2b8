"""The terms of the model, each declared once, and their coefficients."""

import json
from functools import cache
from importlib import resources
from typing import NamedTuple, TypeAlias

from .interface import START

# By `setting`, then by step ("strength", "first" or "final"), then by term.
Coefficients: TypeAlias = dict[str, dict[str, dict[str, float]]]

# The groups of terms, as an explanation words them.
FIELDS, TEXT, RIVALS, TABLES = "fields", "the words of all columns", "how it compares with rivals", START
FIELD_LEEWAY = 1.0


class Term(NamedTuple):
    """The group in which a term is explained, and the sign that its coefficient must have, if any."""

    group: str
    sign: int = 0
    leeway: float = 0.25  # How far labels are expected to move its coefficient.


TERMS = {
    "score": Term(FIELDS, +1),
    "column agreement": Term(TABLES, +1, FIELD_LEEWAY),  # What is left once each field has had its part.
    "soft cosine": Term(TEXT, +1),
    "soft containment": Term(TEXT, +1),
    "trigram cosine": Term(TEXT, +1),
    "trigram containment": Term(TEXT, +1),
    "shared rarity": Term(TEXT, +1),
    "only typos": Term(TEXT, +1),
    "below usual likeness": Term(TEXT, +1),
    "only typos among twins": Term(TEXT),
    "number clash": Term(TEXT, -1),
    "any number clash": Term(TEXT, -1),
    "word clash": Term(TEXT, -1),
    "lead clash": Term(TEXT, -1),
    "weaker margin": Term(RIVALS),
    "stronger margin": Term(RIVALS),
    "plain margin": Term(RIVALS),
    "margin in larger table": Term(RIVALS),
    "margin where sharing": Term(RIVALS),
    "other margin where sharing": Term(RIVALS),
    "margin among twins": Term(RIVALS),
    "twin rivals": Term(RIVALS),
    "crowding": Term(RIVALS),
    "hubs": Term(RIVALS),
    "common neighbours": Term(RIVALS),
    "separate neighbours": Term(RIVALS),
    "left rival known": Term(RIVALS),
    "right rival known": Term(RIVALS),
    "constant": Term(TABLES),
    "match rate": Term(TABLES),
    "lower match rate": Term(TABLES),
    "likeliest match rate": Term(TABLES),
    "usual likeness": Term(TABLES),
    "sharing": Term(TABLES),
    "sharing squared": Term(TABLES),
    "twins": Term(TABLES),
}


def field_terms(field: int) -> tuple[str, str]:
    """Name the two terms of a field that only labels can put a price on."""
    return f"field {field} similarity", f"field {field} missing"


def setting(one_table: bool, several_fields: bool) -> str:
    """Name one of the four settings, each of which has its own coefficients."""
    return f"{'one table' if one_table else 'two tables'}, {'several columns' if several_fields else 'one column'}"


def check_coefficients(coefficients: Coefficients) -> None:
    """Refuse a coefficient whose term has been renamed or removed."""
    named = {name for steps in coefficients.values() for step in steps.values() for name in step}
    if unknown := sorted(named - set(TERMS)):
        raise ValueError(f"The coefficients name terms that the model lacks: {unknown}. Run benchmarks/refit.py.")


@cache
def shipped() -> Coefficients:
    """Return the coefficients that benchmarks/refit.py wrote."""
    return dict(json.loads(resources.files(__package__).joinpath("coefficients.json").read_text("utf-8")))
