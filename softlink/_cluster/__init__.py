"""Plain functions of scored pairs: links, clusters, estimates and what to review. They return positions."""

from .buckets import Bucket, Judged, Members, bucket_of_records, by_row, ids_of_rows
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
    "Bucket",
    "Change",
    "Entities",
    "Estimates",
    "Judged",
    "Links",
    "Members",
    "ScoredPairs",
    "Voters",
    "bucket_of_records",
    "by_row",
    "candidate_rows",
    "centrality",
    "disputed",
    "entities",
    "estimates",
    "example_rows",
    "ids_of_rows",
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
