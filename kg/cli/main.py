"""The `kg` command. A verb's module is imported only when that verb runs."""

import gc
import io
import logging
import os
import sys
from collections import defaultdict
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from kg.errors import KgError
from kg.progress import log

VERBS = {
    "demo": "Do each job once on the shipped sample.",
    "sample": "Copy the sample files into a folder.",
    "fetch": "Download and load an official ontology or annotation file.",
    "load": "Read files into datasets.",
    "list": "List the datasets.",
    "drop": "Remove datasets.",
    "undo": "Take back the last write.",
    "check": "Verify the store, or repair it.",
    "copy": "Copy datasets to another store, or back them up.",
    "term": "Show a term, its lineage or its genes, or search for one.",
    "gene": "Show a gene's annotations.",
    "genes": "Show which gene each name of a list stands for.",
    "query": "Run SPARQL.",
    "queries": "List the named queries, or print one.",
    "update": "Change the store with SPARQL Update.",
    "similarity": "Semantic similarity of terms and genes.",
    "enrich": "Find the terms that a gene list is enriched in.",
    "slim": "Map annotations to a few broad terms.",
    "chromosomes": "Find terms whose genes cluster on a chromosome.",
    "predict": "Predict new annotations from existing ones.",
    "annotate": "Annotate protein sequences.",
    "predictions": "Review saved predictions.",
    "evaluate": "Measure how good predictions are.",
    "curate": "Find every term with some property.",
    "align": "Match two ontologies or database schemas.",
    "mappings": "Review and score mappings.",
    "augment": "Grow an ontology with what its matches bring.",
    "grow": "Align, augment and release a backbone by a recipe.",
    "extract": "Cut a module out of an ontology.",
    "template": "Make terms from a spreadsheet.",
    "reason": "List the parents that follow from logical axioms, and why.",
    "validate": "Check a dataset or a file with SHACL.",
    "diff": "Compare two releases of an ontology.",
    "export": "Write a dataset to a file.",
    "convert": "Write a file in another format.",
    "release": "Build a checked release of an ontology.",
    "publish": "Send a release to an OntoPortal registry.",
    "serve": "Serve a SPARQL endpoint and review pages.",
}
# These take values with commas between them, and the parser would keep only their last use.
_LISTS = ("--evidence", "--relations", "--taxon", "--methods", "--formats")
_PLAIN: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None}


def load_verb(name: str) -> Any:
    """A verb's module has a function `command`, or an `app` of sub-verbs."""
    module, parent = import_module(f"kg.cli.{name}"), typer.Typer(**_PLAIN)
    if hasattr(module, "app"):
        parent.add_typer(module.app, name=name)
    else:
        parent.command(name)(module.command)
    return typer.main.get_group(parent).commands[name]


def _with_lists_joined(words: list[str]) -> list[str]:
    """Each use of an option of `_LISTS` also gets the values of its earlier uses."""
    joined, values = list(words), defaultdict(list)
    for place, word in enumerate(words[: [*words, "--"].index("--")]):
        option, equals, value = word.partition("=")
        if option in _LISTS and (equals or words[place + 1 :]):
            values[option].append(value if equals else words[place + 1])
            listed = ",".join(dict.fromkeys(values[option]))
            joined[place + (not equals)] = f"{option}={listed}" if equals else listed
    return joined


class _LazyVerbs(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["typed"] = list(args)
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in VERBS:
            if any(word.partition("=")[0] == "--store" for word in args):
                ctx.fail(f"--store goes before the verb: kg --store DIR {name} ...")
            self.commands[name] = load_verb(name)
        return super().resolve_command(ctx, _with_lists_joined(args))

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name, short_help=text) for name, text in VERBS.items()}


app = typer.Typer(cls=_LazyVerbs, no_args_is_help=True, pretty_exceptions_enable=False, **_PLAIN)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"Ontoloom {version('ontoloom')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def kg(
    context: typer.Context,
    store: Annotated[
        str,
        typer.Option(envvar="KG_STORE", metavar="DIR|URL", help="A folder or a SPARQL endpoint."),
    ] = "kg-store",
    update_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A server's update address, if unusual.")
    ] = None,
    graph_store_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A server's graph store address, if unusual.")
    ] = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Ontoloom: a knowledge graph for bio-ontologies. Start with `kg demo`."""
    context.obj = store
    context.meta["server"] = {"update_url": update_url, "graph_store_url": graph_store_url}


class _ToStandardError(logging.Handler):
    """Looks the stream up each time, because a progress bar swaps it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


_NOTES = _ToStandardError()


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        # Or Python would try again at exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def main(arguments: list[str] | None = None) -> None:
    # Jobs make millions of small lasting objects, which the collector would scan over and over.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Tables are UTF-8 in any locale, as they are in files.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    log.addHandler(_NOTES)
    log.setLevel(logging.INFO)
    try:
        try:
            app(arguments, prog_name="kg")
        finally:
            _flush_output()
    except KgError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except MemoryError:
        print("Error: this machine has too little memory for the job.", file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        place = f" ({os.fsdecode(error.filename)})" if isinstance(error.filename, str) else ""
        print(f"Error: {error.strerror or error}{place}.", file=sys.stderr)
        sys.exit(1)
    finally:
        log.removeHandler(_NOTES)
