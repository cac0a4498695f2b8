"""The saved form of the built-in model."""

from dataclasses import asdict
from typing import Any

import numpy as np

from .contest import Lookup
from .field_parameters import FieldParameters
from .interface import Json
from .labelled import Correction
from .one_table import Crowding
from .parameters import MatchParameters
from .token_errors import TokenErrorRates
from .two_tables import Profile

# Raise this whenever a term changes its meaning. A saved model of another edition is retired,
# and the current one is fitted in its place.
_EDITION = 2
_SETTINGS: dict[str, type] = {"lookup": Lookup, "two tables": Profile, "one table": Crowding}


def to_saved(model: dict[str, Any]) -> Json:
    """Return the attributes of a model as JSON."""
    habits: MatchParameters = model["habits"]
    fields = habits.fields
    return {
        "edition": _EDITION,
        "coefficients": model["coefficients"],
        "words": [
            {"classes": side.classes.tolist(), "keys": side.keys.tolist(), "outcomes": side.words.tolist()}
            for side in habits.words
        ],
        "links": [field.tolist() for field in fields.links],
        "chance": [field.tolist() for field in fields.chance],
        "idle": fields.idle.tolist(),
        "in text": habits.in_text,
        "codes": habits.codes,
        "people": habits.people,
        "given names": habits.given,
        "weights": None if fields.chosen is None else fields.chosen.tolist(),
        "records": habits.records,
        "setting": next(name for name, kind in _SETTINGS.items() if isinstance(model["setting"], kind)),
        "tables": asdict(model["setting"]),
        "correction": asdict(model["correction"]),
        "relationship": list(model["relationship"]),
        "cutoff": model["cutoff"],
        "doubt": model["doubt"],
    }


def from_saved(saved: Json) -> dict[str, Any] | None:
    """Return the attributes of a saved model, unless it is retired."""
    if saved["edition"] != _EDITION:
        return None
    left, right = map(_word_habits, saved["words"])
    fields = FieldParameters(
        links=list(map(np.array, saved["links"])),
        chance=list(map(np.array, saved["chance"])),
        chosen=None if saved["weights"] is None else np.array(saved["weights"]),
        idle=np.array(saved["idle"]),
    )
    tables = {name: tuple(value) if isinstance(value, list) else value for name, value in saved["tables"].items()}
    return {
        "coefficients": saved["coefficients"],
        "habits": MatchParameters(
            (left, right),
            fields,
            saved["in text"],
            saved["codes"],
            saved["people"],
            saved["given names"],
            saved["records"],
        ),
        "setting": _SETTINGS[saved["setting"]](**tables),
        "correction": Correction(**saved["correction"]),
        "relationship": tuple(saved["relationship"]),
        "cutoff": saved["cutoff"],
        "doubt": saved["doubt"],
    }


def _word_habits(saved: Json) -> TokenErrorRates:
    classes = np.array(saved["classes"])
    outcomes = np.array(saved["outcomes"]).reshape(-1, classes.shape[-1])
    return TokenErrorRates(classes, np.array(saved["keys"], np.uint64), outcomes)
