import ast
import importlib.util
from collections import Counter
from pathlib import Path

import pytest

import softlink

ROOT = Path(softlink.__file__).parent
STAGES = """
    _core measures fields _columns _records _search _compare _model _cluster _labels _driver _explain _results _audit
    _widget _store _api _dask
""".split()
# Folders that others enter only through what their __init__ offers, and who else may look inside.
SEALED = {"_compare": ["_model"], "_model": []}


def imported(source, package):
    """Yield the parts, after "softlink", of each module that some source imports."""
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [f"softlink.{alias.name}" for alias in node.names] if module == "softlink" else [module]
        yield from (name.split(".")[1:] or [""] for name in names if name.split(".")[0] == "softlink")


def imports_of(stage):
    for path in (ROOT / stage).rglob("*.py"):
        yield from imported(path.read_text("utf-8"), ".".join(path.relative_to(ROOT.parent).parts[:-1]))


@pytest.mark.parametrize(
    "source",
    [
        "import softlink._api.linker",
        "from softlink._api import linker",
        "from softlink import _api",
        "from ... import _api",
    ],
)
def test_every_way_to_import_is_seen(source):
    assert [parts[0] for parts in imported(source, "softlink._core.deeper")] == ["_api"]


def test_every_folder_is_a_stage():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(STAGES)


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_imports_only_earlier_ones(stage):
    assert {parts[0] for parts in imports_of(stage)} <= set(STAGES[: STAGES.index(stage) + 1])


@pytest.mark.parametrize("sealed", SEALED)
def test_the_insides_of_the_model_stay_inside(sealed):
    outside = [stage for stage in STAGES if stage not in [sealed, *SEALED[sealed]]]
    assert [parts for stage in outside for parts in imports_of(stage) if parts[0] == sealed and parts[1:]] == []


def test_no_two_classes_have_one_name():
    trees = (ast.parse(path.read_text("utf-8")) for path in ROOT.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
