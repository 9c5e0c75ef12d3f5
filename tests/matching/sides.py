"""Small ontologies in Turtle, for the tests of matching."""

import pyoxigraph

from kg.matching import matcher
from kg.matching.terminology import local_name, read_terminology

HEADER = """
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix obo: <http://purl.obolibrary.org/obo/> .
"""


def turtle(name, classes, more=""):
    """`classes` has a line for each: `id = label | synonym < parent parent`."""
    lines = [HEADER, f"@prefix : <http://example.org/{name}#> .", more]
    lines.append(f"<http://example.org/{name}> a owl:Ontology .")
    for line in filter(str.strip, classes.splitlines()):
        line, _, parents = line.partition("<")
        term, _, names = (part.strip() for part in line.partition("="))
        lines.append(f":{term} a owl:Class .")
        for place, text in enumerate(filter(None, map(str.strip, names.split("|")))):
            lines.append(f':{term} {"oio:hasExactSynonym" if place else "rdfs:label"} "{text}" .')
        lines += [f":{term} rdfs:subClassOf :{parent} ." for parent in parents.split()]
    return "\n".join(lines)


def side(name, classes, more=""):
    quads = pyoxigraph.parse(turtle(name, classes, more), pyoxigraph.RdfFormat.TURTLE)
    return read_terminology((str(q.subject), str(q.predicate), str(q.object)) for q in quads)


def places(source, target, *pairs):
    ours, theirs = ({local_name(iri): p for iri, p in s.index.items()} for s in (source, target))
    return [(ours[one], theirs[other]) for one, other in map(str.split, pairs)]


def named(source, target, found):
    return {
        f"{local_name(source.entities[a].iri)} {local_name(target.entities[b].iri)}": value
        for (a, b), value in found.items()
    }


def matches(source, target, *background, **options):
    """The evidence for each pair that the default matcher makes, by the two local names."""
    return named(source, target, matcher.match(source, target, background, **options).matches)


PLANT = """
P1 = plant structure
P2 = leaf < P1
P3 = root < P1
P4 = lateral root < P3
P5 = flower | blossom < P1
P6 = seed coat < P1
"""
CROP = """
C1 = Plant_Structures
C2 = Leaf < C1
C3 = Root < C1
C4 = Root, lateral < C3
C5 = Blossom < C1
C6 = Testa < C1
"""


def write_sides(folder):
    (folder / "plant.ttl").write_text(turtle("plant", PLANT))
    (folder / "crop.ttl").write_text(turtle("crop", CROP))
    return folder / "plant.ttl", folder / "crop.ttl"
