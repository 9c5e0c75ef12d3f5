"""What GO Engine predicts of a protein by itself: from four kinds of text, and its localisation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.sequences.literature import Paper
from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import Hierarchy, binary
from kg.proteins.go_engine.error_scores import ErrorCurves, acceptable_terms
from kg.proteins.go_engine.word_odds import WordOdds, texts_of
from kg.proteins.localisation import COMPARTMENTS, MAX_TRAINING, Localiser
from kg.proteins.reference import Reference

LOCALISATION = "localisation"
FEWEST_LOCATED = 20


@dataclass(frozen=True, eq=False)
class TextPredictor:
    """A source has a model only if the reference had enough of it to measure its errors."""

    models: dict[str, WordOdds]
    bounds: dict[str, list[float]]
    localiser: Localiser | None
    errors: dict[str, ErrorCurves]

    @classmethod
    def fit(
        cls,
        reference: Reference,
        inputs: sparse.csr_array,
        rest: sparse.csr_array,
        held: NDArray,
        tested: Sequence[Protein],
    ) -> "TextPredictor":
        """Tune and measure on the held-out proteins, with `rest`; then fit on all of `inputs`.

        `tested` are those proteins without the links that their own annotations name.
        """
        hierarchy = reference.hierarchy
        acceptable = acceptable_terms(inputs[held], hierarchy)
        models, bounds, errors = {}, {}, {}
        for source, bags in texts_of(reference.proteins, reference.vocabularies.papers).items():
            if not any(texts := [bags[place] for place in held]):
                continue
            trial = WordOdds.fit(bags, rest)
            best = trial.tune(texts, acceptable, hierarchy.aspects)
            calls = trial.bounded(*best)(texts, hierarchy.aspects)
            errors[source] = ErrorCurves.fit(calls, acceptable, hierarchy)
            models[source], bounds[source] = WordOdds.fit(bags, inputs).bounded(*best), list(best)
        localiser = None
        if tested and (first := _fit_localiser(reference, rest)):
            errors[LOCALISATION] = ErrorCurves.fit(
                _locate(first, tested, hierarchy), acceptable, hierarchy
            )
            localiser = _fit_localiser(reference, inputs)
        return cls(models, bounds, localiser, errors)

    def scores(
        self, proteins: Sequence[Protein], papers: Mapping[str, Paper], hierarchy: Hierarchy
    ) -> dict[str, sparse.csr_array]:
        """For each source, proteins by terms: LOD scores, or the localiser's."""
        texts = texts_of(proteins, papers)
        made = {
            source: model(texts[source], hierarchy.aspects) for source, model in self.models.items()
        }
        if self.localiser:
            made[LOCALISATION] = _locate(self.localiser, proteins, hierarchy)
        return made

    def strengths(
        self, proteins: Sequence[Protein], papers: Mapping[str, Paper], hierarchy: Hierarchy
    ) -> dict[str, sparse.csr_array]:
        made = self.scores(proteins, papers, hierarchy)
        return {
            source: self.errors[source].strengths(calls, hierarchy)
            for source, calls in made.items()
        }


def _compartments(hierarchy: Hierarchy) -> NDArray:
    return np.array(
        [hierarchy.index[term] for term in COMPARTMENTS if term in hierarchy.index], np.int32
    )


def _fit_localiser(reference: Reference, inputs: sparse.csr_array) -> Localiser | None:
    locations = binary(
        inputs @ reference.hierarchy.ancestors[:, _compartments(reference.hierarchy)]
    )
    located = np.flatnonzero(np.diff(locations.indptr))
    if len(located) < FEWEST_LOCATED:
        return None
    located = located[:: 1 + len(located) // MAX_TRAINING]
    return Localiser.fit(reference.pick(located), locations[located])


def _locate(
    localiser: Localiser, proteins: Sequence[Protein], hierarchy: Hierarchy
) -> sparse.csr_array:
    found = localiser(proteins)
    terms = _compartments(hierarchy)[found.indices]
    return sparse.csr_array((found.data, terms, found.indptr), (len(proteins), len(hierarchy)))
