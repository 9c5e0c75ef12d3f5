"""The default ranker: logistic regression on wording, ancestors, links and genes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.curation.ledger.inheritance import NO, YES, Labels, is_open
from kg.curation.ranking.corpus import Corpus
from kg.curation.ranking.features import Features
from kg.curation.ranking.logistic import Vector, fit_dual, sigmoid
from kg.curation.ranking.ranker import Extras, Ranking, estimated_odds
from kg.curation.ranking.reading_order import reading_order
from kg.graph.ontology.hierarchy import binary, row_of

STRENGTH = 12.0
KEYWORD_SCALE, LINK_SCALE = 0.1, 0.3
LINK_PRIOR = 1.5
BALANCE = 0.7
# Unread terms stand in for labels that a new topic lacks: a few with a keyword in the name as
# weak yeses, and a spread of the rest as weak noes. Each group shares its weight.
KEYWORD_TERMS, KEYWORD_WEIGHT = 300, 6.0
BACKGROUND_TERMS, BACKGROUND_WEIGHT = 1500, 30.0
MOST_PRESUMED = 0.3
# A yes must hold for all below a term, so its odds mix its own with theirs.
OWN, MEAN_BELOW, OFFSET = 0.7, 0.4, -1.0
# So many unlikely terms below one halve its chance. Otherwise size alone would put roots first.
DOUBTFUL_BELOW = 40
# Exploring stays out of branches with this share of yeses.
KNOWN_BRANCH = 0.25


class GainRanker:
    """Ranks by the terms that reading one is expected to settle.

    `estimator` replaces the logistic regression, and sees words in place of their n-grams.
    `extras` are further features by name, each with a value for every term.
    """

    def __init__(
        self,
        corpus: Corpus,
        features: Features,
        keywords: Sequence[str] = (),
        *,
        estimator: Any = None,
        extras: Extras | None = None,
    ) -> None:
        self._corpus, self._features, self._estimator = corpus, features, estimator
        self._keywords, self._extras = list(keywords), dict(extras or {})
        self._mentions = corpus.mentions(keywords)
        self._named = corpus.named(keywords).any(axis=1)
        blocks = [features.ancestors, features.genes]
        self._context = sparse.hstack(blocks, format="csr", dtype=np.float32)
        parents = corpus.hierarchy.parents
        self._links = binary(sum(corpus.links.values(), sparse.csr_array(parents.shape)))
        self._lot = np.random.default_rng(0).random(len(corpus))

    def rank(self, answers: Labels, labels: Labels) -> Ranking:
        hierarchy = self._corpus.hierarchy
        yes, unsettled = (labels == YES).astype(np.float32), is_open(labels)
        odds, by_word, by_context = self._odds(answers, labels, yes)
        below = hierarchy.descendants
        sizes = below @ unsettled.astype(np.float32)
        mean = below @ (odds * unsettled) / np.maximum(sizes, 1)
        share = below @ yes / np.diff(below.indptr)
        chances = sigmoid(OWN * odds + MEAN_BELOW * mean + OFFSET)
        chances /= 1 + below @ (sigmoid(-odds) * unsettled) / DOUBTFUL_BELOW
        siblings = hierarchy.parents @ (yes @ hierarchy.parents)
        near = siblings + hierarchy.ancestors @ (share >= KNOWN_BRANCH)
        remote = share + near + self._links @ near + yes @ self._links == 0
        answered = int(np.count_nonzero(answers))
        first = partial(reading_order, hierarchy, chances, unsettled, remote, answered)
        why = partial(self._why, labels, by_word, by_context)
        return Ranking(chances * sizes, chances, first, why)

    def _examples(self, answers: Labels, labels: Labels) -> tuple[NDArray[np.bool_], Vector]:
        """Which terms count as a yes in training, and every term's weight."""
        hierarchy = self._corpus.hierarchy
        yes, no, unsettled = labels == YES, labels == NO, is_open(labels)
        weights = np.zeros(len(labels), np.float32)
        # A thousand terms that inherit from one answer are not a thousand opinions.
        family = hierarchy.ancestors @ ((answers == YES) * np.diff(hierarchy.descendants.indptr))
        weights[yes] = np.where(answers[yes] == YES, 1, family[yes] ** -0.5)
        weights[no] = 1
        if yes.any() and no.any():
            weights[yes] *= max(no.sum() / weights[yes].sum(), 1) ** BALANCE
        background = unsettled & (self._lot * len(labels) < BACKGROUND_TERMS)
        presumed = unsettled & self._named & (self._lot * self._named.sum() < KEYWORD_TERMS)
        for terms, total in (background, BACKGROUND_WEIGHT), (presumed, KEYWORD_WEIGHT):
            weights[terms] = min(total / max(terms.sum(), 1), MOST_PRESUMED)
        return yes | presumed, STRENGTH * weights

    def _odds(self, answers: Labels, labels: Labels, yes: Vector) -> tuple[Vector, Vector, Vector]:
        """Each term's own log odds, and the coefficients of words and of the context."""
        words, grams = self._features.words, self._features.grams
        targets, weights = self._examples(answers, labels)
        rows = np.flatnonzero(weights)
        columns = [
            np.ones(len(labels)),
            KEYWORD_SCALE * self._named,
            KEYWORD_SCALE * self._mentions.any(axis=1),
            *(LINK_SCALE * (link @ yes > 0) for link in self._corpus.links.values()),
            *self._extras.values(),
        ]
        flags = np.column_stack(columns).astype(np.float32)
        prior = LINK_PRIOR * np.minimum(self._links @ yes, 1)
        # Only the words of the examples matter until the model is applied.
        used = np.unique(words[rows].indices)
        their_words, their_grams = words[rows][:, used], grams[used]
        their_context, their_flags = self._context[rows], flags[rows]

        def kernel(dual: Vector) -> Vector:
            wording = their_words @ (their_grams @ (dual @ their_words @ their_grams))
            context = their_context @ (dual @ their_context)
            return wording + context + their_flags @ (dual @ their_flags)

        dual = fit_dual(kernel, targets[rows].astype(np.float32), weights[rows], prior[rows])
        by_word, by_context = grams @ (dual @ their_words @ their_grams), dual @ their_context
        odds = prior + words @ by_word + self._context @ by_context + flags @ (dual @ their_flags)
        labelled = np.flatnonzero(~is_open(labels))
        if self._estimator is not None and 0 < yes.sum() < len(labelled):
            blocks = [words, self._context, sparse.csr_array(flags)]
            table = sparse.hstack(blocks, format="csr", dtype=np.float32)
            theirs = estimated_odds(self._estimator, table, labelled, labels[labelled] == YES)
            # An expected gain needs odds on a known scale, so the estimator only sets the order.
            odds = np.sort(odds)[np.searchsorted(np.sort(theirs), theirs)]
        return odds, by_word, by_context

    def _why(self, labels: Labels, by_word: Vector, by_context: Vector, term: int) -> str:
        corpus, features = self._corpus, self._features
        names = corpus.hierarchy.labels
        reasons = []
        if found := [self._keywords[place] for place in np.flatnonzero(self._mentions[term])]:
            reasons.append("keywords: " + ", ".join(found))
        for relation, link in corpus.links.items():
            targets = [other for other in row_of(link, term) if labels[other] == YES]
            reasons += [f'{relation} "{names[other]}", a yes' for other in targets[:1]]
        if count := np.count_nonzero(labels[row_of(corpus.hierarchy.descendants, term)] == YES):
            reasons.append(f"{count:,} yes below it")
        if telling := _strongest(features.words, by_word, term, 3):
            reasons.append("wording: " + ", ".join(features.vocabulary[w] for w in telling))
        by_ancestor, by_gene = np.split(by_context, [len(corpus)])
        for other in set(_strongest(features.ancestors, by_ancestor, term, 1)) - {term}:
            reasons.append(f'near "{names[other]}"')
        if corpus.annotations and (genes := _strongest(features.genes, by_gene, term, 3)):
            symbols = corpus.annotations.symbols
            named = (symbols[gene] or corpus.annotations.genes[gene] for gene in genes)
            reasons.append("genes: " + ", ".join(dict.fromkeys(named)))
        reasons += [f"feature {name}" for name, values in self._extras.items() if values[term]]
        return "; ".join(reasons) or "no evidence for it; the best of what is left"


def _strongest(matrix: sparse.csr_array, weights: Vector, term: int, count: int) -> list[int]:
    """The columns that raise a term's odds most, if noticeably."""
    span = slice(matrix.indptr[term], matrix.indptr[term + 1])
    shares = matrix.data[span] * weights[matrix.indices[span]]
    order = np.argsort(-shares)[:count]
    return matrix.indices[span][order[shares[order] > 0.1]].tolist()
