"""A study: the ontology, annotations, relations and filters that a job works on."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.annotations.record import taxon_number
from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy
from kg.graph.ontology.taxonomy import Taxonomy
from kg.graph.view import View
from kg.learning.names import examples
from kg.learning.term_sets import Places, keep_terms
from kg.progress import log
from kg.vocab import ASPECTS, DEFAULT_RELATIONS

_LETTERS = {"P": "BP", "F": "MF", "C": "CC"}


class Selection(TypedDict, total=False):
    """The keyword arguments that choose a job's inputs; see `Study` for the defaults."""

    ontology: str | None
    annotations: str | None
    relations: Choice
    aspect: str | None
    evidence: Choice
    taxon: Choice


def aspect_code(text: str) -> str:
    """`BP` for `bp`, `P` or `biological_process`."""
    code = ASPECTS.get(text.lower().replace(" ", "_"), text.upper())
    return _LETTERS.get(code, code)


def aspect_terms(hierarchy: Hierarchy, aspect: str | None) -> NDArray[np.bool_]:
    """Which terms are in an aspect, however it is spelled; all, without one."""
    if not aspect:
        return np.ones(len(hierarchy), bool)
    if not (inside := hierarchy.aspects == aspect_code(aspect)).any():
        held = ", ".join(filter(None, np.unique(hierarchy.aspects)))
        advice = f"Use one of {held}." if held else "Leave out --aspect."
        raise InputError(f"{hierarchy.release} has no aspect {aspect}. {advice}")
    return inside


class Study:
    """A job's inputs, from one view of the graph. Annotations are only read if asked for.

    The ontology is the one that is named, or else that of the term that the job is `about`, or
    else the one that has the annotated terms.
    """

    def __init__(
        self,
        view: View,
        *,
        about: str | None = None,
        ontology: str | None = None,
        annotations: str | None = None,
        relations: Choice = DEFAULT_RELATIONS,
        aspect: str | None = None,
        evidence: Choice = None,
        taxon: Choice = None,
    ) -> None:
        self.view, self._annotations_name = view, annotations
        if about is not None:
            self.ontology = view.ontology_with(about, ontology)
        elif ontology is None and view.of_kind("ontology")[1:] and view.of_kind("annotations"):
            self.ontology = self.annotation_set.ontology()
        else:
            self.ontology = view.ontology(ontology)
        self.hierarchy = self.ontology.hierarchy(relations)
        self.aspect = aspect_code(aspect) if aspect else None
        self.in_aspect = aspect_terms(self.hierarchy, aspect)
        self.evidence = choices(evidence)
        self.taxon, self.assumed_taxon = self._taxa(choices(taxon)) if taxon else ([], "")

    def _taxa(self, given: list[str]) -> tuple[list[str], str]:
        """The numbers of the taxa to keep, and the taxon of annotations that name none at all.

        A taxon that the annotations lack stands for those of theirs that it holds, as a clade does.
        """
        taxonomy = Taxonomy(self.view)
        held = sorted(set(self.annotation_set.all_genes().column("taxon")) - {""})
        chosen = [taxonomy.chosen(item) for item in given]
        if not held and len(chosen) == 1:
            return [], chosen[0]
        kept = []
        for taxon in chosen:
            kept += [taxon] if taxon in held else [t for t in held if taxon in taxonomy.lineage(t)]
        if chosen and not kept:
            has = examples([taxonomy.name(taxon) for taxon in held]) or "no taxon"
            raise InputError(
                f"{self.annotation_set.dataset.name} has no gene that is known to be of "
                f"{' or '.join(map(taxonomy.name, chosen))}. It names {has}."
            )
        return choices(map(taxon_number, kept)), ""

    @cached_property
    def annotation_set(self) -> AnnotationSet:
        return self.view.annotations(self._annotations_name)

    @cached_property
    def annotations(self) -> AnnotationMatrix:
        return self.matrix_of(self.annotation_set)

    def matrix_of(self, annotations: AnnotationSet) -> AnnotationMatrix:
        """Any set of annotations over the study's hierarchy and through its filters."""
        return annotations.matrix(self.hierarchy, evidence=self.evidence, taxon=self.taxon)

    @cached_property
    def direct(self) -> sparse.csr_array:
        """The genes' own terms in the aspect."""
        return keep_terms(self.annotations.direct, self.in_aspect)

    def locate(self, terms: Sequence[str]) -> Places:
        """The places of terms that a user named, which must lie in the aspect."""
        distinct = list(dict.fromkeys(terms))
        places = dict(zip(distinct, self.hierarchy.locate(distinct).tolist(), strict=True))
        if outside := [term for term in distinct if not self.in_aspect[places[term]]]:
            raise InputError(f"Not in {self.aspect}: {examples(outside)}. Leave out --aspect.")
        if retired := [term for term in distinct if term in self.hierarchy.replacements]:
            moves = [f"{term} as {self.hierarchy.terms[places[term]]}" for term in retired]
            log.warning("Read merged or obsolete ids as their replacements (%s).", examples(moves))
        return np.array([places[term] for term in terms], np.intp)

    def settings(self) -> dict[str, list[str]]:
        """The relations and filters, as a result's provenance states them."""
        taxa = self.taxon or choices(taxon_number(self.assumed_taxon))
        chosen = {"relations": self.hierarchy.edges, "evidence": self.evidence, "taxon": taxa}
        return {name: sorted(values) for name, values in chosen.items()}

    def record(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Tell the user which releases and settings a result rests on, and return them."""
        used: dict[str, Any] = {"ontology": self.ontology.dataset.release}
        if "annotations" in vars(self):
            used["annotations"] = self.annotation_set.dataset.release
            used |= {"evidence": ",".join(self.evidence), "taxon": ",".join(self.taxon)}
        used |= {"relations": ",".join(self.hierarchy.edges), "aspect": self.aspect, **settings}
        used = {name: value for name, value in used.items() if value not in (None, "")}
        log.info("Using %s.", "; ".join(f"{name} {value}" for name, value in used.items()))
        return used
