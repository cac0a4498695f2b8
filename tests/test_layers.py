import ast
from pathlib import Path

import softlink

STAGES = ["_runtime", "_columns", "_text", "measures", "_candidates", "_decide", "_engine", "_store", "_edges"]


def test_each_stage_imports_only_earlier_ones():
    root, imports = Path(softlink.__file__).parent, set()
    for stage in STAGES:
        for path in (root / stage).glob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.level == 2:
                    imports.add((stage, (node.module or node.names[0].name).split(".")[0]))
    assert ("_decide", "_runtime") in imports
    assert [pair for pair in imports if STAGES.index(pair[1]) >= STAGES.index(pair[0])] == []
