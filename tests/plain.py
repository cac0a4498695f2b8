"""The paper's formulas, written as plainly as can be: twins of the compiled code."""

import math
from collections import Counter


def grams(token, q=2):
    padded = ["^^", *token, "^^"] if q > 1 else list(token)
    padded += ["^^"] * (q - len(padded))
    return Counter(tuple(padded[at : at + q]) for at in range(len(padded) - q + 1))


def affinity(a, b, q=2):
    mine, theirs = grams(a, q), grams(b, q)
    return (mine & theirs).total() / max(mine.total(), theirs.total())


def cardinality(tokens, p, weight, alpha=affinity):
    return sum(weight(a) / sum(alpha(a, b) ** p for b in tokens if alpha(a, b) > 0) for a in tokens)


def sizes(left, right, p=2, weight=lambda token: 1, alpha=affinity):
    a, b = (list(dict.fromkeys(text.split())) for text in (left, right))
    mine, theirs, union = (cardinality(tokens, p, weight, alpha) for tokens in (a, b, a + b))
    return mine, theirs, min(mine + theirs - union, mine, theirs)


def cosine(left, right, **parts):
    mine, theirs, shared = sizes(left, right, **parts)
    return shared / math.sqrt(mine * theirs) if mine and theirs else math.nan


def idf(texts):
    rows = [set(text.split()) for text in texts if text.split()]
    return lambda token: math.log(1 + len(rows) / max(sum(token in row for row in rows), 1))
