"""Reading and running the manual's pages, and making a notebook of one.

A block after `sh` or `python` shows what that gives. `output` is the standard output of `sh`, or
the value of the last line of `python`. `terminal` is all that `sh` shows on a terminal; if it has
an ERROR, the command must exit with 1. In both, `...` stands for any text, and all white space is
alike.
"""

import ast
import doctest
import os
import pty
import re
import subprocess
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

# No colours or animation, and wide enough that no cell of a table wraps.
TERMINAL = {"TERM": "dumb", "COLUMNS": "250", "LINES": "50"}
_BLOCK = re.compile(r"^```(sh|python|output|terminal)\n(.*?)^```", re.M | re.S)
_FIGURE = re.compile(r"^!\[[^]]*\]\(([^)]*\.svg)\)", re.M)


def examples(page):
    """Each block's language and code, with the kind and text of the block that shows its result."""
    for (language, code), after in pairwise([*_BLOCK.findall(page.read_text()), ("", "")]):
        if language in ("sh", "python"):
            yield language, code, *(after if after[0] in ("output", "terminal") else ("", "..."))


def figures(page):
    """The drawings that a page shows. Its commands write files of the same names."""
    return [page.parent / file for file in _FIGURE.findall(page.read_text())]


def labels(figure):
    """A drawing's texts without their numbers, which change with every better estimate."""
    texts = ("".join(text.itertext()) for text in ElementTree.parse(figure).iterfind(".//{*}text"))
    return {
        re.sub(r"\d[\d.,e\N{MINUS SIGN}]*", "", text)
        for text in texts
        if re.search("[a-zA-Z]", text)
    }


def run_shell(code):
    shell = subprocess.run(["bash", "-euxc", code], capture_output=True, text=True, input="")
    assert shell.returncode == 0, shell.stderr[-2000:]
    return shell.stdout


def run_on_terminal(code, exit_code):
    screen, device = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": device, "stderr": device}
    with subprocess.Popen(["bash", "-euc", code], env=os.environ | TERMINAL, **streams) as shell:
        os.close(device)
        shown = b""
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while more := os.read(screen, 65536):
                shown += more
    os.close(screen)
    assert shell.returncode == exit_code, shown.decode()[-2000:]
    return shown.decode()


def run_python(code, names):
    *statements, last = map(ast.unparse, (body := ast.parse(code).body))
    exec("\n".join(statements), names)
    return repr((eval if isinstance(body[-1], ast.Expr) else exec)(last, names))


def shows(shown, given):
    shown, given = (re.sub("─+", "─", text) for text in (shown, given))
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, given, flags)


def notebook(page):
    """The page as cells that have not run. A cell's `shown` is what the page shows for it."""
    setup = (
        "import os\n\nfrom IPython.display import SVG\n\n# Plain tables, without progress bars.\n"
    )
    narrow = 'os.environ.update(TERM="dumb", COLUMNS="130", LINES="50")'
    cells, results = [], (shown for *_, shown in examples(page))
    text = _FIGURE.sub(lambda found: f"```figure\n{Path(found[1]).name}\n```", page.read_text())
    parts = re.split(r"^```(sh|python|output|terminal|figure)\n(.*?)^```", text, flags=re.M | re.S)
    for prose, kind, code in zip(parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True):
        if prose.strip():
            cells.append(new_markdown_cell(prose.strip()))
        if kind == "figure":
            cells.append(new_code_cell(f'SVG("{code.strip()}")'))
        elif kind in ("sh", "python"):
            source = re.sub("(?m)^kg ", "!kg ", code) if kind == "sh" else code
            cells.append(new_code_cell(source.strip(), metadata={"shown": next(results)}))
    cells.insert(1, new_code_cell(setup + narrow))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.from_dict(new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def printed(cell):
    return "".join(out.get("text") or out.data["text/plain"] for out in cell.outputs)
