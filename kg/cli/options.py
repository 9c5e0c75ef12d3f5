"""Options that mean the same in every verb."""

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, TypeVar

import typer

from kg.errors import InputError, ServiceError

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph


def _writable(path: Path | None) -> Path | None:
    """Refuse before the work what would fail after it."""
    if path is None or (path.exists() and not path.is_file() and not path.is_dir()):
        return path
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give a file's name.")
    if not (folder := path.resolve().parent).is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}: its folder is read-only.")
    return path


def _writable_table(path: Path | None) -> Path | None:
    if path is not None:
        from kg.formats.tables.writer import check_table_path

        check_table_path(path)
    return _writable(path)


def _writable_plot(path: Path | None) -> Path | None:
    if path is not None:
        from kg.learning.plots import check_plot_path

        check_plot_path(path)
    return _writable(path)


def output_option(help: str) -> Any:
    return typer.Option("--output", "-o", metavar="FILE", callback=_writable, help=help)


def plot_option(help: str) -> Any:
    return typer.Option("--plot", metavar="FILE", callback=_writable_plot, help=help)


OntologyName = Annotated[
    str | None,
    typer.Option("--ontology", metavar="NAME", help="The ontology, if there are several."),
]
AnnotationsName = Annotated[
    str | None,
    typer.Option("--annotations", metavar="NAME", help="The annotations, if there are several."),
]
Relations = Annotated[
    str, typer.Option("--relations", help="Relations to follow, separated by commas.")
]
Evidence = Annotated[
    str | None,
    typer.Option(
        "--evidence",
        metavar="CODES",
        help="Evidence to keep, as IDA,IMP or experimental; or to leave out, as no-IEA.",
    ),
]
Taxon = Annotated[
    str | None, typer.Option("--taxon", metavar="IDS", help="NCBI taxa to keep, as 9606.")
]
Aspect = Annotated[
    str | None, typer.Option("--aspect", metavar="BP|MF|CC", help="Only this aspect.")
]
Slim = Annotated[
    str | None,
    typer.Option(
        "--slim", metavar="SLIM", help="Only these terms: a subset, a topic, a dataset or a file."
    ),
]
Alpha = Annotated[float, typer.Option("--alpha", help="The significance level.")]
SkipUnknown = Annotated[
    bool, typer.Option("--skip-unknown", help="Go on even if most names fit no gene.")
]
GeneFile = Annotated[
    Path | None, typer.Option("--genes", metavar="FILE", help="A file with a gene a line.")
]
TermFile = Annotated[
    Path | None, typer.Option("--terms", metavar="FILE", help="A file with a term a line.")
]
Output = Annotated[Path | None, output_option("Write to a file; the extension picks the format.")]
TableOutput = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        callback=_writable_table,
        help="Write to a .tsv, .csv, .xlsx, .json, .parquet or .md file.",
    ),
]
Plot = Annotated[Path | None, plot_option("Draw to a .png, .svg or .pdf file.")]
Save = Annotated[
    str | None,
    typer.Option("--save", metavar="NAME", help="Check the results and keep them as a dataset."),
]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite a dataset of that name.")]
FormatName = Annotated[
    str | None,
    typer.Option("--format", metavar="NAME", help="The format, if the extension does not say."),
]
Curator = Annotated[
    str | None,
    typer.Option("--curator", metavar="NAME", help="Who decides; else $KG_CURATOR or your login."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and stop.")]
Jobs = Annotated[int | None, typer.Option("--jobs", min=1, help="Worker processes to use.")]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to run on.")
]

RELATIONS = "is_a,part_of"

Command = TypeVar("Command", bound=Callable[..., None])


class StudyOptions(TypedDict):
    """What a job works on. A verb takes them as `**study`, and passes them on."""

    aspect: Aspect
    ontology: OntologyName
    annotations: AnnotationsName
    relations: Relations
    evidence: Evidence
    taxon: Taxon


def with_study_options(command: Command) -> Command:
    """Spell out `**study` in a verb's signature, which is where Typer finds the options."""
    *own, _study = inspect.signature(command).parameters.values()
    for name, option in StudyOptions.__annotations__.items():
        default = RELATIONS if name == "relations" else None
        own.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=option))
    vars(command)["__signature__"] = inspect.Signature(own)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    return command


def names_given(names: list[str] | None, file: Path | None, kind: str) -> list[str] | Path | None:
    """The genes or terms typed as arguments, or the file that lists them."""
    if names and file:
        raise typer.BadParameter(f"Name {kind}s or give --{kind}s, not both.")
    if names and len(names) == 1:
        from kg.learning.names import is_file

        if is_file(names[0]):
            return Path(names[0])
    return names or file


def open_graph(context: typer.Context) -> "KnowledgeGraph":
    """The graph that `--store` names. Opening it creates nothing."""
    from kg.graph.knowledge_graph import KnowledgeGraph

    return KnowledgeGraph(context.obj, **context.meta["server"])


@contextmanager
def workers(jobs: int | None, scheduler: str | None) -> Iterator[None]:
    """Send the block's joblib work to local processes or to a Dask cluster."""
    if scheduler:
        try:
            from distributed import Client
        except ImportError as error:
            raise ServiceError("--scheduler needs Dask: install the `dask` extra.") from error
        from joblib import parallel_config

        try:
            client = Client(scheduler, timeout=10)
        except (OSError, ValueError) as error:
            raise ServiceError(f"No Dask scheduler answers at {scheduler}: {error}") from error
        with client, parallel_config(backend="dask", n_jobs=jobs or -1):
            yield
    elif jobs:
        from joblib import parallel_config

        with parallel_config(n_jobs=jobs):
            yield
    else:
        yield
