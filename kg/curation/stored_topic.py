"""A topic as one view of the graph holds it. Its queries and writes are all here."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.curation.ledger.record import Ledger
from kg.curation.ledger.state import State
from kg.curation.ledger.triples import LedgerTriples
from kg.curation.ranking.corpus import Corpus
from kg.curation.ranking.features import describe
from kg.curation.ranking.gain_ranker import GainRanker
from kg.curation.ranking.ranker import Ranker, Ranking
from kg.curation.ranking.svm import SvmRanker
from kg.errors import ConflictError, InputError
from kg.formats.identifiers import Prefixes
from kg.graph import querying
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.change import Change
from kg.graph.dataset import Dataset
from kg.graph.ontology.hierarchy import Hierarchy, ones
from kg.graph.ontology.ontology import Ontology
from kg.graph.proposal import Provenance
from kg.graph.view import View
from kg.progress import counted, log, working

KIND = "topic"
IS_A = ("is_a",)


class OutdatedTopic(ConflictError):
    """The release that a topic was curated on is no longer in the store."""


class StoredTopic:
    def __init__(self, view: View, name: str) -> None:
        self.view, self.name, self.dataset = view, name, view.pick(KIND, name)
        self._layout = LedgerTriples(name, Prefixes(self.dataset.prefixes))
        self.inputs = {used.kind: used for used in self.dataset.inputs}
        # One slot a topic, so that a day's answers do not crowd everything else out of the cache.
        self._kept: dict[str, tuple[object, Any]] = view.remembered((KIND, name), dict)

    def _latest(self, slot: str, key: object, build: Any) -> Any:
        kept = self._kept.get(slot)
        if kept is None or kept[0] != key:
            self._kept[slot] = kept = key, build()
        return kept[1]

    @cached_property
    def ledger(self) -> Ledger:
        def read() -> Ledger:
            return self._layout.read(self.view.triples(self.dataset))

        return self._latest("ledger", self.dataset.key, read)

    def input_name(self, kind: str) -> str | None:
        return self.inputs[kind].name if kind in self.inputs else None

    @property
    def is_current(self) -> bool:
        """Whether the store still has the release that the answers were given on."""
        used = self.inputs["ontology"]
        held = self.view.datasets.get(used.name)
        return held is not None and held.as_input() == used

    @cached_property
    def ontology(self) -> Ontology:
        used = self.inputs["ontology"]
        if not self.is_current:
            release = f"{used.name} {used.version}".strip()
            raise OutdatedTopic(
                f"{self.name} was curated on {release}, which has since been replaced or dropped. "
                f"Carry its answers over with `kg curate migrate {self.name}`."
            )
        return self.view.ontology(used.name)

    @cached_property
    def state(self) -> State:
        hierarchy = self.ontology.hierarchy(IS_A)
        return self._latest("state", self.dataset.key, lambda: State(self.ledger, hierarchy))

    def results(self) -> State:
        """The state, for what leaves the topic."""
        if reviews := len(self.state.reviews):
            log.warning(
                "%s still to be read, and may belong too.",
                counted(reviews, "re-queued term is", "re-queued terms are"),
            )
        return self.state

    @property
    def definitions(self) -> Sequence[str]:
        return self.ontology.texts().definitions

    @cached_property
    def annotations(self) -> AnnotationMatrix | None:
        name = self.input_name("annotations")
        if any(dataset.name == name for dataset in self.view.of_kind("annotations")):
            return self.view.annotations(name).matrix(self.state.hierarchy)
        if name:
            log.warning("The store no longer has %s, so terms are ranked without genes.", name)
        return None

    @cached_property
    def corpus(self) -> Corpus:
        hierarchy, annotations = self.state.hierarchy, self.annotations

        def build() -> Corpus:
            texts = self.ontology.texts()
            links = _links(self.ontology, hierarchy)
            return Corpus(hierarchy, texts.definitions, texts.synonyms, links, annotations)

        return self._latest("corpus", (hierarchy.key, annotations and annotations.key), build)

    def keyword_hits(self) -> dict[str, list[tuple[str, int]]]:
        """The words that each keyword hits, with the number of terms, the commonest first."""
        corpus, keywords = self.corpus, self.ledger.setup.keywords
        return self._latest("hits", (corpus, keywords), lambda: corpus.words_hit(keywords))

    def ranker(self, method: str, estimator: Any = None) -> Ranker:
        corpus, setup = self.corpus, self.ledger.setup
        # A feature query may read any other dataset.
        others = [d.key for d in self.view.datasets.values() if setup.features and d.kind != KIND]

        def build() -> Ranker:
            extras = {name: self.feature(name, query) for name, query in setup.features}
            if method == "svm":
                return SvmRanker(corpus, setup.keywords, estimator=estimator, extras=extras)
            with working("Describing the terms"):
                features = describe(corpus, self.view.cached)
            return GainRanker(corpus, features, setup.keywords, estimator=estimator, extras=extras)

        key = corpus, setup.keywords, setup.features, others, id(estimator), repr(estimator)
        return self._latest(method, key, build)

    def ranking(self, estimator: Any = None) -> Ranking:
        ranker, state = self.ranker(self.ledger.setup.method, estimator), self.state
        return self._latest(
            "ranking", (ranker, state), lambda: ranker.rank(state.answers, state.labels)
        )

    def prepare_ranking(self) -> None:
        """Fill the caches on disk, so that even the first `next` is quick."""
        if self.corpus and self.ledger.setup.method == "default":
            self.ranker("default")

    def check_features(self) -> None:
        for name, query in self.ledger.setup.features:
            self.feature(name, query)

    def feature(self, name: str, query: str) -> NDArray[np.float32]:
        """A query's `?value` for each `?term`, scaled to at most 1; without one, 1 for each."""
        others = (d for d in self.view.datasets.values() if d.kind != "ontology" and d.reviewed)
        graphs = [self.ontology.dataset.name, *(d.name for d in others if d.kind != KIND)]
        rows = querying.as_rows(querying.run(self.view, query, graphs), self.view)
        if "term" not in rows.columns:
            raise InputError(f"The feature {name} must SELECT ?term, and may select a ?value.")
        hierarchy = self.state.hierarchy
        values = np.zeros(len(hierarchy), np.float32)
        numbers = rows.column("value") if "value" in rows.columns else [1] * len(rows)
        for term, number in zip(rows.column("term"), numbers, strict=True):
            if isinstance(number, str) or not np.isfinite(number or 0):
                raise InputError(f"The feature {name} gives {term} {number!r}, not a number.")
            values[hierarchy.live(str(term))] = number or 0
        if not values.any():
            log.warning("The feature %s gives no term of %s a value.", name, hierarchy.release)
        return values / (np.abs(values).max() or 1)

    def save(self, ledger: Ledger) -> None:
        """Write what differs from the stored ledger, through the gate."""
        assert isinstance(self.view, Change)
        old, new = self.ledger.records(), ledger.records()
        gone, added = self._layout.write(old - new), self._layout.write(new - old)
        self.view.amend(self.name, add=sorted(added - gone), remove=sorted(gone - added))
        saved = self.view.relabel(self.name, summary=_summary(ledger))
        self._kept["ledger"] = saved.key, ledger


