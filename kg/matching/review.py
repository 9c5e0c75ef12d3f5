"""`MappingSet`: a saved set of mappings, to list and to review."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from kg.errors import InputError, NotFoundError
from kg.formats.files import File, extension
from kg.formats.identifiers import USUAL, Prefixes
from kg.formats.mappings import sssom
from kg.formats.mappings.predicates import (
    CHOICES,
    EQUIVALENCES,
    chosen_predicate,
    inverse,
    predicate_named,
)
from kg.formats.mappings.record import (
    ACCEPTED,
    PROPOSED,
    REJECTED,
    Curies,
    Mapping,
    literal_id,
)
from kg.formats.tables.reader import read_table
from kg.formats.tables.rows import Rows
from kg.graph.review.history import Verdict
from kg.graph.review.mapping_ledger import (
    DECISIONS,
    MappingLedger,
    chosen_in,
    decided_mappings,
    mappings_among,
    stored_mappings,
    stored_metadata,
)
from kg.graph.review.reviewed_set import (
    Names,
    Pairs,
    ReviewedSet,
    check_confidence,
    is_file,
    known_status,
)
from kg.graph.review.sheets import (
    Answer,
    status_marked,
)
from kg.graph.view import View
from kg.matching.alignment import PLAIN_TABLES, SSSOM_EXTENSIONS, write_mappings
from kg.matching.curated import curated_mapping
from kg.matching.pair_files import PAIR_COLUMNS, Identifiers, read_pairs
from kg.vocab import SKOS

COLUMNS = (
    "subject_id", "subject_label", "object_id", "object_label", "confidence", "status",
    "predicate_id", "mapping_justification", "comment", sssom.REVIEWER, sssom.NOTE,
)  # fmt: skip
_ENDS = "subject_id", "object_id"
_Lookup = Callable[[str], str | None]


class MappingSet(ReviewedSet[Mapping]):
    """A saved or loaded set of mappings. Each verdict, on however many pairs, is one write.

    Args:
        graph: The graph that holds the set.
        name: The set's name, which may be left out when there is only one.
    """

    noun, _made_by, _ledger_name = "mapping", "kg align", DECISIONS
    _sides = COLUMNS[:4]

    def mappings(self, status: str | None = None) -> list[Mapping]:
        """List the mappings as records with IRI terms.

        Args:
            status: Only those that are `proposed`, `accepted` or `rejected`.

        Returns:
            The mappings, the most confident first.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).mappings()[0].object
            '<http://purl.obolibrary.org/obo/GO_0006281>'
        """
        status, view = known_status(status), self.graph.view()
        held = stored_mappings(view, view.pick("mappings", self.name)).mappings
        return [mapping for mapping in held.values() if status in (None, mapping.status)]

    @property
    def prefixes(self) -> dict[str, str]:
        """The namespaces of the CURIEs in `rows`."""
        view = self.graph.view()
        declared = self._declared(view)

        def minted() -> dict[str, str]:
            terms = (term for mapping in self.mappings() for term in mapping[:4])
            return Curies(terms, declared | sssom.BUILT_IN).used

        key = "mapped prefixes", view.dataset(self.name).key, declared
        return declared | view.remembered(key, minted)

    def rows(self, status: str | None = None) -> Rows:
        """List the mappings with CURIEs, without pandas.

        Args:
            status: Only those that are `proposed`, `accepted` or `rejected`.

        Returns:
            Each mapping's two ids and labels, `confidence`, `status`, `predicate_id`,
            `mapping_justification`, in `comment` why it was made, and the `reviewer_label` and
            `reviewer_note` of its verdict.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).rows("proposed").column("object_label")
            ['DNA repair']
        """

        def build() -> Rows:
            mappings = _labelled(view, self.mappings(status))
            table = sssom.tabulate(mappings, self.prefixes)[0]
            own = {slot: [m.slots.get(slot, "") for m in mappings] for slot in COLUMNS[-2:]}
            own["status"] = [m.status for m in mappings]
            columns = [own[name] if name in own else table.column(name) for name in COLUMNS]
            return Rows(COLUMNS, list(zip(*columns, strict=True)))

        view = self.graph.view()
        key = "mapping rows", self._shown_as(view), status
        return view.remembered(key, build)

    def accept(
        self,
        pairs: Pairs,
        *,
        predicate: str | None = None,
        curator: str | None = None,
        note: str = "",
        based_on: str | None = None,
    ) -> int:
        """Make the pairs axioms, which queries then see. The set gains those that it lacks.

        Args:
            pairs: A file, rows of `table`, or two ids or labels each, in either order.
            predicate: What a pair's first term is to its second: "equivalent", "cross-species",
                "exact", "close", "broad" (the second is broader), "narrow" or "related". By
                default a close or exact match becomes an equivalence, and others stay as they are.
                A sheet's own choice for a row comes first.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.
            note: The reason, for each pair to which a file gives none.
            based_on: The `revision` at which the pairs were read. If one has since been given
                another verdict, nothing is recorded and `ConflictError` is raised.

        Returns:
            How many mappings changed.

        Raises:
            NotFoundError: A pair is neither in the set nor made of two loaded ontologies' terms.
            ShapeError: An axiom would contradict the ontologies.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).accept([("lab:dna_repair", "DNA repair")], curator="me")
            1
        """
        usual = chosen_predicate(predicate) if predicate else None
        meant = self._meant(pairs, ACCEPTED)
        noted = ((_accepted_by(row, held, usual), row.note or note) for row, held in meant)
        return self._record(ACCEPTED, noted, curator, based_on)

    def accept_above(
        self,
        confidence: float,
        *,
        predicate: str | None = None,
        curator: str | None = None,
        note: str = "",
    ) -> int:
        """Accept every mapping of at least some confidence that has not been rejected.

        Args:
            confidence: The least confidence, from 0 to 1.
            predicate: As for `accept`. With "broad", the proposed broader matches are taken, and
                with "cross-species" the proposed equivalences. Earlier choices stay.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.
            note: The reason, for those that had no verdict.

        Returns:
            How many mappings changed.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).accept_above(0.5)
            1
        """
        check_confidence(confidence)
        chosen = chosen_predicate(predicate) if predicate else None
        decided = {m.proposed().claim: m for m in decided_mappings(self.graph.view())}

        def confident() -> Iterator[tuple[Mapping, str]]:
            for mapping in self.mappings():
                standing = decided.get(mapping.proposed().claim, mapping)
                stated = 1.0 if mapping.status == ACCEPTED else mapping.confidence or 0
                if stated < confidence or not is_taken_with_many(mapping, chosen):
                    continue
                if standing.status == PROPOSED:
                    yield _to_accept(mapping, chosen), note
                elif standing.status == ACCEPTED:
                    yield _to_accept(mapping, _said_by(standing, mapping.subject)), ""

        return self._record(ACCEPTED, confident(), curator)

    def _ledger(self) -> MappingLedger:
        return MappingLedger(self._declared(self.graph.view()), self.name)

    def _named(self, view: View) -> dict[str, tuple[Names, Mapping]]:
        def build() -> dict[str, tuple[Names, Mapping]]:
            ledger = self._ledger()
            held = ledger.reopened(view) if self.name == DECISIONS else []
            held += stored_mappings(view, view.pick("mappings", self.name)).mappings.values()
            labelled = _labelled(view, held)
            ids = Curies((term for m in held for term in m[:4]), self.prefixes | sssom.BUILT_IN).of
            sides = (
                (ids[m.subject], m.subject_label, ids[m.object], m.object_label) for m in labelled
            )
            return {ledger.claim(m): (names, m) for names, m in zip(sides, held, strict=True)}

        return view.remembered(("named mappings", self._shown_as(view)), build)

    def _shown_as(self, view: View) -> object:
        """All that the set's ids and labels depend on."""
        datasets = view.pick("mappings", self.name), *view.of_kind("ontology")
        return [dataset.key for dataset in datasets], view.prefixes.namespaces

    def _worded(self, item: Mapping, verdict: Verdict) -> str:
        if verdict.status != ACCEPTED or (chosen := chosen_in(verdict, item)) in EQUIVALENCES:
            return super()._worded(item, verdict)
        words = (word for word, predicate in CHOICES.items() if predicate == chosen)
        return f"accepted as {next(words, USUAL.contract(chosen))}"

    def _declared(self, view: View) -> dict[str, str]:
        dataset = view.pick("mappings", self.name)
        own = stored_metadata(view, dataset).get("curie_map", {})
        return {**view.prefixes.namespaces, **dataset.prefixes, **own}

    def _write(self, path: File, status: str | None) -> None:
        view, mappings = self.graph.view(), self.mappings(status)
        metadata = stored_metadata(view, view.dataset(self.name)) | {"curie_map": self.prefixes}
        if extension(path) in PLAIN_TABLES:
            super()._write(path, status)
        elif extension(path) in SSSOM_EXTENSIONS:
            write_mappings(*sssom.for_review(_labelled(view, mappings), metadata), path)
        else:
            write_mappings(mappings, metadata, path)

    def _answers(self, pairs: Pairs) -> list[Answer]:
        def answer(row: Mapping) -> Answer:
            # The notes in rows of `table` are those of earlier verdicts.
            cells = row.slots if is_file(pairs) else {}
            note = next(filter(None, map(cells.get, (sssom.NOTE, *sssom.NOTE_HEADINGS))), "")
            said = row.status, note, cells.get(sssom.REVIEWER, ""), row.predicate
            return Answer(row.subject, row.object, *said, row.is_chosen, _is_acceptable(row))

        return list(map(answer, read_pairs(pairs)))

    def _cells(self, sheet: File) -> list[Answer]:
        labels, marks = ("subject_label", "object_label"), ("status", "predicate_modifier")
        names = *_ENDS, *labels, *marks, "predicate_id", sssom.NOTE, sssom.REVIEWER
        columns = {name: PAIR_COLUMNS.get(name, ()) for name in names}
        rows, answers = read_table(sheet, columns, required=_ENDS, needs_header=True), []
        for subject, object, *texts, mark, negated, stated, note, curator, _ in rows:
            subject, object = subject or literal_id(texts[0]), object or literal_id(texts[1])
            negated, note, curator = map(sssom.filled, (negated, note, curator))
            named = predicate_named(mark)
            status = ACCEPTED if named else status_marked(mark) or (REJECTED if negated else "")
            predicate = named or predicate_named(stated) or SKOS.closeMatch
            answers.append(Answer(subject, object, status, note, curator, predicate, bool(named)))
        return answers

    def _locate(
        self, view: View, answers: Sequence[Answer], *, or_decided: bool = False
    ) -> Iterator[tuple[Answer, list[Mapping]]]:
        """An answer that is found comes back with its IRIs."""
        expand = Prefixes(self._declared(view)).expand
        ids = {text: expand(text.strip(" <>")) for answer in answers for text in answer[:2]}
        held = list(mappings_among(view, view.pick("mappings", self.name), ids.values()).values())
        held += decided_mappings(view, ids.values()) if or_decided else []
        by_pair = _by_pair(held)
        readings: list[tuple[_Lookup, _Lookup]] = [(ids.get, ids.get)]
        if any(frozenset(map(ids.get, answer[:2])) not in by_pair for answer in answers):
            # Only a label, or an id that is spelt in another way, needs the whole set.
            held = [*self.mappings(), *(decided_mappings(view) if or_decided else ())]
            named = _labelled(view, held)
            subjects = Identifiers({m.subject: m.subject_label for m in named}, self.prefixes).find
            objects = Identifiers({m.object: m.object_label for m in named}, self.prefixes).find
            by_pair, readings = (
                _by_pair(held),
                [*readings, (subjects, objects), (objects, subjects)],
            )
        for answer in answers:
            ends = (
                (one(answer.first) or "", other(answer.second) or "") for one, other in readings
            )
            if pair := next((pair for pair in ends if frozenset(pair) in by_pair), None):
                located = answer._replace(first=pair[0], second=pair[1])
                yield located, _likeliest_first(located, by_pair[frozenset(pair)])
            else:
                yield answer, []

    def _lacks(self, answer: Answer) -> str:
        return (
            f"{self.name} proposes no mapping of {answer.first} and {answer.second}. "
            f"See `kg mappings list {self.name}`."
        )

    def _unproposed(self, view: View, answer: Answer, status: str) -> tuple[Answer, list[Mapping]]:
        if status != ACCEPTED:
            return super()._unproposed(view, answer, status)
        try:
            first, second, added = curated_mapping(
                view, view.dataset(self.name), answer[:2], self.prefixes
            )
        except NotFoundError as error:
            raise NotFoundError(f"{self._lacks(answer)} {error}") from None
        answer = answer._replace(first=first, second=second)
        # A merged id may name a pair that the set has after all.
        answer, held = next(self._locate(view, [answer]))
        return answer, held or [added]

    def _repeats(self, answer: Answer, item: Mapping, verdict: Verdict) -> bool:
        if answer.status != verdict.status or answer.status != ACCEPTED:
            return answer.status == verdict.status
        stands = _said_by(item._replace(predicate=chosen_in(verdict, item)), answer.first)
        return not _is_a_choice(answer, [item]) or _is_same(stands, answer.predicate)

    def _own_notes(self, item: Mapping) -> Iterable[str]:
        return item.slots.values()


