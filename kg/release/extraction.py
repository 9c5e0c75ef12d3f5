"""Import modules: the part of another ontology that some terms need."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.files import File
from kg.formats.identifiers import Prefixes, is_absolute
from kg.formats.owl.vocabulary import LABELS, first_text
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, text, without_collection
from kg.formats.triples import iri as iri_term
from kg.graph.dataset import Dataset
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.proposal import Provenance
from kg.progress import counted, log
from kg.release.inputs import dataset_or_release
from kg.release.modules import mireot
from kg.release.modules.axioms import ModuleCutter
from kg.release.modules.result import OntologyPart
from kg.release.modules.seeds import Seeds, named_in, stored_in
from kg.release.modules.source import read_whole
from kg.vocab import DCTERMS, OL, OWL, RDF

METHODS = ("mireot", "bot", "star", "top")


@dataclass(repr=False)
class ImportModule(OntologyPart):
    """Some terms of an ontology with what they need. `extract` makes it.

    Attributes:
        table: A DataFrame of `term label role`. The role is requested, descendant or ancestor
            or, in a locality module, requested or needed.
        header: The triples that describe the module as an ontology.
        body: The triples of its terms.
        provenance: The source ontology and the settings.
    """


def extract(
    graph: KnowledgeGraph,
    terms: Choice | File,
    *,
    ontology: File | None = None,
    method: str = "mireot",
    upper: Choice = None,
    relations: Choice = "is_a",
    descendants: bool = False,
    intermediates: bool = True,
    iri: str | None = None,
) -> ImportModule:
    """Take some classes and relations from an ontology, with their ancestors or their logic.

    Args:
        graph: The graph that holds the ontology, unless that is a file.
        terms: Ids, or the `Path` of a list of them or of an ontology that uses them.
        ontology: A dataset's name, a file or a release's folder, if not the graph's ontology.
        method: `mireot` for the terms and their ancestors, each marked with its source. `bot`,
            `star` or `top` for a locality module, which keeps all that follows about the terms and
            takes none of the next four arguments.
        upper: The terms at which the lineage stops. By default it goes up to the roots.
        relations: The relations that the lineage follows.
        descendants: Whether to take all that lies below the terms too.
        intermediates: False keeps only the terms and their topmost ancestors.
        iri: The module's own IRI. By default, the one by which an edit file in `terms` imports
            it, if that ends in a name such as `go_import.owl`.

    Returns:
        The module, which can be written to a file or saved in a graph.

    Raises:
        NotFoundError: If the ontology lacks all the terms, or one in a list of one id space.

    Examples:
        >>> module = kg.extract(graph, "GO:0012501", upper="GO:0008219")
        >>> module.table
                 term                  label       role
        0  GO:0008219             cell death   ancestor
        1  GO:0012501  programmed cell death  requested
    """
    if (method := method.strip().lower()) not in METHODS:
        raise InputError(f"There is no method {method}. Choose from {', '.join(METHODS)}.")
    if iri and not is_absolute(iri):
        raise InputError(f"The module's IRI must be a web address, and {iri} is not.")
    seeds = Seeds.read(terms)
    if method == "mireot":
        module = _mireot(graph, seeds, ontology, upper, relations, descendants, intermediates, iri)
    elif upper or descendants or not intermediates or choices(relations) != ["is_a"]:
        raise InputError(
            f"The axioms decide what a {method} module holds. --upper, --relations, --descendants "
            "and --no-intermediates go with --method mireot."
        )
    else:
        with without_collection():
            module = _by_locality(graph, seeds, ontology, method, iri)
    source = module.provenance.inputs[0]
    log.info("Extracted %s from %s.", counted(len(module.rows), "term"), source.release)
    return module


def _mireot(
    graph: KnowledgeGraph,
    seeds: Seeds,
    ontology: File | None,
    upper: Choice,
    relations: Choice,
    descendants: bool,
    intermediates: bool,
    iri: str | None,
) -> ImportModule:
    view, name = graph.view(), None
    if ontology is not None:
        view, dataset = dataset_or_release(graph, ontology)
        name = dataset.name
    source = view.ontology(name)
    find, contract = partial(stored_in, source), source.prefixes.contract
    requested, tops = seeds.found(find, source.dataset), set(map(find, choices(upper)))
    path = source.path(relations)
    edges, roles = mireot.select(
        source, requested, path, tops, descendants=descendants, intermediates=intermediates
    )
    labels = source.labels(list(edges))
    rows = sorted((contract(term), labels[term], roles.get(term, "ancestor")) for term in edges)
    settings = {
        "terms": sorted(map(contract, requested)),
        "upper": sorted(map(contract, tops)),
        "relations": choices(relations),
        "descendants": descendants,
        "intermediates": intermediates,
    }
    origin = _origin(source.dataset)
    said = {predicate: max(values) for predicate, values in source.facts(origin).items()}
    return ImportModule(
        list(_header(source.dataset, said, "MIREOT", iri or seeds.module_iri(source.dataset))),
        list(dict.fromkeys(mireot.body(source, origin, edges))),
        Rows(("term", "label", "role"), rows),
        Provenance("extract mireot", [source.dataset], settings),
    )


def _by_locality(
    graph: KnowledgeGraph, seeds: Seeds, ontology: File | None, method: str, iri: str | None
) -> ImportModule:
    owl, [dataset] = read_whole(graph, [ontology or graph.view().pick("ontology").name])
    prefixes = Prefixes(dataset.prefixes)
    requested = set(seeds.found(partial(named_in, owl, prefixes, dataset.name), dataset))
    names, body = ModuleCutter(owl).cut(requested, method)
    rows = sorted(
        (
            prefixes.contract(name),
            first_text(LABELS, partial(owl.values, name)),
            "requested" if name in requested else "needed",
        )
        for name in names
    )
    said = dict(owl.statements.get(_origin(dataset), ()))
    settings = {"terms": sorted(map(prefixes.contract, requested))}
    return ImportModule(
        list(_header(dataset, said, method.upper(), iri or seeds.module_iri(dataset))),
        body,
        Rows(("term", "label", "role"), rows),
        Provenance(f"extract {method}", [dataset], settings),
    )


def _origin(source: Dataset) -> str:
    return iri_term(source.ontology or OL[f"graph/{source.name}"][1:-1])


def _header(
    source: Dataset, said: Mapping[str, str], method: str, iri: str | None
) -> Iterator[Triple]:
    node = iri_term(iri) if iri else OL[f"modules/{source.name}_import.owl"]
    described = {
        DCTERMS.title: text(f"Terms imported from {source.name}"),
        DCTERMS.description: text(f"A {method} module of {source.release}."),
        DCTERMS.source: said.get(OWL.versionIRI, _origin(source)),
        DCTERMS.license: said.get(DCTERMS.license),
    }
    yield node, RDF.type, OWL.Ontology
    for predicate, value in described.items():
        if value:
            yield node, predicate, value
            yield predicate, RDF.type, OWL.AnnotationProperty
