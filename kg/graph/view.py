"""The graph at one moment: its datasets, ontologies and annotations."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

from kg.errors import AmbiguousError, ConflictError, NotFoundError
from kg.formats.identifiers import normalise_term
from kg.formats.tables.rows import Rows
from kg.graph.catalogue import CATALOGUE
from kg.graph.dataset import RULES, Dataset, check_name
from kg.graph.default_graph import default_graphs, visible
from kg.graph.kinds import KINDS
from kg.graph.ontology.search import folded, looks_like_id
from kg.graph.reader import DatasetReader
from kg.vocab import OBO

if TYPE_CHECKING:
    from kg.graph.annotations.annotation_set import AnnotationSet
    from kg.graph.ontology.ontology import Ontology

HITS_OFFERED = 4


def _origin(dataset: Dataset) -> str:
    used = ", ".join(f"{used.name} {used.version}".strip() for used in dataset.inputs)
    return dataset.source or (f"{dataset.method} on {used}" if used else dataset.method)


class View(DatasetReader):
    @property
    def default_graphs(self) -> list[str]:
        return default_graphs(self.datasets.values())

    @property
    def named_graphs(self) -> list[str]:
        return [CATALOGUE, *(graph for d in self.datasets.values() for graph in d.graphs)]

    @property
    def outdated(self) -> list[Dataset]:
        """The datasets whose edges another version derived, by other rules."""
        known = (dataset for dataset in self.datasets.values() if dataset.kind in KINDS)
        return [d for d in known if d.rules != RULES and KINDS[d.kind].is_owl]

    def check_new_name(self, name: str, *, replace: bool = False) -> None:
        """Refuse, before any work, a name that a result could not be saved under."""
        check_name(name)
        if name in self.datasets and not replace:
            raise ConflictError(
                f"A dataset named {name} exists ({self.datasets[name].kind}). "
                "Choose another name, or overwrite it with --replace."
            )

    def ontologies_behind(self, dataset: Dataset) -> list[Dataset]:
        """The ontologies that a result was made from, if the store still has them."""
        if dataset.kind == "ontology":
            return []
        names = {used.name for used in dataset.inputs if used.kind == "ontology"}
        if dataset.kind == "predictions" and not names:
            return visible(self.of_kind("ontology"))
        return [ontology for ontology in self.of_kind("ontology") if ontology.name in names]

    def ontology(self, name: str | None = None) -> "Ontology":
        from kg.graph.ontology.ontology import Ontology

        return Ontology(self, self.pick("ontology", name))

    def current_ontologies(self, name: str | None = None) -> list["Ontology"]:
        """The one that is named, or else the newest release of each, largest first."""
        if name is not None or not self.of_kind("ontology"):
            return [self.ontology(name)]
        current = sorted(visible(self.of_kind("ontology")), key=lambda dataset: -dataset.size)
        return [self.ontology(dataset.name) for dataset in current]

    def ontology_with(self, term: str, name: str | None = None) -> "Ontology":
        """The ontology to ask about a term: its own, rather than one that imports it."""
        current = self.current_ontologies(name)
        holding = [ontology for ontology in current if term in ontology] if current[1:] else []
        home = f"{OBO.base}{normalise_term(term).partition(':')[0].lower()}"
        holding.sort(key=lambda o: not o.dataset.ontology.startswith((f"{home}.", f"{home}/")))
        return (holding or current)[0]

    def ontology_of(self, terms: Sequence[str], *, newest: bool = False) -> "Ontology":
        from kg.graph.ontology.ontology import ontology_of

        return ontology_of(self, terms, newest=newest)

    def find_term(self, text: str, name: str | None = None) -> tuple["Ontology", str]:
        """The ontology to ask and the id, for an id or the whole name of one live term."""
        if text in (ontology := self.ontology_with(text, name)) or looks_like_id(text):
            return ontology, text
        hits = [hit for hit in self.search(text, HITS_OFFERED, name) if not hit[-1]]
        named = [hit for hit in hits if folded(hit[1]) == folded(text)]
        if len(named) == 1:
            return self.ontology_with(named[0][0], name), named[0][0]
        offered = ", ".join(f"{term} ({label})" for term, label, *_ in named or hits)
        if named:
            raise AmbiguousError(f"{text!r} names several terms. Use one of {offered}.")
        hint = f"The nearest are {offered}." if hits else "Search with `kg term TEXT`."
        raise NotFoundError(f"No term is named {text!r}. {hint}")

    def search(self, text: str, limit: int, name: str | None = None) -> Rows:
        """Whole names first, and then hits from each current ontology in turn."""
        tables = [ontology.search(text, limit) for ontology in self.current_ontologies(name)]
        hits: dict[str, Sequence[Any]] = {}
        for hit in filter(None, chain.from_iterable(zip_longest(*tables))):
            hits.setdefault(hit[0], hit)
        ranked = sorted(hits.values(), key=lambda hit: folded(hit[3]) != folded(text))
        return Rows(tables[0].columns, ranked[:limit])

    def listing(self) -> Rows:
        shown = visible(self.datasets.values())
        return Rows(
            ("name", "kind", "version", "contents", "default", "source", "created", "graph"),
            [
                (
                    d.name,
                    d.kind,
                    d.version,
                    d.summary,
                    d in shown,
                    _origin(d),
                    d.created[:19] + "Z",
                    self.snapshot.address(d.graph)[1:-1],
                )
                for d in self.datasets.values()
            ],
        )

    def annotations(self, name: str | None = None) -> "AnnotationSet":
        from kg.graph.annotations.annotation_set import AnnotationSet

        return AnnotationSet(self, self.pick("annotations", name))
