"""Split one pair's log odds into the parts that a person would ask about."""

import numpy as np

from .._evidence.rivals import sigmoid
from .features import PairFeatures
from .interface import Contributions
from .terms import RIVALS, TABLES, TERMS, TEXT, field_terms


def log_odds_parts(pairs: PairFeatures, at: int, terms: dict[str, float], probability: float) -> Contributions:
    """Group what each term adds to the log odds of one pair."""
    evidence, terms = pairs.evidence.take(np.array([at])), dict(terms)
    count, total = len(evidence.similarities), sum(terms.values())

    shares = pairs.agreement.weights * np.nan_to_num(evidence.similarities[:, 0])
    fields = terms.pop("score") * shares / (shares.sum() or 1)
    if count > 1 and pairs.column_odds[at]:
        # The term is a function of the fields' sum less a prior; the prior's share stays behind.
        odds = np.array([pairs.agreement.log_odds(evidence, field)[0] for field in range(count)])
        agreement = odds * terms["column agreement"] / pairs.column_odds[at]
        terms["column agreement"] -= agreement.sum()
        fields += agreement
    fields += [sum(map(terms.pop, field_terms(field))) for field in range(count)]

    groups = dict.fromkeys([TEXT, RIVALS, TABLES], 0.0)
    for name, value in terms.items():
        groups[TERMS[name].group] += float(value)
    if 0 < probability < sigmoid(np.array(total)) - 1e-5:
        groups[RIVALS] += float(np.log(probability / (1 - probability)) - total)  # What was shared out among them.
    if count == 1:
        fields += groups.pop(TEXT)
    return Contributions(fields.tolist(), groups)
