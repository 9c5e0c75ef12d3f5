"""`KnowledgeGraph`: CURIEs go in, and tables come out."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kg.errors import NotFoundError
from kg.formats.annotations.evidence import Choice
from kg.formats.files import File
from kg.graph.cache import Cache
from kg.graph.dataset import Dataset, check_name
from kg.graph.view import View
from kg.progress import log
from kg.store.opening import open_store
from kg.vocab import DEFAULT_RELATIONS

if TYPE_CHECKING:
    import owlready2
    import pandas as pd
    import rdflib

    from kg.graph.change import Change
    from kg.graph.ontology.term_card import TermCard
    from kg.graph.proposal import Proposal
    from kg.graph.querying import Value
    from kg.graph.shacl.validation import ValidationReport


class KnowledgeGraph:
    """Ontologies, annotations and results in one store.

    `location` is a folder, the URL of a SPARQL endpoint, or nothing for memory. `ontology` and
    `annotations` name datasets, and may be left out where the store has only one. The two URLs
    are for a server whose layout is not Oxigraph's, Fuseki's or Virtuoso's.
    """

    def __init__(
        self,
        location: File | None = None,
        *,
        update_url: str | None = None,
        graph_store_url: str | None = None,
    ) -> None:
        self.location = location
        self.write_urls = {"update_url": update_url, "graph_store_url": graph_store_url}
        self.store = open_store(location, **self.write_urls)
        self._cache = Cache(self.store)
        self._view: View | None = None

    def __repr__(self) -> str:
        place = "" if self.location is None else repr(str(self.location))
        return f"KnowledgeGraph({place})"

    def view(self) -> View:
        """The latest commit, for several questions that must agree."""
        snapshot, view = self.store.snapshot(), self._view
        if view is None or view.snapshot is not snapshot:
            self._view = view = View(snapshot, self._cache)
        return view

    @contextmanager
    def edit(self, description: str) -> Iterator["Change"]:
        """One commit: all of the block's writes, or none."""
        from kg.graph.change import Change

        with self.store.transaction(description) as transaction:
            change = Change(transaction, self._cache)
            yield change
            change.finish()

    def load(
        self,
        *files: File,
        name: str | None = None,
        format: str | None = None,
        replace: bool = False,
        evidence: Choice = None,
        taxon: Choice = None,
        lean: bool = False,
        catalog: File | None = None,
    ) -> list[Dataset]:
        """Read files, plain or gzipped: into one dataset if it is named, else one each.

        `evidence`, `taxon` and `lean` limit what is kept of annotations. `catalog` is an XML
        catalog that says where an ontology's imports lie.
        """
        from kg.graph.loading import files as loading
        from kg.graph.loading import plan as load_plan

        planned = load_plan.plan(files, name, format)
        options = load_plan.LoadOptions(replace, evidence, taxon, lean, catalog)
        with self.edit(f"load {', '.join(planned)}") as change:
            datasets = [loading.load(change, *dataset, options) for dataset in planned.items()]
        for dataset in datasets:
            log.info("Loaded %s: %s.", dataset.release, dataset.summary)
        return datasets

    def load_query(self, url: str, query: File, *, name: str, replace: bool = False) -> Dataset:
        """Import what a CONSTRUCT finds at someone else's endpoint, as an ontology."""
        from kg.graph.loading.importing import constructed, import_triples

        check_name(name)
        triples = constructed(self.view(), url, query)
        with self.edit(f"load {name}") as change:
            dataset = import_triples(change, name, triples, url, replace=replace)
        log.info("Loaded %s: %s.", dataset.release, dataset.summary)
        return dataset

    def save(self, proposal: "Proposal", name: str, *, replace: bool = False) -> Dataset:
        """Keep a job's results as OWL axioms. `ShapeError` if they violate a shape."""
        with self.edit(f"save {name}") as change:
            dataset = change.save(proposal, name, replace=replace)
        log.info("Saved %s%s.", name, f": {dataset.summary}" if dataset.summary else "")
        return dataset

    def drop(self, *names: str) -> None:
        """Remove datasets, in one write."""
        for name in names:
            self.view().dataset(name)
        with self.edit(f"drop {', '.join(names)}") as change:
            for name in dict.fromkeys(names):
                change.drop(name)

    def undo(self) -> str:
        """Take back the last write, and say which it was."""
        return self.store.undo()

    def datasets(self) -> "pd.DataFrame":
        """`name kind version contents default source created graph`, oldest first."""
        return self.view().listing().frame()

    def query(
        self,
        query: File,
        *,
        graphs: str | Sequence[str] = (),
        values: "Mapping[str, Value | Sequence[Value]] | None" = None,
    ) -> "pd.DataFrame":
        """SPARQL as text, a file or a name from `kg.named_queries()`; a column for each variable.

        `graphs` are datasets to ask in place of the default graph, and `values` bind variables.
        """
        from kg.graph import querying

        view, names = self.view(), [graphs] if isinstance(graphs, str) else graphs
        result = querying.interruptibly(lambda: querying.run(view, query, names, values))
        return querying.as_rows(result, view).frame()

    def term(self, term: str, *, ontology: str | None = None) -> "TermCard":
        """All about a term, given here and in the other lookups by id or by its whole name."""
        source, term = self.view().find_term(term, ontology)
        return source.card(term)

    def search(self, text: str, *, limit: int = 20, ontology: str | None = None) -> "pd.DataFrame":
        """Terms by name or synonym, best first."""
        return self.view().search(text, limit, ontology).frame()

    def ancestors(
        self, term: str, *, relations: Choice = DEFAULT_RELATIONS, ontology: str | None = None
    ) -> "pd.DataFrame":
        """`term label` for all above a term."""
        source, term = self.view().find_term(term, ontology)
        return source.ancestors(term, relations).frame()

    def descendants(
        self, term: str, *, relations: Choice = DEFAULT_RELATIONS, ontology: str | None = None
    ) -> "pd.DataFrame":
        """`term label` for all below a term."""
        source, term = self.view().find_term(term, ontology)
        return source.descendants(term, relations).frame()

    def genes(
        self,
        term: str,
        *,
        relations: Choice = DEFAULT_RELATIONS,
        evidence: Choice = None,
        taxon: Choice = None,
        ontology: str | None = None,
        annotations: str | None = None,
    ) -> "pd.DataFrame":
        """`gene symbol` for the genes annotated to a term or below it."""
        view = self.view()
        (source, term), annotated = view.find_term(term, ontology), view.annotations(annotations)
        return annotated.genes(source, term, relations, evidence=evidence, taxon=taxon).frame()

    def terms(
        self,
        gene: str,
        *,
        evidence: Choice = None,
        taxon: Choice = None,
        ontology: str | None = None,
        annotations: str | None = None,
    ) -> "pd.DataFrame":
        """A gene's annotations, with a row for each piece of evidence."""
        annotated = self.view().annotations(annotations)
        source = annotated.ontology(ontology, newest=True)
        return annotated.terms_of(source, gene, evidence=evidence, taxon=taxon).frame()

    def annotations(
        self, name: str | None = None, *, evidence: Choice = None, taxon: Choice = None
    ) -> "pd.DataFrame":
        """Every row of a set of annotations."""
        return self.view().annotations(name).table(evidence=evidence, taxon=taxon)

    def validate(
        self,
        name: str,
        *,
        shapes: Sequence[File] = (),
        ontology: str | None = None,
        ignore: Choice = None,
    ) -> "ValidationReport":
        """Check a dataset against the shapes of its kind, and any of your own."""
        from kg.graph.shacl.validation import validate

        return validate(self.view(), name, shapes=shapes, ontology=ontology, ignore=ignore)

    def export(self, name: str, path: File, *, format: str | None = None) -> None:
        """Write a dataset in the format that the extension names; `.owl` is RDF/XML."""
        from kg.graph.exporting import export

        export(self.view(), name, path, format)

    def to_rdflib(self, *names: str) -> "rdflib.Graph":
        """A copy of these datasets, or of all in the default graph."""
        from kg.graph.exporting import to_rdflib

        return to_rdflib(self.view(), names)

    def to_owlready2(self, *names: str) -> "owlready2.World":
        """A new world with a copy of these datasets, or of all in the default graph."""
        from kg.graph.exporting import to_owlready2

        return to_owlready2(self.view(), names)


def dataset_or_file(graph: KnowledgeGraph, source: File) -> tuple[View, Dataset]:
    """A dataset of the graph or, failing that, a file loaded into memory."""
    view = graph.view()
    if isinstance(source, str) and source in view.datasets:
        return view, view.datasets[source]
    if not Path(source).exists():
        held = ", ".join(view.datasets) or "none"
        raise NotFoundError(f"{source} is neither a file nor a dataset (the store has {held}).")
    from kg.graph.loading import files as loading
    from kg.graph.loading import plan as load_plan

    [planned] = load_plan.plan([source], None, None).items()
    with (scratch := KnowledgeGraph()).edit("load") as change:
        dataset = loading.load(change, *planned, load_plan.LoadOptions())
    return scratch.view(), dataset
