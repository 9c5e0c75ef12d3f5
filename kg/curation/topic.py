"""`Topic`: find every term with some property, reading as few as possible.

After Fan, Low, Wenk and Wong (2014), "A semi-automated methodology for finding lipid-related GO
terms", Database bau089. `docs/curation.md` says where this departs from the paper.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace as replaced
from functools import partial
from typing import TYPE_CHECKING, Any

from kg.curation import listings, queueing, releases, setups, sheets, templates
from kg.curation.export import export
from kg.curation.handover import TopicFile
from kg.curation.ledger import answering
from kg.curation.ledger.record import Ledger, Setup
from kg.curation.ledger.state import State
from kg.curation.listings import Card, Outcome
from kg.curation.ranking.stopping import SAMPLE_SIZE
from kg.curation.releases import AnnotationsChoice
from kg.curation.status import Status, status_of, with_sample
from kg.curation.stored_topic import StoredTopic, put
from kg.errors import InputError
from kg.formats.annotations.evidence import Choice
from kg.formats.files import File
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.proposal import curator_name
from kg.graph.review.sheets import protect_answers
from kg.learning.names import Names, listed_terms

if TYPE_CHECKING:
    import pandas as pd

    from kg.curation.simulation.experiments import Simulator
    from kg.formats.tables.answers import Table


class Topic:
    """A topic of a graph, as one curator works on it. Every call reads the latest commit.

    `curator` signs the answers, and defaults to $KG_CURATOR or the login name. `estimator` is a
    scikit-learn classifier to rank with in place of the method's own.
    """

    def __init__(
        self, graph: KnowledgeGraph, name: str, *, curator: str | None = None, estimator: Any = None
    ) -> None:
        graph.view().pick("topic", name)
        self.graph, self.name, self.estimator = graph, name, estimator
        self.curator = curator_name(curator)

    def __repr__(self) -> str:
        return f"Topic({self.name!r}: {self._stored().dataset.summary})"

    @classmethod
    def create(
        cls,
        graph: KnowledgeGraph,
        name: str,
        *,
        keywords: Names = (),
        rules: Names = (),
        method: str = "default",
        features: Mapping[str, File] | None = None,
        template: str | None = None,
        ontology: str | None = None,
        annotations: AnnotationsChoice = None,
        replace: bool = False,
        curator: str | None = None,
        estimator: Any = None,
    ) -> "Topic":
        """A new topic; with `template="lipid"`, one that starts from the shipped lipid topic.

        `features` are SPARQL queries by name, each selecting `?term` and perhaps `?value`.
        `annotations=False` ranks without genes.
        """
        graph.view().check_new_name(name, replace=replace)
        ledger = Ledger(setups.revised(Setup(), keywords, rules, method, features))
        inputs = releases.choose_inputs(graph.view(), ontology, annotations)
        with graph.edit(f"curate new {name}") as change:
            if template:
                ledger = templates.started(
                    ledger, template, change.ontology(inputs[0].name), change.now
                )
            put(change, name, ledger, inputs, replace=replace)
            StoredTopic(change, name).check_features()
        StoredTopic(graph.view(), name).prepare_ranking()
        return cls(graph, name, curator=curator, estimator=estimator)

    @classmethod
    def load(
        cls,
        graph: KnowledgeGraph,
        file: File,
        *,
        name: str | None = None,
        ontology: str | None = None,
        annotations: AnnotationsChoice = None,
        replace: bool = False,
        curator: str | None = None,
    ) -> "Topic":
        """Carry on with a topic that `graph.export` wrote; on another release, it is migrated."""
        sent = TopicFile(file)
        graph.view().check_new_name(name := name or sent.name, replace=replace)
        inputs = releases.inputs_for(graph.view(), sent, ontology, annotations)
        with graph.edit(f"curate import {name}") as change:
            releases.take_over(change, name, sent, inputs, curator_name(curator), replace)
        return cls(graph, name, curator=curator)

    def _stored(self) -> StoredTopic:
        return StoredTopic(self.graph.view(), self.name)

    def _write(self, what: str, step: Callable[[StoredTopic, str], Ledger]) -> tuple[State, State]:
        """Derive the next ledger inside the transaction, so that no other curator comes between."""
        # What is slow the first time is done before other writers have to wait.
        _ = self._stored().definitions, self._stored().state.labels
        with self.graph.edit(f"curate {what} {self.name}") as change:
            stored = StoredTopic(change, self.name)
            stored.save(ledger := step(stored, change.now))
            return stored.state, State(ledger, stored.state.hierarchy)

    @property
    def setup(self) -> Setup:
        """The topic's `keywords`, `rules`, `method` and `features`."""
        return self._stored().ledger.setup

    def edit(
        self,
        *,
        keywords: Names | None = None,
        rules: Names | None = None,
        method: str | None = None,
        features: Mapping[str, File] | None = None,
    ) -> None:
        """Replace the keywords, the rules, the method or the features. Answers stay."""
        with self.graph.edit(f"curate edit {self.name}") as change:
            stored = StoredTopic(change, self.name)
            setup = setups.revised(stored.ledger.setup, keywords, rules, method, features)
            cited = max((decision.rule for decision in stored.ledger.decisions), default=0)
            if cited > len(setup.rules):
                raise InputError(f"An answer cites rule {cited}. Reword that rule, but keep it.")
            stored.save(replaced(stored.ledger, setup=setup))
            StoredTopic(change, self.name).check_features()

    def label(
        self,
        file: "Table | None" = None,
        *,
        yes: Names = (),
        no: Names = (),
        unsure: Names = (),
        clear: Names = (),
        rule: int | str | None = None,
        note: str = "",
        overrule: bool = False,
        dry_run: bool = False,
    ) -> Outcome:
        """Record answers, all or none: these, and a table's or spreadsheet's `term` and `answer`.

        An answer that contradicts an earlier one raises `Contradiction`, unless `overrule` lets
        the new one win. `dry_run` only tells which labels would change.
        """
        stored, given = self._stored(), {"yes": yes, "no": no, "unsure": unsure, "": clear}
        answers, hierarchy = (
            sheets.gather(stored.state, file, given, rule, note),
            stored.state.hierarchy,
        )

        def recorded(now: StoredTopic, time: str) -> Ledger:
            if now.state.hierarchy.key != hierarchy.key:
                raise InputError(f"{self.name} has just moved to another release. Answer again.")
            step = now.ledger.next_step("label", self.curator, time)
            return answering.record(now.state, answers, step, now.definitions, overrule=overrule)

        if dry_run:
            return listings.outcome(stored.state, State(recorded(stored, ""), hierarchy))
        return listings.outcome(*self._write("label", recorded))

    def undo(self) -> list[str]:
        """Take back this curator's last call of `label`, and return its terms."""
        terms: list[str] = []

        def undone(now: StoredTopic, time: str) -> Ledger:
            ledger, terms[:] = answering.take_back(now.state, self.curator)
            return ledger

        self._write("undo", undone)
        return terms

    def queue(self, limit: int | None = None, *, skip: Names = (), unsure: bool = False) -> Rows:
        """`next`, without pandas."""
        stored, skipped = self._stored(), listed_terms(skip)
        rank = partial(stored.ranking, self.estimator)
        return queueing.queue(stored.state, rank, stored.definitions, limit, skipped, unsure=unsure)

    def next(
        self, limit: int | None = None, *, skip: Names = (), unsure: bool = False
    ) -> "pd.DataFrame":
        """The terms to read, in order: `term label score chance settles why definition covers`.

        Without `limit` there are 50, or for `svm` the paper's batch without negative scores.
        `unsure` lists the terms that were answered so instead.
        """
        return self.queue(limit, skip=skip, unsure=unsure).frame()

    def sheet(self, path: File, limit: int | None = None, *, unsure: bool = False) -> int:
        """Write the next terms with empty answer, rule and note columns; `label` reads it back."""
        state = self._stored().state
        protect_answers(path, lambda: sheets.unrecorded(path, state), "`kg curate label --file`")
        rows = queueing.columns_of(self.queue(limit, unsure=unsure), queueing.SHEET)
        write_table(rows, path)
        return len(rows)

    def card(self, term: str) -> Card:
        stored = self._stored()
        [place], texts = stored.state.hierarchy.locate([term]), stored.ontology.texts()
        return listings.card(stored.state, place, texts.definitions[place], texts.synonyms[place])

    def marked(self, text: str) -> list[tuple[str, bool]]:
        """A text in pieces, each with whether it is one of the topic's keywords."""
        return listings.marked(text, self.setup.keywords)

    def search(self, text: str, *, limit: int = 20) -> "pd.DataFrame":
        """Live terms by id, name or synonym, with their labels so far."""
        stored = self._stored()
        hierarchy = stored.state.hierarchy
        hits = [text.strip(), *stored.ontology.search(text, limit).column("term")]
        places = dict.fromkeys(place for term in hits for place in hierarchy.live(term))
        return listings.labelled(stored.state, list(places)[:limit]).frame()

    def status(self) -> Status:
        stored = self._stored()
        return status_of(stored.state, stored.ontology.dataset.release)

    def sample(
        self, count: int = SAMPLE_SIZE, *, more: bool = False, seed: int | None = None
    ) -> None:
        """Queue unread terms, drawn at random. `more` enlarges the last sample."""

        def drawn(now: StoredTopic, time: str) -> Ledger:
            step = now.ledger.next_step("sample", self.curator, time)
            return with_sample(now.state, step, count, more=more, seed=seed)

        self._write("sample", drawn)

    def terms(self, terms: str = "yes") -> "pd.DataFrame":
        """The `yes` terms, the `top` ones of those, the `answered` terms, or `all` with a label."""
        state = self._stored().results()
        return listings.labelled(state, listings.members(state, terms)).frame()

    def history(self) -> "pd.DataFrame":
        """Every answer with who gave it, when and why, and when it was withdrawn."""
        return listings.history(self._stored().state).frame()

    def genes(
        self, *, annotations: str | None = None, evidence: Choice = None, taxon: Choice = None
    ) -> "pd.DataFrame":
        """`gene symbol terms` for the genes annotated to a yes."""
        stored = self._stored()
        annotated = stored.view.annotations(annotations or stored.input_name("annotations"))
        matrix = annotated.matrix(stored.state.hierarchy, evidence=evidence, taxon=taxon)
        return listings.genes(matrix, stored.results().labels).frame()

    def export(self, path: File, terms: str = "yes") -> int:
        """Write `terms` as a table, or as an OBO or OWL subset, by the extension."""
        stored = self._stored()
        return export(stored.dataset, stored.results(), stored.definitions, path, terms)

    def compare(self, terms: Names) -> "pd.DataFrame":
        """The label of each term on an outside list, or in a file of them; disagreements first."""
        state = self._stored().state
        return listings.cross_check(state.hierarchy, state.labels, terms).frame()

    def migrate(
        self,
        ontology: str | None = None,
        *,
        annotations: AnnotationsChoice = None,
        dry_run: bool = False,
    ) -> "pd.DataFrame":
        """Move to another release, and list what is dropped, re-queued or in conflict.

        Giving the listing to `label` confirms the answers whose terms were only reworded.
        """
        chosen = releases.successors(self._stored(), ontology, annotations)
        return releases.move(self.graph, self.name, chosen, self.curator, dry_run=dry_run).frame()

    def simulator(self, truth: "Table | None" = None) -> "Simulator":
        """Simulated curation against a table of answers, or against the topic's own labels."""
        from kg.curation.simulation.experiments import Simulator

        stored = self._stored()
        state, ranker = stored.state, partial(stored.ranker, estimator=self.estimator)
        answers = state.labels if truth is None else sheets.read_key(truth, state.hierarchy)
        return Simulator(stored.corpus, state.ledger.setup, answers, ranker)
