"""How well a column names a thing, before it is set against any other."""

import numpy as np

from ..fields._labels import label_words, mentions
from .contents import Content

# By what a column holds.
_POWERS = {"name": 1, "person": 1, "address": 0.7, "email": 0.6, "url": 0.5, "phone": 0.4, "code": 0.3, "place": 0.3}
_LEAST_POWER, _WORDED_POWER = 0.1, 0.5
_CALLED_A_NAME = 1.5  # That settles it between two columns that are about as good.
_WORDS_IN_A_NAME = 4


def naming_power(column: Content) -> float:
    """Rate a column as the name of a thing: well filled, with many values and many words, and not long."""
    starts, _, words = column.vocabulary
    rows, spelled = np.log1p(len(column.filled)), sum(map(str.isalpha, words))
    power, variety = _POWERS.get(column.kind.holds, _LEAST_POWER), np.log1p(column.distinct) / rows
    wording = min(np.log1p(spelled + 1) / rows, 1) if power >= _WORDED_POWER else 1
    brevity = min(_WORDS_IN_A_NAME * len(column.text.values) / max(starts[-1], 1), 1)
    hint = _CALLED_A_NAME if mentions(column.profile.label, "names") else 1
    return float(power * column.filled.mean() * np.sqrt(variety * wording) * np.cbrt(brevity) * hint)


def heading_similarity(mine: Content, theirs: Content) -> float:
    """Return the share of words that the headings of two columns have in common."""
    a, b = label_words(mine.profile.label), label_words(theirs.profile.label)
    return len(a & b) / max(len(a | b), 1)
