"""Plain functions of scored pairs: links, clusters, estimates and what to review. They return positions."""

from .clusters import Entities, centrality, entities
from .conflicts import overruled, own_duplicates
from .estimates import Estimates, estimates, observed_relationship
from .golden import Ballot, Voters, disputed, winners
from .lasting import Change
from .links import link_between, links
from .review import best_rivals, doubtful
from .rows import candidate_rows, example_rows, row_counts, row_probability
from .scored import Links, ScoredPairs, score_pairs

__all__ = [
    "Ballot",
    "Change",
    "Entities",
    "Estimates",
    "Links",
    "ScoredPairs",
    "Voters",
    "best_rivals",
    "candidate_rows",
    "centrality",
    "disputed",
    "doubtful",
    "entities",
    "estimates",
    "example_rows",
    "link_between",
    "links",
    "observed_relationship",
    "overruled",
    "own_duplicates",
    "row_counts",
    "row_probability",
    "score_pairs",
    "winners",
]
