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
    UNDECIDED,
    Curies,
    Mapping,
    MappingFile,
)
from kg.formats.tables.reader import read_table
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.graph.review.mapping_ledger import (
    DECISIONS,
    MappingLedger,
    decided_mappings,
    stored_mappings,
)
from kg.graph.review.reviewed_set import ReviewedSet, check_confidence, known_status
from kg.graph.review.sheets import protect_answers, rows_meant, status_marked
from kg.graph.review.verdicts import record
from kg.matching.alignment import PLAIN_TABLES, SSSOM_EXTENSIONS, write_mappings
from kg.matching.pair_files import PAIR_COLUMNS, Identifiers, Pairs, read_pairs
from kg.vocab import SKOS

COLUMNS = (
    "subject_id", "subject_label", "object_id", "object_label", "confidence", "status",
    "predicate_id", "mapping_justification", "comment",
)  # fmt: skip


class MappingSet(ReviewedSet):
    """A saved or loaded set of mappings. Each verdict, on however many pairs, is one write.

    Args:
        graph: The graph that holds the set.
        name: The set's name, which may be left out when there is only one.
    """

    _noun, _made_by, _ledger_name = "mapping", "kg align", DECISIONS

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
            `mapping_justification`, and in `comment` why it was made.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).rows("proposed").column("object_label")
            ['DNA repair']
        """

        def build() -> Rows:
            mappings = self.mappings(status)
            table = sssom.tabulate(mappings, self.prefixes)[0]
            columns = [
                [m.status for m in mappings] if name == "status" else table.column(name)
                for name in COLUMNS
            ]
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
        self, pairs: Pairs, *, predicate: str | None = None, curator: str | None = None
    ) -> int:
        """Make the pairs axioms, which queries then see.

        Args:
            pairs: A file, rows of `table`, or two ids or labels each, in either order.
            predicate: What a pair's first term is to its second: "equivalent", "cross-species",
                "exact", "close", "broad" (the second is broader), "narrow" or "related". By
                default a close or exact match becomes an equivalence, and others stay as they are.
                A sheet's own choice for a row comes first.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.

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
        return self._record(ACCEPTED, (_to_accept(*each) for each in found), curator)

    def accept_above(
        self, confidence: float, *, predicate: str | None = None, curator: str | None = None
    ) -> int:
        """Accept every mapping of at least some confidence that has not been rejected.

        Args:
            confidence: The least confidence, from 0 to 1.
            predicate: As for `accept`. With "broad", the proposed broader matches are taken, and
                with "cross-species" the proposed equivalences. Earlier choices stay.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.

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

        def confident() -> Iterator[Mapping]:
            for mapping in self.mappings():
                claim = mapping.proposed().claim
                standing = decided.get(claim, mapping)
                stated = 1.0 if mapping.status == ACCEPTED else mapping.confidence or 0
                fits = claim == mapping._replace(predicate=chosen or SKOS.closeMatch).claim
                if (
                    not fits
                    or len(mapping.pair) < 2
                    or stated < confidence
                    or mapping.is_suggestion
                ):
                    continue
                if standing.status == PROPOSED:
                    yield _to_accept(mapping, chosen)
                elif standing.status == ACCEPTED:
                    yield _to_accept(mapping, _said_by(standing, mapping.subject))

        return self._record(ACCEPTED, confident(), curator)

    def reject(self, pairs: Pairs, *, curator: str | None = None) -> int:
        """Withdraw the pairs, and keep later runs from proposing them.

        Args:
            pairs: A file, rows of `table`, or two ids or labels each, in either order.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.

        Returns:
            How many mappings changed.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).reject([("lab:dna_repair", "GO:0006281")])
            1
        """
        return self._record(REJECTED, (m for m, _ in self._find(pairs, REJECTED)), curator)

    def reopen(self, pairs: Pairs) -> int:
        """Forget the verdicts on the pairs.

        Args:
            pairs: A file, rows of `table`, or two ids or labels each, in either order.

        Returns:
            How many mappings changed.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> review = kg.MappingSet(graph)
            >>> review.reject(review.table), review.reopen(review.table)
            (1, 1)
        """
        return self._record(PROPOSED, (m for m, _ in self._find(pairs, PROPOSED)), None)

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
    ) -> Iterator[tuple[Mapping, str | None]]:
        """Each pair's mapping, and the predicate chosen for it, as that mapping is turned."""
        find = self._finder(self.mappings())
        given, is_file = read_pairs(pairs), isinstance(pairs, str | os.PathLike)
        if is_file:  # A file of suggestions is a sheet even before it has a column for answers.
            given = [
                m._replace(status=UNDECIDED) if m.is_suggestion and m.status == PROPOSED else m
                for m in given
            ]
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
            yield mapping, chosen and _said_by(pair, mapping.subject)

    def _unrecorded(self, sheet: File) -> Iterator[tuple[str, str]]:
        ends, marks = ("subject_id", "object_id"), ("status", "predicate_modifier", "predicate_id")
        columns = {name: PAIR_COLUMNS[name] for name in (*ends, *marks)}
        rows = read_table(sheet, columns, required=ends, needs_header=True)
        find = self._finder([*self.mappings(), *decided_mappings(self.graph.view())])
        for subject, object, answer, negated, stated, _ in rows:
            named = predicate_named(answer)
            marked = {ACCEPTED if named else status_marked(answer), REJECTED if negated else ""}
            predicate = named or predicate_named(stated) or SKOS.closeMatch
            held, pair = find(Mapping(subject, object, predicate, is_chosen=bool(named)))
            if ACCEPTED in marked and _is_a_choice(pair, held):
                held = [m for m in held if _is_same(_said_by(m, pair.subject), predicate)]
            if marked - {"", *(m.status for m in held if m.status != PROPOSED)}:
                yield subject, object

    def _record(self, status: str, mappings: Iterable[Mapping], curator: str | None) -> int:
        ledger, noted = MappingLedger(self.prefixes), ((mapping, "") for mapping in mappings)
        return record(self.graph, ledger, status, noted, curator=curator, set_name=self.name)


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
