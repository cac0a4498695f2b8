"""Write the sample file of the current format: python tests/data/write_current_version.py

Run it only while that format is unreleased. A released format's file stays as it is, for every later release to open.
"""

from pathlib import Path

import pandas as pd

from softlink import Linker, SoftCardinality
from softlink._store.migrate import VERSION
from softlink.fields import Text

NAMES = ["Oak Mill Bakery", "Zinc Quay Marine", "Elm Yard Books", "IBM"]
LEFT = pd.DataFrame({"name": NAMES, "street": "High St", "number": [1, 2, 3, 4], "town": "Leeds"}, [3, 2, 1, 0])
RIGHT = LEFT.assign(name=["Oak Mill Bakery", "Zink Quay Marine", "Books, Elm Yard", "Big Blue"]).set_axis(list("abcd"))

if __name__ == "__main__":
    linker = Linker(
        ["name", Text("number", "street", name="address")],
        block_on="town",
        measure={"name": SoftCardinality(p=1)},
        relationship="1:1",
        labels=pd.Series({(3, "a"): False, (0, "d"): True}),
    )
    linker.fit(LEFT, RIGHT).save(Path(__file__).with_name(f"version-{VERSION}.softlink"))
