"""Split one pair's log odds into the parts that a person would ask about."""

import numpy as np

from .evidence import SIGNALS
from .rivals import sigmoid
from .verdict import Verdict

_RIVALRY = ("margin", "rival", "neighbours", "crowding", "hubs")
_TEXT = (*SIGNALS, "any number clash", "below usual likeness", "only typos among twins")


def log_odds_parts(verdict: Verdict, at: int) -> tuple[list[float], dict[str, float]]:
    """Return each column's part, and the other parts by name. They add up to the pair's log odds."""
    model, contest = verdict.model, verdict.contest
    evidence = contest.evidence.take(np.array([at]))
    count = len(evidence.similarities)
    if model.trained or at in verdict.known.at:
        return [np.nan] * count, {}

    terms = {}
    for name, values in verdict.terms(labelled=True):
        price = model.coefficients["final"].get(name, 0) + (model.correction or {}).get(name, 0)
        terms[name] = price * float(np.broadcast_to(values, contest.size)[at])
    total = sum(terms.values())

    shares = contest.agreement.weights * np.nan_to_num(evidence.similarities[:, 0])
    columns = terms.pop("score") * shares / (shares.sum() or 1)
    if count > 1 and contest.column_odds[at]:
        # The term is a function of the columns' sum less a prior; the prior's share stays behind.
        odds = np.array([contest.agreement.log_odds(evidence, column)[0] for column in range(count)])
        agreement = odds * terms["column agreement"] / contest.column_odds[at]
        terms["column agreement"] -= agreement.sum()
        columns += agreement
    columns += [terms.pop(f"column {c} similarity") + terms.pop(f"column {c} missing") for c in range(count)]

    text = sum(terms.pop(name, 0) for name in _TEXT)
    rivals = sum(terms.pop(name) for name in list(terms) if any(word in name for word in _RIVALRY))
    if 0 < (final := verdict.probability[at]) < sigmoid(np.array(total)) - 1e-5:
        rivals += np.log(final / (1 - final)) - total  # What was shared out among rivals.
    others = {"rivals": float(rivals), "these tables": sum(terms.values())}
    return ([columns[0] + text], others) if count == 1 else (columns.tolist(), {"all text": text, **others})