def put(
    change: Change, name: str, ledger: Ledger, inputs: Sequence[Dataset], *, replace: bool
) -> None:
    """Write a whole topic, through the gate."""
    if name in change.datasets:
        change.pick(KIND, name)  # A topic never takes the place of an ontology or of annotations.
    if ledger.decisions:
        ledger = State(ledger, change.ontology(inputs[0].name).hierarchy(IS_A)).with_branches()
    prefixes = dict(inputs[0].prefixes)
    triples = sorted(LedgerTriples(name, Prefixes(prefixes)).write(ledger.records()))
    details: dict[str, Any] = {"summary": _summary(ledger), "prefixes": prefixes}
    change.put(name, KIND, triples, Provenance("curate", inputs), replace=replace, **details)


def _summary(ledger: Ledger) -> str:
    counts = Counter({d.term: d.answer for d in ledger.standing()}.values())
    return ", ".join(f"{counts[answer]:,} {answer}" for answer in ("yes", "no", "unsure"))


def _links(ontology: Ontology, hierarchy: Hierarchy) -> dict[str, Any]:
    pairs, index = defaultdict(list), hierarchy.index
    for term, relation, target in ontology.links():
        if term in index and target in index:
            pairs[relation].append((index[term], index[target]))
    shape = len(hierarchy), len(hierarchy)
    ends = {relation: np.transpose(pairs[relation]) for relation in sorted(pairs)}
    return {relation: ones(terms, targets, shape) for relation, (terms, targets) in ends.items()}
