"""The default method: a network weighs homology, text, domains, localisation and species priors.

It learns how to weigh them from the reference's own history: the proteins that were studied last
are annotated from what was known before, so no protein ever sees itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import binary, ones
from kg.learning.blocks import run_blocks
from kg.learning.calibration import Calibration
from kg.learning.listing import LOWEST_SCORE, Listing
from kg.learning.metrics.scored_terms import keep, propagate, roots, score_matrix, values_at
from kg.learning.network import Network
from kg.progress import track, working
from kg.proteins.default.digest import ReferenceDigest, digest_of
from kg.proteins.default.explanations import UNSUPPORTED, explain, movers
from kg.proteins.default.signals import BLOCK, Candidates, Signals
from kg.proteins.reference import Kind, Reference, Vocabularies
from kg.proteins.search.hits import Finder, hits_of

HELD_OUT_SHARE = 0.2
# A signal that fewer held-out proteins have cannot be weighed.
FEWEST_EXAMPLES = 20
BLOCKS_A_TASK = 16
# One network's scores depend on its random start. The mean of a few is steadier, and better.
NETWORKS = 3

# The network and the fixed blend weigh the same at this many held-out proteins.
EQUAL_WEIGHT_AT = 300

# How far links are believed where too few held-out proteins have any.
_UNWEIGHED = {"translated": 0.5, "rule xref any": 0.3}
_MARK = 1e-6
_PLENTY = 200_000


@dataclass(frozen=True, eq=False)
class Combiner:
    """`learnt` tells which features varied in training. The others are set to zero."""

    networks: tuple[Network, ...]
    calibration: Calibration
    learnt: NDArray
    examples: int

    def __call__(self, candidates: Candidates) -> NDArray:
        names, features = candidates.features()
        features[:, ~self.learnt] = 0
        scores = self.calibration(
            _log_odds(self.networks, features, candidates.blend, self.examples)
        )
        for name, trust in _UNWEIGHED.items():
            if not self.learnt[names.index(name)]:
                scores = np.maximum(scores, trust * np.minimum(candidates.shares[name], 1))
        return scores


@dataclass(frozen=True, eq=False)
class DefaultMethod:
    """Without a `combiner`, the reference was too small to learn from, and the blend is used."""

    digest: ReferenceDigest
    combiner: Combiner | None
    ids: list[str]
    titles: list[str]
    trusted: str

    @classmethod
    def fit(cls, reference: Reference, find: Finder, examples: int) -> "DefaultMethod":
        """`examples` is the most reference proteins to search with."""
        trusted = reference.trusted_kind()
        held, past = reference.roll_back(trusted, examples, HELD_OUT_SHARE)
        combiner = None
        if len(held) >= FEWEST_EXAMPLES and len(past.annotated(trusted)):
            hits = find([p.sequence for p in reference.pick(held)], reference.sequences)
            combiner = _fit_combiner(reference, past, held, hits, trusted)
        with working("Learning from the reference"):
            digest = digest_of(reference, trusted)
        ids, titles = [p.id for p in reference.proteins], [p.title for p in reference.proteins]
        return cls(digest, combiner, ids, titles, trusted.name.lower())

    def settings(self) -> dict[str, object]:
        examples = self.combiner.examples if self.combiner else 0
        return {"calibrated_on": examples, "answers": self.trusted}

    def annotate(
        self,
        proteins: Sequence[Protein],
        hits: pd.DataFrame,
        vocabularies: Vocabularies,
        listing: Listing,
    ) -> pd.DataFrame:
        # Whole blocks, so that the number of workers changes no score.
        size = BLOCK * min(ceil(len(proteins) / BLOCK / effective_n_jobs(None) / 2), BLOCKS_A_TASK)
        spans = [(at, at + size) for at in range(0, len(proteins), size)]
        tasks = [(a, proteins[a:b], hits_of(hits, a, b)) for a, b in spans]
        parts = run_blocks(
            partial(self._annotate_task, vocabularies, listing), tasks, "Scoring terms"
        )
        return pd.concat(list(parts), ignore_index=True)

    def _annotate_task(
        self,
        vocabularies: Vocabularies,
        listing: Listing,
        task: tuple[int, Sequence[Protein], pd.DataFrame],
    ) -> pd.DataFrame:
        offset, proteins, hits = task
        parts = []
        for at in range(0, len(proteins), BLOCK):
            block = proteins[at : at + BLOCK]
            queries = offset + at + np.arange(len(block))
            signals = Signals(
                self.digest,
                listing.hierarchy,
                vocabularies,
                block,
                hits_of(hits, at, at + BLOCK),
                listing.ruled_out(queries),
            )
            calls = self._calls(signals, queries, vocabularies, listing)
            calls = calls if listing.limit is None else shortlist(calls, listing)
            parts.append(calls.assign(query=calls["query"] + offset + at))
        return pd.concat(parts, ignore_index=True)

    def _score(self, candidates: Candidates) -> NDArray:
        return self.combiner(candidates) if self.combiner else candidates.blend.astype(float)

    def _calls(
        self, signals: Signals, queries: NDArray, vocabularies: Vocabularies, listing: Listing
    ) -> pd.DataFrame:
        hierarchy, values = listing.hierarchy, np.round(self._score(signals.candidates), 3)
        kept = np.flatnonzero(values >= max(listing.min_score, LOWEST_SCORE))
        moved = movers(signals.candidates.at(kept), values[kept], self._score)
        # Far below its last digit, a score carries its sources up to the terms that inherit it.
        marked = values[kept] + moved * _MARK
        places = signals.rows[kept], self.digest.terms[signals.columns[kept]]
        scores = score_matrix(*places, marked, (len(queries), len(hierarchy)))
        scores = propagate(listing.allowed(queries, scores), hierarchy)
        # A possible term may lie below an impossible one, where the ontology is wrong.
        scores = listing.allowed(queries, keep(scores, ~roots(hierarchy)[scores.indices]))
        marked, scores.data = scores.data, scores.data.round(3)
        moved = np.rint((marked - scores.data) / _MARK).astype(int)
        return explain(signals, scores, moved, hierarchy, vocabularies, self.ids, self.titles)


def shortlist(calls: pd.DataFrame, listing: Listing) -> pd.DataFrame:
    """The calls worth reading, among those that a homolog, a link, a name or a paper supports."""
    calls = calls[~calls.evidence.isin(UNSUPPORTED)]
    queries, terms = calls["query"].to_numpy(), calls.term.to_numpy()
    shape = queries.max(initial=0) + 1, len(listing.hierarchy)
    chosen = listing.shortened(score_matrix(queries, terms, calls.score, shape))
    return calls[values_at(chosen, queries, terms) > 0]


def _log_odds(
    networks: Sequence[Network], features: NDArray, blend: NDArray, examples: int
) -> NDArray:
    """A network that saw few proteins has met few close homologs, and must not overrule them."""
    weight = examples**2 / (examples**2 + EQUAL_WEIGHT_AT**2)
    blend = np.clip(blend, 1e-3, 1 - 1e-3)
    learnt = np.mean([network(features) for network in networks], axis=0)
    return weight * learnt + (1 - weight) * np.log(blend / (1 - blend))


def _with_fields_masked(proteins: Sequence[Protein]) -> Iterator[list[Protein]]:
    """Twice each protein: with its description, and without. Some lose more."""
    chances = np.random.default_rng(0).random((2, len(proteins), 3))
    for described, draws in zip((True, False), chances, strict=True):
        versions = []
        for protein, (links, symbol, species) in zip(proteins, draws, strict=True):
            if links < (0.3 if described else 0.7):
                protein = protein._replace(xrefs=(), papers=())
            if not described or symbol < 0.1:
                protein = protein._replace(symbol="")
            if species < (0.1 if described else 0.7):
                protein = protein._replace(taxon="", organism="")
            versions.append(protein if described else protein._replace(description=""))
        yield versions


def _fit_combiner(
    reference: Reference, past: Reference, held: NDArray, hits: pd.DataFrame, trusted: Kind
) -> Combiner | None:
    hierarchy = reference.hierarchy
    with working("Learning from the reference's past"):
        digest = digest_of(past, trusted)
    truth = binary(reference.direct(reference.rows.kind <= trusted)[held] @ hierarchy.ancestors)
    aspects = np.unique(hierarchy.aspects[digest.terms])
    truth = keep(truth, ~roots(hierarchy)[truth.indices])
    sizes = truth @ (hierarchy.aspects[:, None] == aspects).astype(np.float32)
    truth = truth[:, digest.terms]
    versions = list(_with_fields_masked(past.pick(held)))
    blocks = [(version, at) for version in versions for at in range(0, len(held), BLOCK)]
    parts, having = [], 0
    for version, at in track(blocks, "Annotating held-out proteins"):
        block = version[at : at + BLOCK]
        found, anything = (
            hits_of(hits, at, at + BLOCK),
            sparse.csr_array((len(block), len(hierarchy))),
        )
        signals = Signals(digest, hierarchy, past.vocabularies, block, found, anything)
        size = sizes[at + signals.rows, digest.aspects[signals.columns]]
        right = truth[at : at + BLOCK].toarray()[signals.rows, signals.columns] > 0
        features = signals.candidates.features()[1]
        owners = ones(signals.rows, np.arange(len(size)), (len(block), len(size)))
        having += ((owners @ np.abs(features)) > 0).sum(axis=0)
        # Where a protein has no term at all, the aspect was not studied and tells nothing.
        parts.append([part[size > 0] for part in (features, signals.candidates.blend, right, size)])
    features, blend, right, size = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()
    learnt = np.asarray(having) >= FEWEST_EXAMPLES
    features[:, ~learnt] = 0
    # Proteins with many terms would otherwise outweigh the rest.
    chances = np.sqrt(np.quantile(size, 0.1) / size) if len(size) > _PLENTY else np.ones(len(size))
    draws = np.random.default_rng(0).random((NETWORKS, len(size))) < chances
    if any(len(np.unique(right[drawn])) < 2 for drawn in draws):
        return None
    networks = tuple(
        Network.fit(features[draws[seed]], right[draws[seed]], seed)
        for seed in track(range(NETWORKS), "Weighing the evidence")
    )
    calibration = Calibration.fit(_log_odds(networks, features, blend, len(held)), right)
    return Combiner(networks, calibration, learnt, len(held))
