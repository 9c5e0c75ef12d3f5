"""Which ontology and annotations a topic rests on, and moving it to others."""

from typing import Literal

from kg.curation.handover import TopicFile
from kg.curation.ledger.migration import Release, migrate
from kg.curation.ledger.record import Ledger
from kg.curation.stored_topic import IS_A, StoredTopic, put
from kg.errors import InputError
from kg.formats.identifiers import Prefixes
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.graph.change import Change
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.ontology.ontology import Ontology
from kg.graph.view import View
from kg.learning.study import Study
from kg.progress import log

# A name; None for the only one, if it fits; False for none.
AnnotationsChoice = str | Literal[False] | None


def choose_inputs(
    view: View, ontology: str | None, annotations: AnnotationsChoice
) -> list[Dataset]:
    """A topic's ontology and, if there are any that fit it, its annotations."""
    if annotations is False or (annotations is None and not view.of_kind("annotations")):
        return [view.ontology(ontology).dataset]
    study = Study(view, ontology=ontology, annotations=annotations, relations=IS_A)
    source, annotated = study.ontology.dataset, study.annotation_set
    try:
        study.matrix_of(annotated)
    except InputError:
        if annotations:
            raise
        log.info("%s does not annotate %s, so it is not used.", annotated.dataset.name, source.name)
        return [source]
    return [source, annotated.dataset]


def newer_release(view: View, topic: Dataset) -> Dataset | None:
    """What has overwritten a topic's ontology, or else a newer release under another name."""
    [used] = (used for used in topic.inputs if used.kind == "ontology")
    own = view.datasets.get(used.name)
    if own is None or own.as_input() != used:
        return own
    releases = (d for d in visible(view.of_kind("ontology")) if d.ontology == own.ontology)
    return next((d for d in releases if d.ontology and d.as_input()[2:] != used[2:]), None)


def successors(
    topic: StoredTopic, ontology: str | None, annotations: AnnotationsChoice
) -> list[Dataset]:
    """The inputs to migrate to. Unless named: the newest release, and the same annotations."""
    view = topic.view
    own = view.datasets.get(topic.inputs["ontology"].name)
    if ontology is None and own:
        ontology = (newer_release(view, topic.dataset) or own).name
    named = annotations is not None
    if not named:
        held = topic.input_name("annotations")
        annotations = False if held is None else held if held in view.datasets else None
    inputs = choose_inputs(view, ontology, annotations)
    if topic.is_current and inputs[0] == own and not named:
        others = ", ".join(d.name for d in view.of_kind("ontology") if d != own)
        raise InputError(
            f"{topic.name} is on {inputs[0].release} already, and no other ontology says that it "
            "is a newer release. "
            + (f"Name one with --ontology: {others}." if others else "Load one first.")
        )
    return inputs


def move(
    graph: KnowledgeGraph, name: str, inputs: list[Dataset], curator: str, *, dry_run: bool
) -> Rows:
    """Migrate a topic, and list what that changes."""

    def moved(view: View, time: str) -> tuple[Ledger, Rows]:
        topic = StoredTopic(view, name)
        old = _release(topic.ontology) if topic.is_current else None
        return _carried(view, topic.ledger, inputs[0].name, curator, time, old)

    # This also fills the caches, before other writers have to wait.
    _, changes = moved(graph.view(), "")
    if not dry_run:
        with graph.edit(f"curate migrate {name}") as change:
            ledger, changes = moved(change, change.now)
            put(change, name, ledger, inputs, replace=True)
        StoredTopic(graph.view(), name).prepare_ranking()
    return changes


def _carried(
    view: View, ledger: Ledger, ontology: str, curator: str, time: str, old: Release | None = None
) -> tuple[Ledger, Rows]:
    if old is None and not ledger.knows_its_yeses:
        log.warning("The old release is gone, so inherited yeses that come or go are not listed.")
    step = ledger.next_step("migrate", curator, time)
    return migrate(ledger, step, _release(view.ontology(ontology)), old)


def _release(ontology: Ontology) -> Release:
    names = ontology.terms()["retired_labels"]
    return Release(ontology.hierarchy(IS_A), ontology.texts().definitions, names)


def inputs_for(
    view: View, file: TopicFile, ontology: str | None, annotations: AnnotationsChoice
) -> list[Dataset]:
    """Unless named: the files that the topic was curated on, or else what knows its terms."""
    same = {d.kind: d.name for d in view.datasets.values() if _was_used(d, file)}
    if not (ontology := ontology or same.get("ontology")):
        terms = [decision.term for decision in file.ledger(view.prefixes).standing()]
        ontology = view.ontology_with(terms[0]).dataset.name if terms else None
    if annotations is None:
        annotations = same.get("annotations") if "annotations" in file.checksums else False
    return choose_inputs(view, ontology, annotations)


def take_over(
    change: Change, name: str, file: TopicFile, inputs: list[Dataset], curator: str, replace: bool
) -> None:
    """Write another store's topic. On another release than its own, it is migrated."""
    ontology = inputs[0]
    ledger = file.ledger(Prefixes(ontology.prefixes))
    if not _was_used(ontology, file):
        ledger, changes = _carried(change, ledger, ontology.name, curator, change.now)
        log.info(
            "%s was curated on another file than %s, so it is migrated.", name, ontology.release
        )
        report = Report(name)
        for term, _, _, what, _, _, action, *_ in changes:
            report.warn(f"{what}, {action}", term)
        report.tell()
    put(change, name, ledger, inputs, replace=replace)


def _was_used(dataset: Dataset, file: TopicFile) -> bool:
    return dataset.as_input().checksum == file.checksums.get(dataset.kind)
