"""Candidate terms for genes, and the numbers by which the default predictor scores each."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.learning.blocks import best_places, even_blocks
from kg.learning.metrics.scored_terms import rows_of
from kg.prediction.cues import Cues, Shares, Strongest, count_cues
from kg.prediction.evidence.columns import Column, Outside
from kg.prediction.snapshot import Snapshot, unit_rows

WIDE, CLOSE = 60, 10
SIMILAR, LINKED = "similar", "linked"
_VOTING = {"wide": SIMILAR, "close": SIMILAR}
_FEWEST, _PER_TERM, _MOST = 40, 15, 500
_BLOCK_CELLS = 1 << 21

# Says which of some pairs of a gene and a term to keep.
PairFilter = Callable[[NDArray, NDArray], NDArray]


class Candidates(NamedTuple):
    """Pairs that are not known yet. `rows` count within the block of genes.

    `closest` lists each gene's most similar genes, with -1 where there are too few. `silent`
    has, for each kind of evidence, its features' places and their values where it says nothing.
    `rough` has the places of those that stand alone.
    """

    rows: NDArray
    terms: NDArray
    features: NDArray
    closest: NDArray
    strongest: Mapping[str, Strongest]
    silent: Mapping[str, Mapping[int, float]]
    rough: list[int]


def _neighbours(snapshot: Snapshot, genes: NDArray, count: int) -> tuple[NDArray, NDArray]:
    """Gene by rank: the most similar other genes, and their cosines. Unfilled ranks have 0."""
    cosines = (snapshot.profiles[genes] @ snapshot.voter_profiles).toarray()
    cosines[np.arange(len(genes)), genes] = 0
    places, scores = np.zeros((len(genes), count), np.intp), np.zeros((len(genes), count), "f")
    for gene, row in enumerate(cosines):
        best = best_places(row, count)
        places[gene, : len(best)], scores[gene, : len(best)] = best, row[best]
    return places, scores


def candidate_blocks(
    snapshot: Snapshot, genes: NDArray, sample: PairFilter | None = None
) -> Iterator[tuple[NDArray, dict[str, Cues], Candidates]]:
    """The genes a few at a time, with their cues and their candidates."""
    if not len(genes) or not len(snapshot.terms):
        return
    counted = count_cues(snapshot, genes)
    for block in even_blocks(len(genes), _BLOCK_CELLS // len(snapshot.terms)):
        cues = {kind: found.of(block) for kind, found in counted.items()}
        yield genes[block], cues, _candidates(snapshot, genes[block], cues, sample)


def _candidates(
    snapshot: Snapshot, genes: NDArray, cues: Mapping[str, Cues], sample: PairFilter | None
) -> Candidates:
    """The likeliest new terms of a block of genes, whose cues are given."""
    own, direct = snapshot.propagated[genes], snapshot.direct[genes]
    places, cosines = _neighbours(snapshot, genes, WIDE)
    partners = snapshot.partners[genes]
    partner_votes = (partners @ snapshot.propagated).toarray()
    shares = {kind: found.mean() for kind, found in cues.items()}
    shares["wide"] = _vote(snapshot, places, cosines**2)
    shares["close"] = _vote(snapshot, places[:, :CLOSE], cosines[:, :CLOSE] ** 4)
    shares["partner"] = partner_votes / (np.diff(partners.indptr)[:, None] + np.float32(2))
    linked = (own @ snapshot.reach).toarray()
    outside = Outside(snapshot, genes)

    priority = shares["term"] * 2 + shares["wide"] + np.float32(0.2) * (linked > 0)
    for kind in (*snapshot.shared, "partner"):
        priority += shares[kind] * np.float32(0.5)
    outside.raise_priority(priority)
    # A rare term's few votes say more than a common term's many.
    priority *= (snapshot.frequency + np.float32(0.002)) ** np.float32(-0.25)
    priority[rows_of(own), own.indices] = 0
    wanted = np.minimum(_FEWEST + _PER_TERM * np.diff(direct.indptr), _MOST) + outside.room
    reached = (np.diff(own.indptr) > 0) | outside.reached
    chosen = [
        np.sort(best_places(row, count)) if is_reached else np.empty(0, np.intp)
        for row, count, is_reached in zip(priority, wanted, reached, strict=True)
    ]
    rows = np.repeat(np.arange(len(genes)), [len(terms) for terms in chosen])
    terms = np.concatenate(chosen)
    if sample:
        kept = sample(genes[rows], terms)
        rows, terms = rows[kept], terms[kept]

    columns = [
        Column.of_shares(_VOTING.get(kind, kind), share[rows, terms], kind in ("term", "domain"))
        for kind, share in shares.items()
    ]
    looked_up = {kind: found.look_up(rows, terms) for kind, found in cues.items()}
    columns += _within_aspect(snapshot, cues["term"], looked_up["term"], terms)
    strongest = {kind: found.strongest() for kind, found in looked_up.items()}
    for kind, best in strongest.items():
        columns += [Column.of_shares(kind, best.share), Column.of_shares(kind, best.together)]
        columns.append(Column(kind, np.log1p(cues[kind].tally(best)[1]) * (best.share > 0)))
    columns.append(Column("partner", np.log1p(partner_votes[rows, terms])))
    columns.append(Column(LINKED, np.log1p(linked[rows, terms])))
    context = cosines[rows, 0], cosines[rows, CLOSE - 1]
    columns += [Column("", c) for c in (*context, *_position(snapshot, own, direct, rows, terms))]
    columns += outside.columns(rows, terms)
    traits = snapshot.gene_traits[genes[rows]], snapshot.term_traits[terms]
    parts = [*(column.values for column in columns), *(part.T for part in traits)]
    silent: dict[str, dict[int, float]] = {}
    for place, column in enumerate(columns):
        silent.setdefault(column.kind, {})[place] = column.silent
    closest = np.where(cosines > 0, places, -1)[:, :CLOSE]
    rough = [place for place, column in enumerate(columns) if column.stands_alone]
    features = np.vstack(parts, dtype=np.float32).T
    return Candidates(rows, terms, features, closest, strongest, silent, rough)


def _within_aspect(snapshot: Snapshot, cues: Cues, shares: Shares, terms: NDArray) -> list[Column]:
    """How well a candidate goes with the gene's terms of its own aspect, and how much those weigh.

    A ligand shares its processes with its receptor, but not its molecular function.
    """
    alike = snapshot.aspects[cues.places][shares.cue] == snapshot.aspects[terms][shares.pair]
    weights = cues.weights[shares.cue] * alike
    weight = shares.total(weights)
    mean = shares.total(weights * shares.share) / (weight + 1e-6)
    return [Column.of_shares("term", mean), Column("", np.log1p(weight))]


def _vote(snapshot: Snapshot, places: NDArray, weights: NDArray) -> NDArray:
    weights = weights / (weights.sum(axis=1, keepdims=True) + np.float32(1e-6))
    layout = weights.ravel(), places.ravel(), np.arange(len(places) + 1) * places.shape[1]
    ballots = sparse.csr_array(layout, shape=(len(places), snapshot.propagated.shape[0]))
    return (ballots @ snapshot.propagated).toarray()


def _position(
    snapshot: Snapshot,
    own: sparse.csr_array,
    direct: sparse.csr_array,
    rows: NDArray,
    terms: NDArray,
) -> list[NDArray]:
    """Where each candidate lies in the ontology, seen from its gene's terms."""
    has = own.toarray() + 2 * direct.toarray()

    def along(relation: sparse.csr_array, *measures: NDArray) -> list[NDArray]:
        related = relation[terms]
        pair = rows_of(related)
        state = has[rows[pair], related.indices].astype(np.intp)
        return [np.bincount(pair, m[state, related.indices], len(rows)) for m in measures]

    def by_state(unknown: NDArray | int, implied: NDArray | int, stated: NDArray | int) -> NDArray:
        table = np.zeros((4, len(snapshot.terms)), np.float32)
        table[0], table[1], table[3] = unknown, implied, stated
        return table

    held, missing = by_state(0, 1, 1), by_state(1, 0, 0)
    bits = by_state(snapshot.accretion, 0, 0), by_state(0, snapshot.accretion, snapshot.accretion)
    counts = [
        *along(
            snapshot.ancestors, missing, *bits, by_state(0, 0, -np.log(snapshot.frequency + 1e-4))
        ),
        *along(snapshot.parents, held, missing),
        *along(snapshot.links, held, missing),
    ]
    siblings = (own @ snapshot.parents @ snapshot.parents.T).toarray()[rows, terms]
    spoken = unit_rows(
        direct @ snapshot.label_words, np.ones(snapshot.label_words.shape[1])
    ).toarray()
    label = snapshot.label_words[terms]
    pair = rows_of(label)
    said = spoken[rows[pair], label.indices]
    return [
        *np.log1p(np.maximum(counts, 0)),
        np.log1p(siblings),
        np.sqrt(np.bincount(pair, said * label.data, len(rows))),
        np.bincount(pair, (said > 0) * label.data**2, len(rows)),
    ]
