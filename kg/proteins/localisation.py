"""Terms from sequence features and tokens, by ridge regression; with it, a ProLoc stand-in.

ProLoc was never published. This uses the inputs that Xie et al. name: sorting signals, domains,
composition, pI and length.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.sequences.protein import Protein
from kg.formats.sequences.xrefs import DOMAIN_DATABASES
from kg.learning.metrics.scored_terms import best_of_each, keep, rows_of
from kg.proteins.sequence_features import COMPOSITION_FEATURES, sequence_features
from kg.proteins.vocabulary import Vocabulary

COMPARTMENTS = {
    "GO:0005634": "nucleus",
    "GO:0005829": "cytosol",
    "GO:0005576": "extracellular region",
    "GO:0005739": "mitochondrion",
    "GO:0005886": "plasma membrane",
    "GO:0005783": "endoplasmic reticulum",
    "GO:0009536": "plastid",
    "GO:0005794": "Golgi apparatus",
    "GO:0005773": "vacuole",
    "GO:0005777": "peroxisome",
}
MAX_LOCATIONS = 3
MAX_TOKENS, TOKEN_PROTEINS = 3000, 5
MAX_TRAINING = 60_000

_MIXTURES, _SIGNAL_WEIGHT = 400, 2.5
_TOKEN_PENALTY, _DENSE_PENALTY = 12.0, 30.0
_DOMAINS = tuple(f"{database}:" for database in DOMAIN_DATABASES.values())


@dataclass(frozen=True, eq=False)
class SequenceEncoder:
    """Standardised features, and random rectified mixtures that let a linear model bend."""

    centre: NDArray
    spread: NDArray
    mixing: NDArray

    @classmethod
    def fit(cls, features: NDArray) -> "SequenceEncoder":
        width = features.shape[1]
        mixing = np.random.default_rng(0).normal(size=(width + 1, _MIXTURES)) / np.sqrt(1.5 * width)
        mixing[COMPOSITION_FEATURES:] *= _SIGNAL_WEIGHT
        mixing[-1] *= _SIGNAL_WEIGHT
        spread = np.maximum(features.std(axis=0), np.float32(0.02))
        # A rare motif's deviation is tiny, and would make it drown all else.
        spread[np.isin(features, (0, 1)).all(axis=0)] = 0.25
        return cls(features.mean(axis=0), spread, mixing.astype(np.float32))

    def __call__(self, features: NDArray) -> NDArray:
        scaled = np.clip((features - self.centre) / self.spread, -5, 5)
        mixed = np.maximum(scaled @ self.mixing[:-1] + self.mixing[-1], 0)
        # The last column is the intercept, and large so that it is hardly penalised.
        return np.column_stack([scaled / 4, mixed / 4, np.full(len(scaled), 5, np.float32)])


@dataclass(frozen=True, eq=False)
class Ridge:
    """Two regressions of many terms at once: on dense features alone, and with tokens too."""

    alone: NDArray
    dense: NDArray
    tokens: NDArray

    @classmethod
    def fit(
        cls, dense: NDArray, tokens: sparse.csr_array, terms: sparse.csr_array, weights: NDArray
    ) -> "Ridge":
        from scipy.linalg import solve

        roots = np.sqrt(weights).astype(np.float32)
        scale = sparse.diags_array(roots)
        dense, tokens, terms = dense * roots[:, None], scale @ tokens, scale @ terms
        width, across = dense.shape[1], tokens.T @ dense
        gram = np.block([[dense.T @ dense, across.T], [across, (tokens.T @ tokens).toarray()]])
        penalties = np.repeat([_DENSE_PENALTY, _TOKEN_PENALTY], [width, tokens.shape[1]])
        gram = gram + np.diag(penalties)
        targets = np.vstack([(terms.T @ dense).T, (tokens.T @ terms).toarray()])
        alone = solve(gram[:width, :width], targets[:width], assume_a="pos").astype(np.float32)
        both = np.ascontiguousarray(solve(gram, targets, assume_a="pos"), np.float32)
        return cls(alone, both[:width], both[width:])

    def __call__(self, dense: NDArray, tokens: sparse.csr_array) -> tuple[NDArray, NDArray]:
        """The estimates without tokens and with them: the same for a row that has none."""
        alone = np.clip(dense @ self.alone, 0, 1)
        both = np.clip(dense @ self.dense + tokens @ self.tokens, 0, 1)
        return alone, np.where(np.diff(tokens.indptr)[:, None] > 0, both, alone)


@dataclass(frozen=True, eq=False)
class Localiser:
    encoder: SequenceEncoder
    domains: Vocabulary
    ridge: Ridge

    @classmethod
    def fit(cls, proteins: Sequence[Protein], locations: sparse.csr_array) -> "Localiser":
        """`locations` is proteins by compartments. Each protein should have one or more."""
        features = sequence_features([protein.sequence for protein in proteins])
        encoder, bags = SequenceEncoder.fit(features), _domains(proteins)
        domains = Vocabulary.of(bags, least=TOKEN_PROTEINS, most=MAX_TOKENS)
        # A protein found everywhere says little about each place.
        weights = 1 / np.maximum(np.diff(locations.indptr), 1)
        ridge = Ridge.fit(encoder(features), domains.matrix(bags), locations, weights)
        return cls(encoder, domains, ridge)

    def __call__(self, proteins: Sequence[Protein]) -> sparse.csr_array:
        """One to three compartments, with scores, for each sequence that starts with methionine."""
        features = sequence_features([protein.sequence for protein in proteins])
        _, scores = self.ridge(self.encoder(features), self.domains.matrix(_domains(proteins)))
        whole = np.array([protein.sequence.startswith("M") for protein in proteins])
        close = scores >= scores.max(axis=1, keepdims=True) / 2
        likely = sparse.csr_array(scores * close * whole[:, None])
        return keep(likely, best_of_each(rows_of(likely), likely.data, MAX_LOCATIONS))


def _domains(proteins: Sequence[Protein]) -> list[list[str]]:
    return [[xref for xref in protein.xrefs if xref.startswith(_DOMAINS)] for protein in proteins]
