import pandas as pd
import pytest
from samples import frame, messy

from softlink import Linker, SoftCardinality, evaluate

pyplot = pytest.importorskip("matplotlib.pyplot", reason="needs the plot extra")

from softlink import plot  # noqa: E402


def test_probabilities():
    linker, ax = Linker("name").fit(*messy()[:2]), pyplot.gca()
    assert plot.probabilities(linker, ax=ax) is ax
    assert sum(bar.get_height() for bar in ax.patches) == len(linker.candidates_)
    assert ax.lines[0].get_xdata()[0] == linker.cutoff_


def test_precision_recall_marks_the_cutoff():
    left, right, truth = messy()
    linker = Linker("name").fit(left, right)
    estimated, true = (plot.precision_recall(linker, given).lines[1].get_xydata()[0] for given in (None, truth[5:]))
    assert estimated.tolist() == pytest.approx([linker.recall_, linker.precision_])
    assert true.tolist() == pytest.approx(evaluate(linker.match(), truth[5:])[["recall", "precision"]].tolist())


def test_within_one_table_a_true_pair_may_be_either_way_round():
    linker = Linker("name").fit(frame("Oak Mill Bakery", "Oak Mil Bakery", "Oak Lane"))
    assert plot.precision_recall(linker, [(0, 1)]).lines[1].get_xydata().tolist() == [[1, 1]]


def test_users_text_is_not_mathtext():
    table = pd.DataFrame({"$x_$": ["$a_b$ $\\bad$", "$a_b$"]})
    ax = plot.affinities(table.softcard.explain(on="$x_$", pair=(0, 1), measure=SoftCardinality(tokenizer=str.split)))
    ax.figure.canvas.draw()
    assert [(label.get_text(), label.get_parse_math()) for label in ax.get_yticklabels()] == [
        ("$a_b$", False),
        ("$\\bad$", False),
    ]


def test_empty_results_can_be_drawn():
    linker = Linker("name").fit(frame())
    for draw in (plot.probabilities, plot.precision_recall, plot.cluster_sizes):
        ax = draw(linker)
        ax.figure.canvas.draw()
        assert not any(bar.get_height() for bar in ax.patches)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_precision_recall_against_true_clusters():
    linker = Linker("name").fit(frame("Oak Mill Bakery", "OAK MILL BAKERY", "Oak Mill Bakery.", "Zinc Quay"))
    ax = plot.precision_recall(linker, pd.Series(["x", "x", "y", "y"]))
    assert ax.lines[1].get_xydata()[0].tolist() == pytest.approx([1 / 2, 1 / 3])
    assert legend(ax) == ["true"]


def test_a_sample_is_not_called_true():
    left, right, truth = messy()
    linker = Linker("name").fit(left, right)
    sample = linker.audit(30, seed=0)
    sample["match"] = sample.index.isin(truth)
    forms = [sample, sample["match"], sample["match"].astype(int), sample.reset_index(drop=True)]
    axes = [plot.precision_recall(linker, form) for form in forms]
    assert all(legend(ax) == ["on the 30 answered pairs only"] for ax in axes)
    assert all((ax.lines[0].get_xydata() == axes[0].lines[0].get_xydata()).all() for ax in axes)


def test_one_large_cluster_leaves_the_small_ones_readable():
    ax = plot.cluster_sizes(pd.Series([0] * 5000 + [1, 1, 2, 3]))
    heights = {label.get_text(): bar.get_height() for label, bar in zip(ax.get_xticklabels(), ax.patches, strict=True)}
    assert {span: height for span, height in heights.items() if height} == {"1": 2, "2": 1, "1,000–5,000": 1}
    assert len(heights) < 15
