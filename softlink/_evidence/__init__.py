"""What each pair of records shares, and what differs.

Only `_model` looks inside `Evidence`. Later stages read just its `i`, `j` and `similarities`.
"""

from .evidence import Evidence, gather
from .noise import noisy_fields

__all__ = ["Evidence", "gather", "noisy_fields"]
