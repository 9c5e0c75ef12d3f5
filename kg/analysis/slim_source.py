"""Finding a slim's terms in the graph or in a file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from kg.errors import ConflictError, InputError, NotFoundError
from kg.formats.files import File, extension
from kg.formats.identifiers import normalise_term
from kg.formats.tables.answers import SPELLINGS
from kg.formats.tables.reader import TERM_COLUMN, read_table, read_terms
from kg.formats.triples import text
from kg.graph.dataset import Dataset
from kg.graph.knowledge_graph import KnowledgeGraph, dataset_or_file
from kg.graph.view import View
from kg.learning.names import LIST_EXTENSIONS, Names, examples, listed_terms
from kg.learning.study import Selection, Study
from kg.learning.term_sets import Places
from kg.progress import log

# Terms as anywhere else, the name of a subset or a dataset, or an ontology's file.
Slim = Names


def open_study(
    graph: KnowledgeGraph, slim: Slim | None, selection: Selection
) -> tuple[Study, Places]:
    """The data, and the terms to analyse: the slim's, or else all of the aspect."""
    view = graph.view()
    selection["ontology"] = selection.get("ontology") or ontology_of(view, slim)
    study = Study(view, **selection)
    if slim is None:
        return study, np.flatnonzero(study.in_aspect)
    return study, slim_terms(graph, study, slim)


def slim_name(slim: Slim | None) -> str | None:
    if slim is None:
        return None
    return os.fspath(slim) if isinstance(slim, str | os.PathLike) else "listed terms"


def ontology_of(view: View, slim: Slim | None) -> str | None:
    """The ontology of a slim that is a topic."""
    if isinstance(slim, str) and (topic := view.datasets.get(slim)) and topic.kind == "topic":
        return next((ontology.name for ontology in view.ontologies_behind(topic)), None)
    return None


def slim_terms(graph: KnowledgeGraph, study: Study, slim: Slim) -> Places:
    """The places of a slim's terms in the chosen aspect."""
    places: Places
    if not isinstance(slim, str | os.PathLike):
        places = study.hierarchy.locate(_given(slim))
    elif isinstance(slim, str) and (members := study.ontology.subsets().get(slim.lower())):
        places = _live(study, members, slim)
    elif slim in study.view.datasets or Path(slim).exists():
        places = _live(study, _members(graph, study, slim), str(slim))
    elif isinstance(slim, str) and ":" in normalise_term(slim.split(",")[0]):
        places = study.hierarchy.locate(listed_terms(slim))
    else:
        held = ", ".join(sorted(study.ontology.subsets())) or "none"
        raise NotFoundError(
            f"{slim} is not a file, a dataset or a subset of {study.ontology.dataset.name}. "
            f"Its subsets are: {held}."
        )
    if not len(places := np.unique(places[study.in_aspect[places]])):
        within = f"{study.ontology.dataset.release} {study.aspect or ''}".strip()
        raise InputError(f"The slim has no term of {within}. Choose another slim or aspect.")
    return places


def _given(slim: Any) -> list[str]:
    if "answer" in getattr(slim, "columns", ()):
        return _chosen(slim.term, slim.answer)
    return listed_terms(slim)


def _chosen(terms: Iterable[str], answers: Iterable[object]) -> list[str]:
    """A curator's table also holds noes, and rows that are still to be read."""
    rows = zip(terms, answers, strict=True)
    return [term for term, answer in rows if SPELLINGS.get(str(answer).casefold()) == "yes"]


def _members(graph: KnowledgeGraph, study: Study, slim: File) -> Iterable[str]:
    """A topic's yeses, a list's terms, or an ontology's: its subset, else all that it names."""
    if (topic := study.view.datasets.get(os.fspath(slim))) and topic.kind == "topic":
        return _yeses(study.view, topic)
    if slim not in study.view.datasets and extension(slim) in ("", *LIST_EXTENSIONS):
        listing = read_terms(slim)
        rows = read_table(slim, {"term": TERM_COLUMN, "answer": ()}, required=["term"])
        answers = rows.column("answer")
        return _chosen(rows.column("term"), answers) if any(answers) else listing
    view, dataset = dataset_or_file(graph, slim)
    ontology = view.ontology(dataset.name)
    terms, hierarchy = ontology.terms()["terms"], ontology.hierarchy()
    subsets, name = ontology.subsets(), Path(slim).name.split(".")[0].lower()
    if name in subsets:
        return subsets[name]
    # A parent that the file only mentions has no label, and is not part of the slim.
    named = {term for term, label in zip(terms, hierarchy.labels, strict=True) if label} or {*terms}
    for subset in sorted(subsets.keys() - study.ontology.subsets().keys()):
        marked = hierarchy.locate({*subsets[subset]} & {*terms})
        if named <= {terms[place] for place in hierarchy.ancestors[marked].indices}:
            if named.difference(subsets[subset]):
                log.info("Using the subset %s of %s; its other terms are ancestors.", subset, slim)
            return subsets[subset]
    return named


def _yeses(view: View, topic: Dataset) -> list[str]:
    behind = [held for held in view.ontologies_behind(topic) if held.as_input() in topic.inputs]
    if not behind:
        raise ConflictError(
            f"The ontology of {topic.name} has been replaced or dropped. "
            f"Carry its answers over with `kg curate migrate {topic.name}`."
        )
    labels = view.select("topic_labels", [topic, *behind], name=text(topic.name))
    return [term for term, answer in labels if answer == "yes"]


def _live(study: Study, terms: Iterable[str], name: str) -> Places:
    """A slim is often older or newer than the ontology, so terms without a match are skipped."""
    places = {term: study.hierarchy.live(term) for term in sorted(terms)}
    if lost := [term for term, found in places.items() if not found]:
        log.warning(
            "Left out: terms of %s that are unknown or obsolete (%s).", name, examples(lost)
        )
    return np.array([place for found in places.values() for place in found], np.intp)
