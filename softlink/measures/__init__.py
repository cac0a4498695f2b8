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

from .._core.normalize import normalize
from .._core.tokenizer import Tokenizer
from ._affinities import Affinity, Aliases, QGrams, Vectors
from ._baselines import SoftTfIdf, WholeString
from ._coefficients import Tversky
from ._formula import soft_cardinality
from ._measure import Measure
from ._soft import SoftCardinality
from ._tfidf import TfIdf
from ._weights import Idf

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
