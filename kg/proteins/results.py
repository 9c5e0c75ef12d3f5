"""Annotated proteins, with the alignments behind their terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from kg.formats.identifiers import gene_iri
from kg.formats.triples import Triple, literal
from kg.learning.prediction_output import WritablePredictions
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
