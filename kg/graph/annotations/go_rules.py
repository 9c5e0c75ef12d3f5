"""The terms that GO's annotation rules single out, for annotations that a program infers."""

from collections.abc import Mapping, Sequence

from kg.formats.annotations.gaf import COMPLEX
from kg.graph.ontology.hierarchy import Hierarchy
from kg.vocab import DO_NOT_ANNOTATE, PROTEIN_BINDING, ROOTS

BINDING = "GO:0005488"
_OBSOLETION_CANDIDATE = "gocheck_obsoletion_candidate"
_INFERRED = {"IEA", "ISS", "ISO", "ISM", "ISA", "IBA", "RCA"}


def is_inferred_binding(term: str, evidence: str) -> bool:
    """Whether rule 5 forbids a row: bare binding says nothing unless an experiment showed it."""
    return term in (BINDING, PROTEIN_BINDING) and evidence.upper() in _INFERRED


def closed_to_inference(subsets: Mapping[str, Sequence[str]]) -> set[str]:
    """Bare binding (rule 5), too general terms (8), roots (11) and terms about to retire (65)."""
    marked = (*subsets.get(DO_NOT_ANNOTATE, ()), *subsets.get(_OBSOLETION_CANDIDATE, ()))
    return {BINDING, PROTEIN_BINDING, *ROOTS.values(), *marked}


def complex_terms(hierarchy: Hierarchy) -> set[str]:
    """The kinds of complex, which take part_of (rule 61). A mere part of a complex does not."""
    from scipy.sparse.csgraph import breadth_first_order

    if COMPLEX not in hierarchy.index or "is_a" not in hierarchy.edges:
        return {COMPLEX}
    children, start = hierarchy.edges["is_a"].T.tocsr(), hierarchy.index[COMPLEX]
    below = breadth_first_order(children, start, return_predecessors=False)
    return {hierarchy.terms[place] for place in below}
