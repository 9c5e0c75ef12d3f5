"""The reference as evidence for proteins whose taxa rule out some of its terms.

A homolog in the nucleus tells nothing of a bacterium's protein, not even that it is in an
organelle. So an annotation is dropped before it is passed up to its term's ancestors.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import binary
from kg.learning.metrics.scored_terms import keep, rows_of
from kg.proteins.default.digest import Labels, ReferenceDigest


class Exclusions:
    """`forbidden` is a block's proteins by the hierarchy's terms. Results are by the digest's."""

    def __init__(self, digest: ReferenceDigest, forbidden: sparse.csr_array) -> None:
        self._digest, self._barred = digest, forbidden[:, digest.terms].astype(bool).toarray()

    def implied(self, owners: NDArray, direct: sparse.csr_array) -> sparse.csr_array:
        """Each row's terms that its owner, a protein, can have, and their ancestors."""
        return binary(keep(direct, ~self._is_barred(owners, direct)) @ self._digest.above)

    def votes(self, voters: sparse.csr_array, labels: Labels) -> sparse.csr_array:
        """Proteins by terms: the weight of the voters that have the term in a possible way."""
        owners, direct = rows_of(voters), labels.direct[voters.indices]
        affected = np.zeros(len(owners), bool)
        affected[rows_of(direct)[self._is_barred(owners, direct)]] = True
        pairs = np.flatnonzero(affected)
        weights = sparse.csr_array(
            (voters.data[pairs], (owners[pairs], np.arange(len(pairs)))),
            (voters.shape[0], len(pairs)),
        )
        reduced = weights @ self.implied(owners[pairs], direct[pairs])
        return keep(voters, ~affected) @ labels.terms + reduced

    def possible_shares(self, species: NDArray) -> NDArray:
        """Proteins by terms: the share of the annotations at or below a term that are possible.

        It discounts what was learnt from many proteins at once. `species` weighs the reference's
        species for each protein.
        """
        shares = np.ones(self._barred.shape, np.float32)
        bound = np.flatnonzero(self._barred.any(axis=1))
        barred, above = self._barred[bound], self._digest.above
        usage = species[bound] @ self._digest.usage
        lost = sparse.csr_array(usage * barred) @ above
        places = rows_of(lost), lost.indices
        shares[bound[places[0]], places[1]] = np.maximum(1 - lost.data / (usage @ above)[places], 0)
        shares[self._barred] = 0
        return shares

    def _is_barred(self, owners: NDArray, direct: sparse.csr_array) -> NDArray[np.bool_]:
        return self._barred[owners[rows_of(direct)], direct.indices]
