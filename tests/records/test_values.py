"""What the prepared records hand on to the evidence."""

import numpy as np
import pandas as pd

from softlink._core.work import Work
from softlink._records import ColumnSpec, preprocess, read_tables
from softlink.fields import Date, Person, Role, Text


def prepared(field, table):
    spec = ColumnSpec.of(field)
    return preprocess(read_tables(table, None, spec), spec, Work())


def frame(*values):
    return pd.DataFrame({"x": values})


def test_words_keep_their_order_and_have_roles():
    [values] = prepared(Text("x"), frame("The Oak of Oak Hill II")).left.fields
    words = values.words
    assert [words.vocabulary[word] for word in words.ids] == ["the", "oak", "of", "oak", "hill", "2"]
    assert words.roles[words.ids].tolist() == [Role.FILLER, Role.WORD, Role.FILLER, Role.WORD, Role.WORD, Role.MARKER]


def test_aliases_are_found_whichever_word_lists_the_other():
    [person] = prepared(Person("x"), frame("Ann")).plan.fields
    a, b = person.aliased(["bob", "2", "ann"]).pairs(person.aliased(["jr", "zed", "robert"]))
    assert (a.tolist(), b.tolist()) == ([0, 1], [2, 0])


def test_each_measure_of_a_field_gives_a_row():
    tables = prepared(Date("x"), frame("1971-06-24", "1971-06-25", "1991-06-24", None))
    [values], [date] = tables.left.fields, tables.plan.fields
    pairs = np.zeros(3, np.int32), np.arange(1, 4)
    near, slips, time = (values.similarity(values, date, measure, pairs, Work()) for measure in date.kind.measures())
    assert near[0] >= 0.87 > 0.2 > near[1]
    assert slips[:2].tolist() == [0.7, 0.7]
    assert np.isnan([near[2], slips[2], *time]).all()
