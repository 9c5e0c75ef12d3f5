"""One write to the graph: all or nothing, and checked by SHACL unless it is a load."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from typing import TYPE_CHECKING, Any

from kg.errors import ConflictError, ShapeError
from kg.formats.triples import Triple, apart
from kg.graph.cache import Cache
from kg.graph.catalogue import CATALOGUE, dataset_iri, describe, describe_run, run_iri
from kg.graph.dataset import RULES, Dataset, Overlap, check_name, imports_graph
from kg.graph.default_graph import follow_edit, refresh_stand_ins, shared_triples
from kg.graph.kinds import kind_named, result_kind, shape_files
from kg.graph.ontology.derivation import Correction, correction
from kg.graph.ontology.logic import are_logical, logical_statements
from kg.graph.ontology.outline import Outline
from kg.graph.ontology.tables import TABLE_PROPERTIES, LoadedStatements
from kg.graph.proposal import Proposal, Provenance
from kg.graph.reader import prefixes_of, python_value
from kg.graph.updates.orphaned_axioms import remove_orphans
from kg.graph.view import View
from kg.progress import counted, working
from kg.store.backend import Transaction
from kg.vocab import OL, OWL, RDF

if TYPE_CHECKING:
    from kg.formats.owl.imports import Imported

FINDINGS_SHOWN = 5


class Change(View):
    """A view that sees its own writes. `KnowledgeGraph.edit` commits them together."""

    snapshot: Transaction

    def __init__(self, transaction: Transaction, cache: Cache) -> None:
        super().__init__(transaction, cache)
        self._before = dict(self.datasets)
        self.now = datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
        self.logic_changed: set[str] = set()
        self._logic_before: dict[str, list[Triple]] = {}
        self._upgrade()

    def _upgrade(self) -> None:
        """Put right the edges that an earlier version derived."""
        corrections = {dataset.name: correction(self, dataset) for dataset in self.outdated}
        for name, needed in corrections.items():
            self.correct_edges(self.relabel(name, rules=RULES), needed)
        if any(map(any, corrections.values())):
            # The keys are as they were, so nothing else tells the stand-ins of the change.
            for dataset in list(self.datasets.values()):
                if known := dataset.unshared.get(dataset.derived):
                    doubted = {dataset.derived: Overlap(stand_in=known.stand_in)}
                    self.relabel(dataset.name, unshared={**dataset.unshared, **doubted})
            refreshed = refresh_stand_ins(self.snapshot, self.datasets.values())
            self.datasets.update((dataset.name, dataset) for dataset in refreshed)

    def correct_edges(self, dataset: Dataset, needed: Correction) -> None:
        if dataset.derived:
            self.snapshot.edit(dataset.derived, *needed)
        elif needed.add:
            self.snapshot.create(derived_iri(dataset.name), needed.add)
            self.relabel(dataset.name, derived=derived_iri(dataset.name))

    def run(self, name: str) -> str:
        """The IRI term of the activity that makes this dataset now."""
        return run_iri(name, self.now)

    def save(self, proposal: Proposal, name: str, *, replace: bool = False) -> Dataset:
        check_name(name)
        kind = proposal.kind
        noun = result_kind(kind).row_noun
        summary = counted(len(proposal.table), noun) if noun else ""
        axioms = proposal.axioms(self.run(name))
        return self.put(name, kind, axioms, proposal.provenance, replace=replace, summary=summary)

    def put(
        self,
        name: str,
        kind: str,
        triples: Iterable[Triple],
        provenance: Provenance,
        *,
        replace: bool = False,
        **details: Any,
    ) -> Dataset:
        """A new dataset of results, through the gate. `details` are fields of `Dataset`."""
        result_kind(kind)
        for used in provenance.inputs:
            if used.name == name:
                if used.kind != kind and self.datasets.get(name) == used:
                    raise ConflictError(
                        f"{name} holds the {used.kind} that this result was made from, and cannot "
                        "be overwritten by it. Choose another name."
                    )
                triples = list(triples)  # They may be read lazily from what they replace.
        self.make_room(name, replace=replace)
        defaults: dict[str, Any] = {
            "prefixes": prefixes_of(provenance.inputs),
            "method": provenance.method,
            "settings": provenance.settings,
            "inputs": tuple(used.as_input() for used in provenance.inputs),
        }
        details = defaults | details
        if kind != "ontology":  # An ontology has a header of its own.
            made = Dataset(name, kind, "", "", 0, self.now, **details)
            header = (dataset_iri(name), RDF.type, OWL.Ontology)
            triples = chain([header], describe_run(made), triples)
        dataset = self.write(name, kind, triples, **details)
        if kind_named(kind).is_owl:
            self.logic_changed.add(name)
            self.forget_logic(dataset)
        self.check(dataset)
        return dataset

    def amend(
        self, name: str, *, add: Iterable[Triple] = (), remove: Iterable[Triple] = ()
    ) -> Dataset:
        """A small change that leaves the derived graph alone. The gate checks the nodes touched."""
        old, add, remove = self.dataset(name), list(add), list(remove)
        is_owl = kind_named(old.kind).is_owl
        self.note_logic(old, [*add, *remove])
        self.snapshot.edit(old.graph, add, remove)
        # Elsewhere an axiom is a record, as of a rejection, and its keeper says when it goes.
        if is_owl:
            remove += remove_orphans(self.snapshot, old.graph, remove, add)
        key = hashlib.sha256(repr((old.key, add, remove)).encode()).hexdigest()
        dataset = replace(old, key=key, size=old.size + len(add) - len(remove), checksum="")
        dataset = follow_edit(self.snapshot, self.datasets.values(), old, dataset, add, remove)
        self.datasets[name] = dataset
        touched = {subject for subject, _, _ in chain(add, remove)}
        is_whole = any(subject[0] == "_" for subject in touched)  # A query cannot name those.
        self.check(dataset, None if is_whole else sorted(touched))
        return dataset

    def note_logic(self, dataset: Dataset, triples: Sequence[Triple]) -> None:
        """Call before triples come or go. The gate then reasons, if they are parts of axioms."""
        name, is_owl = dataset.name, kind_named(dataset.kind).is_owl
        if is_owl and name not in self.logic_changed and are_logical(self, triples):
            self.logic_changed.add(name)
            if name not in self._logic_before:
                self._logic_before[name] = logical_statements(self, [dataset])

    def forget_logic(self, dataset: Dataset) -> None:
        """For a dataset that is written whole, and so answers for all but its imports' faults."""
        imports = [replace(dataset, graph=dataset.imported, imports=())] if dataset.imports else []
        self._logic_before[dataset.name] = logical_statements(self, imports)

    def _new_logical_faults(self, dataset: Dataset, beside: Sequence[Dataset]) -> list[Any]:
        """A load is not gated, so an edit answers only for the faults that it causes."""
        from kg.graph.shacl.logical_faults import caused, logical_faults
        from kg.reasoning.reasoner import Reasoner

        together = [dataset, *beside]
        faults = logical_faults(Reasoner(logical_statements(self, together)), dataset.ontology)
        if not faults:
            return []
        before = logical_statements(self, [d for d in together if d.name not in self._logic_before])
        for place, other in enumerate(together):
            before += apart(self._logic_before.get(other.name, ()), f"b{place}")
        return caused(faults, before)

    def relabel(self, name: str, **details: Any) -> Dataset:
        """Change a dataset's entry in the catalogue, as `reviewed=True`."""
        self.datasets[name] = replace(self.dataset(name), **details)
        return self.datasets[name]

    def drop(self, name: str) -> None:
        dataset = self.dataset(name)
        self.snapshot.drop(*dataset.graphs, *dataset.stand_ins)
        del self.datasets[name]

    def make_room(self, name: str, *, replace: bool) -> None:
        self.check_new_name(name, replace=replace)
        if name in self.datasets:
            self.drop(name)

    def write(
        self,
        name: str,
        kind: str,
        triples: Iterable[Triple],
        derived: Iterable[Triple] | None = None,
        *,
        prefixes: Mapping[str, str] | None = None,
        imported: "Imported | None" = None,
        **details: Any,
    ) -> Dataset:
        """A new dataset, unchecked. `derived`, `prefixes` and `imported` are read last."""
        details.setdefault("reviewed", kind_named(kind).starts_reviewed)
        graph, declared, loaded = OL[f"graph/{name}"], dict[str, str](), None
        digests: list[str] = []
        outline = Outline(TABLE_PROPERTIES) if kind == "ontology" else None

        def write_derived() -> None:
            nonlocal derived, loaded
            if outline and imported and imported.found:
                beside = self.snapshot.create(imports_graph(graph), outline.watch(imported.triples))
                details["imports"] = tuple(imported.found)
                digests.append(beside.digest)
            declared.update((outline.id_spaces() if outline else {}) | dict(prefixes or {}))
            if outline:
                derived = list(outline.derive(declared))
                loaded = LoadedStatements(outline.pairs, derived, declared)
            if derived is not None:
                details["derived"] = derived_iri(name)
                self.snapshot.create(derived_iri(name), derived)

        own = self.snapshot.create(
            graph, outline.watch(triples) if outline else triples, write_derived
        )
        if outline:
            details = outline.identity() | details
        if digests:
            repeated = shared_triples(self.snapshot, imports_graph(graph), [graph])
            self.snapshot.edit(imports_graph(graph), [], sorted(repeated))
        content = own.digest, *digests, declared, details.get("checksum")
        key = hashlib.sha256(repr(content).encode())
        self.datasets[name] = Dataset(
            name, kind, graph, key.hexdigest(), own.size, self.now, prefixes=declared, **details
        )
        self.__dict__.pop("prefixes", None)
        if loaded:
            self.ontology(name).keep_tables(loaded)
        return self.datasets[name]

    def check(
        self,
        dataset: Dataset,
        focus: Sequence[str] | None = None,
        *,
        shapes: str | None = None,
        context: Sequence[Dataset] | None = None,
    ) -> None:
        """The gate: refuse what violates the shapes of its kind, or logic, beside its ontologies.

        `shapes` names a job's own file of shapes, for a second check.
        """
        from kg.graph.shacl.engine import check

        gate = kind_named(dataset.kind).gate
        files = shape_files(*([shapes] if shapes else gate), "provenance")
        beside = self.ontologies_behind(dataset) if context is None else context
        others = [graph for other in beside for graph in other.graphs]
        with working("Checking shapes"):
            findings = check(
                self.snapshot.exact([*dataset.graphs, *others]),
                files,
                dataset.graphs,
                context=others,
                focus=focus,
            )
        errors = [finding for finding in findings if finding.level == "ERROR"]
        if not errors and not shapes and dataset.name in self.logic_changed:
            errors = self._new_logical_faults(dataset, beside)
        if errors:
            lines = [f"{dataset.name} was not saved, and nothing changed. It violates:"]
            lines += list(self._explain(errors))[:FINDINGS_SHOWN]
            raise ShapeError("\n".join(lines))

    def _explain(self, errors: Sequence[Any]) -> Iterator[str]:
        first = {finding.rule: finding for finding in reversed(errors)}
        for rule, count in Counter(finding.rule for finding in errors).most_common():
            finding = first[rule]
            focus, value = (python_value(t, self.prefixes) for t in (finding.focus, finding.value))
            where = f"{focus}" if value is None else f"{focus}, value {value}"
            words = f"{finding.problem} {finding.remedy}".strip()
            yield f"  {rule} ({count:,}, as at {where}): {words}"

    def finish(self) -> None:
        """Bring the default graph and the catalogue up to date."""
        self._upgrade()  # A dataset may have come from an old backup.
        for name, dataset in self.datasets.items():
            if dataset != self._before.get(name):
                kind_named(dataset.kind)
        after = refresh_stand_ins(self.snapshot, self.datasets.values())
        old = {triple for dataset in self._before.values() for triple in describe(dataset)}
        new = {triple for dataset in after for triple in describe(dataset)}
        self.snapshot.edit(CATALOGUE, sorted(new - old), sorted(old - new))


def derived_iri(name: str) -> str:
    return OL[f"graph/{name}/derived"]
