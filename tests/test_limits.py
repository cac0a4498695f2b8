import subprocess
import sys

import pytest
from samples import firms, frame

import softlink

# Building any of these would take tens of gigabytes, so under the cap only a refusal gets through.
CAPPED = """
import resource
import pandas as pd, softlink
table = pd.DataFrame({"name": ["Oak Mill"] * 100_000, "town": "Leeds"})
table[:2].softcard.match(table[:2], on="name")
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for options in ({"candidates": "all"}, {"block_on": "town"}, {}):
    rows = table.assign(name=range(len(table))) if options else table
    for call in (rows.softcard.match, rows.softcard.compare):
        for right in (rows, None):
            try:
                call(right, on="name", **options)
            except ValueError as error:
                print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_too_many_pairs_are_refused_before_they_are_built():
    lines = subprocess.run(
        [sys.executable, "-c", CAPPED], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert len(lines) == 12
    assert all("the limit is 50,000,000" in line for line in lines)
    assert lines[0].startswith("candidates='all' gives 10,000,000,000 pairs")
    assert lines[5].startswith("block_on gives 4,999,950,000 pairs")
    assert "drop_duplicates" in lines[8]


def test_the_characters_in_a_cell():
    assert softlink.similarity("ab" * 50_000, "ab" * 50_000) == 1
    with pytest.raises(ValueError, match=r"100,001 characters in row 1; the limit is 100,000.*str.slice"):
        frame("a", "b" * 100_001).softcard.dedupe(on="name")


def test_a_limit_on_links_is_advised_only_where_it_would_help():
    table = frame(*["Oak Mill"] * 10_000)
    with pytest.raises(ValueError, match="or relationship='m:1'"):
        table.softcard.match(table, on="name")
    linker = softlink.Linker("name", relationship="m:1").fit(table, table)
    assert len(linker.match()) == 10_000
    with pytest.raises(ValueError, match=r"drop_duplicates first\.$"):
        len(linker.candidates_)


@pytest.mark.parametrize("n", [10**8, 10**30])
def test_a_huge_number_of_questions_is_refused_unless_there_are_few_pairs(n):
    with pytest.raises(ValueError, match=f"n={n} asks about 49,995,000 pairs; the limit is 1,000,000"):
        softlink.Linker("name").fit(frame(*["Oak Mill"] * 10_000)).audit(n)
    small = softlink.Linker("name").fit(frame("Oak Mill", "Oak Mills"))
    assert (len(small.audit(n)), len(small.review(n))) == (1, 1)


@pytest.mark.parametrize("top_k", [10**9, 10**30])
def test_a_huge_top_k_is_refused_unless_there_are_few_pairs(top_k):
    table = firms(2000)
    with pytest.raises(ValueError, match=r"top_k asks the search for over 1,000 neighbours.*Lower top_k"):
        table.softcard.match(table, on="name", top_k=top_k)
    small = frame("Oak Mill", "Oak Mills", "Oak Mills")
    assert len(small.softcard.match(small, on="name", top_k=top_k, min_probability=0)) == 9
