"""The files that a learner's predictions can be written as, without saving them."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from kg.errors import InputError
from kg.formats.annotations.gaf import LETTERS, write_gaf
from kg.formats.annotations.record import Annotation, taxon_number
from kg.formats.files import File, extension, write_text
from kg.formats.registry import writer_for
from kg.formats.tables.writer import TABLE_EXTENSIONS, cell_text, check_table_path, write_table
from kg.graph.annotations.go_rules import closed_to_inference, complex_terms
from kg.graph.ontology.hierarchy import Hierarchy
from kg.graph.review.sheets import protect_any_answers
from kg.learning.predictions import Predictions
from kg.progress import counted, log

if TYPE_CHECKING:
    import pandas as pd

    from kg.graph.knowledge_graph import KnowledgeGraph

FORMATS = ("table", "gaf", "cafa", "owl")
UNIDENTIFIED_TAXON = "32644"
CAFA_TERMS = 1500

# Gene finders' ids have colons too, as in chr1:100-400 and TRINITY_DN1_c0::g.1.
_CURIE = re.compile(r"([A-Za-z][A-Za-z_-]*):([^:/].*)")


def output_format(path: File, name: str | None = None) -> str:
    """One of `FORMATS`: the one named, or the one that the extension stands for.

    A path that cannot take predictions, as it has an odd extension or holds answers, is refused.
    """
    suffix = extension(path)
    if name is None:
        name = {".gaf": "gaf", ".cafa": "cafa"}.get(
            suffix, "table" if suffix in ("", *TABLE_EXTENSIONS) else "owl"
        )
    if name not in FORMATS:
        raise InputError(f"There is no format {name}. Use one of {', '.join(FORMATS)}.")
    protect_any_answers(path)
    if name == "table":
        check_table_path(path)
    if name == "owl":
        try:
            writer_for(path, "predictions")
        except InputError:
            usable = " ".join([*TABLE_EXTENSIONS, ".gaf", ".cafa", ".owl", ".ttl", ".ofn"])
            raise InputError(
                f"Predictions cannot be written as {path}. Use one of {usable}."
            ) from None
    return name


class _Discarded(Exception):
    """Ends an edit without committing it."""


class Product(NamedTuple):
    """What GAF says about a gene or a protein."""

    id: str
    symbol: str
    taxon: str
    name: str = ""
    type: str = "gene_product"


def unanswered(asked: Sequence[Product], ids: "pd.Series") -> list[Product]:
    answered = set(ids.unique())
    return [product for product in asked if product.id not in answered]


@dataclass(repr=False, eq=False, kw_only=True)
class WritablePredictions(Predictions):
    """What `predict` returns: predictions that can also be written to a file without saving them.

    Attributes:
        graph: The graph that they were made from, or None in a pickled copy.
        hierarchy: The ontology's terms and the relations that were followed.
        products: The genes or proteins that were asked about, each with its `id`, `symbol` and
            `taxon`.
        subsets: The ontology's subsets, in which GO marks the terms that a GAF must not use.
    """

    graph: "KnowledgeGraph | None"
    hierarchy: Hierarchy
    products: Sequence[Product]
    subsets: Mapping[str, Sequence[str]]

    _cafa_keywords: ClassVar[str] = "machine learning"

    def __getstate__(self) -> dict[str, Any]:
        """Results can go to another process, and an open store cannot."""
        return vars(self) | {"graph": None}

    @property
    def unanswered(self) -> list[str]:
        """The ids of the genes or proteins that were asked about and got no term."""
        return [product.id for product in unanswered(self.products, self._ids)]

    def write(self, path: File, format: str | None = None) -> None:
        """Write the predictions as a table, GAF 2.2, a CAFA submission or OWL.

        Args:
            path: The file to write.
            format: `"table"`, `"gaf"`, `"cafa"` or `"owl"`. By default, the extension decides.

        Raises:
            InputError: The format or the extension is not one for predictions.
            ConflictError: The file is a sheet in which someone has written answers or notes.

        Examples:
            >>> from pathlib import Path
            >>> kg.predict(graph, "TP53", method="itss", cutoff=1, limit=1).write("tp53.cafa")
            >>> print(*Path("tp53.cafa").read_text().split()[:2])
            AUTHOR Ontoloom
        """
        match output_format(path, format):
            case "table":
                write_table(self.table, path)
            case "gaf":
                self._write_gaf(path)
            case "cafa":
                self._write_cafa(path)
            case "owl":
                self._write_owl(path)

    @property
    def _ids(self) -> "pd.Series":
        return self.table["gene" if "gene" in self.table else "protein"]

    def _write_gaf(self, path: File) -> None:
        products, today = {product.id: product for product in self.products}, date.today()
        if unplaced := sum(not products[name].taxon for name in self._ids.unique()):
            many = counted(unplaced, str(self._ids.name))
            advice = " Give its number with --taxon." if self._ids.name == "protein" else ""
            log.warning(
                "A GAF names each row's species, so it says 'unidentified' for %s.%s", many, advice
            )
        reference = "Ontoloom:" + self.provenance.method.replace(" ", "-")

        def record(name: str, row: Any) -> Annotation:
            product, curie = products[name], _CURIE.fullmatch(name)
            database, accession = curie.groups() if curie else ("local", name)
            return Annotation(
                database,
                f"MGI:{accession}" if database == "MGI" else accession,
                product.symbol or accession,
                qualifier="involved_in" if row.aspect == "BP" else "",
                term=row.term,
                references=reference,
                evidence="IEA",
                with_from=_with_from(getattr(row, "with_from", "")),
                aspect=LETTERS.get(row.aspect, ""),
                name=product.name,
                type=product.type,
                taxon=f"taxon:{taxon_number(product.taxon) or UNIDENTIFIED_TAXON}",
                date=f"{today:%Y%m%d}",
                assigned_by="Ontoloom",
            )

        complexes, terms = complex_terms(self.hierarchy), self.table.term
        forbidden = terms.isin(closed_to_inference(self.subsets))
        # Rule 39: a complex is not part of a complex.
        forbidden |= self._ids.str.startswith("ComplexPortal:") & terms.isin(complexes)
        if forbidden.any():
            left_out = counted(int(forbidden.sum()), "prediction")
            log.info("Left out %s that GO's rules forbid in a GAF. A table has all.", left_out)
        comments = [f"Predictions of kg {self.provenance.method}, which no curator has reviewed."]
        comments += [f"{used.kind}: {used.release}" for used in self.provenance.inputs]
        settings = self.provenance.settings
        comments += [f"{name}: {cell_text(value)}" for name, value in settings.items()]
        write_gaf(
            map(record, self._ids[~forbidden], self.table[~forbidden].itertuples()),
            path,
            date=today.isoformat(),
            comments=comments,
            complexes=complexes,
        )

    def _write_cafa(self, path: File) -> None:
        table = self.table.assign(target=self._ids.str.removeprefix("UniProtKB:"))
        ranks = table.groupby("target").score.rank(method="first", ascending=False)
        table = table[(table.score >= 0.005) & (ranks <= CAFA_TERMS)]
        rows = zip(
            table.target.tolist(), table.term.tolist(), table.score.clip(0.01).tolist(), strict=True
        )
        with write_text(path) as stream:
            stream.write(f"AUTHOR Ontoloom\nMODEL 1\nKEYWORDS {self._cafa_keywords}.\n")
            stream.writelines(f"{target}\t{term}\t{score:.2f}\n" for target, term, score in rows)
            stream.write("END\n")

    def _write_owl(self, path: File) -> None:
        """The axioms pass the same shapes as saved ones, in an edit that is then dropped."""
        from kg.graph.exporting import export

        if self.graph is None:
            raise InputError(
                "A copy has no graph to check OWL in. Use graph.save and graph.export."
            )
        name = f"predictions-{os.urandom(4).hex()}"
        with suppress(_Discarded), self.graph.edit(f"check {name}") as change:
            change.save(self, name)
            export(change, name, path)
            raise _Discarded


def _with_from(sources: str) -> str:
    """GAF wants a database for each id, and some id for each IEA row."""
    ids = (source.replace(" ", "_") for source in sources.split("|") if source)
    return "|".join(name if ":" in name else f"local:{name}" for name in ids) or "Ontoloom:model"
