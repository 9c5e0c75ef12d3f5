"""The manual's examples run beside the sample and give what it shows; and its links hold.

With `KG_REDRAW` set, as by `make figures`, the figures and the notebook are written anew.
"""

import os
import re
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

import nbclient
import nbformat
import pytest

import kg
from tests import manual
from tests.manual import examples, shows
from tests.release import portals

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
REDRAW = bool(os.environ.get("KG_REDRAW"))


@pytest.fixture
def sample_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KG_STORE")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    kg.copy_sample()
    return tmp_path


def name_of(page):
    return f"tutorial-{page.name}" if page.parent.name == "tutorials" else page.name


def test_only_dots_and_spacing_may_differ():
    assert shows("a  b\n1 ...\n", "a\tb\n1\t2\n3\t4\n")
    assert not shows("a  b\n1  2\n", "a\tb\n1\t2\n3\t4\n")
    assert not shows("a  b\n2 ...\n", "a\tb\n1\t2\n")


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=name_of)
def test_examples_run(page, sample_folder, monkeypatch):
    publishes, names = any("kg publish" in code for _, code, _, _ in examples(page)), {}
    with portals.running(portals.BioPortal, monkeypatch) if publishes else nullcontext():
        for language, code, kind, shown in examples(page):
            if language == "python":
                given = manual.run_python(code, names)
            elif kind == "terminal":
                given = manual.run_on_terminal(code, exit_code=int("ERROR" in shown))
            else:
                given = manual.run_shell(code)
            assert shows(shown, given), f"{code}gives\n{given[:4000]}"
    for figure in manual.figures(page):
        if REDRAW:
            shutil.copy(figure.name, figure)
        assert manual.labels(figure) == manual.labels(figure.name), "Run `make figures`."


def test_the_notebook_is_its_tutorial_and_runs(sample_folder):
    page = ROOT / "docs/tutorials/rna-seq.md"
    fresh = manual.notebook(page)
    shown = [cell.metadata.pop("shown", None) for cell in fresh.cells]
    nbclient.execute(fresh, cwd=sample_folder, record_timing=False, coalesce_streams=True)
    if REDRAW:
        nbformat.write(fresh, page.with_suffix(".ipynb"))
    kept = nbformat.read(page.with_suffix(".ipynb"), as_version=4)
    assert [c.source for c in kept.cells] == [c.source for c in fresh.cells], "Run `make figures`."
    for cell, expected in zip(fresh.cells + kept.cells, shown * 2, strict=True):
        assert expected is None or shows(expected, manual.printed(cell)), cell.source


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_hold(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("name", kg.__all__)
def test_a_public_name_is_documented(name):
    assert getattr(kg, name).__doc__
    assert re.search(rf"`(kg\.)?{name}\b", (ROOT / "docs/reference/api.md").read_text())
