"""The cross-validation of Tao et al. (2007): is each link of a test gene found with it hidden?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.learning.blocks import nearest, run_blocks
from kg.learning.metrics.scored_terms import keep, rows_of, score_matrix, values_at, without
from kg.prediction.itss import vote_shares
from kg.prediction.snapshot import only_rows
from kg.similarity.reciprocal import ReciprocalPairs
from kg.similarity.terms import TermSimilarity

_SIGNATURE_BITS = 40


class Fold(NamedTuple):
    """`hides[s, t]` says that a test gene's term `s` is hidden while `t` is asked about."""

    number: int
    tested: sparse.csr_array
    training: sparse.csr_array
    hides: sparse.csr_array
    terms: NDArray[np.bool_]


# Scores for a fold's test genes, one matrix for each variant of a method.
Scorer = Callable[[Fold], Sequence[sparse.csr_array]]


@dataclass(frozen=True, eq=False)
class Trial:
    """The annotations that take part, each gene's fold, and the genes and terms that are tested."""

    direct: sparse.csr_array
    folds: NDArray
    genes: NDArray[np.bool_]
    terms: NDArray[np.bool_]
    hides: sparse.csr_array

    @classmethod
    def plan(
        cls,
        direct: sparse.csr_array,
        hierarchy: Hierarchy,
        *,
        folds: int = 10,
        min_genes: int = 3,
        hide_relatives: bool = False,
        sample_genes: int | None = None,
        sample_terms: int | None = None,
        seed: int = 0,
    ) -> "Trial":
        """Terms with `min_genes` genes take part, and genes with two such terms."""
        if folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
        if min(min_genes, *(1 if n is None else n for n in (sample_genes, sample_terms))) < 1:
            raise InputError("The numbers of genes and terms must be at least 1.")
        common = np.bincount(direct.indices, minlength=len(hierarchy)) >= min_genes
        direct = keep(direct, common[direct.indices])
        direct = only_rows(direct, np.diff(direct.indptr) >= 2)
        genes, used = np.flatnonzero(np.diff(direct.indptr)), np.unique(direct.indices)
        if len(genes) < folds:
            raise InputError(
                f"Only {len(genes)} genes have two terms that {min_genes} genes share, too few "
                f"for {folds} folds. Ask for fewer folds, or for fewer genes a term."
            )
        random = np.random.default_rng(seed)
        genes, terms = random.permutation(genes), random.permutation(used)[:sample_terms]
        fold_of = np.full(direct.shape[0], -1)
        fold_of[genes] = np.arange(len(genes)) % folds
        hides = ones(terms, terms, hierarchy.ancestors.shape)
        if hide_relatives:
            related = binary((hierarchy.ancestors + hierarchy.descendants) @ hides)
            hides = only_rows(related, common)
        tested = np.isin(np.arange(direct.shape[0]), genes[:sample_genes])
        return cls(direct, fold_of, tested, np.isin(np.arange(len(hierarchy)), terms), hides)

    @property
    def truth(self) -> sparse.csr_array:
        return only_rows(keep(self.direct, self.terms[self.direct.indices]), self.genes)

    def shuffled(self, seed: int) -> "Trial":
        return replace(self, direct=shuffled(self.direct, seed))

    def run(self, scorer: Scorer, name: str) -> list[sparse.csr_array]:
        """Gene by term, for each of the scorer's variants."""
        numbers = np.unique(self.folds[self.genes]).tolist()
        parts = run_blocks(partial(self._fold, scorer), numbers, f"Cross-validating {name}")
        return [sum(variant[1:], variant[0]) for variant in zip(*parts, strict=True)]

    def _fold(self, scorer: Scorer, number: int) -> list[sparse.csr_array]:
        tested = np.flatnonzero(self.genes & (self.folds == number))
        training = self.direct[np.flatnonzero((self.folds != number) & (self.folds >= 0))]
        fold = Fold(number, self.direct[tested], training, self.hides, self.terms)
        return [
            score_matrix(tested[rows_of(scores)], scores.indices, scores.data, self.direct.shape)
            for scores in scorer(fold)
        ]


def shuffled(direct: sparse.csr_array, seed: int) -> sparse.csr_array:
    """The paper's random data: each term keeps its number of genes, but gets random ones."""
    random, genes = np.random.default_rng(seed), np.flatnonzero(np.diff(direct.indptr))
    terms, counts = np.unique(direct.indices, return_counts=True)
    drawn = [random.choice(genes, count, replace=False) for count in counts]
    return ones(np.concatenate(drawn), np.repeat(terms, counts), direct.shape)


def random_neighbours(queries: int, references: int, k: int, seed: int) -> NDArray:
    """The paper's random algorithm: the best `k` by random similarities are `k` random genes."""
    random, places = np.random.default_rng(seed), np.full((queries, k), -1)
    for row in places:
        row[:references] = random.choice(references, min(k, references), replace=False)
    return places


def itss_scores(
    similarity: TermSimilarity, threshold: float, ks: Sequence[int], fold: Fold
) -> list[sparse.csr_array]:
    """Votes for each `k`. Neighbours are found again for each way of hiding a gene's terms."""
    queries, owners, asked = _hidden_queries(fold)
    found = nearest(ReciprocalPairs(similarity, queries, fold.training, threshold), max(ks))
    scores = []
    for k in ks:
        votes = vote_shares(found.places[:, :k], fold.training)
        query = rows_of(votes)
        gene = owners[query]
        special = values_at(asked, gene, votes.indices)
        meant = (np.where(special > 0, special, gene) == query) & fold.terms[votes.indices]
        places = gene[meant], votes.indices[meant]
        scores.append(score_matrix(*places, votes.data[meant], fold.tested.shape))
    return scores


def random_scores(k: int, seed: int, fold: Fold) -> list[sparse.csr_array]:
    sizes = fold.tested.shape[0], fold.training.shape[0]
    votes = vote_shares(random_neighbours(*sizes, k, seed + fold.number), fold.training)
    return [keep(votes, fold.terms[votes.indices])]


def _hidden_queries(fold: Fold) -> tuple[sparse.csr_array, NDArray, sparse.csr_array]:
    """Each test gene whole, and then once for each distinct set of its terms that gets hidden.

    Also the gene behind each query, and gene by term the query to use where not the whole gene.
    """
    tested, count = fold.tested, fold.tested.shape[0]
    # A set is told from the others by the sum of its terms' random marks.
    marks = np.random.default_rng(0).integers(1, 1 << _SIGNATURE_BITS, tested.shape[1])
    marked = sparse.csr_array((marks[tested.indices], tested.indices, tested.indptr), tested.shape)
    sums = marked @ fold.hides.astype(np.int64)
    sums.sort_indices()
    genes = rows_of(sums)
    keys = genes << _SIGNATURE_BITS | sums.data % (1 << _SIGNATURE_BITS)
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    reduced = without(tested[genes[first]], fold.hides.T.tocsr()[sums.indices[first]])
    asked = sparse.csr_array((which + count, sums.indices, sums.indptr), tested.shape)
    queries = binary(sparse.vstack([tested, reduced]))
    return queries, np.concatenate([np.arange(count), genes[first]]), asked
