"""Predicted annotations, as every learner proposes them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kg.formats.identifiers import Prefixes, gene_iri
from kg.formats.triples import Triple, annotated, literal, text
from kg.graph.proposal import Provenance, ShownAsTable
from kg.graph.reader import prefixes_of
from kg.vocab import OBO, OL, OWL, PROV, RDF, RDFS

if TYPE_CHECKING:
    import pandas as pd

AUTOMATIC_ASSERTION = "ECO:0000501"

RELATIONS = {
    "BP": (OBO.RO_0002331, "involved in"),
    "MF": (OBO.RO_0002327, "enables"),
    "CC": (OBO.RO_0001025, "located in"),
    "": (OBO.RO_0002610, "correlated with"),
}


@dataclass(repr=False, eq=False)
class Predictions(ShownAsTable):
    """Predicted annotations, which `KnowledgeGraph.save` keeps as OWL axioms.

    Attributes:
        table: The columns `gene` (or `protein`), `term label aspect score evidence`. Two more are
            saved if present: `eco`, in place of the result's own, and `with_from`, the CURIEs
            behind a row separated by `|`.
        provenance: The method, the datasets that it read, and its settings.
        eco: The term of the Evidence and Conclusion Ontology that the predictions are saved with.
    """

    table: "pd.DataFrame"
    provenance: Provenance
    eco: str = AUTOMATIC_ASSERTION

    @property
    def kind(self) -> str:
        """The kind of dataset that saving them makes."""
        return "predictions"

    def axioms(self, run: str) -> Iterator[Triple]:
        """Give the predictions as OWL, which is what `KnowledgeGraph.save` stores.

        Each is `gene rdfs:subClassOf (relation some term)`, never the direct gene-to-term triple.

        Args:
            run: The IRI of the activity that made them, in angle brackets.

        Yields:
            Triples, whose terms are written as in N-Triples.

        Examples:
            >>> calls = kg.predict(graph, "TP53", method="itss", cutoff=1, limit=1)
            >>> triples = calls.axioms("<https://example.org/run>")
            >>> [term for _, link, term in triples if link.endswith("someValuesFrom>")][0]
            '<http://purl.obolibrary.org/obo/GO_0003713>'
        """
        prefixes = Prefixes(prefixes_of(self.provenance.inputs))
        declared: set[Triple] = set()
        for number, row in enumerate(self.table.to_dict("records")):
            gene, term = gene_iri(row.get("gene") or row["protein"]), prefixes.expand(row["term"])
            relation, name = RELATIONS.get(row["aspect"], RELATIONS[""])
            declarations = [(gene, RDF.type, OWL.Class), (term, RDF.type, OWL.Class)]
            declarations += [
                (relation, RDF.type, OWL.ObjectProperty),
                (relation, RDFS.label, text(name)),
            ]
            if row["label"] and isinstance(row["label"], str):
                declarations.append((term, RDFS.label, text(row["label"])))
            yield from (triple for triple in declarations if triple not in declared)
            declared.update(declarations)

            restriction, axiom = f"_:restriction{number}", f"_:prediction{number}"
            yield restriction, RDF.type, OWL.Restriction
            yield restriction, OWL.onProperty, relation
            yield restriction, OWL.someValuesFrom, term
            notes = [
                (OL.score, literal(float(f"{row['score']:.6g}"))),
                (OL.eco, prefixes.expand(row.get("eco") or self.eco)),
                (PROV.wasGeneratedBy, run),
            ]
            for column, predicate in (("evidence", OL.explanation), ("with_from", OL.withFrom)):
                if row.get(column) and isinstance(row[column], str):
                    notes.append((predicate, text(row[column])))
            yield from annotated((gene, RDFS.subClassOf, restriction), axiom, notes)
            yield from self._support(axiom, row)

    def _support(self, axiom: str, row: Mapping[Any, Any]) -> Iterator[Triple]:
        """More triples about one prediction, for a learner that has them."""
        return iter(())
