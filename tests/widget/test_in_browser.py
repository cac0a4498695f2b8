"""The widget in a real JupyterLab."""

import pandas as pd
import pytest
from lab import CHROMIUM, PATIENCE, jupyter_lab
from samples import frame, spellings

import softlink

pytest.importorskip("jupyterlab", reason="needs the dev extra")
expect = pytest.importorskip("playwright.sync_api", reason="needs the dev extra").expect
pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on the PATH"),
    pytest.mark.filterwarnings("ignore:softlink is unsure"),
]
expect.set_options(timeout=PATIENCE)

MARKUP = "<img src=x onerror='window.isHacked=true'> $a_b$"
NAMES = ["Oak Mill Bakery", "Oak Mill Bakery Ltd", "Oak Mill Bakerry", "Zinc Quay Marine", "ZQM Boats"]
TABLE = pd.concat([frame(*NAMES), spellings(30)], ignore_index=True)
CODE = 'import pandas as pd, softlink\nsoftlink.Linker("name").fit(pd.read_csv("{0}.csv")).label("{0} answers.csv")'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def notebook(folder):
    with jupyter_lab(folder) as open_notebook:

        def labelling(name, table, **options):
            table.to_csv(folder / f"{name}.csv", index=False)
            return open_notebook(CODE.format(name), **options)

        yield labelling


def search(lab, text):
    lab.widget.get_by_role("searchbox").fill(text)
    lab.press("Enter")


def test_answer_undo_split_join_restart_and_resume(notebook, folder):
    lab, path = notebook("firms", TABLE), folder / "firms answers.csv"
    question = lab.widget.locator("table").inner_text()
    lab.click("Same")
    lab.press("n")
    assert sorted(pd.read_csv(path)["match"]) == [False, True]
    for key in "zzuzabmxdd":  # To Jupyter, these would add, change, cut and delete cells.
        lab.press(key)
    assert lab.page.locator(".jp-Cell").count() == lab.page.locator(".jp-CodeCell").count() == 1
    assert pd.read_csv(path).empty
    assert lab.widget.locator("table").inner_text() == question
    assert "%" not in lab.widget.inner_text()
    lab.press("w")
    expect(lab.widget.locator(".sl-why")).to_contain_text("probability")

    lab.click("Entities")
    search(lab, "oak mil")
    lab.widget.get_by_label("Choose row 2", exact=True).check()
    lab.click("Take out")
    search(lab, "zinc")
    lab.click("Join with another…")
    search(lab, "zqm")
    lab.click("Join with entity 2")
    expect(lab.widget.get_by_role("region")).to_contain_text("Zinc Quay Marine")

    lab.restart_kernel()
    lab.widget.get_by_role("button", name="Questions").click()
    expect(lab.widget).to_contain_text("The kernel does not reply")
    lab.run()
    ids = softlink.Linker("name", labels=path).fit(TABLE).dedupe()
    assert ids[:5].tolist() == [0, 0, 1, 2, 2]
    expect(lab.widget).to_contain_text(f"3 answers · {ids.nunique()} entities")


def test_awkward_cells_by_keyboard_at_700_pixels(notebook):
    table = TABLE.assign(name=TABLE["name"] + MARKUP, long="word " * 300, hebrew="שלום עולם", gap=None)
    lab = notebook("awkward", table.assign(**{f"{MARKUP} {n}": n for n in range(46)}), width=700)
    lab.widget.focus()
    lab.press("w")
    assert lab.widget.locator(".sl-pair tr").count() == 51
    assert lab.widget.locator(".sl-folded").first.bounding_box()["height"] < 50
    assert lab.widget.get_by_text("שלום עולם").first.evaluate("cell => getComputedStyle(cell).direction") == "rtl"
    for keys in ([], ["Tab", "Tab", "Enter"]):
        for key in keys:
            lab.press(key)
        expect(lab.widget).to_contain_text(MARKUP)
        assert lab.widget.locator("img, mjx-container").count() == 0
        assert lab.widget.evaluate("root => root.scrollWidth <= root.clientWidth && root.clientWidth < 700")
    expect(lab.widget.get_by_role("button", name="Entities")).to_be_focused()
    expect(lab.widget).to_contain_text("golden row")
    assert lab.page.evaluate("window.isHacked") is None
