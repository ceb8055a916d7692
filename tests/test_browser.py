"""Reports and notebooks in a real Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from running import wait_for
from talk import measure, speakers, speeches

import embias
from embias.report.study import write

ROOT = Path(__file__).resolve().parents[1]
REPORTS = sorted((ROOT / "reports").glob("[!.]*/index.html"))
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("EMBIAS_TEST_ALL") else pytest.skip)("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


def faults_of(browser, path):
    """What is wrong with a page on a phone with no network, with every fold open."""
    with browser.new_context(offline=True, viewport={"width": 360, "height": 740}) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        found = page.evaluate(
            """() => ({
                'broken figure': [...document.images].some(image => !image.naturalWidth),
                'no alt text': [...document.images].some(image => !image.alt),
                'sideways scrolling': document.documentElement.scrollWidth > innerWidth,
            })"""
        )
    found["outside request"] = any(not url.startswith(("data:", path.as_uri())) for url in requests)
    return {fault for fault, present in found.items() if present}


@pytest.mark.parametrize(
    "path", [ROOT / "reports" / "index.html", *REPORTS], ids=lambda path: path.parent.name
)
def test_a_committed_report_needs_no_network_and_fits_a_phone(browser, path):
    assert faults_of(browser, path) == set()


def test_a_faulty_page_would_be_caught(browser, tmp_path):
    assert REPORTS
    (tmp_path / "bad.html").write_text('<img src="missing.png"><p style="width: 900px">Wide</p>')
    assert len(faults_of(browser, tmp_path / "bad.html")) == 4


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write(measure(folder, speeches(speakers(60), 5), unit="speaker", outcome="strength"), folder)
    return folder / "index.html"


def test_a_unit_is_found_by_name_and_opens_to_its_passages_without_script(browser, report):
    with browser.new_context(
        java_script_enabled=False, viewport={"width": 390, "height": 800}
    ) as context:
        (page := context.new_page()).goto(report.as_uri())
        row = page.locator("details", has=page.locator("summary", has_text="speaker 07"))
        assert row.locator("summary").is_visible() and not row.locator("mark").first.is_visible()
        row.locator("summary").click()
        assert row.locator("mark").first.is_visible()
        assert set(row.locator("mark").all_inner_texts()) == {"reds", "blues"}


def test_on_a_phone_the_main_doubt_begins_on_the_first_screen(browser, report):
    with browser.new_context(offline=True, viewport={"width": 390, "height": 800}) as context:
        (page := context.new_page()).goto(report.as_uri())
        assert page.get_by_text("Main doubt:").bounding_box()["y"] < 750


def test_on_a_phone_figures_open_and_only_wide_tables_say_that_they_scroll(browser, report):
    assert faults_of(browser, report) == set()
    with browser.new_context(offline=True, viewport={"width": 390, "height": 800}) as context:
        (page := context.new_page()).goto(report.as_uri())
        page.screenshot()  # a frame must be drawn before an animation takes effect
        tables = page.evaluate(
            """[...document.querySelectorAll('main > .table')].map(table => [
                table.scrollWidth > table.clientWidth,
                parseFloat(getComputedStyle(table, '::before').height) > 0])"""
        )
        assert {tuple(table) for table in tables} == {(True, True), (False, False)}
        # Labels are 10 points in a figure 6.4 inches wide.
        assert page.locator("img").first.bounding_box()["width"] / 6.4 * 10 / 72 > 7.5
        page.locator("img").first.click()
        page.wait_for_url("**/figures/fit-1.png")


def test_printing_keeps_what_is_folded(browser, report, tmp_path):
    if not shutil.which("pdftotext"):
        (pytest.fail if os.environ.get("EMBIAS_TEST_ALL") else pytest.skip)("needs pdftotext")
    with browser.new_context(offline=True) as context:
        (page := context.new_page()).goto(report.as_uri())
        folded = page.locator("details:not([open]) :is(td, summary > span)").all_text_contents()
        cells = page.locator("td, th, .listing span").all_text_contents()
        page.pdf(path=tmp_path / "report.pdf")
    command = ["pdftotext", "-raw", tmp_path / "report.pdf", "-"]
    printed = "".join(subprocess.check_output(command, text=True).split())
    assert len(folded) > 40 and [c for c in cells if "".join(c.split()) not in printed] == []


@pytest.fixture
def lab(tmp_path):
    """JupyterLab on loopback, in a copy of one stage notebook and the settings."""
    (tmp_path / "nbs").mkdir()
    for name in ["nbs/03_weat.ipynb", "settings.ini"]:
        shutil.copy(ROOT / name, tmp_path / name)
    token, private = secrets.token_hex(), tmp_path / ".jupyter"
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
    ]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    places = {f"JUPYTER_{kind}_DIR": str(private) for kind in ["CONFIG", "DATA", "RUNTIME"]}
    environment = os.environ | places | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=environment
    ) as server:
        try:
            about = private / f"jpserver-{server.pid}.json"
            wait_for(lambda: about.exists() and about.read_text().endswith("}"))
            yield f"{json.loads(about.read_text())['url']}lab/tree/nbs/03_weat.ipynb?token={token}"
        finally:
            server.terminate()


@pytest.mark.skipif(not os.environ.get("EMBIAS_TEST_SLOW"), reason="set EMBIAS_TEST_SLOW=1")
def test_run_all_in_jupyterlab_with_a_changed_parameter(browser, lab, tmp_path):
    # A window so tall that JupyterLab draws every cell.
    page = browser.new_page(viewport={"width": 1200, "height": 12_000})
    page.set_default_timeout(45_000)
    page.goto(lab)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
    )
    page.locator(".cm-line", has_text="window = None").click()
    page.keyboard.press("End")
    for _ in "None":
        page.keyboard.press("Backspace")
    page.keyboard.insert_text("2")
    page.locator(".lm-MenuBar-itemLabel").get_by_text("Run", exact=True).click()
    page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()
    page.wait_for_function(
        """() => {
            const cells = [...jupyterapp.shell.currentWidget.model.cells].map(cell => cell.toJSON());
            window.errors = cells.flatMap(cell => cell.outputs ?? []).filter(output => output.ename);
            return errors.length || cells.findLast(cell => cell.cell_type == 'code').execution_count;
        }""",
        polling=500,
        timeout=240_000,
    )
    page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.kernelDisplayStatus == 'idle'"
    )
    assert page.evaluate("errors") == []
    shown = page.locator(".jp-RenderedHTML tr", has_text="association").first.inner_text()
    asked = {"unit": "president", "test": "gender-career", "workspace": tmp_path, "report": False}
    narrow, usual = (
        embias.measure("example:sotu", window=window, **asked).overall.at[0, "association"]
        for window in (2, 6)
    )
    assert float(shown.split()[1]) == round(narrow, 3) != round(usual, 3)
