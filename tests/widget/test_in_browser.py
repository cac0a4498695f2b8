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
CODE = """import pandas as pd, softlink
shops = softlink.Linker("name").fit(*(pd.read_csv(f"{0} {{side}}.csv") for side in range({1})))
shops.label("{0} answers.csv")"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def notebook(folder):
    with jupyter_lab(folder) as open_notebook:

        def labelling(name, *tables, **options):
            for side, table in enumerate(tables):
                table.to_csv(folder / f"{name} {side}.csv", index=False)
            return open_notebook(CODE.format(name, len(tables)), **options)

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
    expect(lab.widget).to_contain_text("row 2 went to entity 1, which is new")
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
    expect(lab.widget).to_contain_text(f"0 answers · 2 corrections · {ids.nunique()} entities")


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


def test_no_answer_that_was_not_meant(notebook, folder):
    lab, path = notebook("keys", TABLE), folder / "keys answers.csv"
    expect(lab.widget.get_by_text("Keys are off")).to_be_visible()
    lab.widget.get_by_role("button", name="Same").dblclick()
    lab.settle()
    expect(lab.widget.get_by_text("Keys are on: Y, N, U, W, Z")).to_be_visible()
    for key in ("n", "Enter"):  # Each is held down.
        for _ in range(3):
            lab.page.keyboard.down(key)
            lab.settle()
        lab.page.keyboard.up(key)
    assert len(pd.read_csv(path)) == 3
    lab.widget.dispatch_event("keydown", {"key": "я", "code": "KeyZ"})
    lab.settle()
    assert len(pd.read_csv(path)) == 2

    lab.press("Control+s")
    lab.page.wait_for_function("!window.jupyterapp.shell.currentWidget.context.model.dirty")
    lab.press("Escape")
    expect(lab.widget.get_by_text("Keys are off")).to_be_visible()
    lab.execute("shops = softlink.Linker('name')")
    lab.click("Same")
    expect(lab.widget).to_contain_text("shops is now another Linker")
    lab.page.keyboard.press("Shift+Enter")
    expect(lab.page.locator(".jp-Cell")).to_have_count(2)
    assert len(pd.read_csv(path)) == 2


def test_confirm_tick_across_pages_settle_learn_and_remove(notebook):
    table = pd.concat([frame(*["Oak Mill Bakery"] * 12, "Café Müller"), spellings(30)], ignore_index=True)
    lab = notebook("clusters", table)
    lab.click("Entities")
    search(lab, "MULLER cafe")
    lab.click("Confirm: entity 1")
    expect(lab.widget).to_contain_text("Confirmed")
    lab.click("Join with another…")
    search(lab, "row 11")
    lab.widget.get_by_label("Choose row 11", exact=True).check()
    lab.click("Previous")
    lab.widget.get_by_label("Choose row 0", exact=True).check()
    lab.click("Take out")
    expect(lab.widget).to_contain_text("2 rows went to entity 0")
    expect(lab.widget.get_by_role("cell", name="100%").first).to_be_visible()  # They are copies of each other.
    lab.click("Join with entity 2")  # The café has another number by now.
    expect(lab.widget.get_by_role("alert")).to_be_in_viewport()
    lab.click("Keep the earlier")
    lab.click("Learn from the corrections…")
    expect(lab.widget).to_contain_text("changes to the 32 unconfirmed entities")
    lab.click("Learn")
    lab.press("z")

    lab.click("Answers")
    search(lab, "muller")
    lab.widget.get_by_role("button", name="Remove").click()
    expect(lab.widget).to_contain_text("0 answers · 1 correction")
    expect(lab.widget).to_contain_text("To get the result, run shops.dedupe()")


def test_link_a_row_to_any_partner(notebook, folder):
    left, right = frame("Oak Mill Bakery", "Zinc Quay Marine"), frame("Oak Mill Bakery", "ZQM Boats", "The Bread Shop")
    lab = notebook("links", left, right)
    lab.click("Links")
    search(lab, "oak")
    lab.click("Find a partner…")
    lab.page.keyboard.type("bread")
    lab.press("Enter")
    expect(lab.widget).to_contain_text("It would replace the link of left row 0 (Oak Mill Bakery) with right row 0")
    lab.click("Accept instead: left row 0 and right row 2")
    links = softlink.Linker("name", labels=folder / "links answers.csv").fit(left, right).match()
    assert links.loc[0].index.tolist() == [2]


def test_the_place_where_long_cells_differ_is_in_view(notebook):
    text = " ".join(f"word{at}" for at in range(400))
    lab = notebook("long", frame("Oak Mill", "Oak Hill").assign(text=[text, text.replace("word300", "OTHER")]))
    expect(lab.widget.locator("mark", has_text="OTHER")).to_be_in_viewport(ratio=0.9)
