"""`Topic`: find every term with some property, reading as few as possible.

After Fan, Low, Wenk and Wong (2014), "A semi-automated methodology for finding lipid-related GO
terms", Database bau089. The manual says where this departs from the paper.
"""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from kg.curation import listings, queueing, releases, setups, sheets, templates
from kg.curation.export import export
from kg.curation.handover import TopicFile
from kg.curation.ledger import answering, undoing
from kg.curation.ledger.history import SignedAnswer, signed
from kg.curation.ledger.record import Ledger, TopicSetup
from kg.curation.ledger.rules import StaleSetup, with_setup
from kg.curation.ledger.state import State
from kg.curation.ledger.undoing import LastStep
from kg.curation.listings import AnswerCard, LabelOutcome
from kg.curation.ranking.stopping import SAMPLE_SIZE
from kg.curation.releases import AnnotationsChoice
from kg.curation.status import TopicStatus, status_of, with_sample
from kg.curation.stored_topic import StoredTopic, put
from kg.errors import ConflictError, InputError
from kg.formats.annotations.evidence import Choice
from kg.formats.files import File
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.proposal import curator_name
from kg.graph.review.sheets import protect_answers
from kg.learning.names import Names, listed_terms
from kg.progress import log

if TYPE_CHECKING:
    import pandas as pd

    from kg.curation.simulation.experiments import Simulator
    from kg.formats.tables.answers import Table


