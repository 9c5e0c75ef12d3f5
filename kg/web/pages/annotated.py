"""Which annotations and which ontology a page reads, where the store has several."""

from contextlib import suppress
from typing import NamedTuple

from kg.errors import InputError, NotFoundError
from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.ontology import Ontology
from kg.graph.view import View
from kg.web.pages.messages import hearing


class Annotated(NamedTuple):
    annotations: AnnotationSet
    ontology: Ontology
    matrix: AnnotationMatrix


def current_ontologies(view: View) -> list[Ontology]:
    return view.current_ontologies() if view.of_kind("ontology") else []


def annotation_sets(view: View, name: str | None = None) -> list[AnnotationSet]:
    """The one that is named, or else all, newest first."""
    newest = sorted(view.of_kind("annotations"), key=lambda d: (d.date, d.size), reverse=True)
    return [view.annotations(name) for name in ([name] if name else [d.name for d in newest])]


def matrix_of(annotations: AnnotationSet, ontology: Ontology) -> AnnotationMatrix | None:
    """None if the annotations use no term of the ontology."""

    def build() -> AnnotationMatrix | None:
        # A job warns only once, so the pages show the matrix's own `outdated` instead.
        with hearing(), suppress(InputError):
            return annotations.matrix(ontology.hierarchy())
        return None

    key = "matrix or none", annotations.dataset.key, ontology.dataset.key
    return annotations.view.remembered(key, build)


def annotated(view: View, annotations: AnnotationSet, chosen: str | None = None) -> Annotated:
    """With the chosen ontology if it has most of their terms, or else the one that has most."""

    def share(ontology: Ontology) -> float:
        def count() -> float:
            terms = annotations.terms()
            return sum(map(ontology.has_term, terms)) / max(len(terms), 1)

        return view.remembered(("share", annotations.dataset.key, ontology.dataset.key), count)

    candidates = view.current_ontologies()
    if candidates[1:]:
        candidates.sort(key=share, reverse=True)
    if chosen and share(view.ontology(chosen)) > 0.5:
        candidates.insert(0, view.ontology(chosen))
    for candidate in candidates:
        if matrix := matrix_of(annotations, candidate):
            return Annotated(annotations, candidate, matrix)
    raise NotFoundError(
        f"No loaded ontology has the terms of {annotations.dataset.name}. Load one."
    )
