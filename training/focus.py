"""Read the kinds of table on which the generator dwells."""

import tomllib
from pathlib import Path

from . import things


def _read(path):
    document, found = tomllib.loads(path.read_text("utf-8")), {}
    for name, own in document["focus"].items():
        bases = (document["base"][base] for base in own.pop("like", []))
        found[name] = {setting: choices for settings in (*bases, own) for setting, choices in settings.items()}
        if "theme" in own:
            found[name]["theme"] = [getattr(things, theme) for theme in own["theme"]]
    return found


FOCUSES = _read(Path(__file__).with_name("focuses.toml"))
