"""A result must not depend on whether its kernels were compiled."""

import copy
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from samples import messy

from softlink._core import compiling, kernel
from softlink._core.kernel import run_uncompiled
from softlink.fields import Geo, Person

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def link_in_many_ways():
    left, right, _ = messy(25)
    given = ["Bob Stone", "Robert Stone", "R. Stone Jr", "Mary Ann Vale", "Maryann Vale", "MAV", "Internationale", None]
    places = {"lat": np.linspace(50, 50.1, 24), "lon": 4.0, "code": ["A-1000", "A1000", "B 22"] * 8}
    people = pd.DataFrame({"who": given * 3, "firm": left["name"][:24].to_numpy(), **places})
    left.softcard.match(right, on="name", relationship="1:1", min_score=0)
    people.softcard.dedupe(on=[Person("who"), "firm", "code", Geo("lat", "lon", within_km=5)], min_probability=0.01)
    for measure in ("sc1", "sc3", "tfidf"):
        left.softcard.compare(right, on="name", measure=measure, candidates="all")


@pytest.mark.skipif(kernel.Policy.is_disabled, reason="nothing is compiled")
def test_every_kernel_writes_the_same_bits_uncompiled(monkeypatch):
    run_compiled, seen = compiling.Compiled.__call__, set()

    def both_ways(compiled, inputs, outputs):
        copies = copy.deepcopy(outputs)
        plain, result = run_uncompiled(compiled._loop, inputs, copies), run_compiled(compiled, inputs, outputs)
        np.testing.assert_equal((plain, copies), (result, outputs), err_msg=compiled._loop.__name__)
        seen.add(compiled._loop)
        return result

    monkeypatch.setattr(compiling.Compiled, "__call__", both_ways)
    link_in_many_ways()
    assert [loop.__name__ for loop in kernel.LOOPS if loop not in seen and loop.__module__.startswith("softlink")] == []


def test_a_first_call_on_a_small_table_does_not_even_load_numba(tmp_path):
    code = """
import sys, pandas as pd, softlink
assert pd.DataFrame({"name": ["Oak Mill", "Zinc Quay", "OAK MILL."]}).softcard.dedupe().tolist() == [0, 1, 0]
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True)


def test_a_first_call_on_five_hundred_rows_of_five_columns_compiles_nothing(tmp_path):
    table = pd.concat(messy(250)[:2], ignore_index=True)
    table = table.assign(day=pd.to_datetime(table.index % 250, unit="D"), street=table["town"] + " Road")
    table.to_pickle(tmp_path / "table")
    code = f"""
import sys, pandas as pd, softlink
from softlink._core.kernel import Policy
Policy.most_seconds = float("inf")  # The test must not depend on the machine's speed.
table = pd.read_pickle({str(tmp_path / "table")!r})
table.softcard.match(on=list(table)).to_pickle({str(tmp_path / "links")!r})
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True)
    pd.testing.assert_frame_equal(
        pd.read_pickle(tmp_path / "links"), table.softcard.match(on=list(table)), check_exact=True
    )
