"""Why the default predictor proposes a term, in counts that a curator can check."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import row_of
from kg.learning.metrics.scored_terms import keep, rows_of, values_at
from kg.prediction.cues import Cues, Strongest
from kg.prediction.features import Candidates
from kg.prediction.stacking import Model

_NAMED = 3
_SHARING = {"term": "with", "paper": "citing", "source": "with/from", "name": "named"}
_LINK_STRENGTH = 0.5
_DISTANT = "less similar genes have it"


class _Reason(NamedTuple):
    """For each pair, how strongly this speaks for it; and the sentences for some pairs."""

    strength: NDArray
    tell: Callable[[NDArray], list[str]]


def gene_name(matrix: AnnotationMatrix, gene: int) -> str:
    return matrix.symbols[gene] or matrix.genes[gene]


def _term_name(matrix: AnnotationMatrix, term: int) -> str:
    return f"{matrix.hierarchy.labels[term] or ''} ({matrix.hierarchy.terms[term]})".lstrip()


class Explainer:
    """Explains pairs of a block: the `chosen` ones of the candidates of these genes."""

    def __init__(
        self,
        model: Model,
        matrix: AnnotationMatrix,
        genes: NDArray,
        found: Candidates,
        chosen: NDArray,
    ) -> None:
        self._model, self._matrix, self._snapshot = model, matrix, model.snapshot
        self._genes, self._found, self._chosen = genes, found, chosen
        self._rows, self._terms = found.rows[chosen], found.terms[chosen]

    def sentences(self, cues: Mapping[str, Cues], most: int) -> list[str]:
        """Up to `most` reasons for each pair, the strongest first."""
        closest = self._found.closest
        filled = closest >= 0
        layout = np.ones(filled.sum(), "f"), closest[filled], np.cumsum([0, *filled.sum(axis=1)])
        similar = sparse.csr_array(layout, shape=(len(closest), len(self._matrix.genes)))
        reasons = [
            *(self._shared(kind, found) for kind, found in cues.items()),
            self._among(similar, "most similar genes"),
            self._among(self._snapshot.partners[self._genes], "with/from partners"),
            self._linked(),
        ]
        strengths = np.array([reason.strength for reason in reasons])
        told = np.full((most, len(self._rows)), "", object)
        for rank, choice in enumerate(np.argsort(-strengths, axis=0, kind="stable")[:most]):
            # A further reason must say more than that the term is common.
            least = self._snapshot.frequency[self._terms] if rank else 0
            for number, reason in enumerate(reasons):
                pairs = np.flatnonzero((choice == number) & (reason.strength > least))
                told[rank, pairs] = reason.tell(pairs)
        return ["; ".join(filter(None, parts)) or _DISTANT for parts in zip(*told, strict=True)]

    def _shared(self, kind: str, cues: Cues) -> _Reason:
        best = Strongest(*(part[self._chosen] for part in self._found.strongest[kind]))
        counts, sizes = cues.tally(best)
        others = sizes - self._snapshot.voters[self._genes[self._rows]]

        def name(cue: int) -> str:
            if kind == "term":
                return _term_name(self._matrix, self._snapshot.terms[cue])
            text = self._model.cue_names[kind][cue]
            return f"'{text}'" if kind == "name" else text

        def tell(pairs: NDArray) -> list[str]:
            used, which = np.unique(cues.places[best.cue[pairs]], return_inverse=True)
            ends = np.array([f"genes {_SHARING[kind]} {name(cue)} have it" for cue in used], object)
            parts = counts[pairs].tolist(), others[pairs].tolist(), ends[which]
            return [
                f"{count} of {size} other {end}" for count, size, end in zip(*parts, strict=True)
            ]

        return _Reason(best.share, tell)

    def _among(self, related: sparse.csr_array, who: str) -> _Reason:
        counts = (
            (related @ self._snapshot.propagated).toarray()[self._rows, self._terms].astype(int)
        )
        sizes = np.diff(related.indptr)[self._rows]

        def tell(pairs: NDArray) -> list[str]:
            witnesses = _those_with(
                related[self._rows[pairs]], self._snapshot.propagated, self._terms[pairs]
            )
            name = partial(gene_name, self._matrix)
            return [
                f"{count} of its {size} {who} have it ({', '.join(map(name, genes[:_NAMED]))}"
                f"{', ...' if count > _NAMED else ''})"
                for count, size, genes in zip(counts[pairs], sizes[pairs], witnesses, strict=True)
            ]

        return _Reason(counts / (sizes + 2), tell)

    def _linked(self) -> _Reason:
        own = self._snapshot.propagated[self._genes]
        reached = (own @ self._snapshot.reach).toarray()[self._rows, self._terms]

        def tell(pairs: NDArray) -> list[str]:
            sources = _those_with(own[self._rows[pairs]], self._snapshot.reach, self._terms[pairs])
            rarest = [min(terms, key=self._snapshot.frequency.__getitem__) for terms in sources]
            names = [_term_name(self._matrix, self._snapshot.terms[term]) for term in rarest]
            return [f"the ontology links its {name} to it or to a term below it" for name in names]

        return _Reason((reached > 0) * _LINK_STRENGTH, tell)


def _those_with(
    members: sparse.csr_array, has: sparse.csr_array, terms: NDArray
) -> list[list[int]]:
    """For each row of `members`, those of its columns whose row of `has` holds that row's term."""
    used, which = np.unique(members.indices, return_inverse=True)
    found = values_at(has[used], which, terms[rows_of(members)]) > 0
    members = keep(members, found)
    return [row_of(members, row).tolist() for row in range(members.shape[0])]
