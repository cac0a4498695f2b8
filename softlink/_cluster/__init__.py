"""Stage 5: decide. A model's `Prediction` comes in, and a `Linkage` goes out, which gives links and clusters."""

from .clusters import anchored_clusters, centrality
from .conflicts import warn_of_overruled, warn_of_own_duplicates, warn_of_parted
from .corrections import UNSAID, contradiction, statements
from .decisions import Decisions
from .dependence import dependent_columns
from .estimates import observed_relationship
from .lasting import Change
from .limits import LinkLimits
from .linkage import Linkage, rejudge, resolve
from .membership import NO_RIVAL, Membership, membership
from .partners import DOUBTFUL, STATUSES, Partners, partners
from .refound import fitted_records, with_fitted_pairs, with_fitted_probability
from .saturation import crowding, large_clusters
from .scored import Links, ScoredPairs, candidate_rows, example_rows, row_counts, row_probability
from .survivorship import FieldVotes, Voters, Votes, column_votes, disputed, field_votes, jointly, quality_of, winners

__all__ = [
    "DOUBTFUL",
    "NO_RIVAL",
    "STATUSES",
    "UNSAID",
    "Change",
    "Decisions",
    "FieldVotes",
    "LinkLimits",
    "Linkage",
    "Links",
    "Membership",
    "Partners",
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
