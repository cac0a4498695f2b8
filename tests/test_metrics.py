import pandas as pd
import pytest

from softlink import evaluate
from softlink.metrics import best_f1, interpolated_average_precision

TRUE = [("a", 1), ("b", 2), ("c", 3), ("d", 4)]
INDEX = pd.MultiIndex.from_tuples(TRUE)


@pytest.mark.parametrize(
    "truth",
    [TRUE, set(TRUE), INDEX, INDEX.to_frame(index=False), pd.Series({**dict.fromkeys(TRUE, True), ("a", 2): False})],
)
def test_every_form_of_pairs(truth):
    links = pd.DataFrame({"score": 1.0}, pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]))
    assert evaluate(links, truth).tolist() == pytest.approx([1 / 2, 1 / 4, 1 / 3])
    assert evaluate([], truth).tolist() == [0, 0, 0]


def test_clusters_and_unordered_pairs():
    found, true = pd.Series([0, 0, 0, 1]), pd.Series(list("xxyy"))
    assert evaluate(found, true[::-1]).tolist() == pytest.approx([1 / 3, 1 / 2, 0.4])
    assert evaluate([(1, 0), (2, 0)], true).tolist() == [0.5, 0.5, 0.5]
    assert evaluate(found, [(1, 0), (3, 2)]).tolist() == pytest.approx([1 / 3, 1 / 2, 0.4])
    assert evaluate([(1, 0)], [(0, 1)], unordered=True)["f1"] == 1
    with pytest.raises(TypeError, match="truth must be pairs"):
        evaluate(TRUE, "all")


def test_ranking_metrics_take_ties_together():
    scores = pd.Series({("a", 1): 0.9, ("b", 2): 0.5, ("b", 3): 0.5, ("b", 4): 0.5, ("c", 3): 0.2, ("a", 2): None})
    for order in (scores, scores[::-1]):
        # Precision is 1 up to recall 0.25, then at best 0.6 up to 0.75; the last pair is never found.
        assert interpolated_average_precision(order, TRUE) == pytest.approx((3 * 1 + 5 * 0.6) / 11)
        assert best_f1(order, TRUE) == pytest.approx(2 / 3)


def test_swapped_levels_are_named():
    table = pd.DataFrame({"name": ["Oak Mill", "Zinc Quay"]})
    links = table.softcard.match(table[::-1].reset_index(drop=True), on="name")
    swapped = links.index.swaplevel()
    message = r"are named \['right', 'left'\].*swaplevel"
    with pytest.warns(UserWarning, match=f"links {message}"):
        evaluate(swapped, links)
    with pytest.warns(UserWarning, match=f"labels {message}"):
        table.softcard.match(table.copy(), on="name", labels=pd.Series(True, swapped))
    with pytest.warns(UserWarning, match=f"candidates {message}"):
        table.softcard.compare(table.copy(), on="name", candidates=swapped)
    assert evaluate(swapped, links, unordered=True)["f1"] == 1


@pytest.mark.parametrize("answers", [[True, False, None], [1, 0, 0], [1.0, 0.0, None], ["yes", "No", ""]])
def test_answers_count_in_every_spelling(answers):
    pairs = pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 2)])
    for truth in (pd.Series(answers, pairs), pd.DataFrame({"score": 0.5, "match": answers}, pairs)):
        assert evaluate(pairs[:2], truth).tolist() == pytest.approx([1 / 2, 1, 2 / 3])
    with pytest.raises(TypeError, match="index_col"):
        evaluate(pairs, truth.reset_index())


def test_two_clusters_on_a_multiindex_are_still_clusters():
    rows = pd.MultiIndex.from_product([["a", "b"], [1, 2]])
    found, true = pd.Series([0, 0, 0, 1], rows, name="cluster"), pd.Series([0, 0, 1, 1], rows)
    assert evaluate(found, true).tolist() == pytest.approx([1 / 3, 1 / 2, 0.4])


def test_a_ranking_against_true_clusters():
    scores = pd.Series({(1, 0): 0.9, (3, 0): 0.7, (1, 2): 0.5, (4, 5): 0.1})
    assert best_f1(scores, pd.Series(["x", "x", "x", "y", None, None])) == pytest.approx(2 / 3)
