"""Two releases compared: a table of changes, and release notes."""

import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from kg.formats.files import File, extension, write_text
from kg.formats.identifiers import Prefixes
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_markdown, write_table
from kg.formats.triples import without_collection
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.proposal import ShownAsRows
from kg.progress import counted, log, working
from kg.release.diffs.axiom_changes import AxiomDifference
from kg.release.diffs.changes import Change, Edition, changes, in_order, share_names
from kg.release.inputs import OntologyInput, read_ontology

# Each section's heading, and its names for the columns `old` and `new`.
_SECTIONS = {
    "added": ("New terms", "", "Parents"),
    "obsoleted": ("Obsoleted", "", "Use instead"),
    "merged": ("Merged", "", "Into"),
    "removed": ("Removed without being obsoleted", "", ""),
    "restored": ("No longer obsolete", "", "Parents"),
    "renamed": ("Renamed", "Former label", ""),
    "redefined": ("Redefined", "Former definition", "Definition"),
    "moved": ("Moved", "Parents lost", "Parents gained"),
    "relinked": ("Other logical changes", "Lost", "Gained"),
    "sourced": ("Sources of definitions", "Former sources", "Sources"),
    "general": ("General axioms and imports", "Lost", "Gained"),
    "other": ("Other axioms", "Lost", "Gained"),
    "annotated": ("Synonyms and other annotations", "Lost", "Gained"),
}
_OF_TEXT = "renamed", "redefined", "sourced", "other", "annotated"
_ID = re.compile(r"[^\s():]+:[^\s()]+")


@dataclass(repr=False)
class Diff(ShownAsRows):
    """What changed between two releases of an ontology. `diff` makes it.

    Attributes:
        table: A DataFrame of `change term label old new`.
        changes: The same as records.
        counts: The number of changes of each kind.
        summary: Those numbers in one line.
        old: The earlier release's date, or else its name.
        new: The same for the later one.
        labels: The labels of the terms that the changes point to, by id.
        unlisted: The number of `annotated` changes that are left out of the table.
    """

    old: str
    new: str
    changes: list[Change]
    labels: dict[str, str]
    unlisted: int = 0

    @property
    def rows(self) -> Rows:
        return Rows(Change._fields, self.changes)

    @property
    def counts(self) -> Counter[str]:
        return Counter(change.change for change in self.changes)

    @property
    def summary(self) -> str:
        if listed := ", ".join(f"{n:,} {kind}" for kind, n in self.counts.items()):
            return listed
        if self.unlisted:
            return f"only annotations changed, on {counted(self.unlisted, 'term')}"
        return "no term changed"

    def markdown(self) -> str:
        """Put the changes as release notes.

        Returns:
            Markdown with a table for each kind of change.

        Examples:
            >>> from pathlib import Path
            >>> _ = Path("new.ttl").write_text(
            ...     Path("microrna.ttl").read_text().replace('"cell death"', '"death of a cell"')
            ... )
            >>> changes = kg.diff(graph, "microrna.ttl", "new.ttl")
            >>> print(changes.markdown())
            # Changes from microrna.ttl to new.ttl
            ...
            | GO:0008219 | death of a cell | cell death |
        """
        notes = io.StringIO()
        notes.write(f"# Changes from {self.old} to {self.new}\n\n{self.summary.capitalize()}.\n")
        for kind, count in self.counts.items():
            heading, old, new = _SECTIONS[kind]
            titles = {"term": "Term", "label": "Label", "old": old, "new": new}
            columns = {field: title for field, title in titles.items() if title}
            found = (self._labelled(row) for row in self.changes if row.change == kind)
            rows = [[getattr(row, field) for field in columns] for row in found]
            notes.write(f"\n## {heading} ({count:,})\n\n")
            write_markdown(Rows(list(columns.values()), rows), notes)
        return notes.getvalue()

    def _labelled(self, change: Change) -> Change:
        def named(found: re.Match[str]) -> str:
            label = self.labels.get(found[0])
            return f"{label} ({found[0]})" if label else found[0]

        if change.change in _OF_TEXT:
            return change
        return change._replace(old=_ID.sub(named, change.old), new=_ID.sub(named, change.new))

    def write(self, path: File) -> None:
        """Write the changes to a file.

        Args:
            path: `.md` gives release notes, and the extension of any other table gives the table.

        Examples:
            >>> from pathlib import Path
            >>> _ = Path("new.ttl").write_text(
            ...     Path("microrna.ttl").read_text().replace('"cell death"', '"death of a cell"')
            ... )
            >>> changes = kg.diff(graph, "microrna.ttl", "new.ttl")
            >>> changes.write("changes.csv")
            >>> print(Path("changes.csv").read_text(encoding="utf-8-sig"))
            change,term,label,old,new
            renamed,GO:0008219,death of a cell,cell death,death of a cell
        """
        if extension(path) == ".md":
            with write_text(path) as stream:
                stream.write(self.markdown())
        else:
            write_table(self.rows, path)


def diff(graph: KnowledgeGraph, old: File, new: File, *, all_changes: bool = False) -> Diff:
    """List the terms that were added, retired, renamed, redefined or moved between two releases.

    Any other difference in their axioms is listed too, so "no term changed" means the same axioms.

    Args:
        graph: The graph in which a dataset's name is looked up.
        old: The earlier release: a dataset's name, a file or a release's folder.
        new: The later one, given in the same way.
        all_changes: Whether to list changes to synonyms, comments and cross-references too.

    Returns:
        The changes, as a table and as release notes.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("new.ttl").write_text(
        ...     Path("microrna.ttl").read_text().replace('"cell death"', '"death of a cell"')
        ... )
        >>> changes = kg.diff(graph, "microrna.ttl", "new.ttl")
        >>> changes.table[["change", "term", "old", "new"]]
            change        term         old              new
        0  renamed  GO:0008219  cell death  death of a cell
    """
    with working("Comparing"), without_collection():
        found = compare(*(read_ontology(graph, source) for source in (old, new)))
    if all_changes:
        return found
    if hidden := found.counts["annotated"]:
        log.info("Synonyms or other annotations changed on %s: see --all.", counted(hidden, "term"))
    return without_annotations(found)


def compare(old: OntologyInput, new: OntologyInput) -> Diff:
    stated = list(old.triples), list(new.triples)
    before, after = map(Edition, stated)
    share_names(before, after, Prefixes(old.report.prefixes | new.report.prefixes))
    worded = changes(before, after)
    found = in_order([*worded, *AxiomDifference(*stated).changes(before, after, worded)])
    texts = (f"{row.old} {row.new}" for row in found if row.change not in _OF_TEXT)
    terms = {curie: after.prefixes.expand(curie) for curie in set(_ID.findall(" ".join(texts)))}
    labels = {curie: after.label(term) or before.label(term) for curie, term in terms.items()}
    names = _name(old.report), _name(new.report)
    if names[0] == names[1]:
        names = Path(old.report.file).name, Path(new.report.file).name
    return Diff(*names, found, labels)


def without_annotations(found: Diff) -> Diff:
    listed = [row for row in found.changes if row.change != "annotated"]
    return replace(found, changes=listed, unlisted=len(found.changes) - len(listed))


def _name(report: Report) -> str:
    """The date of a release, or else the name that it was given by."""
    dated = re.search(r"\d{4}-\d\d-\d\d", report.version)
    return dated[0] if dated else Path(report.file).name
