"""Stage 5: decide. A model's `Prediction` comes in, and a `Linkage` goes out, which gives links and clusters."""

from .clusters import centrality
from .conflicts import warn_of_overruled, warn_of_own_duplicates
from .estimates import observed_relationship
from .lasting import Change
from .limits import LinkLimits
from .linkage import Linkage, rejudge, resolve
from .rows import candidate_rows, example_rows, row_counts, row_probability
from .scored import Links, ScoredPairs
from .survivorship import Voters, Votes, disputed, winners

__all__ = [
    "Change",
    "LinkLimits",
    "Linkage",
    "Links",
    "ScoredPairs",
    "Voters",
    "Votes",
    "candidate_rows",
    "centrality",
    "disputed",
    "example_rows",
    "observed_relationship",
    "rejudge",
    "resolve",
    "row_counts",
    "row_probability",
    "warn_of_overruled",
    "warn_of_own_duplicates",
    "winners",
]
