"""Documents of earlier versions, rewritten as the next version."""

from .._core.pairs import ASKED, GIVEN
from .._model import Json


def from_version_1(document: Json) -> Json:
    """Keep the rows, options, candidates and labels. The model is retired."""
    hints = document["hints"]["fields"]
    return {
        "options": document["options"]["fields"],
        "code": {},
        "left": document["left"],
        "right": document["right"],
        "filled": None,
        "candidates": hints["given"] and _pairs(hints["given"]),
        "labelled": _pairs(hints["labelled"]) | {"match": hints["match"]["array"]},
        "labels": None,  # They are bound to the labelled rows on loading.
        "model": None,
        "totals": None,
    }


def from_version_2(document: Json) -> Json:
    """The model is retired. The first files of this version do not say what was left out, or what `teach` asked."""
    labelled, labels = document["labelled"], document["labels"]
    origins = [_origin(asked) for asked in labelled.get("asked", [False] * len(labelled["match"]))]
    pairs = [pair | {"origin": _origin(pair.get("asked", False))} for pair in labels["pairs"]] if labels else []
    return {
        "left out": None,
        **document,
        "labelled": labelled | {"origin": origins},
        "labels": labels and labels | {"pairs": pairs},
        "model": None,
        "checksum": None,
    }


def _origin(asked: bool) -> str:
    return ASKED if asked else GIVEN


def _pairs(data: Json) -> dict[str, Json]:
    left, right = data["tuple"]
    return {"left": left["array"], "right": right["array"]}
