"""Stage 3: what each pair shares, and what differs. Pairs of records come in, and `Evidence` goes out."""

from .evidence import FEWEST_KEPT, Evidence, compare_pairs, highest, narrowed, rival_likeness, sampled, shortlisted
from .features import FeatureReader, chance_agreement, surprise, usual_similarity
from .steady import steady_differences

__all__ = [
    "FEWEST_KEPT",
    "Evidence",
    "FeatureReader",
    "chance_agreement",
    "compare_pairs",
    "highest",
    "narrowed",
    "rival_likeness",
    "sampled",
    "shortlisted",
    "steady_differences",
    "surprise",
    "usual_similarity",
]
