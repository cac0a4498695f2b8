"""Plain functions of scored pairs: links, clusters, estimates and what to review. They return positions."""

from .clusters import centrality, clusters
from .estimates import Estimates, estimates, observed_relationship
from .links import links
from .review import best_rivals, doubtful
from .rows import candidate_rows, example_rows, row_counts, row_probability
from .scored import Links, ScoredPairs, score_pairs

__all__ = [
    "Estimates",
    "Links",
    "ScoredPairs",
    "best_rivals",
    "candidate_rows",
    "centrality",
    "clusters",
    "doubtful",
    "estimates",
    "example_rows",
    "links",
    "observed_relationship",
    "row_counts",
    "row_probability",
    "score_pairs",
]
