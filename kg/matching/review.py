"""`MappingSet`: a saved set of mappings, to list and to review."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from kg.errors import InputError, NotFoundError
from kg.formats.files import File, extension
from kg.formats.identifiers import USUAL
from kg.formats.mappings import sssom
from kg.formats.mappings.predicates import (
    CHOICES,
    EQUIVALENCES,
    chosen_predicate,
    inverse,
    on_acceptance,
    predicate_named,
)
from kg.formats.mappings.record import (
    ACCEPTED,
    PROPOSED,
    REJECTED,
    Curies,
    Mapping,
    MappingFile,
)
from kg.formats.tables.reader import read_table
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.graph.review.history import Verdict, is_among
from kg.graph.review.mapping_ledger import (
    DECISIONS,
    MappingLedger,
    chosen_in,
    decided_mappings,
    stored_mappings,
)
from kg.graph.review.reviewed_set import Names, ReviewedSet, check_confidence, known_status
from kg.graph.review.sheets import (
    is_overtaken,
    protect_answers,
    rows_meant,
    status_marked,
    warn_overtaken,
)
from kg.graph.view import View
from kg.matching.alignment import PLAIN_TABLES, SSSOM_EXTENSIONS, write_mappings
from kg.matching.pair_files import PAIR_COLUMNS, Identifiers, Pairs, read_pairs
from kg.vocab import SKOS

COLUMNS = (
    "subject_id", "subject_label", "object_id", "object_label", "confidence", "status",
    "predicate_id", "mapping_justification", "comment", sssom.REVIEWER, sssom.NOTE,
)  # fmt: skip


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
        status = known_status(status)
        return [m for m in self._stored().mappings.values() if status in (None, m.status)]

    @property
    def prefixes(self) -> dict[str, str]:
        """The namespaces of the CURIEs in `rows`."""
        return self._metadata()["curie_map"]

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
            mappings = self.mappings(status)
            table = sssom.tabulate(mappings, self.prefixes)[0]
            own = {slot: [m.slots.get(slot, "") for m in mappings] for slot in COLUMNS[-2:]}
            own["status"] = [m.status for m in mappings]
            columns = [own[name] if name in own else table.column(name) for name in COLUMNS]
            return Rows(COLUMNS, list(zip(*columns, strict=True)))

        view = self.graph.view()
        key = "mapping rows", view.dataset(self.name).key, view.prefixes.namespaces, status
        return view.remembered(key, build)

    def write(self, path: File, status: str | None = None) -> None:
        """Write the mappings. A table has a column `status` for a curator to fill in.

        Args:
            path: SSSOM for `.tsv`, OAEI for `.rdf`, OWL, or a plain table such as `.xlsx`.
            status: Only those that are `proposed`, `accepted` or `rejected`.

        Raises:
            ConflictError: The file is a sheet with answers that have not been recorded.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).write("sheet.csv")
            >>> print(open("sheet.csv").read())
            subject_id,subject_label,object_id,object_label,confidence,status,...
            lab:dna_repair,...,GO:0006281,DNA repair,...,proposed,...
        """
        mappings = self.mappings(status)
        advice = f"`kg mappings accept {self.name} --file` and `reject --file`"
        protect_answers(path, lambda: self._unrecorded(path), advice)
        if extension(path) in PLAIN_TABLES:
            write_table(self.rows(status), path)
        elif extension(path) in SSSOM_EXTENSIONS:
            write_mappings(*sssom.for_review(mappings, self._metadata()), path)
        else:
            write_mappings(mappings, self._metadata(), path)

    def accept(
        self,
        pairs: Pairs,
        *,
        predicate: str | None = None,
        curator: str | None = None,
        note: str = "",
        based_on: str | None = None,
    ) -> int:
        """Make the pairs axioms, which queries then see.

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
            NotFoundError: The set does not propose one of the pairs.
            ShapeError: An axiom would contradict the ontologies.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).accept([("lab:dna_repair", "DNA repair")], curator="me")
            1
        """
        usual = chosen_predicate(predicate) if predicate else None
        found = self._find(pairs, ACCEPTED, usual)
        noted = ((_to_accept(m, chosen), own or note) for m, chosen, own in found)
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

    def reject(
        self,
        pairs: Pairs,
        *,
        curator: str | None = None,
        note: str = "",
        based_on: str | None = None,
    ) -> int:
        """Withdraw the pairs, and keep later runs from proposing them.

        Args:
            pairs: A file, rows of `table`, or two ids or labels each, in either order.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.
            note: The reason, for each pair to which a file gives none.
            based_on: As for `accept`.

        Returns:
            How many mappings changed.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).reject([("lab:dna_repair", "GO:0006281")])
            1
        """
        noted = ((m, own or note) for m, _, own in self._find(pairs, REJECTED))
        return self._record(REJECTED, noted, curator, based_on)

    def reopen(
        self,
        pairs: Pairs,
        *,
        curator: str | None = None,
        note: str = "",
        based_on: str | None = None,
    ) -> int:
        """Withdraw the verdicts on the pairs. They stay in the history.

        Args:
            pairs: A file, rows of `table`, or two ids or labels each, in either order.
            curator: Who signs this. The default is $KG_CURATOR, or else the login name.
            note: The reason.
            based_on: As for `accept`.

        Returns:
            How many mappings changed.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> review = kg.MappingSet(graph)
            >>> review.reject(review.table), review.reopen(review.table)
            (1, 1)
        """
        noted = ((m, note) for m, _, _ in self._find(pairs, PROPOSED))
        return self._record(PROPOSED, noted, curator, based_on)

    def _ledger(self) -> MappingLedger:
        return MappingLedger(self.prefixes)

    def _named(self, view: View) -> dict[str, tuple[Names, Mapping]]:
        def build() -> dict[str, tuple[Names, Mapping]]:
            ledger = self._ledger()
            held = ledger.reopened(view) if self.name == DECISIONS else []
            held += stored_mappings(view, dataset).mappings.values()
            ids = Curies(
                (term for m in held for term in m[:4]), ledger.prefixes | sssom.BUILT_IN
            ).of
            sides = ((ids[m.subject], m.subject_label, ids[m.object], m.object_label) for m in held)
            return {ledger.claim(m): (names, m) for names, m in zip(sides, held, strict=True)}

        dataset = view.pick("mappings", self.name)
        return view.remembered(("named mappings", dataset.key, view.prefixes.namespaces), build)

    def _worded(self, item: Mapping, verdict: Verdict) -> str:
        if verdict.status != ACCEPTED or (chosen := chosen_in(verdict, item)) in EQUIVALENCES:
            return super()._worded(item, verdict)
        words = (word for word, predicate in CHOICES.items() if predicate == chosen)
        return f"accepted as {next(words, USUAL.contract(chosen))}"

    def _stored(self) -> MappingFile:
        view = self.graph.view()
        return stored_mappings(view, view.pick("mappings", self.name))

    def _metadata(self) -> dict[str, Any]:
        view, (mappings, metadata) = self.graph.view(), self._stored()
        own = view.dataset(self.name).prefixes
        declared = {**view.prefixes.namespaces, **own, **metadata.get("curie_map", {})}
        terms = sorted({term for mapping in mappings.values() for term in mapping[:4]})
        used = view.remembered(
            ("mapped prefixes", terms, declared),
            lambda: Curies(terms, declared | sssom.BUILT_IN).used,
        )
        return metadata | {"curie_map": declared | used}

    def _finder(self, held: list[Mapping]) -> Callable[[Mapping], tuple[list[Mapping], Mapping]]:
        """Finds the mappings of a pair by its ids or labels, and gives the pair with its IRIs."""
        by_pair, prefixes = defaultdict(list), self.prefixes
        for mapping in sorted(held, key=lambda m: not m.proposed().says_same):
            by_pair[mapping.pair].append(mapping)
        subjects = Identifiers({m.subject: m.subject_label for m in held}, prefixes)
        objects = Identifiers({m.object: m.object_label for m in held}, prefixes)

        def find(pair: Mapping) -> tuple[list[Mapping], Mapping]:
            for first, second in (subjects, objects), (objects, subjects):
                one, other = first.find(pair.subject) or "", second.find(pair.object) or ""
                if found := by_pair.get(frozenset((one, other))):
                    return found, pair._replace(subject=one, object=other)
            return [], pair

        return find

    def _find(
        self, pairs: Pairs, status: str, usual: str | None = None
    ) -> Iterator[tuple[Mapping, str | None, str]]:
        """Each pair's mapping, the predicate chosen as that is turned, and a file's note."""
        find = self._finder(self.mappings())
        given, is_file = read_pairs(pairs), isinstance(pairs, str | os.PathLike)
        view, ledger, overtaken = self.graph.view(), self._ledger(), 0
        for row in rows_meant(given, status, is_file=is_file, acceptable=_is_acceptable):
            held, pair = find(row)
            if not held:
                raise NotFoundError(
                    f"{self.name} proposes no mapping of {row.subject} and {row.object}. "
                    f"See `kg mappings list {self.name}`; add a pair with `kg align --seeds`."
                )
            chosen = pair.predicate if _is_a_choice(pair, held) else usual
            pair = pair._replace(predicate=chosen or pair.predicate)
            # A set may say several things of one pair, such as a close match and a broad one.
            mapping = min(held, key=lambda m: pair.claim not in (m.claim, m.proposed().claim))
            if status == ACCEPTED and chosen and chosen not in (*EQUIVALENCES, *CHOICES.values()):
                raise InputError(
                    f"{row.subject} and {row.object} cannot be accepted as "
                    f"{USUAL.contract(chosen)}. Use {', '.join(CHOICES)}."
                )
            notes = (row.slots.get(slot) for slot in (sssom.NOTE, *sssom.NOTE_HEADINGS) if is_file)
            note = next(filter(None, notes), "")
            signed = row.slots.get(sssom.REVIEWER, "") if is_file else ""
            if signed and is_overtaken(ledger.trail(view, mapping), status, signed, note):
                overtaken += 1
            else:
                yield mapping, chosen and _said_by(pair, mapping.subject), note
        warn_overtaken(overtaken)

    def _unrecorded(self, sheet: File) -> Iterator[tuple[str, str]]:
        ends, marks = ("subject_id", "object_id"), ("status", "predicate_modifier", "predicate_id")
        columns = {name: PAIR_COLUMNS[name] for name in (*ends, *marks, sssom.REVIEWER, sssom.NOTE)}
        rows = read_table(sheet, columns, required=ends, needs_header=True)
        view, ledger = self.graph.view(), self._ledger()
        find = self._finder([*self.mappings(), *decided_mappings(view)])
        for subject, object, answer, negated, stated, signed, note, _ in rows:
            named = predicate_named(answer)
            marked = {ACCEPTED if named else status_marked(answer), REJECTED if negated else ""}
            predicate = named or predicate_named(stated) or SKOS.closeMatch
            held, pair = find(Mapping(subject, object, predicate, is_chosen=bool(named)))
            trails = [ledger.trail(view, m) for m in held if note or signed]
            marked = {
                s for s in marked if not any(is_overtaken(t, s, signed, note) for t in trails)
            }
            said = [entry.verdict.note for trail in trails for entry in trail]
            is_noted = is_among(note, [*said, *(cell for m in held for cell in m.slots.values())])
            if ACCEPTED in marked and _is_a_choice(pair, held):
                held = [m for m in held if _is_same(_said_by(m, pair.subject), predicate)]
            if marked - {"", *(m.status for m in held if m.status != PROPOSED)} or not is_noted:
                yield subject, object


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


def _is_a_choice(row: Mapping, held: Iterable[Mapping]) -> bool:
    """Whether a row's predicate is the curator's own, and not just the proposal's or the usual."""
    proposals = (_said_by(m.proposed(), row.subject) for m in held)
    return row.is_chosen or row.predicate not in (SKOS.closeMatch, *proposals)


def _to_accept(mapping: Mapping, predicate: str | None) -> Mapping:
    """The item that `MappingLedger` takes."""
    if mapping.status == ACCEPTED and _is_same(predicate or mapping.predicate, mapping.predicate):
        return mapping
    predicate = predicate or on_acceptance(mapping.predicate)
    return mapping.accepted(predicate)._replace(status=PROPOSED)
