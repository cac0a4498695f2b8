"""Importing the package loads none of its stages, and yet offers every public name."""

import inspect
import subprocess
import sys

import pandas as pd
import pytest

import softlink


def test_no_stage_is_loaded_by_the_import():
    code = "import softlink, sys; print(*sorted(name for name in sys.modules if name.startswith('softlink')))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "softlink",
        "softlink._first_use",
    ]


def test_every_public_name_is_there():
    assert set(softlink.__all__) <= set(dir(softlink))
    assert [getattr(softlink, name).__name__.rpartition(".")[2] for name in softlink.__all__] == softlink.__all__
    with pytest.raises(AttributeError, match="no attribute 'Linkr'"):
        _ = softlink.Linkr


def test_the_accessors_can_be_looked_into_without_a_table():
    assert "on" in inspect.signature(pd.DataFrame.softcard.match).parameters
    assert "search" in dir(pd.Series.softcard)
