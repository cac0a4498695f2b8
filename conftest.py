import importlib.util
import os
import sys

import pytest
from hypothesis import settings

from softlink._core.kernel import Policy

# Tests are of the compiled kernels, however small their tables. NUMBA_DISABLE_JIT=1 makes them of the uncompiled ones.
Policy.compiles_all = True
if Policy.is_disabled:
    os.environ.setdefault("PYTEST_TIMEOUT", "0")  # Uncompiled, the tests of large tables outlast the usual limit.
os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# Without its extra, a module cannot even be imported for its doctests.
EXTRAS = {"recordlinkage.py": "recordlinkage", "plot.py": "matplotlib", "dask.py": "dask", "_dask": "dask"}
EXTRAS |= {"_widget/widget.py": "anywidget"}
collect_ignore = [f"softlink/{file}" for file, extra in EXTRAS.items() if not importlib.util.find_spec(extra)]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
