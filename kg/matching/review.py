"""`MappingSet`: a saved set of mappings, to list and to review."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from kg.errors import NotFoundError
from kg.formats.files import File, extension
from kg.formats.mappings import sssom
from kg.formats.mappings.record import ACCEPTED, PROPOSED, REJECTED, Curies, Mapping, MappingFile
from kg.formats.tables.reader import read_table
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.graph.review.mapping_ledger import DECISIONS, MappingLedger, decisions, stored_mappings
from kg.graph.review.reviewed_set import ReviewedSet, check_confidence, known_status
from kg.graph.review.sheets import protect_answers, rows_meant, status_marked
from kg.graph.review.verdicts import record
from kg.matching.alignment import PLAIN_TABLES, SSSOM_EXTENSIONS, write_mappings
from kg.matching.pair_files import PAIR_COLUMNS, Identifiers, Pairs, is_about_sameness, read_pairs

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

    def accept(self, pairs: Pairs, *, curator: str | None = None) -> int:
        """Make the pairs equivalent classes or properties, which queries then see.

        Args:
            pairs: A file, rows of `table`, or two ids or labels each, in either order.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.

        Returns:
            How many mappings changed.

        Raises:
            NotFoundError: The set does not propose one of the pairs.
            ShapeError: An equivalence would contradict the ontologies.

        Examples:
            >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair (id INTEGER)")
            >>> _ = graph.save(kg.align(graph, "lab.sql", "go"), "lab-go")
            >>> kg.MappingSet(graph).accept([("lab:dna_repair", "DNA repair")], curator="me")
            1
        """
        return self._record(ACCEPTED, self._find(pairs, ACCEPTED), curator)

    def accept_above(self, confidence: float, *, curator: str | None = None) -> int:
        """Accept every mapping of at least some confidence that has not been rejected.

        Args:
            confidence: The least confidence, from 0 to 1.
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
        rejected = {m.pair for m in decisions(self.graph.view()) if m.status == REJECTED}

        def is_confident(mapping: Mapping) -> bool:
            stated = 1.0 if mapping.status == ACCEPTED else mapping.confidence or 0
            fit = mapping.says_same and len(mapping.pair) == 2 and mapping.pair not in rejected
            return fit and stated >= confidence

        return self._record(ACCEPTED, filter(is_confident, self.mappings()), curator)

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
        return self._record(REJECTED, self._find(pairs, REJECTED), curator)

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
        return self._record(PROPOSED, self._find(pairs, PROPOSED), None)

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

    def _finder(self, held: list[Mapping]) -> Callable[[str, str], Mapping | None]:
        """Finds a mapping by the ids or labels of its ends, in either order."""
        by_ends, prefixes = {(m.subject, m.object): m for m in held}, self.prefixes
        subjects = Identifiers({m.subject: m.subject_label for m in held}, prefixes)
        objects = Identifiers({m.object: m.object_label for m in held}, prefixes)

        def find(subject: str, object: str) -> Mapping | None:
            return by_ends.get((subjects.find(subject) or "", objects.find(object) or ""))

        return lambda first, second: find(first, second) or find(second, first)

    def _find(self, pairs: Pairs, status: str) -> Iterator[Mapping]:
        find = self._finder(list(filter(is_about_sameness, self.mappings())))
        given, is_file = read_pairs(pairs), isinstance(pairs, str | os.PathLike)
        for pair in rows_meant(given, status, is_file=is_file, acceptable=is_about_sameness):
            if not (mapping := find(pair.subject, pair.object)):
                raise NotFoundError(
                    f"{self.name} proposes no equivalence of {pair.subject} and {pair.object}. "
                    f"See `kg mappings list {self.name}`; add a pair with `kg align --seeds`."
                )
            yield mapping

    def _unrecorded(self, sheet: File) -> Iterator[tuple[str, str]]:
        ends = "subject_id", "object_id"
        columns = {name: PAIR_COLUMNS[name] for name in (*ends, "status", "predicate_modifier")}
        rows = read_table(sheet, columns, required=ends, needs_header=True)
        held = [*self.mappings(), *decisions(self.graph.view())]
        # A set may say several things of one pair, such as a close match and a rejected broad one.
        finders = {
            status: self._finder([m for m in held if m.status == status])
            for status in (ACCEPTED, REJECTED)
        }
        for subject, object, answer, negated, _ in rows:
            for marked in {status_marked(answer), REJECTED if negated else ""} - {""}:
                if marked not in finders or not finders[marked](subject, object):
                    yield subject, object
                    break

    def _record(self, status: str, mappings: Iterable[Mapping], curator: str | None) -> int:
        ledger, noted = MappingLedger(self.prefixes), ((mapping, "") for mapping in mappings)
        return record(self.graph, ledger, status, noted, curator=curator, set_name=self.name)
