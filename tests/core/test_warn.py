import inspect

import pandas as pd
import pytest

from softlink._core.checks import warn


def test_a_warning_points_at_the_line_that_called():
    with pytest.warns(FutureWarning, match="mind") as caught:
        line, _ = inspect.currentframe().f_lineno, warn("mind", FutureWarning)
    assert (caught[0].filename, caught[0].lineno) == (__file__, line)


def test_a_warning_points_past_pandas():
    with pytest.warns(UserWarning, match="mind") as caught:
        pd.Series(["mind"]).map(warn)
    assert caught[0].filename == __file__
