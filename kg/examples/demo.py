"""Each job once, on the shipped sample."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kg.analysis.enrichment.api import enrich
from kg.curation.topic import Topic
from kg.errors import ConflictError
from kg.examples.sample import copy_sample
from kg.formats.files import File
from kg.formats.tables.rows import Rows
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.matching.aligning import align
from kg.prediction.predict import predict
from kg.proteins.annotate import annotate
from kg.release.building import build_release
from kg.similarity.api import similar_genes

if TYPE_CHECKING:
    import pandas as pd

_MARK = ".made-by-kg-demo"
_DATASETS = {
    "go": "sample-go.obo.gz",
    "human": "sample-human.gaf.gz",
    "reference": "sample-reference.fasta.gz",
}


class DemoStep(NamedTuple):
    """One job of the demo.

    Attributes:
        title: What the job does.
        commands: Command lines that do the same in a folder with the sample files.
        table: The main columns of the result.
    """

    title: str
    commands: list[str]
    table: "pd.DataFrame"


def demo(folder: File = "kg-demo") -> Iterator[DemoStep]:
    """Run the jobs one by one. The store and the files that they write stay in `folder`.

    Args:
        folder: A new or empty folder, or that of an earlier demo.

    Yields:
        A `DemoStep` for each job, as soon as it is done.

    Raises:
        ConflictError: The folder holds other files.

    Examples:
        >>> step = next(kg.demo("tour"))
        >>> step.commands[0]
        'kg load sample-go.obo.gz --name go'
        >>> list(step.table.name)
        ['go', 'human', 'reference']
    """
    here = Path(folder)
    if here.exists() and any(here.iterdir()) and not (here / _MARK).exists():
        raise ConflictError(f"{here} holds other files. Name a new folder for the demo.")
    copy_sample(here)
    (here / _MARK).touch()
    graph = KnowledgeGraph(here / "kg-store")
    for jobs in (_look_up, _learn, _release):
        yield from jobs(graph, here)


def _look_up(graph: KnowledgeGraph, here: Path) -> Iterator[DemoStep]:
    for name, file in _DATASETS.items():
        graph.load(here / file, name=name)
    yield DemoStep(
        "Load GO, annotations and sequences",
        [f"kg load {file} --name {name}" for name, file in _DATASETS.items()],
        graph.datasets()[["name", "kind", "version", "contents"]],
    )
    yield DemoStep(
        "The genes of apoptosis", ["kg term GO:0006915 --genes"], graph.genes("GO:0006915")
    )
    yield DemoStep(
        "Genes like BRCA2",
        ["kg similarity genes BRCA2 --top 5"],
        similar_genes(graph, "BRCA2", top=5),
    )
    yield DemoStep(
        "What a gene list is enriched in",
        ["kg enrich sample-genes.txt"],
        enrich(graph, here / "sample-genes.txt")[["term", "label", "study", "fold", "fdr"]],
    )


def _learn(graph: KnowledgeGraph, here: Path) -> Iterator[DemoStep]:
    calls = predict(graph, method="itss")
    graph.save(calls, "calls", replace=True)
    graph.export("calls", here / "calls.owl")
    yield DemoStep(
        "Predict annotations, check them with SHACL and write them as OWL",
        ["kg predict --method itss --save calls", "kg export calls -o calls.owl"],
        calls.table[["symbol", "term", "label", "score"]],
    )
    yield DemoStep(
        "Annotate five mouse proteins",
        ["kg annotate sample-queries.fasta --reference reference"],
        annotate(graph, here / "sample-queries.fasta", "reference").table[
            ["protein", "term", "label", "score"]
        ],
    )
    topic = Topic.create(graph, "lipid", template="lipid", replace=True)
    yield DemoStep(
        "Which terms to read next, to find all that concern lipids",
        ["kg curate new lipid --template lipid", "kg curate next lipid -n 5"],
        topic.next(5)[["term", "label", "score", "settles"]],
    )
    [backbone] = here.glob("microrna.*")
    yield DemoStep(
        "Align the microRNA backbone with GO",
        [f"kg align {backbone.name} go"],
        align(graph, backbone, "go").table[
            ["subject_label", "object_id", "object_label", "confidence"]
        ],
    )


def _release(graph: KnowledgeGraph, here: Path) -> Iterator[DemoStep]:
    [backbone] = here.glob("microrna.*")
    release = build_release(graph, backbone, here / "release", replace=True)
    yield DemoStep(
        "Validate the backbone and build a release",
        [f"kg release {backbone.name} -o release"],
        Rows(["file"], [[Path(file).name] for file in release.files]).frame(),
    )