def _labelled(view: View, mappings: list[Mapping]) -> list[Mapping]:
    """A file of ids alone is shown with the labels that the store's ontologies have."""
    sides = ((m.subject, m.subject_label, m.object, m.object_label) for m in mappings)
    unnamed = {row[place] for row in sides for place in (0, 2) if not row[place + 1]}
    labels: dict[str, str] = {}
    for ontology in view.current_ontologies() if view.of_kind("ontology") else ():
        found = ontology.labels(sorted(unnamed - labels.keys()))
        labels |= {term: label for term, label in found.items() if label}
    if not labels:
        return mappings
    return [
        m._replace(
            subject_label=m.subject_label or labels.get(m.subject, ""),
            object_label=m.object_label or labels.get(m.object, ""),
        )
        for m in mappings
    ]


def _by_pair(mappings: Iterable[Mapping]) -> dict[frozenset[str], list[Mapping]]:
    found = defaultdict(list)
    for mapping in sorted(mappings, key=lambda m: not m.proposed().says_same):
        found[mapping.pair].append(mapping)
    return found


def _likeliest_first(answer: Answer, held: list[Mapping]) -> list[Mapping]:
    """A set may say several things of one pair, such as a close match and a broad one."""
    claim = Mapping(answer.first, answer.second, answer.predicate).claim
    return sorted(held, key=lambda m: claim not in (m.claim, m.proposed().claim))


