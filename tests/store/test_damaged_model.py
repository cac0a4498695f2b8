"""Whatever the `model` part of a file holds, damage to it is reported as damage."""

import gzip
import json
import warnings

import pytest
from samples import messy

from softlink import Linker

LEFT, RIGHT, _ = messy(12)


def mutations(part):
    """Yield copies of a piece of JSON, each with one value lost, cut short or of another type."""
    yield from ("text", None)
    if isinstance(part, dict):
        for key, value in part.items():
            yield {other: kept for other, kept in part.items() if other != key}
            yield from (part | {key: changed} for changed in mutations(value))
    elif isinstance(part, list) and part:
        yield part[:-1]
        yield from ([changed, *part[1:]] for changed in mutations(part[0]))


def written(document, path):
    path.write_bytes(gzip.compress(json.dumps(document).encode(), 1))
    return path


@pytest.fixture(scope="module", params=[(LEFT, RIGHT), (LEFT,)], ids=["two tables", "one table"])
def document(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "saved"
    Linker(["name", "phone"]).fit(*request.param).save(path)
    return json.loads(gzip.decompress(path.read_bytes()))


def test_any_change_to_the_model_is_damage(document, tmp_path):
    changed = [model for model in mutations(document["model"]) if model != document["model"]]
    assert len(changed) > 20
    for model in changed:
        with pytest.raises(ValueError, match=r"saved' is damaged.*Restore it"):
            Linker.load(written(document | {"model": model}, tmp_path / "saved"))


def test_without_a_checksum_a_damaged_model_raises_no_other_error(document, tmp_path):
    older = {key: value for key, value in document.items() if key != "checksum"}
    errors = set()
    for model in mutations(document["model"]):
        # Not every change shows: an unused value does no harm, and a model that scores otherwise is fitted again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The model in .* is retired")
            try:
                Linker.load(written(older | {"model": model}, tmp_path / "saved")).match()
            except ValueError as error:
                errors.add(str(error).partition(",")[0])
    assert errors == {f"path={str(tmp_path / 'saved')!r} is damaged"}


@pytest.mark.parametrize("totals", ["text", [1, 2, 3], {}])
def test_damaged_totals(document, totals, tmp_path):
    with pytest.raises(ValueError, match="is damaged"):
        Linker.load(written(document | {"totals": totals}, tmp_path / "saved"))


def test_an_error_in_the_users_own_code_is_not_called_damage(tmp_path):
    def broken(column):
        raise LookupError("no such code")

    Linker("name", reader=lambda column: column).fit(LEFT).save(tmp_path / "saved")
    with pytest.raises(LookupError, match="no such code"):
        Linker.load(tmp_path / "saved", reader=broken)
