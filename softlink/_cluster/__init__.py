"""Plain functions of scored pairs: links, clusters, estimates and what to review. They return positions."""

from .clusters import Entities, centrality, entities
from .conflicts import overruled, own_duplicates
from .estimates import Estimates, estimates, observed_relationship, of_clusters
from .lasting import Change
from .links import link_between, links
from .rows import candidate_rows, example_rows, row_counts, row_probability
from .scored import Links, ScoredPairs, score_pairs
from .survivorship import Ballot, Voters, disputed, winners

__all__ = [
    "Ballot",
    "Change",
    "Entities",
    "Estimates",
    "Links",
    "ScoredPairs",
    "Voters",
    "candidate_rows",
    "centrality",
    "disputed",
    "entities",
    "estimates",
    "example_rows",
    "link_between",
    "links",
    "observed_relationship",
    "of_clusters",
    "overruled",
    "own_duplicates",
    "row_counts",
    "row_probability",
    "score_pairs",
    "winners",
]
