"""Annotated proteins, and the files that they can be written as."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from kg.errors import InputError
from kg.formats.annotation import Annotation, taxon_number
from kg.formats.files import File, extension, write_text
from kg.formats.gaf import COMPLEX, LETTERS, write_gaf
from kg.formats.identifiers import gene_iri
from kg.formats.protein import Protein
from kg.formats.registry import writer_for
from kg.formats.table_output import TABLE_EXTENSIONS, cell_text, check_table_path, write_table
from kg.formats.triples import Triple, literal
from kg.graph.hierarchy import Hierarchy, row_of
from kg.graph.predictions import Predictions
from kg.progress import counted, log
from kg.vocab import OL, RDF

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph

FORMATS = ("table", "gaf", "cafa", "owl")
UNIDENTIFIED_TAXON = "32644"
CAFA_TERMS = 1500

# Gene finders' ids have colons too, as in chr1:100-400 and TRINITY_DN1_c0::g.1.
_CURIE = re.compile(r"([A-Za-z][A-Za-z_-]*):([^:/].*)")


def output_format(path: File, name: str | None = None) -> str:
    """One of `FORMATS`: the one named, or the one that the extension stands for."""
    suffix = extension(path)
    if name is None:
        name = {".gaf": "gaf", ".cafa": "cafa"}.get(
            suffix, "table" if suffix in ("", *TABLE_EXTENSIONS) else "owl"
        )
    if name not in FORMATS:
        raise InputError(f"There is no format {name}. Use one of {', '.join(FORMATS)}.")
    if name == "table":
        check_table_path(path)
    if name == "owl":
        try:
            writer_for(path, "predictions")
        except InputError:
            usable = " ".join([*TABLE_EXTENSIONS, ".gaf", ".cafa", ".owl", ".ttl", ".ofn"])
            raise InputError(
                f"Annotations cannot be written as {path}. Use one of {usable}."
            ) from None
    return name


class _Rehearsed(Exception):
    """Ends an edit without committing it."""


@dataclass(repr=False, eq=False, kw_only=True)
class ProteinAnnotations(Predictions):
    """`hits` has the alignments that the table's evidence names. Saving keeps them too."""

    graph: "KnowledgeGraph"
    hierarchy: Hierarchy
    proteins: Sequence[Protein]
    hits: pd.DataFrame

    @cached_property
    def _hits(self) -> dict[tuple[str, str], Any]:
        return {(hit.protein, hit.homolog): hit for hit in self.hits.itertuples()}

    def support(self, axiom: str, row: Mapping[Any, Any]) -> Iterator[Triple]:
        if hit := self._hits.get((row["protein"], row["with_from"].partition("|")[0])):
            node = f"{axiom}hit"
            yield axiom, OL.hit, node
            yield node, RDF.type, OL.SequenceHit
            yield node, OL.homolog, gene_iri(hit.homolog)
            yield node, OL.percentIdentity, literal(float(hit.identity))
            yield node, OL.evalue, literal(float(hit.evalue))
            yield node, OL.bitScore, literal(float(hit.bits))

    def write(self, path: File, format: str | None = None) -> None:
        """Write a table, GAF 2.2, a CAFA submission or OWL, as the extension or `format` says."""
        match output_format(path, format):
            case "table":
                write_table(self.table, path)
            case "gaf":
                self._write_gaf(path)
            case "cafa":
                self._write_cafa(path)
            case "owl":
                self._write_owl(path)

    def _write_gaf(self, path: File) -> None:
        proteins, today = {protein.id: protein for protein in self.proteins}, date.today()
        if unplaced := sum(not proteins[name].taxon for name in self.table.protein.unique()):
            log.warning("The taxon of %s is unknown. Give --taxon.", counted(unplaced, "protein"))
        reference = "Ontoloom:" + self.provenance.method.replace(" ", "-")

        def record(row: Any) -> Annotation:
            protein = proteins[row.protein]
            curie = _CURIE.fullmatch(protein.id)
            database, accession = curie.groups() if curie else ("local", protein.id)
            return Annotation(
                database,
                f"MGI:{accession}" if database == "MGI" else accession,
                protein.symbol or accession,
                qualifier="involved_in" if row.aspect == "BP" else "",
                term=row.term,
                references=reference,
                evidence="IEA",
                with_from=_with_from(row.with_from),
                aspect=LETTERS.get(row.aspect, ""),
                name=protein.description,
                type="protein",
                taxon=f"taxon:{taxon_number(protein.taxon) or UNIDENTIFIED_TAXON}",
                date=f"{today:%Y%m%d}",
                assigned_by="Ontoloom",
            )

        hierarchy = self.hierarchy
        below = (row_of(hierarchy.descendants, place) for place in hierarchy.live(COMPLEX))
        comments = [f"{used.kind}: {used.release}" for used in self.provenance.inputs]
        settings = self.provenance.settings
        comments += [f"{name}: {cell_text(value)}" for name, value in settings.items()]
        write_gaf(
            map(record, self.table.itertuples()),
            path,
            date=today.isoformat(),
            comments=comments,
            complexes={hierarchy.terms[place] for places in below for place in places},
        )

    def _write_cafa(self, path: File) -> None:
        table = self.table[self.table.score >= 0.005]
        table = table[
            table.groupby("protein").score.rank(method="first", ascending=False) <= CAFA_TERMS
        ]
        targets = table.protein.str.removeprefix("UniProtKB:")
        rows = zip(
            targets.tolist(), table.term.tolist(), table.score.clip(0.01).tolist(), strict=True
        )
        with write_text(path) as stream:
            stream.write(
                "AUTHOR Ontoloom\nMODEL 1\nKEYWORDS sequence alignment, machine learning.\n"
            )
            stream.writelines(f"{target}\t{term}\t{score:.2f}\n" for target, term, score in rows)
            stream.write("END\n")

    def _write_owl(self, path: File) -> None:
        """The axioms pass the same shapes as saved ones, in an edit that is then dropped."""
        from kg.graph.exporting import export

        name = f"annotations-{os.urandom(4).hex()}"
        with suppress(_Rehearsed), self.graph.edit(f"check {name}") as change:
            change.save(self, name)
            export(change, name, path)
            raise _Rehearsed


def _with_from(sources: str) -> str:
    """GAF wants a database for each id, and some id for each IEA row."""
    ids = (source.replace(" ", "_") for source in sources.split("|") if source)
    return "|".join(name if ":" in name else f"local:{name}" for name in ids) or "Ontoloom:model"
