"""Why the default predictor proposes a term, in counts that a curator can check."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import binary, row_of
from kg.learning.metrics.scored_terms import keep, rows_of, values_at
from kg.prediction.cues import Cues, Strongest
from kg.prediction.evidence.borrowed import SUPPORTS, Lent
from kg.prediction.evidence.columns import ORTHOLOGUES
from kg.prediction.features import LINKED, SIMILAR, Candidates
from kg.prediction.stacking import Model

_NAMED = 3
_SHARING = {
    "term": "with", "paper": "citing", "source": "with/from", "name": "named", "domain": "with",
}  # fmt: skip
_LINK_STRENGTH = 0.5
# In the order of SUPPORTS. An orthologue's experiment goes before any count.
_LENT_STRENGTHS = (1, 0.6, 0.4, 0.4)
_LEAST_GAIN = 1.1
_MOST_ABOVE_SCORE = 0.3
_DIFFUSE = "no single piece of evidence stands out"


class _Reason(NamedTuple):
    """For each pair, how strongly this speaks for it; and the sentences for some pairs."""

    strength: NDArray
    tell: Callable[[NDArray], list[str]]


def gene_name(matrix: AnnotationMatrix, gene: int) -> str:
    return matrix.symbols[gene] or matrix.genes[gene]


def _term_name(matrix: AnnotationMatrix, term: int) -> str:
    return f"{matrix.hierarchy.labels[term] or ''} ({matrix.hierarchy.terms[term]})".lstrip()


class Explainer:
    """Explains the `chosen` ones of these genes' candidates.

    `scores` has the model's score for each candidate, and `listed` what the chosen are listed with.
    """

    def __init__(
        self,
        model: Model,
        matrix: AnnotationMatrix,
        genes: NDArray,
        found: Candidates,
        scores: NDArray,
        chosen: NDArray,
        listed: NDArray,
    ) -> None:
        self._model, self._matrix, self._snapshot = model, matrix, model.snapshot
        self._genes, self._found, self._chosen = genes, found, chosen
        self._rows, self._terms = found.rows[chosen], found.terms[chosen]
        self._scores, self._listed = scores[chosen], listed

    def sentences(self, cues: Mapping[str, Cues], most: int) -> list[str]:
        """Up to `most` reasons for each pair, the strongest first. Each has raised its score."""
        reasons = self._reasons(cues)
        kinds, strengths = list(reasons), np.array([r.strength for r in reasons.values()])
        told = np.full((most, len(self._rows)), "", object)
        given = np.zeros(len(self._rows), np.intp)
        common = self._snapshot.frequency[self._terms]
        for choice in np.argsort(-strengths, axis=0, kind="stable"):
            # A further reason must say more than that the term is common.
            least = np.where(given < most, common * (given > 0), np.inf)
            for number, kind in enumerate(kinds):
                pairs = np.flatnonzero((choice == number) & (strengths[number] > least))
                if len(pairs := pairs[self._raised(kind, pairs)]):
                    told[given[pairs], pairs] = reasons[kind].tell(pairs)
                    given[pairs] += 1
        return ["; ".join(filter(None, parts)) or _DIFFUSE for parts in zip(*told, strict=True)]

    def _reasons(self, cues: Mapping[str, Cues]) -> dict[str, _Reason]:
        closest, snapshot = self._found.closest, self._snapshot
        filled = closest >= 0
        layout = np.ones(filled.sum(), "f"), closest[filled], np.cumsum([0, *filled.sum(axis=1)])
        similar = sparse.csr_array(layout, shape=(len(closest), len(self._matrix.genes)))
        reasons = {kind: self._shared(kind, found) for kind, found in cues.items()}
        reasons[SIMILAR] = self._among(similar, "most similar genes")
        reasons["partner"] = self._among(snapshot.partners[self._genes], "with/from partners")
        reasons[LINKED] = self._linked()
        for kind, network in snapshot.networks.items():
            reasons[kind] = self._among(binary(network[self._genes]), kind)
        if snapshot.lent is not None:
            reasons[ORTHOLOGUES] = self._lent(snapshot.lent)
        return reasons

    def _raised(self, kind: str, pairs: NDArray) -> NDArray[np.bool_]:
        """Whether each pair would score clearly less if this kind of evidence said nothing."""
        features, silent = self._found.features[self._chosen[pairs]], self._found.silent[kind]
        features[:, list(silent)] = list(silent.values())
        lacking = self._model.scores(features, self._found.rough)
        return _odds(self._scores[pairs]) > _LEAST_GAIN * _odds(lacking)

    def _oversells(self, pairs: NDArray, counts: NDArray, sizes: NDArray) -> NDArray[np.bool_]:
        """Counts such as 16 of 16 would be read as the chance, so they must be near the score."""
        return counts > sizes * (self._listed[pairs] + _MOST_ABOVE_SCORE)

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
            groups = np.array([f"genes {_SHARING[kind]} {name(cue)}" for cue in used], object)
            modest = self._oversells(pairs, counts[pairs], others[pairs])
            parts = counts[pairs].tolist(), others[pairs].tolist(), groups[which], modest.tolist()
            return [
                f"it is seen in other {who}" if hint else f"{count} of {size} other {who} have it"
                for count, size, who, hint in zip(*parts, strict=True)
            ]

        if kind != "name":
            return _Reason(best.share, tell)
        # Words such as "chain" or "nuclear" go with common terms by chance.
        return _Reason(best.share * self._snapshot.is_rare[self._terms], tell)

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
            modest = self._oversells(pairs, counts[pairs], sizes[pairs])
            parts = counts[pairs].tolist(), sizes[pairs].tolist(), witnesses, modest.tolist()
            return [
                (f"it is seen in its {who}" if hint else f"{count} of its {size} {who} have it")
                + f" ({', '.join(map(name, genes[:_NAMED]))}{', ...' if count > _NAMED else ''})"
                for count, size, genes, hint in zip(*parts, strict=True)
            ]

        return _Reason(counts / (sizes + 2), tell)

    def _lent(self, lent: Lent) -> _Reason:
        links, supports = lent.links[self._genes], lent.terms[: len(SUPPORTS)]
        has = np.array(
            [values_at(links @ terms, self._rows, self._terms) > 0 for terms in supports]
        )
        best = has.argmax(axis=0)

        def tell(pairs: NDArray) -> list[str]:
            told = np.empty(len(pairs), object)
            for support, how in enumerate(SUPPORTS):
                some = pairs[among := best[pairs] == support]
                witnesses = _those_with(
                    links[self._rows[some]], supports[support], self._terms[some]
                )
                told[among] = [
                    f"its {' and '.join(lent.names[n] for n in names[:_NAMED])} "
                    f"{'have' if names[1:] else 'has'} it{how}"
                    for names in witnesses
                ]
            return told.tolist()

        return _Reason(has.any(axis=0) * np.array(_LENT_STRENGTHS)[best], tell)

    def _linked(self) -> _Reason:
        own = self._snapshot.propagated[self._genes]
        reached = (own @ self._snapshot.reach).toarray()[self._rows, self._terms]

        def tell(pairs: NDArray) -> list[str]:
            sources = _those_with(own[self._rows[pairs]], self._snapshot.reach, self._terms[pairs])
            rarest = [min(terms, key=self._snapshot.frequency.__getitem__) for terms in sources]
            names = [_term_name(self._matrix, self._snapshot.terms[term]) for term in rarest]
            return [f"the ontology links its {name} to it or to a term below it" for name in names]

        return _Reason((reached > 0) * _LINK_STRENGTH, tell)


def _odds(chances: NDArray) -> NDArray:
    return chances / (1 - chances + 1e-9)


def _those_with(
    members: sparse.csr_array, has: sparse.csr_array, terms: NDArray
) -> list[list[int]]:
    """For each row of `members`, those of its columns whose row of `has` holds that row's term."""
    used, which = np.unique(members.indices, return_inverse=True)
    found = values_at(has[used], which, terms[rows_of(members)]) > 0
    members = keep(members, found)
    return [row_of(members, row).tolist() for row in range(members.shape[0])]
