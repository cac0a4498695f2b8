"""The evidence's kernel against its plain twin."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from softlink._evidence import signals
from softlink._runtime.arrays import starts_of


@given(st.lists(st.lists(st.tuples(st.floats(0, 9), st.booleans(), st.floats(0, 2)), max_size=5), min_size=1))
def test_count_losses(records):
    def plain_losses(tokens):
        numbers = [met for _, number, met in tokens if number]
        lead = tokens[0][2] if tokens else 1
        lost = sum(weight for weight, _, met in tokens if met < signals._MET)
        return [len(numbers), sum(met < signals._PRESENT for met in numbers), lost, max((1 - lead) / (1 + lead), 0)]

    def flat(rows, field, kind):
        return np.array([token[field] for tokens in rows for token in tokens], kind)

    rows, out = np.arange(len(records), dtype=np.int32)[::-1].copy(), np.zeros((4, len(records)))
    fixed = starts_of(list(map(len, records))), flat(records, 0, float), flat(records, 1, bool)
    signals._count_losses(*fixed, rows, flat(records[::-1], 2, float), out=out)
    assert np.allclose(out.T, [plain_losses(tokens) for tokens in records[::-1]])
