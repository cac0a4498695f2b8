"""What answers teach, when some of them may be slips."""

import numpy as np

from softlink._model import Examples, Posterior

LEEWAY = 3.0


def shift(log_odds, match):
    """Return how far asked answers move all log odds."""
    ones = np.ones(len(match))
    examples = Examples(LEEWAY * ones[:, None], np.array(log_odds, float), np.array(match), ones < 0, ones > 0, ones)
    return LEEWAY * Posterior.of(examples).mean[0]


def test_an_answer_that_the_others_gainsay_moves_little():
    log_odds, match = [-2, -1, -1, 1, 1, 2], [False, False, False, True, True, True]
    assert abs(shift(log_odds, match)) < 0.01
    assert 0 < shift([*log_odds, -6], [*match, True]) < 0.2


def test_surprising_answers_that_agree_are_believed():
    assert shift([-4, -5, -5, -6], [True] * 4) > 5
