"""Similarity measures, and the parts from which they are built.

A measure combines a tokenizer, token weights, an affinity between tokens and a coefficient.

Examples
--------
>>> import softlink
>>> from softlink.measures import Affinity, Aliases, SoftCardinality
>>> measure = SoftCardinality(affinity=["bigrams", Aliases({"Bob": "Robert"})], weights=None)
>>> softlink.similarity("Bob Smith", "Smith, Robert", measure=measure)
1.0
"""

from .._core.tokens import Tokenizer, normalize
from ._affinities import Affinity, Aliases, QGrams, Vectors
from ._baselines import SoftTfIdf, TfIdf, WholeString
from ._formula import soft_cardinality
from ._measure import Idf, Measure, Tversky
from ._soft import SoftCardinality

__all__ = [
    "Affinity",
    "Aliases",
    "Idf",
    "Measure",
    "QGrams",
    "SoftCardinality",
    "SoftTfIdf",
    "TfIdf",
    "Tokenizer",
    "Tversky",
    "Vectors",
    "WholeString",
    "normalize",
    "soft_cardinality",
]