class Topic:
    """A topic of a graph, as one curator works on it. Every call reads the latest commit.

    Args:
        graph: The graph that holds the topic.
        name: The topic's name.
        curator: Who signs the answers. The default is $KG_CURATOR, or else the login name.
        estimator: A scikit-learn classifier to rank with in place of the method's own.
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
        """Start a topic.

        Args:
            graph: The graph that holds the topic.
            name: A name for its dataset.
            keywords: Words to look for in names and definitions, or a file of them. `iron` may
                stand anywhere, `iron*` must start a word, and `[iron]` must be a whole one.
            rules: Written rules, which answers cite by number, or a file of them.
            method: The ranker: `default`, or `svm` for the paper's.
            features: SPARQL queries or their files by name, each selecting `?term` and perhaps
                `?value`.
            template: A shipped topic to start from, such as `lipid`.
            ontology: The ontology's name, if there are several.
            annotations: The annotations' name, if there are several; False to rank without genes.
            replace: Whether to replace a topic of that name.
            curator: Who signs the answers. The default is $KG_CURATOR, or else the login name.
            estimator: A scikit-learn classifier to rank with in place of the method's own.

        Returns:
            The new topic.

        Examples:
            >>> kg.Topic.create(graph, "sterols", keywords=["sterol"])
            Topic('sterols': 0 yes, 0 no, 0 unsure)
        """
        graph.view().check_new_name(name, replace=replace)
        ledger = Ledger(setups.revised(TopicSetup(), keywords, rules, method, features))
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
        """Carry on with a topic from another store. On another release, it is migrated.

        Args:
            graph: The graph that holds the topic.
            file: The topic, as `graph.export` wrote it.
            name: A name for it, if not its own.
            ontology: The ontology's name, if there are several.
            annotations: The annotations' name, if there are several; False to rank without genes.
            replace: Whether to replace a topic of that name.
            curator: Who signs the answers. The default is $KG_CURATOR, or else the login name.

        Returns:
            The topic in this graph.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> _ = graph.export("sterols", "sterols.ttl")
            >>> kg.Topic.load(graph, "sterols.ttl", name="copy")
            Topic('copy': 1 yes, 0 no, 0 unsure)
        """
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
            after = State(step(stored, change.now), stored.state.hierarchy)
            stored.save(after.with_branches())
            return stored.state, after

    @property
    def setup(self) -> TopicSetup:
        """The topic's `keywords`, `rules`, `method` and `features`."""
        return self._stored().ledger.setup

    def edit(
        self,
        *,
        keywords: Names | None = None,
        rules: Names | None = None,
        method: str | None = None,
        features: Mapping[str, File] | None = None,
        based_on: TopicSetup | None = None,
    ) -> None:
        """Replace the parts of the setup that are given. Answers stay, and follow their rules.

        Args:
            keywords: Words to look for in names and definitions, or a file of them. `iron` may
                stand anywhere, `iron*` must start a word, and `[iron]` must be a whole one.
            rules: Written rules, which answers cite by number, or a file of them.
            method: The ranker: `default`, or `svm` for the paper's.
            features: SPARQL queries or their files by name, each selecting `?term` and perhaps
                `?value`.
            based_on: The `setup` that these changes were made to.

        Raises:
            InputError: A standing answer cites a rule that would go.
            ConflictError: The setup is no longer `based_on`. The message lists the differences.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> topic.edit(keywords=["sterol", "Steroid"])
            >>> topic.setup.keywords
            ('steroid', 'sterol')
        """
        with self.graph.edit(f"curate edit {self.name}") as change:
            stored = StoredTopic(change, self.name)
            if based_on not in (None, current := stored.ledger.setup):
                raise StaleSetup(based_on or current, current)
            setup = setups.revised(current, keywords, rules, method, features)
            stored.save(with_setup(stored.ledger, setup))
            StoredTopic(change, self.name).check_features()

    def keyword_hits(self) -> "pd.DataFrame":
        """List the words of names and definitions that each keyword hits.

        Returns:
            `keyword word terms`, the commonest words first. A keyword that hits none has 0.

        Examples:
            >>> topic = kg.Topic.create(graph, "metal", keywords=["iron", "[iron]"])
            >>> hits = topic.keyword_hits()
            >>> hits.keyword[hits.word == "environment"].tolist()
            ['iron']
        """
        hits = self._stored().keyword_hits().items()
        rows = [(keyword, *hit) for keyword, words in hits for hit in words or [("", 0)]]
        return Rows(("keyword", "word", "terms"), rows).frame()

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
        seen: Collection[str] | None = None,
        dry_run: bool = False,
    ) -> LabelOutcome:
        """Record answers, all or none. One that agrees with a colleague's stands beside it.

        Args:
            file: A table or a spreadsheet with the columns `term` and `answer`.
            yes: Terms that belong to the topic, as do all below them.
            no: Terms that do not belong, nor do any above them.
            unsure: Terms to set aside.
            clear: Terms whose own answer is withdrawn.
            rule: The number or the text of the rule that decided, where a row cites none.
            note: The reason, where a row gives none.
            overrule: Whether a new answer withdraws earlier ones that contradict it.
            seen: The `id` of each earlier answer that the curator was shown. If it is given, no
                other answer is withdrawn, and warnings are left to the caller.
            dry_run: Whether only to tell which labels would change.

        Returns:
            What was recorded, and the labels that changed.

        Raises:
            Contradiction: A no would lie below a yes.
            ConflictError: An answer that was not `seen` would be withdrawn. The message shows it.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> topic.label(yes="GO:0016125").recorded
            1
        """
        stored, given = self._stored(), {"yes": yes, "no": no, "unsure": unsure, "": clear}
        answers = sheets.gather(stored.state, file, given, rule, note)
        hierarchy, rules = stored.state.hierarchy, stored.ledger.setup.rules

        def recorded(now: StoredTopic, time: str) -> Ledger:
            if now.state.hierarchy.key != hierarchy.key:
                raise InputError(f"{self.name} has just moved to another release. Answer again.")
            if now.ledger.setup.rules != rules and any(new.rule for new in answers.values()):
                raise ConflictError(f"The rules of {self.name} have just changed. Answer again.")
            step = now.ledger.next_step("label", self.curator, time)
            return answering.record(
                now.state,
                answers,
                step,
                now.definitions,
                overrule=overrule,
                seen=None if dry_run else seen,
            )

        if dry_run:
            before, after = stored.state, State(recorded(stored, ""), hierarchy)
        else:
            before, after = self._write("label", recorded)
        if seen is None:
            answering.remark(before, after, answers)
        return listings.outcome(before, after)

    def last_step(self) -> LastStep:
        """Tell what `undo` would take back.

        Returns:
            The step's `number` and a `summary`.

        Raises:
            NotFoundError: This curator has nothing to undo.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> topic.last_step().summary
            'your yes on “sterol metabolic process”'
        """
        return undoing.last_step(self._stored().ledger, self.curator)

    def undo(self, step: int | None = None) -> list[str]:
        """Take back this curator's last call of `label`. Its answers stay in the history.

        Args:
            step: The number that `last_step` gave. If another step is the last, nothing is undone.

        Returns:
            The terms of that call.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> topic.undo()
            ['GO:0016125']
        """
        terms: list[str] = []

        def undone(now: StoredTopic, time: str) -> Ledger:
            own = now.ledger.next_step("undo", self.curator, time)
            ledger, terms[:] = undoing.take_back(now.state, own, step)
            return ledger

        self._write("undo", undone)
        return terms

    def queue(self, limit: int | None = None, *, skip: Names = (), unsure: bool = False) -> Rows:
        """List the terms to read, without pandas.

        Args:
            limit: How many terms. The default is 50, or for `svm` the paper's batch without
                negative scores.
            skip: Terms to leave out.
            unsure: Whether to list the terms that were answered unsure instead.

        Returns:
            The rows of `next`.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> len(topic.queue(3))
            3
        """
        return queueing.queue(
            self._stored(), self.estimator, limit, listed_terms(skip), unsure=unsure
        )

    def next(
        self, limit: int | None = None, *, skip: Names = (), unsure: bool = False
    ) -> "pd.DataFrame":
        """List the terms to read, in order.

        Args:
            limit: How many terms. The default is 50, or for `svm` the paper's batch without
                negative scores.
            skip: Terms to leave out.
            unsure: Whether to list the terms that were answered unsure instead.

        Returns:
            `term label score chance settles why definition covers`.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> "sterol" in topic.next(3).label[0]
            True
        """
        return self.queue(limit, skip=skip, unsure=unsure).frame()

    def sheet(self, path: File, limit: int | None = None, *, unsure: bool = False) -> int:
        """Write the next terms with empty answer, rule and note columns, for `label` to read.

        Args:
            path: A table, in the format that its extension names.
            limit: How many terms. The default is 50, or for `svm` the paper's batch without
                negative scores.
            unsure: Whether to list the terms that were answered unsure instead.

        Returns:
            How many terms were written.

        Raises:
            ConflictError: The file is a sheet with answers that have not been recorded.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> topic.sheet("sheet.xlsx", 20)
            20
        """
        state = self._stored().state
        protect_answers(path, lambda: sheets.unrecorded(path, state), "`kg curate label --file`")
        rows = queueing.columns_of(self.queue(limit, unsure=unsure), queueing.SHEET)
        write_table(rows, path)
        return len(rows)

    def card(self, term: str) -> AnswerCard:
        """Gather all that a curator needs to answer one term.

        Args:
            term: The term's id.

        Returns:
            Its texts, its parents, its label so far and what a yes would settle.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> topic.card("GO:0016125").label
            'sterol metabolic process'
        """
        stored = self._stored()
        [place], texts = stored.state.hierarchy.locate([term]), stored.ontology.texts()
        return listings.card(stored.state, place, texts.definitions[place], texts.synonyms[place])

    def marked(self, text: str) -> list[tuple[str, bool]]:
        """Find the topic's keywords in a text.

        Args:
            text: A name or a definition.

        Returns:
            The text in pieces, each with whether it is a keyword.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> topic.marked("cholesterol efflux")
            [('chole', False), ('sterol', True), (' efflux', False)]
        """
        return listings.marked(text, self.setup.keywords)

    def search(self, text: str, *, limit: int = 20) -> "pd.DataFrame":
        """Find live terms, with their labels so far.

        Args:
            text: An id, or words of a name or a synonym.
            limit: The most terms to list.

        Returns:
            `term label aspect answer inherited_from curator time rule note`.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> topic.search("GO:0008203").loc[0, ["answer", "inherited_from"]].tolist()
            ['yes', 'GO:0016125']
        """
        stored = self._stored()
        hierarchy = stored.state.hierarchy
        asked = limit
        while True:  # Obsolete terms are among the hits, and take no place here.
            hits = stored.ontology.search(text, asked := 2 * asked).column("term")
            places = dict.fromkeys(
                p for term in (text.strip(), *hits) for p in hierarchy.live(term)
            )
            if len(places) >= limit or len(hits) < asked:
                break
        return listings.labelled(stored.state, list(places)[:limit]).frame()

    def status(self) -> TopicStatus:
        """Tell how far the topic has come.

        Returns:
            Counts, the recall curve and what is probably left.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> topic.status().answers
            1
        """
        stored = self._stored()
        return status_of(stored.state, stored.ontology.dataset.release)

    def sample(
        self, count: int = SAMPLE_SIZE, *, more: bool = False, seed: int | None = None
    ) -> None:
        """Queue unread terms, drawn at random. Once they are read, `status` estimates recall.

        Args:
            count: How many to draw.
            more: Whether to enlarge the last sample.
            seed: Makes the draw repeatable.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> topic.sample(30, seed=1)
            >>> topic.status().sample_unread
            30
        """

        def drawn(now: StoredTopic, time: str) -> Ledger:
            step = now.ledger.next_step("sample", self.curator, time)
            return with_sample(now.state, step, count, more=more, seed=seed)

        before, _ = self._write("sample", drawn)
        if before.ledger.sample and not more:
            left = status_of(before, "").what_is_left
            log.warning(
                "This replaces the last sample%s", f", which showed: {left}" if left else "."
            )

    def terms(self, terms: str = "yes") -> "pd.DataFrame":
        """List terms with their labels, and the answer behind each.

        Args:
            terms: The `yes` terms, the `top` ones of those, the `answered` terms, or `all` with a
                label.

        Returns:
            `term label aspect answer inherited_from curator time rule note`.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> topic.terms("top").label.tolist()
            ['sterol metabolic process']
        """
        state = self._stored().results()
        return listings.labelled(state, listings.members(state, terms)).frame()

    def history(self) -> "pd.DataFrame":
        """List every answer with who gave it, when and why, and what became of it.

        Returns:
            A row for each `SignedAnswer`, the oldest first.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> _ = topic.label(unsure="GO:0016125")
            >>> topic.history().answer.tolist()
            ['yes', 'unsure']
        """
        ledger = self._stored().ledger
        return Rows(SignedAnswer._fields, signed(ledger, ledger.decisions)).frame()

    def genes(
        self, *, annotations: str | None = None, evidence: Choice = None, taxon: Choice = None
    ) -> "pd.DataFrame":
        """List the genes that are annotated to a yes.

        Args:
            annotations: The annotations' name, if not the topic's own.
            evidence: Evidence codes or groups to keep, or to leave out, as in `no-IEA`.
            taxon: The taxa to keep.

        Returns:
            `gene symbol terms`.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> list(topic.genes().columns)
            ['gene', 'symbol', 'terms']
        """
        stored = self._stored()
        annotated = stored.view.annotations(annotations or stored.input_name("annotations"))
        matrix = annotated.matrix(stored.state.hierarchy, evidence=evidence, taxon=taxon)
        return listings.genes(matrix, stored.results().labels).frame()

    def export(self, path: File, terms: str = "yes") -> int:
        """Write terms as a table, or as an OBO or OWL subset.

        Args:
            path: A file, whose extension names the format.
            terms: The `yes` terms, the `top` ones of those, the `answered` terms, or `all` with a
                label.

        Returns:
            How many terms were written.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> topic.export("sterols.obo", "top")
            1
        """
        return export(self._stored(), path, terms)

    def compare(self, terms: Names) -> "pd.DataFrame":
        """Check the topic against an outside list.

        Args:
            terms: Ids, or a file of them.

        Returns:
            `term label aspect answer` for each, the disagreements first.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> topic.compare(["GO:0008203", "GO:0006915"]).answer.tolist()
            ['unread', 'yes']
        """
        state = self._stored().state
        return listings.cross_check(state.hierarchy, state.labels, terms).frame()

    def migrate(
        self,
        ontology: str | None = None,
        *,
        annotations: AnnotationsChoice = None,
        dry_run: bool = False,
    ) -> "pd.DataFrame":
        """Move to another release.

        Giving the listing to `label` confirms the answers whose terms were only reworded.

        Args:
            ontology: The release's dataset. The default is the newest.
            annotations: Other annotations' name, or False for none.
            dry_run: Whether only to list the changes.

        Returns:
            A row for each term that is dropped, re-queued or in conflict, or whose inherited yes
            comes or goes.

        Examples:
            >>> _ = graph.load("sample-go-2014.obo.gz", name="old")
            >>> topic = kg.Topic.create(graph, "sterols", ontology="old", annotations=False)
            >>> _ = topic.label(yes="GO:0016125")
            >>> list(topic.migrate("go").columns[:4])
            ['term', 'label', 'former_answer', 'change']
        """
        chosen = releases.successors(self._stored(), ontology, annotations)
        return releases.move(self.graph, self.name, chosen, self.curator, dry_run=dry_run).frame()

    def simulator(self, truth: "Table | None" = None) -> "Simulator":
        """Prepare to simulate curation against known answers.

        Args:
            truth: A table of `term` and `answer`. The default is the topic's own labels.

        Returns:
            The simulator, whose methods run the experiments.

        Examples:
            >>> topic = kg.Topic.create(graph, "lipid", template="lipid")
            >>> topic.simulator().effort(starts=["1/1"], runs=1).method.tolist()
            ['default']
        """
        from kg.curation.simulation.experiments import Simulator

        stored = self._stored()
        state, ranker = stored.state, partial(stored.ranker, estimator=self.estimator)
        answers = state.labels if truth is None else sheets.read_key(truth, state.hierarchy)
        return Simulator(stored.corpus, state.ledger.setup, answers, ranker)
