"""Stage 5: decide. A model's `Prediction` comes in, and a `Linkage` goes out, which gives links and clusters."""

from .clusters import centrality
from .conflicts import warn_of_overruled, warn_of_own_duplicates
from .estimates import observed_relationship
from .lasting import Change
from .limits import LinkLimits
from .linkage import Linkage, rejudge, resolve
from .scored import Links, ScoredPairs, candidate_rows, example_rows, row_counts, row_probability
from .survivorship import FieldVotes, Voters, column_votes, disputed, field_votes, tidiness_of, winners

__all__ = [
    "Change",
    "FieldVotes",
    "LinkLimits",
    "Linkage",
    "Links",
    "ScoredPairs",
    "Voters",
    "candidate_rows",
    "centrality",
    "column_votes",
    "disputed",
    "example_rows",
    "field_votes",
    "observed_relationship",
    "rejudge",
    "resolve",
    "row_counts",
    "row_probability",
    "tidiness_of",
    "warn_of_overruled",
    "warn_of_own_duplicates",
    "winners",
]
