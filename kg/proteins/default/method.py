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

from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import binary, ones
from kg.learning.blocks import run_blocks
from kg.learning.calibration import Calibration
from kg.learning.listing import LOWEST_SCORE, Listing
from kg.learning.metrics.scored_terms import keep, propagate, roots, score_matrix, values_at
from kg.learning.network import Network
from kg.progress import track, working
from kg.proteins.default.digest import ReferenceDigest, digest_of
from kg.proteins.default.explanations import ONLY_PRIOR, explain
from kg.proteins.default.signals import BLOCK, Signals
from kg.proteins.reference import Kind, Reference, Vocabularies
from kg.proteins.search.hits import Finder, hits_of

HELD_OUT_SHARE = 0.2
# A signal that fewer held-out proteins have cannot be weighed.
FEWEST_EXAMPLES = 20
BLOCKS_A_TASK = 16

# The network and the fixed blend weigh the same at this many held-out proteins.
EQUAL_WEIGHT_AT = 300

_UNWEIGHED_TRANSLATION = 0.5
_PLENTY = 200_000


@dataclass(frozen=True, eq=False)
class Combiner:
    """`learnt` tells which features varied in training. The others are set to zero."""

    network: Network
    calibration: Calibration
    learnt: NDArray
    examples: int

    def __call__(self, signals: Signals) -> NDArray:
        names, features = signals.features()
        features[:, ~self.learnt] = 0
        scores = self.calibration(
            _log_odds(self.network, features, signals.shares["blend"], self.examples)
        )
        if not self.learnt[names.index("translated")]:
            scores = np.maximum(scores, _UNWEIGHED_TRANSLATION * signals.shares["translated"])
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
        hierarchy, below_root, parts = listing.hierarchy, ~roots(listing.hierarchy), []
        for at in range(0, len(proteins), BLOCK):
            block = proteins[at : at + BLOCK]
            signals = Signals(
                self.digest, hierarchy, vocabularies, block, hits_of(hits, at, at + BLOCK)
            )
            raw = self.combiner(signals) if self.combiner else signals.shares["blend"].astype(float)
            values = np.round(raw, 3)
            kept = values >= max(listing.min_score, LOWEST_SCORE)
            places = signals.rows[kept], self.digest.terms[signals.columns[kept]]
            scores = score_matrix(*places, values[kept], (len(block), len(hierarchy)))
            queries = offset + at + np.arange(len(block))
            scores = propagate(listing.allowed(queries, scores), hierarchy)
            scores = keep(scores, below_root[scores.indices])
            calls = explain(signals, scores, hierarchy, vocabularies, self.ids, self.titles)
            calls = calls if listing.limit is None else shortlist(calls, listing)
            parts.append(calls.assign(query=calls["query"] + offset + at))
        return pd.concat(parts, ignore_index=True)


def shortlist(calls: pd.DataFrame, listing: Listing) -> pd.DataFrame:
    """The most specific confident calls, among those that rest on the protein itself."""
    calls = calls[calls.evidence != ONLY_PRIOR]
    queries, terms = calls["query"].to_numpy(), calls.term.to_numpy()
    shape = queries.max(initial=0) + 1, len(listing.hierarchy)
    chosen = listing.shortened(score_matrix(queries, terms, calls.score, shape))
    return calls[values_at(chosen, queries, terms) > 0]


def _log_odds(network: Network, features: NDArray, blend: NDArray, examples: int) -> NDArray:
    """A network that saw few proteins has met few close homologs, and must not overrule them."""
    weight = examples**2 / (examples**2 + EQUAL_WEIGHT_AT**2)
    blend = np.clip(blend, 1e-3, 1 - 1e-3)
    return weight * network(features) + (1 - weight) * np.log(blend / (1 - blend))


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
    versions = list(_with_fields_masked(reference.pick(held)))
    blocks = [(version, at) for version in versions for at in range(0, len(held), BLOCK)]
    parts, having = [], 0
    for version, at in track(blocks, "Annotating held-out proteins"):
        block = version[at : at + BLOCK]
        signals = Signals(
            digest, hierarchy, past.vocabularies, block, hits_of(hits, at, at + BLOCK)
        )
        size = sizes[at + signals.rows, digest.aspects[signals.columns]]
        right = truth[at : at + BLOCK].toarray()[signals.rows, signals.columns] > 0
        features = signals.features()[1]
        owners = ones(signals.rows, np.arange(len(size)), (len(block), len(size)))
        having += ((owners @ np.abs(features)) > 0).sum(axis=0)
        # Where a protein has no term at all, the aspect was not studied and tells nothing.
        parts.append([part[size > 0] for part in (features, signals.shares["blend"], right, size)])
    features, blend, right, size = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()
    learnt = np.asarray(having) >= FEWEST_EXAMPLES
    features[:, ~learnt] = 0
    # Proteins with many terms would otherwise outweigh the rest.
    chances = np.sqrt(np.quantile(size, 0.1) / size) if len(size) > _PLENTY else np.ones(len(size))
    drawn = np.random.default_rng(0).random(len(size)) < chances
    if len(np.unique(right[drawn])) < 2:
        return None
    with working("Weighing the evidence"):
        network = Network.fit(features[drawn], right[drawn], seed=0)
    calibration = Calibration.fit(_log_odds(network, features, blend, len(held)), right)
    return Combiner(network, calibration, learnt, len(held))
