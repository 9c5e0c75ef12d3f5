"""Classification in full OWL 2, by HermiT through owlready2."""

import io
import os
import shutil
import subprocess
from collections.abc import Iterable

from kg.errors import InputError, ServiceError
from kg.formats.owl.constructs import BINARY
from kg.formats.triples import Triple, ntriples
from kg.graph.shacl.finding import Finding
from kg.graph.shacl.logical_faults import inconsistency, unsatisfiability
from kg.progress import working
from kg.reasoning.axioms import NOTHING, THING, Axiom, subclass
from kg.reasoning.reasoner import Reasoner
from kg.vocab import OL, OWL, RDF, RDFS, XSD

TIMEOUT = 600

_SWRL = "<http://www.w3.org/2003/11/swrl#"
_LOGICAL = ("<" + OWL.base, "<" + RDF.base, "<" + XSD.base, _SWRL)
_LOGICAL_RDFS = {RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range}
_NOT_LOGICAL = {OWL.imports, OWL.deprecated, OWL.versionInfo, OWL.versionIRI}
_REMARKS = {OWL.Axiom, OWL.Annotation, OWL.AnnotationProperty, OWL.Ontology}
_HIERARCHY = f"""SELECT (STR(?s) AS ?one) (STR(?p) AS ?predicate) (STR(?o) AS ?other) {{
    VALUES ?p {{ {RDFS.subClassOf} {OWL.equivalentClass} }}
    ?s ?p ?o FILTER(isIRI(?s) && isIRI(?o))
}}"""


def require_java() -> None:
    import owlready2

    if not shutil.which(owlready2.JAVA_EXE):
        raise ServiceError(
            "Full OWL takes HermiT, which needs Java, and there is no `java` on the PATH. "
            "Install a Java runtime, or leave out --reason."
        )


def hermit_findings(triples: Iterable[Triple]) -> list[Finding]:
    """An error for an inconsistent ontology, or one for each class that can have no member."""
    stated = sorted(triples)
    if not (hierarchy := Reasoner(axioms=hermit_axioms(stated))).consistent:
        headers = (s for s, p, o in stated if o == OWL.Ontology and p == RDF.type)
        return [inconsistency(next(headers, OWL.Thing))]
    empty = hierarchy.unsatisfiable()
    inherited = {s: o for s, p, o in stated if p == RDFS.subClassOf and o in empty}
    return [unsatisfiability(term, inherited.get(term, "")) for term in sorted(empty)]


def hermit_axioms(triples: Iterable[Triple]) -> list[Axiom]:
    """HermiT's hierarchy, as axioms between named classes. A `Reasoner` can be asked about it."""
    import owlready2

    require_java()
    if not (seconds := os.environ.get("KG_TIMEOUT") or str(TIMEOUT)).isdecimal():
        raise InputError(f"KG_TIMEOUT is {seconds}, not a whole number of seconds.")
    world = owlready2.World()
    # owlready2 has no time limit of its own, but hands these arguments to `subprocess`.
    (arguments := owlready2.reasoning._subprocess_kargs)["timeout"] = int(seconds)
    try:
        with working("Reasoning with HermiT"):
            text = io.BytesIO(b"".join(ntriples(_logical_part(list(triples)))))
            world.get_ontology(OL.base + "reasoned").load(fileobj=text, format="ntriples")
            owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
        rows = world.sparql(_HIERARCHY)
        return [
            Axiom(BINARY[f"<{predicate}>"], (f"<{one}>", f"<{other}>"))
            for one, predicate, other in rows
        ]
    except owlready2.OwlReadyInconsistentOntologyError:
        return [subclass(THING, NOTHING)]
    except subprocess.TimeoutExpired:
        raise ServiceError(f"HermiT did not finish in {seconds} s. Raise KG_TIMEOUT.") from None
    except (owlready2.OwlReadyError, TypeError) as error:
        lines = [line for line in str(error).splitlines() if not line.startswith(("\t", "Java "))]
        cause = " ".join(lines)[:400]
        raise ServiceError(f"HermiT cannot reason over this ontology: {cause}") from error
    finally:
        arguments.pop("timeout", None)
        world.close()


def _logical_part(triples: list[Triple]) -> list[Triple]:
    """Without annotations, which slow the reasoner, and imports, which owlready2 would download."""
    types = [(s, o) for s, p, o in triples if p == RDF.type]
    relations = {s for s, kind in types if kind in (OWL.ObjectProperty, OWL.DatatypeProperty)}
    remarks = {s for s, kind in types if kind in _REMARKS} - relations
    kept = relations | _LOGICAL_RDFS
    return [
        (s, p, o)
        for s, p, o in triples
        if (p in kept or p.startswith(_LOGICAL)) and p not in _NOT_LOGICAL and s not in remarks
    ]
