"""Each parser of ours as a function of a file, which may raise a KgError and nothing else.

A parser's name is that of its example in seeds/. What a reader accepts must be valid RDF, and
must be written and read again, since that is what users do with it.
"""

from contextlib import suppress
from functools import cache, partial
from itertools import product
from pathlib import Path

import pyoxigraph as ox

from kg.backbone.recipe_file import read_recipe
from kg.errors import KgError
from kg.formats.annotations.gpad import read_gpi
from kg.formats.identifiers import Prefixes
from kg.formats.owl.entity_names import EntityNames
from kg.formats.owl.imports import read_with_imports
from kg.formats.registry import FORMATS, detect
from kg.formats.report import Report
from kg.formats.sequences.protein import Protein
from kg.formats.tables.experiments import read_experiment
from kg.formats.tables.gene_sets import read_sets
from kg.formats.tables.positions import read_positions
from kg.formats.tables.reader import read_list, read_terms
from kg.formats.triples import ntriples
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.shacl.project_checks import read_checks
from kg.graph.shacl.validation import robots_rules
from kg.graph.updates.confinement import for_server
from kg.graph.updates.update_text import operations
from kg.learning.prediction_review import _read_sheet
from kg.matching.review import MappingSet
from kg.proteins.search.hits import read_hits
from kg.release.classification import Classification
from kg.release.templates.rows import state
from kg.release.templates.sheet import read_sheet
from kg.store.sparql import text as sparql_text
from kg.store.sparql.parser import parse as parse_sparql

SEEDS = {seed.stem: seed for seed in sorted(Path(__file__).with_name("seeds").iterdir())}


def read(path, format):
    triples = list(FORMATS[format].read(path, Report()))
    for chunk in ntriples(triples):
        list(ox.parse(chunk, ox.RdfFormat.N_TRIPLES))
    return triples


def convert(path, format, *targets):
    with suppress(KgError):
        detect(path)
    triples = read(path, format)
    if targets and triples:
        target = targets[path.stat().st_size % len(targets)]
        written = path.with_name("written" + FORMATS[target].extensions.split()[0])
        FORMATS[target].write(triples, written, Report())
        try:
            read(written, target)
        except KgError as error:
            # A file without a single term or row may be refused as empty.
            assert " has no " in str(error), f"Our own {target} is refused: {error}"
    return triples


def converter(format, *targets):
    return lambda path: convert(path, format, *targets)


def table(path):
    with suppress(KgError):
        read_list(path)
    return convert(path, "table", "gaf", "table")


def experiment(path):
    results = read_experiment(path)
    return [results.numbers(role).tolist() for role in results.roles if role != "list"]


def sparql(path):
    """The seed has a query and an update, with an empty line between them."""
    texts = path.read_text(errors="replace").split("\n\n", 1)
    steps = (
        partial(sparql_text.completed, namespace=lambda prefix: "urn:x:"),
        partial(for_server, base="urn:x:"),
        sparql_text.from_clauses,
        sparql_text.split_form,
        partial(sparql_text.with_graphs, addresses={}),
        partial(sparql_text.bind, bindings={"term": "<urn:x>"}),
        lambda text: operations(parse_sparql(text), "urn:x:"),
    )
    results = []
    for text, step in product(texts, steps):
        with suppress(KgError):
            results.append(step(text))
    return results


def template(path):
    triples = state([read_sheet(path)], EntityNames([], Prefixes()), {}).triples
    for chunk in ntriples(triples):
        list(ox.parse(chunk, ox.RdfFormat.N_TRIPLES))
    return triples


def classified(format, *targets):
    def parse(path):
        made = Classification(convert(path, format, *targets))
        return made.triples(made.others, made.reduced(made.links))

    return parse


def catalog(path):
    imports = "http://purl.obolibrary.org/obo/tst/imports/up.owl", "http://example.org/a.owl"
    edit_file = path.with_name("edit.obo")
    edit_file.write_text("".join(f"import: {iri}\n" for iri in imports) + "[Term]\nid: T:1\n")
    return list(read_with_imports(edit_file, "obo", Report(), catalog=path))


def hits(path):
    proteins = [Protein("UniProtKB:P00001", "MK"), Protein("UniProtKB:P00002", "MA")]
    return read_hits(path, proteins, proteins).to_numpy().tolist()


@cache
def mapping_set():
    (graph := KnowledgeGraph()).load(SEEDS["sssom"])
    return MappingSet(graph)


def review(path):
    """The seed is a sheet of mappings and of predictions at once. No verdict is written."""
    for step in _read_sheet, lambda sheet: list(mapping_set()._unrecorded(sheet)):
        with suppress(KgError):
            step(path)
    return [mapping_set()._meant(path, status) for status in ("accepted", "rejected")]


PARSERS = {
    "obo": converter("obo", "obo", "rdfxml", "obo", "obographs", "turtle", "functional"),
    "obographs": converter("obographs", "obographs", "obo"),
    "gaf": converter("gaf", "gaf", "table"),
    "gpad": converter("gpad", "gaf"),
    "gpi": lambda path: read_gpi(path, Report()),
    "gene2go": converter("gene2go", "gaf"),
    "table": table,
    **{name: converter(name) for name in ("gene_info", "idmapping", "hgnc", "ids")},
    **{name: converter(name, "gaf") for name in ("eggnog", "hpo")},
    "fasta": converter("fasta", "fasta"),
    "interproscan": converter("interproscan"),
    "external2go": converter("external2go"),
    "hits": hits,
    "interactions": converter("interactions"),
    "orthologues": converter("orthologues"),
    "sssom": converter("sssom", "sssom"),
    "sql": converter("sql"),
    "gff": read_positions,
    "bed": read_positions,
    "experiment": experiment,
    "comparisons": experiment,
    "gmt": lambda path: read_sets([path]),
    "sparql": sparql,
    # A library parses these, and our code interprets what it gives.
    "turtle": converter("turtle", "obo", "obographs", "functional", "rdfxml"),
    "oaei": converter("oaei", "oaei", "sssom"),
    "uniprot": converter("uniprot"),
    "medline": converter("medline"),
    "recipe": read_recipe,
    "review": review,
    "template": template,
    "terms": read_terms,
    "profile": lambda path: read_checks([path], robots_rules()).levels,
    "catalog": catalog,
    "functional": classified("functional", "functional", "obo", "rdfxml", "obographs"),
    "skos": classified("turtle", "obo", "obographs"),
}
