"""Stage 3: what each pair shares, and what differs. Pairs of records come in, and `Evidence` goes out.

Only `_model` looks inside `Evidence`. Later stages read just its `i`, `j` and `similarities`.
"""

from .columns import Comparison
from .evidence import Evidence, compare_pairs
from .narrowing import narrowed
from .noise import noisy_fields, suspects, warn_of_noise
from .steady import steady_differences

__all__ = [
    "Comparison",
    "Evidence",
    "compare_pairs",
    "narrowed",
    "noisy_fields",
    "steady_differences",
    "suspects",
    "warn_of_noise",
]
