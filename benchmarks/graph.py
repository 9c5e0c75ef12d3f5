"""Loading and lookups, against a bare bulk load, rdflib and goatools."""

import json
import shutil

import kg
from benchmarks.harness import KG, Comparison, Figure, data, python, race, run, unzipped
from kg.formats.triples import ntriples
from kg.graph.ontology.hierarchy import row_of

GO, HUMAN = "go/ontology/go_2019-01-27.obo.gz", "go/annotations/goa_human_2019-01-14.gaf.gz"
APOPTOSIS = "GO:0006915"

BARE_LOAD = """
import sys, pyoxigraph as ox
ox.Store(sys.argv[1]).bulk_load(path=sys.argv[2], to_graph=ox.NamedNode("urn:graph"))
"""
MATRIX = """
import sys, kg
view = kg.KnowledgeGraph(sys.argv[1]).view()
view.annotations().matrix(view.ontology().hierarchy()).propagated
"""
RDFLIB = "import sys, rdflib; rdflib.Graph().parse(sys.argv[1], format='xml')"
GOATOOLS = """
import json, sys
from goatools.anno.gaf_reader import GafReader
from goatools.godag.go_tasks import get_go2ancestors, get_go2descendants
from goatools.obo_parser import GODag

dag = GODag(sys.argv[1], optional_attrs={"relationship"}, prt=None)
direct = GafReader(sys.argv[2], prt=None).get_id2gos_nss(prt=None)
"""
ONE_TERM = """
term = dag[sys.argv[3]]
below = {term.id} | get_go2descendants({term}, {"part_of"})[term.id]
print(sorted(gene for gene, terms in direct.items() if terms & below))
"""
ALL_TERMS = """
terms = set(dag.values())
for term in terms:  # The same relations: part_of stays within an aspect.
    wholes = term.relationship.get("part_of", ())
    term.relationship["part_of"] = {whole for whole in wholes if whole.namespace == term.namespace}
up = get_go2ancestors(terms, {"part_of"})
above = {term.id: sorted(up.get(term.id, ())) for term in terms}
json.dump([above, {gene: sorted(own) for gene, own in direct.items()}], open(sys.argv[3], "w"))
"""


def loads(store, scratch):
    for name, path in (("go", GO), ("human", HUMAN)):
        ours = run(*KG, "--store", store, "load", data(path), "--name", name)
        view, triples = kg.KnowledgeGraph(store).view(), scratch / f"{name}.nt"
        with triples.open("wb") as stream:
            for graph in view.dataset(name).graphs:
                stream.writelines(ntriples(view.snapshot.triples(graph)))
        floor = python(BARE_LOAD, scratch / f"bare-{name}", triples)
        yield race(
            f"Loading {name} 2019",
            ours.cpu,
            "Oxigraph's bare `bulk_load`, as the floor",
            floor.cpu,
            "CPU time. `kg load` starts from the gzipped file, and the floor from ready N-Triples. "
            f"The load peaks at {ours.megabytes:,.0f} MB",
            "at most 1.4 times the floor, and 2 GB",
        )
        if name == "go":
            run(*KG, "--store", store, "export", "go", "-o", scratch / "go.owl")
            peer = python(RDFLIB, scratch / "go.owl")
            yield race(
                "Loading GO",
                ours.cpu,
                "rdflib",
                peer.cpu,
                "CPU time. rdflib parses the same ontology as RDF/XML",
                "3 times",
            )


def first_job(store):
    first, again = python(MATRIX, store), python(MATRIX, store)
    shutil.rmtree(store / "cache")
    bare = python(MATRIX, store)
    return Figure(
        "The closure and the annotation matrix, in the first job after a load",
        f"{first.cpu:.1f} CPU s; later {again.cpu:.1f} s, and {bare.cpu:.1f} s without a cache",
        "",
        "Whole processes; GO and human 2019. Most jobs start with these two",
    )


def against_goatools(store, obo, gaf, scratch):
    python(GOATOOLS + ALL_TERMS, obo, gaf, scratch / "goatools.json")
    above, direct = json.loads((scratch / "goatools.json").read_text())
    genes = {term: set() for term in above}
    for gene, own in direct.items():
        for term in set(own).union(*(above[term] for term in own)):
            genes[term].add(f"UniProtKB:{gene}")

    view = kg.KnowledgeGraph(store).view()
    hierarchy = view.ontology().hierarchy()
    matrix = view.annotations().matrix(hierarchy)
    by_term = matrix.propagated.T.tocsr()
    same_ancestors = same_genes = 0
    for place, term in enumerate(hierarchy.terms):
        ours = {hierarchy.terms[other] for other in row_of(hierarchy.ancestors, place)}
        same_ancestors += ours - {term} == set(above[term])
        same_genes += {matrix.genes[gene] for gene in row_of(by_term, place)} == genes[term]
    yield Comparison(
        "Terms with the peer's ancestors, and with its genes",
        f"{same_ancestors:,} and {same_genes:,}",
        f"goatools: {len(above):,} terms",
        "GO and human 2019, is_a and part_of within an aspect, without NOT and ND",
        "all",
    )


def figures(scratch):
    store = scratch / "graph"
    yield from loads(store, scratch)
    yield first_job(store)
    obo, gaf = unzipped(data(GO), scratch), unzipped(data(HUMAN), scratch)
    ours = run(*KG, "--store", store, "term", APOPTOSIS, "--genes", repeat=5)
    peer = python(GOATOOLS + ONE_TERM, obo, gaf, APOPTOSIS, repeat=2)
    yield race(
        "A term's genes, from a cold process",
        ours.wall,
        "goatools",
        peer.wall,
        f"`kg term {APOPTOSIS} --genes` by the clock, the best of five and of two. The store is "
        "loaded, and goatools reads the unzipped files",
        "40 times",
    )
    yield from against_goatools(store, obo, gaf, scratch)
