"""Classification in full OWL 2, by HermiT through owlready2."""

import io
import os
import subprocess
from collections.abc import Iterable

from kg.errors import InputError, ServiceError
from kg.formats.owl.constructs import BINARY
from kg.formats.triples import Triple, ntriples
from kg.progress import working
from kg.reasoning.axioms import NOTHING, THING, Axiom, subclass
from kg.release.reasoning import TIMEOUT, _logical_part, require_java
from kg.vocab import OL, OWL, RDFS

_HIERARCHY = f"""SELECT (STR(?s) AS ?one) (STR(?p) AS ?predicate) (STR(?o) AS ?other) {{
    VALUES ?p {{ {RDFS.subClassOf} {OWL.equivalentClass} }}
    ?s ?p ?o FILTER(isIRI(?s) && isIRI(?o))
}}"""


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
