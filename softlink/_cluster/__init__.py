"""Stage 5: decide. A model's `Prediction` comes in, and a `Linkage` goes out, which gives links and clusters."""

from .average_linkage import crowding, large_clusters
from .clusters import Change, anchored_clusters, centrality
from .conflicts import warn_of_overruled, warn_of_own_duplicates, warn_of_parted
from .corrections import UNSAID, contradiction, statements
from .decisions import Decisions
from .golden import (
    Voters,
    Votes,
    column_votes,
    dependent_columns,
    disputed,
    field_votes,
    jointly,
    quality_of,
    winners,
)
from .linkage import Linkage, observed_relationship, rejudge, resolve
from .lookups import (
    DOUBTFUL,
    STATUSES,
    BestPartners,
    fitted_records,
    partners,
    with_fitted_pairs,
    with_fitted_probability,
)
from .membership import NO_RIVAL, Membership, membership
from .scored import LinkLimits, Links, ScoredPairs, candidate_rows, example_rows, row_counts, row_probability

__all__ = [
    "DOUBTFUL",
    "NO_RIVAL",
    "STATUSES",
    "UNSAID",
    "BestPartners",
    "Change",
    "Decisions",
    "LinkLimits",
    "Linkage",
    "Links",
    "Membership",
    "ScoredPairs",
    "Voters",
    "Votes",
    "anchored_clusters",
    "candidate_rows",
    "centrality",
    "column_votes",
    "contradiction",
    "crowding",
    "dependent_columns",
    "disputed",
    "example_rows",
    "field_votes",
    "fitted_records",
    "jointly",
    "large_clusters",
    "membership",
    "observed_relationship",
    "partners",
    "quality_of",
    "rejudge",
    "resolve",
    "row_counts",
    "row_probability",
    "statements",
    "warn_of_overruled",
    "warn_of_own_duplicates",
    "warn_of_parted",
    "winners",
    "with_fitted_pairs",
    "with_fitted_probability",
]
