"""`KnowledgeGraph`: CURIEs go in, and tables come out."""

import re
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
from kg.store.backend import Snapshot
from kg.store.opening import open_store
from kg.vocab import DEFAULT_RELATIONS

if TYPE_CHECKING:
    import owlready2
    import pandas as pd
    import rdflib

    from kg.graph.change import Change
    from kg.graph.editing.draft import Texts
    from kg.graph.editing.texts import Synonyms
    from kg.graph.ontology.term_card import TermCard
    from kg.graph.proposal import Proposal
    from kg.graph.querying import Value
    from kg.graph.shacl.validation import ValidationReport


class KnowledgeGraph:
    """Ontologies, annotations and results in one store.

    Args:
        location: A folder, the URL of a SPARQL endpoint, or nothing for memory.
        update_url: Where a server takes updates, if its layout is not Oxigraph's, Fuseki's or
            Virtuoso's.
        graph_store_url: Where such a server takes whole graphs.

    Examples:
        >>> kg.KnowledgeGraph("my-store")
        KnowledgeGraph('my-store')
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
        self._latest: tuple[Snapshot, View] | None = None

    def __repr__(self) -> str:
        place = "" if self.location is None else repr(str(self.location))
        return f"KnowledgeGraph({place})"

    def view(self) -> View:
        """The graph as of its latest write. Later writes do not change it.

        Returns:
            A view whose `datasets` maps each name to its `Dataset`. Its other members are internal.

        Examples:
            >>> graph.view().datasets["go"].kind
            'ontology'
        """
        snapshot, latest = self.store.snapshot(), self._latest
        if latest is None or latest[0] is not snapshot:
            if (view := View(snapshot, self._cache)).outdated:
                from kg.graph.upgrading import upgraded

                view = upgraded(view)
            self._latest = latest = snapshot, view
        return latest[1]

    @contextmanager
    def edit(self, description: str) -> Iterator["Change"]:
        """Make several writes as one: all of the block's, or none.

        Args:
            description: What `undo` calls the write.

        Yields:
            A change with `save(proposal, name, replace=False)` and `drop(name)`. Its other members
            are internal.

        Examples:
            >>> mine = kg.KnowledgeGraph()
            >>> _ = mine.load("sample-go.obo.gz", name="go")
            >>> with mine.edit("tidy up") as change:
            ...     change.drop("go")
            >>> mine.undo()
            'tidy up'
        """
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
        """Read files, plain or gzipped, in one write.

        Args:
            *files: Ontologies, annotations, id tables, sequences or mappings.
            name: One dataset for all the files. By default, each is named after its file.
            format: The files' format, where their names do not tell it.
            replace: Whether to overwrite a saved result, or a dataset of another kind. A loaded
                dataset of the same kind is always replaced.
            evidence: Evidence codes or groups to keep, such as `experimental`. By default, all.
            taxon: NCBI taxa to keep, such as 9606. By default, all.
            lean: Whether to keep only each annotation's gene, term, evidence and NOT.
            catalog: An XML catalog that says where an ontology's imports lie.

        Returns:
            The new datasets.

        Raises:
            InputError: A file cannot be read.
            ConflictError: The name is taken.

        Examples:
            >>> [human] = kg.KnowledgeGraph().load("sample-human.gaf.gz", name="human")
            >>> human.summary
            '15,543 annotations, 433 genes, 3,346 terms'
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
        """Import what a CONSTRUCT finds at someone else's endpoint, as an ontology.

        Args:
            url: The endpoint's address.
            query: The query's text or file.
            name: The new dataset's name.
            replace: Whether to overwrite a saved result, or a dataset of another kind.

        Returns:
            The new dataset.

        Examples:
            >>> url = "https://example.org/sparql"
            >>> graph.load_query(url, "branch.rq", name="branch")  # doctest: +SKIP
        """
        from kg.graph.loading.importing import constructed, import_triples

        check_name(name)
        triples = constructed(self.view(), url, query)
        with self.edit(f"load {name}") as change:
            dataset = import_triples(change, name, triples, url, replace=replace)
        log.info("Loaded %s: %s.", dataset.release, dataset.summary)
        return dataset

    def save(
        self,
        proposal: "Proposal | rdflib.Graph | owlready2.World | owlready2.Ontology",
        name: str | None = None,
        *,
        replace: bool = False,
        merge: bool = False,
    ) -> Dataset:
        """Keep a job's results as OWL axioms, or what was edited in rdflib or owlready2.

        Args:
            proposal: What a job such as `kg.predict` returned, or the edited graph or world.
            name: The dataset's name. A copy of one dataset goes back to it by default.
            replace: Whether to overwrite a dataset of that name, other than with an up-to-date copy
                of itself. In a merge, whether to overwrite labels and definitions.
            merge: Whether to add the statements to the ontology of that name.

        Returns:
            The dataset as it now is.

        Raises:
            ShapeError: The results violate a shape, and nothing was written.
            ConflictError: The name is taken, or the dataset has changed since it was copied.

        Examples:
            >>> mine = kg.KnowledgeGraph()
            >>> _ = mine.load("sample-go.obo.gz", name="go")
            >>> _ = mine.load("sample-human.gaf.gz")
            >>> mine.save(kg.predict(mine, method="itss"), "calls").kind
            'predictions'
        """
        from kg.graph.editing import saving

        dataset = saving.save(self, proposal, name, replace=replace, merge=merge)
        log.info("Saved %s%s.", dataset.name, f": {dataset.summary}" if dataset.summary else "")
        return dataset

    def update(self, update: File) -> None:
        """Run a SPARQL Update as one checked write. The usual prefixes need no declaration.

        Args:
            update: The update's text or file. `GRAPH graph:NAME` names a dataset.

        Raises:
            ShapeError: The result violates a shape, and nothing was written.

        Examples:
            >>> mine = kg.KnowledgeGraph()
            >>> mine.update('INSERT DATA { GRAPH graph:notes { GO:0006915 rdfs:comment "Seen." } }')
            >>> mine.datasets().name.tolist()
            ['notes']
        """
        from kg.graph.querying import text_of
        from kg.graph.updates import updating

        is_text = isinstance(update, str) and re.match(
            r"(?i)\s*(clear|drop|copy|move|add)\s", update
        )
        before = self.view().datasets
        updating.update(self, str(update) if is_text else text_of(update))
        after = self.view().datasets
        keys = [{(name, held[name].key) for name in held} for held in (before, after)]
        if changed := sorted({name for name, _ in keys[0] ^ keys[1]}):
            log.info("Changed %s.", ", ".join(changed))
        else:
            log.warning("The update changed nothing. Try its pattern in a query.")

    def add_term(
        self,
        label: str,
        *,
        id: str | None = None,
        parents: "Texts" = (),
        equivalent_to: str | None = None,
        definition: str | None = None,
        sources: "Texts | None" = None,
        comment: str | None = None,
        synonyms: "Synonyms" = (),
        xrefs: "Texts" = (),
        ontology: str | None = None,
    ) -> "TermCard":
        """Add a class to an ontology, in one checked write.

        Args:
            label: Its name.
            id: Its id. By default, the number after the ontology's highest.
            parents: Ids, labels, or class expressions such as `part_of some nucleus`.
            equivalent_to: Its logical definition, as a class expression in Manchester syntax.
            definition: Its definition in words.
            sources: The definition's references, such as `PMID:1`.
            comment: A comment.
            synonyms: Exact synonyms, or a mapping from each to exact, broad, narrow or related.
            xrefs: Its cross-references.
            ontology: The ontology's dataset, if the store has several.

        Returns:
            The new term's card.

        Raises:
            ConflictError: The id or the label is taken.
            ShapeError: The term would not pass the gate.

        Examples:
            >>> mine = kg.KnowledgeGraph()
            >>> _ = mine.load("sample-go.obo.gz", name="go")
            >>> mine.add_term("slow cell death", id="GO:9000001", parents="cell death").aspect
            'BP'
        """
        from kg.graph.editing.terms import editing_term

        with editing_term(self, f"add {label}", ontology) as editor:
            editor.create(id, label, parents)
            editor.describe(definition, sources, comment, equivalent_to, synonyms, xrefs)
        return self.term(editor.id, ontology=editor.dataset.name)

    def change_term(
        self,
        term: str,
        *,
        label: str | None = None,
        definition: str | None = None,
        sources: "Texts | None" = None,
        comment: str | None = None,
        equivalent_to: str | None = None,
        add_parents: "Texts" = (),
        remove_parents: "Texts" = (),
        add_synonyms: "Synonyms" = (),
        remove_synonyms: "Texts" = (),
        add_xrefs: "Texts" = (),
        remove_xrefs: "Texts" = (),
        ontology: str | None = None,
    ) -> "TermCard":
        """Change a class or a relation, in one checked write. What is not named stays.

        Args:
            term: The term's id in any usual spelling, or its whole name.
            label: Its new name.
            definition: Its new definition, which keeps the old one's sources. "" removes it.
            sources: The definition's new references.
            comment: Its new comment. "" removes it.
            equivalent_to: Its new logical definition. "" removes it.
            add_parents: Ids, labels, or class expressions such as `part_of some nucleus`.
            remove_parents: Stated parents to remove, in the same forms.
            add_synonyms: Exact synonyms, or a mapping from each to its scope.
            remove_synonyms: Synonyms to remove, of any scope.
            add_xrefs: Cross-references to add.
            remove_xrefs: Cross-references to remove.
            ontology: The ontology's dataset. By default, the newest release that has the term.

        Returns:
            The term's new card.

        Raises:
            ConflictError: The label is taken, or what would change comes from an import.
            ShapeError: The change would not pass the gate.

        Examples:
            >>> mine = kg.KnowledgeGraph()
            >>> _ = mine.load("sample-go.obo.gz", name="go")
            >>> mine.change_term("cell death", comment="Checked.").comment
            'Checked.'
        """
        from kg.graph.editing.terms import editing_term

        source, term = self.view().find_term(term, ontology)
        with editing_term(self, f"change {term}", source.dataset.name) as editor:
            editor.open(term)
            editor.remove(remove_parents, remove_synonyms, remove_xrefs)
            editor.rename(label)
            editor.add_parents(add_parents)
            editor.describe(definition, sources, comment, equivalent_to, add_synonyms, add_xrefs)
        return self.term(editor.id, ontology=editor.dataset.name)

    def obsolete_term(
        self,
        term: str,
        *,
        replaced_by: str | None = None,
        consider: "Texts" = (),
        reason: str | None = None,
        ontology: str | None = None,
    ) -> "TermCard":
        """Retire a class or a relation by OBO's conventions, in one checked write.

        It keeps its id, is marked as obsolete in its label and definition, and loses its logic.

        Args:
            term: The term's id in any usual spelling, or its whole name.
            replaced_by: The term that takes its place, in the axioms of other terms too.
            consider: Terms that might take its place.
            reason: Why, which is added to its comment.
            ontology: The ontology's dataset. By default, the newest release that has the term.

        Returns:
            The term's new card.

        Raises:
            ConflictError: Other terms use it and it has no replacement, or it is imported.
            ShapeError: The change would not pass the gate.

        Examples:
            >>> mine = kg.KnowledgeGraph()
            >>> _ = mine.load("sample-go.obo.gz", name="go")
            >>> _ = mine.add_term("slow cell death")
            >>> mine.obsolete_term("slow cell death", replaced_by="cell death").label
            'obsolete slow cell death'
        """
        from kg.graph.editing.terms import editing_term

        source, term = self.view().find_term(term, ontology)
        with editing_term(self, f"obsolete {term}", source.dataset.name) as editor:
            editor.open(term)
            editor.retire(replaced_by, consider, reason)
        return self.term(editor.id, ontology=editor.dataset.name)

    def drop(self, *names: str) -> None:
        """Remove datasets, in one write.

        Args:
            *names: The datasets to remove.

        Examples:
            >>> mine = kg.KnowledgeGraph()
            >>> _ = mine.load("sample-go.obo.gz", name="go")
            >>> mine.drop("go")
            >>> len(mine.datasets())
            0
        """
        for name in names:
            self.view().dataset(name)
        with self.edit(f"drop {', '.join(names)}") as change:
            for name in dict.fromkeys(names):
                change.drop(name)

    def undo(self) -> str:
        """Take back the last write.

        Returns:
            The description of that write.

        Examples:
            >>> mine = kg.KnowledgeGraph()
            >>> _ = mine.load("sample-go.obo.gz", name="go")
            >>> mine.undo()
            'load go'
        """
        return self.store.undo()

    def datasets(self) -> "pd.DataFrame":
        """List the datasets, oldest first.

        Returns:
            The columns `name kind version contents default source created graph`.

        Examples:
            >>> graph.datasets()[["name", "kind"]]
                name         kind
            0     go     ontology
            1  human  annotations
        """
        return self.view().listing().frame()

    def query(
        self,
        query: File,
        *,
        graphs: str | Sequence[str] = (),
        values: "Mapping[str, Value | Sequence[Value]] | None" = None,
    ) -> "pd.DataFrame":
        """Run a SPARQL query. The usual prefixes need no declaration.

        Args:
            query: The query's text, its file, or a name from `kg.named_queries()`.
            graphs: Datasets to ask in place of the default graph.
            values: One value or several for each variable to bind.

        Returns:
            A column for each variable, with CURIEs for IRIs. If there are no rows, a warning to
            the logger `kg` says why, where that can be known.

        Raises:
            QuerySyntaxError: The query is not SPARQL.

        Examples:
            >>> graph.query("SELECT ?label { GO:0006915 rdfs:label ?label }")
                           label
            0  apoptotic process
        """
        from kg.graph import querying

        view, names = self.view(), [graphs] if isinstance(graphs, str) else graphs
        result = querying.run(view, query, names, values)
        return querying.as_rows(result, view).frame()

    def explain(
        self,
        query: File,
        *,
        graphs: str | Sequence[str] = (),
        values: "Mapping[str, Value | Sequence[Value]] | None" = None,
    ) -> str:
        """Show how `query` would run a query, without running it.

        Args:
            query: The query's text, its file, or a name from `kg.named_queries()`.
            graphs: Datasets to ask in place of the default graph.
            values: One value or several for each variable to bind.

        Returns:
            The plan as SPARQL, with the expected numbers of rows in comments.

        Examples:
            >>> plan = graph.explain("SELECT ?gene { ?gene ol:annotatedWith/ol:is_a* GO:0006281 }")
            >>> plan.index("GO:0006281") < plan.index("ol:annotatedWith")
            True
        """
        from kg.graph import querying

        names = [graphs] if isinstance(graphs, str) else graphs
        return querying.explain(self.view(), query, names, values)

    def term(self, term: str, *, ontology: str | None = None) -> "TermCard":
        """Look up one term. A merged id gives the term that it joined.

        Args:
            term: The term's id in any usual spelling, or its whole name.
            ontology: The ontology's dataset. By default, the newest release that has the term.

        Returns:
            The term's card.

        Raises:
            NotFoundError: No term has that id or name.

        Examples:
            >>> graph.term("GO:0006915").label
            'apoptotic process'
        """
        source, term = self.view().find_term(term, ontology)
        return source.card(term)

    def search(self, text: str, *, limit: int = 20, ontology: str | None = None) -> "pd.DataFrame":
        """Find terms by name or synonym, even a misspelled one.

        Args:
            text: The words to look for.
            limit: The most terms to list.
            ontology: The ontology's dataset. By default, the newest release of each ontology.

        Returns:
            The columns `term label aspect matched obsolete`, best first.

        Examples:
            >>> graph.search("apoptosis", limit=1)
                     term              label aspect    matched  obsolete
            0  GO:0006915  apoptotic process     BP  apoptosis     False
        """
        return self.view().search(text, limit, ontology).frame()

    def ancestors(
        self, term: str, *, relations: Choice = DEFAULT_RELATIONS, ontology: str | None = None
    ) -> "pd.DataFrame":
        """List all terms above a term.

        Args:
            term: The term's id in any usual spelling, or its whole name.
            relations: The relations to follow, by name or id.
            ontology: The ontology's dataset. By default, the newest release that has the term.

        Returns:
            The columns `term label`, sorted by term.

        Raises:
            NotFoundError: No term has that id or name.

        Examples:
            >>> graph.ancestors("cell death")
                     term               label
            0  GO:0008150  biological_process
            1  GO:0009987    cellular process
        """
        source, term = self.view().find_term(term, ontology)
        return source.ancestors(term, relations).frame()

    def descendants(
        self, term: str, *, relations: Choice = DEFAULT_RELATIONS, ontology: str | None = None
    ) -> "pd.DataFrame":
        """List all terms below a term.

        Args:
            term: The term's id in any usual spelling, or its whole name.
            relations: The relations to follow, by name or id.
            ontology: The ontology's dataset. By default, the newest release that has the term.

        Returns:
            The columns `term label`, sorted by term.

        Raises:
            NotFoundError: No term has that id or name.

        Examples:
            >>> graph.descendants("cell death").head(2)
                     term                                      label
            0  GO:0001783                   B cell apoptotic process
            1  GO:0001836  release of cytochrome c from mitochondria
        """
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
        """List the genes annotated to a term or below it, leaving out NOT and ND.

        Args:
            term: The term's id in any usual spelling, or its whole name.
            relations: The relations to follow, by name or id.
            evidence: Evidence codes or groups to keep, such as `experimental`. By default, all.
            taxon: NCBI taxa to keep, such as 9606. By default, all.
            ontology: The ontology's dataset. By default, the newest release that has the term.
            annotations: The annotations' dataset, if the store has several.

        Returns:
            The columns `gene symbol`, sorted by gene.

        Raises:
            NotFoundError: No term has that id or name.

        Examples:
            >>> graph.genes("apoptotic process").head(2)
                           gene symbol
            0  UniProtKB:O00559  EBAG9
            1  UniProtKB:O14901  KLF11
        """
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
        """List a gene's annotations, under the terms' current ids.

        Args:
            gene: The gene's CURIE, accession or symbol.
            evidence: Evidence codes or groups to keep, such as `experimental`. By default, all.
            taxon: NCBI taxa to keep, such as 9606. By default, all.
            ontology: The ontology's dataset. By default, the one that has the annotated terms.
            annotations: The annotations' dataset, if the store has several.

        Returns:
            A row for each piece of evidence, starting with the columns `gene term label aspect`.

        Raises:
            NotFoundError: The annotations have no such gene.
            AmbiguousError: The name fits several genes.

        Examples:
            >>> gene = graph.genes("apoptotic process").symbol[0]
            >>> graph.terms(gene)[["gene", "term", "evidence"]].head(2)
                           gene        term evidence
            0  UniProtKB:O00559  GO:0001558      NAS
            1  UniProtKB:O00559  GO:0006915      IEA
        """
        annotated = self.view().annotations(annotations)
        source = annotated.ontology(ontology, newest=True)
        return annotated.terms_of(source, gene, evidence=evidence, taxon=taxon).frame()

    def annotations(
        self, name: str | None = None, *, evidence: Choice = None, taxon: Choice = None
    ) -> "pd.DataFrame":
        """List every row of a set of annotations, NOT and ND too, with term ids as written.

        Args:
            name: The annotations' dataset, if the store has several.
            evidence: Evidence codes or groups to keep, such as `experimental`. By default, all.
            taxon: NCBI taxa to keep, such as 9606. By default, all.

        Returns:
            The columns `gene symbol term negated qualifier evidence references with_from taxon date
            assigned_by`.

        Examples:
            >>> graph.annotations(evidence="IDA")[["symbol", "term", "evidence"]].head(2)
              symbol        term evidence
            0   GSAP  GO:0001540      IDA
            1   GSAP  GO:0005802      IDA
        """
        return self.view().annotations(name).table(evidence=evidence, taxon=taxon)

    def validate(
        self,
        name: str,
        *,
        shapes: Sequence[File] = (),
        ontology: str | None = None,
        ignore: Choice = None,
    ) -> "ValidationReport":
        """Check a dataset against the shapes of its kind.

        Args:
            name: The dataset to check.
            shapes: Files with SHACL shapes of your own, to check as well.
            ontology: The ontology to read beside it. By default, the one that it uses.
            ignore: Rules to leave out, by name.

        Returns:
            The findings.

        Examples:
            >>> graph.validate("human").summary
            '12 errors, 27 warnings, 0 notes'
        """
        from kg.graph.shacl.validation import validate

        return validate(self.view(), name, shapes=shapes, ontology=ontology, ignore=ignore)

    def export(self, name: str, path: File, *, format: str | None = None) -> None:
        """Write a dataset to a file.

        Args:
            name: The dataset to write.
            path: The file, whose extension names the format. `.owl` is RDF/XML.
            format: The format, in place of the extension's.

        Examples:
            >>> graph.export("go", "go.obo")
            >>> from pathlib import Path
            >>> Path("go.obo").read_text().splitlines()[0]
            'format-version: 1.2'
        """
        from kg.graph.exporting import export

        export(self.view(), name, path, format)

    def to_rdflib(self, *names: str) -> "rdflib.Graph":
        """Copy datasets into rdflib.

        Args:
            *names: The datasets to copy. By default, all in the default graph.

        Returns:
            A new graph. Changes to it reach the store through `save`.

        Examples:
            >>> len(graph.to_rdflib("go"))
            257915
        """
        from kg.graph.editing.copies import marked
        from kg.graph.exporting import to_rdflib

        return marked(to_rdflib(view := self.view(), names), view, names)

    def to_owlready2(self, *names: str) -> "owlready2.World":
        """Copy datasets into owlready2.

        Args:
            *names: The datasets to copy. By default, all in the default graph.

        Returns:
            A new world. Changes to it reach the store through `save`.

        Examples:
            >>> world = graph.to_owlready2("go")
            >>> world["http://purl.obolibrary.org/obo/GO_0006915"].label
            ['apoptotic process']
        """
        from kg.graph.editing.copies import marked
        from kg.graph.exporting import to_owlready2

        return marked(to_owlready2(view := self.view(), names), view, names)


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

    planned, *_ = load_plan.plan([source], None, None).items()
    with (scratch := KnowledgeGraph()).edit("load") as change:
        dataset = loading.load(change, *planned, load_plan.LoadOptions())
    return scratch.view(), dataset
