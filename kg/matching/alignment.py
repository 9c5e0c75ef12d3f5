"""The result of aligning two sources."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kg.errors import InputError
from kg.formats.files import File, extension
from kg.formats.mappings import oaei, sssom
from kg.formats.mappings.record import Mapping, to_triples
from kg.formats.registry import writer_for
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import TABLE_EXTENSIONS, write_table
from kg.formats.triples import Triple
from kg.graph.proposal import Provenance, ShownAsTable
from kg.matching.pair_files import OWL_EXTENSIONS

if TYPE_CHECKING:
    import pandas as pd

    from kg.matching.omit.method import LearntWeights

SSSOM_EXTENSIONS, _OAEI = ("", ".tsv"), ".rdf"
PLAIN_TABLES = [ending for ending in TABLE_EXTENSIONS if ending not in SSSOM_EXTENSIONS]


@dataclass(eq=False, repr=False)
class Alignment(ShownAsTable):
    """Proposed mappings, the most confident first.

    `shared` are the IRI terms that both sources declare, and `learning` has the weights of
    `method="omit"`.
    """

    mappings: Sequence[Mapping]
    metadata: dict[str, Any]
    provenance: Provenance
    conflicting: Sequence[Mapping] = ()
    shared: Sequence[str] = ()
    learning: "LearntWeights | None" = None
    kind: str = field(default="mappings", init=False)

    @property
    def rows(self) -> Rows:
        return sssom.tabulate(self.mappings, self.metadata["curie_map"])[0]

    @cached_property
    def table(self) -> "pd.DataFrame":
        return self.rows.frame()

    @property
    def removed(self) -> "Alignment":
        """What repair took away, with the reasons."""
        return Alignment(self.conflicting, self.metadata, self.provenance)

    def plot(self, path: File) -> None:
        """Draw the weights of `method="omit"` as they converge."""
        if not self.learning:
            raise InputError("Only the omit method learns weights that can be drawn.")
        self.learning.plot(path)

    def axioms(self, run: str) -> Iterable[Triple]:
        return to_triples((m._replace(run=run) for m in self.mappings), self.metadata, run)

    def write(self, path: File) -> None:
        """SSSOM for `.tsv`, the OAEI format for `.rdf`; otherwise OWL or a plain table."""
        write_mappings(self.mappings, self.metadata, path)


def check_mapping_path(path: File) -> None:
    usable = *SSSOM_EXTENSIONS, _OAEI, *OWL_EXTENSIONS, *PLAIN_TABLES
    if extension(path) not in usable:
        raise InputError(f"Cannot write mappings as {extension(path)}. Use{' '.join(usable)}.")


def write_mappings(mappings: Sequence[Mapping], metadata: dict[str, Any], path: File) -> None:
    check_mapping_path(path)
    report = Report(str(path), prefixes=dict(metadata.get("curie_map", {})))
    if extension(path) in SSSOM_EXTENSIONS:
        sssom.write_mappings(mappings, metadata, report.prefixes, path)
    elif extension(path) == _OAEI:
        oaei.write_mappings(mappings, metadata, path, report)
    elif extension(path) in OWL_EXTENSIONS:
        triples = to_triples(mappings, metadata, repr(mappings))
        writer_for(path, "mappings").write(triples, path, report)
    else:
        write_table(sssom.tabulate(mappings, report.prefixes)[0], path)
    report.tell()
