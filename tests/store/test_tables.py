import datetime as dt
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from dateutil import tz
from samples import frame, reloaded

from softlink import Linker


@pytest.mark.parametrize(
    "values",
    [
        pd.array([1, None], "Int64"),
        np.float32([0.1, np.nan]),
        pd.Categorical(["b", None], ["b", "a"], ordered=True),
        pd.array(["a", None], "string[pyarrow]"),
        pd.array(["a", None], pd.ArrowDtype(pa.string())),
        pd.to_datetime(["2020-03-01 10:00", None]).tz_localize("Europe/Paris"),
        pd.period_range("2020", periods=2, freq="M"),
        pd.cut([1, 5], 2),
        pd.array([True, None], "boolean"),
        pd.to_timedelta([90, None], unit="m"),
        np.array(["1500-03-01", "NaT"], "M8[s]"),
        pd.Categorical(pd.date_range("2020", periods=2, tz=tz.tzoffset(None, 3600))),
        pd.array([dt.datetime(2020, 1, 2, tzinfo=dt.UTC), None], pd.ArrowDtype(pa.timestamp("us", "+01:00"))),
        pd.array([dt.date(2020, 1, 2), None], pd.ArrowDtype(pa.date32())),
        np.array([2**63 + 1, 3], np.uint64),
        np.array([dt.timedelta(1, 2, 3), np.float32(0.1)], object),
        np.array([np.datetime64("2020-01-02"), np.timedelta64(3, "D")], object),
        np.array([Decimal("1.5"), dt.date(2020, 1, 2)]),
    ],
    ids=lambda values: str(values.dtype),
)
def test_dtypes_and_labels_survive(tmp_path, values):
    table = pd.DataFrame({("x", 1): values, 5: ["Oak Mill", "Zinc Quay"]}).set_index(
        [pd.Index(["a", "b"]), pd.Index(values)]
    )
    loaded = reloaded(Linker([("x", 1), 5]).fit(table), tmp_path)
    pd.testing.assert_frame_equal(loaded.drop_duplicates(), table)


def dateutil_zone():
    zone = tz.gettz("Asia/Tokyo")
    try:
        with_times(zone)
    except AttributeError:
        pytest.skip("this pandas cannot use the zones of this dateutil")
    return zone


ZONES = {
    "zoneinfo": lambda: ZoneInfo("Europe/Paris"),
    "utc": lambda: dt.UTC,
    "offset": lambda: dt.timezone(dt.timedelta(hours=-3, minutes=-30)),
    "named offset": lambda: dt.timezone(dt.timedelta(hours=2), "Office"),
    "offset named as a zone": lambda: dt.timezone(dt.timedelta(hours=1), "CET"),
    "dateutil offset": lambda: tz.tzoffset(None, 7200),
    "dateutil named offset": lambda: tz.tzoffset("BRT", -10800),
    "dateutil utc": tz.tzutc,
    "dateutil zone": dateutil_zone,
    "pytz zone": lambda: pytest.importorskip("pytz").timezone("Europe/Paris"),
    "pytz utc": lambda: pytest.importorskip("pytz").UTC,
    "pytz offset": lambda: pytest.importorskip("pytz").FixedOffset(330),
}


def with_times(zone):
    times = pd.to_datetime(["2020-01-15 10:00", "2020-07-15 23:30", None]).tz_localize(zone)
    return pd.DataFrame({"when": times}, index=times)


@pytest.mark.parametrize("zone", ZONES.values(), ids=ZONES)
def test_time_zones_survive(tmp_path, zone):
    table = with_times(zone())
    loaded = reloaded(Linker("when").fit(table, table), tmp_path).merge(how="left")["when_x"]
    assert list(map(str, loaded)) == list(map(str, table["when"]))
    assert loaded.dtype == table["when"].dtype


def test_a_zone_that_depends_on_the_machine_keeps_its_clock_times(tmp_path):
    table = with_times(tz.tzlocal())
    loaded = reloaded(Linker("when").fit(table, table), tmp_path).merge(how="left")["when_x"]
    assert list(map(str, loaded)) == list(map(str, table["when"]))


def test_a_value_that_cannot_come_back_is_refused_and_the_old_file_stays(tmp_path):
    (tmp_path / "saved").write_text("old")
    with pytest.raises(TypeError, match=r"Cannot save the .*Path"):
        Linker("name").fit(frame(Path("a"))).save(tmp_path / "saved")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