def _accepted_by(answer: Answer, held: list[Mapping], usual: str | None) -> Mapping:
    """The item to accept, with the row's own predicate, or else the `usual` one."""
    if not (chosen := answer.predicate if _is_a_choice(answer, held) else usual):
        return _to_accept(held[0], None)
    if chosen not in (*EQUIVALENCES, *CHOICES.values()):
        first, second, predicate = map(USUAL.contract, (*answer[:2], chosen))
        raise InputError(
            f"{first} and {second} cannot be accepted as {predicate}. Use {', '.join(CHOICES)}."
        )
    mapping = _likeliest_first(answer._replace(predicate=chosen), held)[0]
    return _to_accept(mapping, chosen if mapping.subject == answer.first else inverse(chosen))


def is_taken_with_many(mapping: Mapping, predicate: str | None) -> bool:
    """Whether accepting by confidence, with this predicate, is about the mapping."""
    meant = mapping._replace(predicate=predicate or SKOS.closeMatch).claim
    return mapping.proposed().claim == meant and len(mapping.pair) > 1 and not mapping.is_suggestion


def _said_by(mapping: Mapping, subject: str) -> str:
    """The mapping's predicate, read from one of its two terms."""
    return mapping.predicate if mapping.subject == subject else inverse(mapping.predicate)


def _is_same(one: str, other: str) -> bool:
    return one == other or {one, other} <= set(EQUIVALENCES)


def _is_acceptable(row: Mapping) -> bool:
    """A list of pairs that nobody marked may say that two terms are disjoint, or not judged."""
    is_known = row.says_same or row.child_and_parent or predicate_named(row.predicate)
    return row.status == ACCEPTED or bool(is_known)


def _is_a_choice(row: Answer, held: Iterable[Mapping]) -> bool:
    """Whether a row's predicate is the curator's own, and not just the proposal's or the usual."""
    proposals = (_said_by(m.proposed(), row.first) for m in held)
    return row.is_chosen or row.predicate not in (SKOS.closeMatch, *proposals)


def _to_accept(mapping: Mapping, predicate: str | None) -> Mapping:
    """The item that `MappingLedger` takes."""
    if mapping.status == ACCEPTED and _is_same(predicate or mapping.predicate, mapping.predicate):
        return mapping
    predicate = predicate or mapping.on_acceptance
    return mapping.accepted(predicate)._replace(status=PROPOSED)
