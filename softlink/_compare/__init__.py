"""What each pair of records shares, and what differs.

Only `_model` looks inside `Evidence`. Later stages read just its `i`, `j` and `similarities`.
"""

from .evidence import READ, Evidence, Nodes, Shard, gather, gather_for_fitting, read_shards
from .noise import noisy_fields, suspects

__all__ = [
    "READ",
    "Evidence",
    "Nodes",
    "Shard",
    "gather",
    "gather_for_fitting",
    "noisy_fields",
    "read_shards",
    "suspects",
]
