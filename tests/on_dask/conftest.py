import pytest

from softlink._blocking import shards


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    """Cut even tiny tables into as many shards as they have partitions."""
    monkeypatch.setattr(shards, "FEWEST_RECORDS", 1)
