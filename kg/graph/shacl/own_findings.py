"""An ontology answers for its own terms, and not for those that it borrows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kg.formats.identifiers import Prefixes
from kg.formats.owl.ownership import own_terms
from kg.formats.triples import Triple
from kg.graph.dataset import Dataset
from kg.graph.ontology.logic import logical_statements
from kg.graph.reader import DatasetReader
from kg.graph.shacl.finding import Finding
from kg.graph.shacl.logical_faults import UNSATISFIABLE, caused
from kg.vocab import OBO, OIO

# A release has merged its imports, and only their id spaces tell them from a second one of its own.
_WIDELY_IMPORTED = (
    "BFO BSPO BTO CARO CHEBI CHMO CL CLO COB DOID ECO EMAPA ENVO FBbt FMA FOODON GAZ GENO GO HP "
    "IAO IDO MA MONDO MP MPATH NBO NCBITaxon NCIT OBA OBI OGMS OMO OMRSE PATO PCO PO PR RO SO "
    "STATO UBERON UO WBbt XAO ZFA"
)
_LIBRARY_TERM = re.compile(
    rf"<{re.escape(OBO.base)}({_WIDELY_IMPORTED.replace(' ', '|')})[_#/]|<{re.escape(OIO.base)}",
    re.IGNORECASE,
)
_DUPLICATES = ("duplicate_label", "duplicate_definition")
_TWINS_NAMED = 3


class Borrowed:
    """Of some terms, those outside the ontology's id space that come from elsewhere.

    An import describes the `imported`. The `merged` lie in the ontology's own file.
    """

    def __init__(self, view: DatasetReader, dataset: Dataset, terms: Sequence[str]) -> None:
        named = {term for term in terms if term[:1] == "<"} - {f"<{dataset.ontology}>"}
        self.imported, self.merged = set[str](), set[str]()
        if not named:
            return
        declared = {term for term, _ in view.solve("entity_types", [dataset]).rows}
        own = own_terms(dataset.ontology, named | declared)
        if dataset.imports:
            described = _statements(view, dataset.imported, sorted(named))
            self.imported = {subject for subject, _, _ in described}
            if own >= declared:  # Its address names no id space, so the files must tell.
                stated = _statements(view, dataset.graph, sorted(named))
                own = {subject for subject, _, value in stated if value[0] == '"'}
            self.imported -= own
        self.merged = set(filter(_LIBRARY_TERM.match, named - own - self.imported))

    def __contains__(self, term: str) -> bool:
        return term in self.imported or term in self.merged


def _statements(view: DatasetReader, graph: str, subjects: Sequence[str]) -> list[list[str]]:
    alone = Dataset("", "", graph, "", 0, "")
    return view.solve("statements_about", [alone], subject=subjects).rows


def outdated_copies(view: DatasetReader, dataset: Dataset) -> set[Triple]:
    """The texts that an import gives a term, where the ontology's own file gives it others.

    Another ontology's module often brings back an older copy of the ontology's own terms.
    """
    if not dataset.imports:
        return set()
    own = view.snapshot.triples(dataset.graph)
    worded = {(s, p) for s, p, o in own if o[0] == '"' and s[0] == "<"}
    imported = view.snapshot.triples(dataset.imported)
    return {triple for triple in imported if triple[:2] in worded and triple[2][0] == '"'}


def own_findings(
    view: DatasetReader, dataset: Dataset, findings: Sequence[Finding]
) -> Iterator[Finding]:
    """Without those about imported terms. An error in a merged term is only a warning."""
    owners: dict[str, str] = {}
    if any(found.focus[0] == "_" for found in findings):
        rows = view.solve("anonymous_owners", [replace(dataset, derived="")]).rows
        owners = {row[0]: row[1] for row in sorted(rows)}

    def culprit(found: Finding) -> str:
        """An obsolete or missing term is the fault of the one that uses it."""
        is_use = found.rule.endswith("_reference") and found.value[:1] == "<"
        return found.value if is_use else owners.get(found.focus, found.focus)

    borrowed = Borrowed(view, dataset, list(map(culprit, findings)))
    twins = Counter(
        (found.rule, found.value, found.focus in borrowed)
        for found in findings
        if found.rule in _DUPLICATES
    )
    sharing = defaultdict(list)
    for found in sorted(found for found in findings if found.rule in _DUPLICATES):
        sharing[found.rule, found.value].append(found.focus)
    contract = Prefixes(dataset.prefixes).contract

    def with_twins(found: Finding, problem: str) -> str:
        terms = sharing.get((found.rule, found.value), [])
        named = [contract(t) for t in terms[: _TWINS_NAMED + 1] if t != found.focus][:_TWINS_NAMED]
        more = f" and {left:,} more" if (left := len(terms) - 1 - len(named)) else ""
        return f"{problem.removesuffix('.')}: {', '.join(named)}{more}." if named else problem

    for stated in findings:
        if (term := culprit(stated)) in borrowed.imported:
            continue
        found = stated._replace(problem=with_twins(stated, stated.problem))
        if term in borrowed.merged and found.level == "ERROR":
            yield found._replace(level="WARN", remedy="It is another ontology's term: tell them.")
        elif twins[found.rule, found.value, False] == 1 and twins[found.rule, found.value, True]:
            yield found._replace(
                level="WARN",
                rule="imported_duplicate",
                problem=with_twins(found, "An imported term has the same label or definition."),
                remedy="If they mean the same, use the imported one.",
            )
        else:
            yield found


def own_logical_faults(
    view: DatasetReader, dataset: Dataset, faults: Sequence[Finding]
) -> list[Finding]:
    """What the imports have by themselves is a warning. Harm done to their terms is an error."""
    borrowed = Borrowed(view, dataset, [fault.focus for fault in faults])
    theirs = {fault for fault in faults if fault.focus in borrowed.imported}
    if theirs:
        imports = replace(dataset, graph=dataset.imported, imports=())
        theirs.difference_update(caused(list(theirs), logical_statements(view, [imports])))
    theirs.update(f for f in faults if f.focus in borrowed.merged and f.rule != UNSATISFIABLE)
    return [f._replace(level="WARN") if f in theirs and f.level == "ERROR" else f for f in faults]
