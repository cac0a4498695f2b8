"""Documents of earlier versions, rewritten as the next version."""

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


def _pairs(data: Json) -> dict[str, Json]:
    left, right = data["tuple"]
    return {"left": left["array"], "right": right["array"]}
