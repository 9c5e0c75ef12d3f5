"""The manual's `sh` and `python` blocks run, in order, beside the sample; and its links hold.

An `output` block shows what the block before it gives: the standard output of `sh`, or the value of
the last line of `python`. In it, `...` stands for any text, and all white space is alike.
"""

import ast
import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kg

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python|output)\n(.*?)^```", page.read_text(), re.M | re.S)


def run_shell(code):
    shell = subprocess.run(["bash", "-euxc", code], capture_output=True, text=True, input="")
    assert shell.returncode == 0, shell.stderr[-2000:]
    return shell.stdout


def run_python(code, names):
    *statements, last = map(ast.unparse, (body := ast.parse(code).body))
    exec("\n".join(statements), names)
    return repr((eval if isinstance(body[-1], ast.Expr) else exec)(last, names))


def shows(shown, given):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, given, flags)


def test_only_dots_and_spacing_may_differ():
    assert shows("a  b\n1 ...\n", "a\tb\n1\t2\n3\t4\n")
    assert not shows("a  b\n1  2\n", "a\tb\n1\t2\n3\t4\n")
    assert not shows("a  b\n2 ...\n", "a\tb\n1\t2\n")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KG_STORE")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    kg.copy_sample()
    names, given = {}, ""
    for language, text in blocks(page):
        if language == "output":
            assert shows(text, given), given[:2000]
        else:
            given = run_python(text, names) if language == "python" else run_shell(text)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_hold(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("name", kg.__all__)
def test_a_public_name_is_documented(name):
    assert getattr(kg, name).__doc__
    assert re.search(rf"`(kg\.)?{name}\b", (ROOT / "docs/reference/api.md").read_text())
