"""What the site has beyond the Markdown: navigation, and pages from docstrings and `--help`."""

import inspect
import re
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx

import kg
from kg.cli.main import VERBS, app, load_verb

GENERATED = Path(__file__).parent / "generated"
# The title of the API page that holds each subpackage's public names.
API_PAGES = {
    "graph": "The graph",
    "store": "The graph",
    "formats": "Files and tables",
    "analysis": "Enrichment and slims",
    "similarity": "Similarity",
    "learning": "Prediction",
    "prediction": "Prediction",
    "proteins": "Proteins",
    "evaluation": "Evaluation",
    "curation": "Curation",
    "matching": "Alignment",
    "backbone": "Backbones",
    "release": "Editing and releases",
    "web": "Serving",
    "examples": "The sample",
    "errors": "Errors",
}


def setup(sphinx: Sphinx) -> dict[str, bool]:
    for language in "output", "terminal":
        sphinx.add_lexer(language, TextLexer)
    sphinx.connect("builder-inited", lambda _: _generate())
    sphinx.connect("source-read", _add_navigation)
    return {"parallel_read_safe": True}


def _add_navigation(_: Sphinx, name: str, source: list[str]) -> None:
    """The side bar lists the pages that each section of the home page links to, in that order."""
    if name != "index":
        return
    trees = {}
    for section in source[0].split("\n## ")[1:]:
        title, _, text = section.partition("\n")
        if title in ("Tutorials", "Reference", "About"):
            trees[title] = list(dict.fromkeys(re.findall(r"\]\(([\w/-]+)\.md\)", text)))
    trees["Reference"] += ["generated/commands", "generated/api"]
    for title, pages in trees.items():
        source[0] += (
            f"\n```{{toctree}}\n:hidden:\n:caption: {title}\n\n" + "\n".join(pages) + "\n```\n"
        )


def _generate() -> None:
    shutil.rmtree(GENERATED, ignore_errors=True)
    GENERATED.mkdir()
    entries = defaultdict(list)
    for name in kg.__all__:
        public = getattr(kg, name)
        directive = (
            "autoclass:: kg.{}\n   :members:" if inspect.isclass(public) else "autofunction:: kg.{}"
        )
        entries[API_PAGES[public.__module__.split(".")[1]]].append(f".. {directive.format(name)}\n")
    api = [
        _write(f"api-{title.lower().replace(' ', '-')}", title, *entries[title])
        for title in dict.fromkeys(API_PAGES.values())
    ]
    _write("api", "Python classes and functions", _contents(api, depth=2))
    verbs = [_write(f"kg-{v}", f"kg {v}", *_help(load_verb(v), f"kg {v}")) for v in VERBS]
    usage = _help_text(typer.main.get_group(app), "kg")
    _write("commands", "Commands and options", usage, _contents(verbs, depth=1))


def _help(command: Any, name: str) -> Iterator[str]:
    yield _help_text(command, name)
    for verb, inner in getattr(command, "commands", {}).items():
        yield f"{name} {verb}\n{'-' * len(f'{name} {verb}')}\n"
        yield from _help(inner, f"{name} {verb}")


def _help_text(command: Any, name: str) -> str:
    context = command.context_class(command, info_name=name, terminal_width=88)
    return f"::\n\n{textwrap.indent(command.get_help(context), '   ')}\n"


def _contents(pages: list[str], depth: int) -> str:
    return f".. toctree::\n   :maxdepth: {depth}\n\n" + "".join(f"   {page}\n" for page in pages)


def _write(name: str, title: str, *parts: str) -> str:
    text = "\n".join([f"{title}\n{'=' * len(title)}\n", *parts])
    (GENERATED / f"{name}.rst").write_text(text, encoding="utf-8")
    return name
