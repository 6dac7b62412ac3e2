import csv
import json
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from experiments import papers
from experiments.papers.cwblstm.experiments import Tagging
from experiments.report import sheets
from experiments.report.sheets import Sheet
from tests.experiments.test_verdicts import CELL

HOSTILE = "<script>document.title='run'</script><img src=x>"


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def visit(browser, path, width):
    """The page, once it has loaded with no error, no other request, and nothing off its side."""
    page, events = browser.new_page(viewport={"width": width, "height": 667}), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda request: events.append(request.url))
    page.goto(path.as_uri())
    assert events == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.title().startswith("biorepro")
    return page


def test_the_report_works_wide_and_narrow_and_shows_markup_as_text(
    mirror, browser, biorepro, tmp_path, monkeypatch
):
    gold = Tagging.gold

    def hostile_gold(experiment):
        return [replace(d, text=HOSTILE + d.text[len(HOSTILE) :]) for d in gold(experiment)]

    monkeypatch.setattr(Tagging, "gold", hostile_gold)
    (tmp_path / "mine.toml").write_text(CELL.replace('"F"', json.dumps(HOSTILE)))
    biorepro("report", "--out", tmp_path / "report.html", "--claims", tmp_path / "mine.toml")
    for width in (1280, 375):
        page = visit(browser, tmp_path / "report.html", width)
        assert HOSTILE in page.inner_text("#verdicts")
        assert HOSTILE in page.inner_text("#mistakes")
        assert page.locator("script").count() == 1
        plots = [plot.bounding_box() for plot in page.locator("#answer svg").all()]
        assert len(plots) == 2
        assert max(plot["y"] + plot["height"] for plot in plots) <= 2 * 667
    claims = page.locator("details.claim")
    assert claims.count() == len(papers.load_claims().claims) + 1
    claims.first.locator("summary").focus()
    for _ in range(claims.count()):
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    assert page.locator("details.claim[open]").count() == claims.count()
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    everything = page.locator("#mistakes li").count()
    page.select_option("#mistakes [data-by=corpus]", "BB-event")
    page.select_option("#mistakes [data-by=kind]", "miss")
    page.fill("#mistakes input", "Across sentences")
    shown = page.locator("#mistakes li:visible").all_inner_texts()
    assert 0 < len(shown) < 70
    assert all(text.startswith("miss · Lives_In, across sentences") for text in shown)
    assert page.inner_text("#mistakes output") == f"{len(shown)} of {everything}"
    assert page.locator("#attention li").count() > 500


def test_without_the_corpora_the_report_says_what_it_leaves_out(
    no_corpora, browser, biorepro, tmp_path
):
    biorepro("report", "--out", tmp_path / "report.html")
    assert "for want of the corpus" in visit(browser, tmp_path / "report.html", 800).inner_text(
        "#mistakes"
    )


def test_text_stays_text_in_every_form():
    cells = ["=SUM(1,2)", "a|b <i> [x](y) [bold]", r"50% \input{x} & $_#", "-1.50"]
    sheet = Sheet("Title", list("abcd"), [cells])
    lines = sheets.comma_separated([dict(zip("abcd", cells, strict=True))]).splitlines()
    assert list(csv.reader(lines))[1] == [
        f"'{cells[0]}",
        *cells[1:],
    ]
    assert r"| a\|b \<i> [x\](y) [bold] |" in sheets.markdown(sheet)
    assert r"50\% \textbackslash{}input\{x\} \& \$\_\# & -1.50 \\" in sheets.latex(sheet)
    assert all(cell in sheets.terminal(sheet) for cell in cells)


def test_a_wide_table_goes_on_in_blocks_on_a_narrow_terminal(monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("COLUMNS", "40")
    cells = [f"{n}1.00 ± 2.00" for n in range(1, 5)]
    text = sheets.terminal(Sheet("Title", ["System", *"PRFX"], [["BGRU", *cells]]))
    assert all(cell in text for cell in cells)
    assert text.count("BGRU") == 2
