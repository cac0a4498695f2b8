"""Time zones as JSON. Their names alone will not do: a fixed offset may be called "CET"."""

import datetime as dt
import importlib.util
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd
from dateutil import tz

from .._model import Json


def write_zone(zone: dt.tzinfo) -> Json:
    """Describe a time zone, or return None for one that depends on the machine or on the user's code."""
    library = type(zone).__module__.partition(".")[0]
    if isinstance(zone, dt.timezone | tz.tzoffset | tz.tzutc) or (
        library == "pytz" and not getattr(zone, "zone", None)
    ):
        offset = zone.utcoffset(None) or dt.timedelta()
        return {"library": library, "seconds": offset.total_seconds(), "name": zone.tzname(None)}
    key = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if isinstance(zone, tz.tzfile):
        key = zone._filename.partition("zoneinfo/")[2]
    return {"library": library, "key": key} if key else None


def read_zone(data: Json) -> Any:
    """Undo `write_zone`, in the same library where it is installed, since pandas tells their zones apart."""
    library = data["library"]
    if "key" in data:
        zone = ZoneInfo(data["key"])
        if library == "dateutil":
            return tz.gettz(zone.key) or zone
        return pd.DatetimeTZDtype(tz=zone.key).tz if library == "pytz" else zone
    offset, name = dt.timedelta(seconds=data["seconds"]), data["name"]
    if library == "dateutil":
        return tz.UTC if (name, data["seconds"]) == ("UTC", 0) else tz.tzoffset(name, offset)
    if library == "pytz" and importlib.util.find_spec("pytz"):
        return importlib.import_module("pytz").FixedOffset(data["seconds"] // 60)
    unnamed = dt.timezone(offset)
    return unnamed if name in (None, unnamed.tzname(None)) else dt.timezone(offset, name)
