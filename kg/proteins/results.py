"""Annotated proteins, with the alignments behind their terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from kg.formats.files import File
from kg.formats.identifiers import gene_iri
from kg.formats.triples import Triple, literal
from kg.learning.prediction_output import WritablePredictions
from kg.progress import counted, log
from kg.proteins.default.explanations import UNSUPPORTED
from kg.proteins.go_engine.text import LOCALISATION
from kg.vocab import OL, RDF


@dataclass(repr=False, eq=False, kw_only=True)
class ProteinAnnotations(WritablePredictions):
    """What `annotate` returns: predictions for proteins, and the alignments behind them.

    Attributes:
        table: The columns `protein term label aspect score evidence with_from`. GO Engine adds
            `level`, and a short list adds `run`.
        hits: The alignments that the evidence names, as `protein homolog identity bits evalue`.
            Saving keeps them too.
    """

    hits: pd.DataFrame

    _cafa_keywords = "sequence alignment, machine learning"

    def _write_gaf(self, path: File) -> None:
        """A GAF has no scores, so its readers would take a guess for a finding."""
        guessed = self.table.evidence.isin([*UNSUPPORTED, LOCALISATION])
        if guessed.any():
            left_out = counted(int(guessed.sum()), "prediction")
            log.info("Left out %s by composition or frequency alone. A table has all.", left_out)
        WritablePredictions._write_gaf(replace(self, table=self.table[~guessed]), path)

    @cached_property
    def _hits(self) -> dict[tuple[str, str], Any]:
        return {(hit.protein, hit.homolog): hit for hit in self.hits.itertuples()}

    def _support(self, axiom: str, row: Mapping[Any, Any]) -> Iterator[Triple]:
        if hit := self._hits.get((row["protein"], row["with_from"].partition("|")[0])):
            node = f"{axiom}hit"
            yield axiom, OL.hit, node
            yield node, RDF.type, OL.SequenceHit
            yield node, OL.homolog, gene_iri(hit.homolog)
            yield node, OL.percentIdentity, literal(float(hit.identity))
            yield node, OL.evalue, literal(float(hit.evalue))
            yield node, OL.bitScore, literal(float(hit.bits))
