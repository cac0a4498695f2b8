"""The saved form of the built-in model."""

from dataclasses import asdict
from typing import Any

import numpy as np

from .field_parameters import FieldParameters
from .interface import Json
from .labelled import Correction
from .parameters import MatchParameters
from .profile import Profile, SideProfile
from .token_errors import TokenErrorRates

# Raise this whenever a term changes its meaning. A saved model of another edition is retired,
# and the current one is fitted in its place.
_EDITION = 4


def to_saved(model: dict[str, Any]) -> Json:
    """Return the attributes of a model as JSON."""
    parameters: MatchParameters = model["parameters"]
    fields = parameters.fields
    return {
        "edition": _EDITION,
        "coefficients": model["coefficients"],
        "words": [
            {"classes": side.classes.tolist(), "keys": side.keys.tolist(), "outcomes": side.words.tolist()}
            for side in parameters.words
        ],
        "links": [field.tolist() for field in fields.links],
        "chance": [field.tolist() for field in fields.chance],
        "idle": fields.idle.tolist(),
        "independence": fields.independence.tolist(),
        "in text": parameters.in_text,
        "codes": parameters.codes,
        "people": parameters.people,
        "given names": parameters.given,
        "weights": None if fields.chosen is None else fields.chosen.tolist(),
        "records": parameters.records,
        "name": parameters.name,
        "moved": parameters.moved,
        "sides": list(map(asdict, model["profile"].sides)),
        "left share": model["profile"].left_share,
        "one table": model["one_table"],
        "correction": asdict(model["correction"]),
        "relationship": list(model["relationship"]),
        "stated": list(model["stated"]),
        "cutoff": model["cutoff"],
        "doubt": model["doubt"],
    }


def from_saved(saved: Json) -> dict[str, Any] | None:
    """Return the attributes of a saved model, unless it is retired."""
    if saved["edition"] != _EDITION:
        return None
    left, right = map(_token_error_rates, saved["words"])
    fields = FieldParameters(
        links=list(map(np.array, saved["links"])),
        chance=list(map(np.array, saved["chance"])),
        chosen=None if saved["weights"] is None else np.array(saved["weights"]),
        idle=np.array(saved["idle"]),
        independence=np.array(saved["independence"]),
    )
    mine, theirs = (SideProfile(**side) for side in saved["sides"])
    return {
        "coefficients": saved["coefficients"],
        "parameters": MatchParameters(
            (left, right),
            fields,
            saved["in text"],
            saved["codes"],
            saved["people"],
            saved["given names"],
            saved["records"],
            saved["name"],
            saved["moved"],
        ),
        "profile": Profile((mine, theirs), saved["left share"]),
        "one_table": saved["one table"],
        "correction": Correction(**saved["correction"]),
        "relationship": tuple(saved["relationship"]),
        "stated": tuple(saved["stated"]),
        "cutoff": saved["cutoff"],
        "doubt": saved["doubt"],
    }


def _token_error_rates(saved: Json) -> TokenErrorRates:
    classes = np.array(saved["classes"])
    outcomes = np.array(saved["outcomes"]).reshape(-1, classes.shape[-1])
    return TokenErrorRates(classes, np.array(saved["keys"], np.uint64), outcomes)
