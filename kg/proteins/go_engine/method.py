"""GO Engine (Xie et al. 2002, Genome Research 12:785). The manual lists where we depart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import Hierarchy, binary
from kg.learning.listing import Listing
from kg.learning.metrics.scored_terms import (
    best_of_each,
    keep,
    roots,
    rows_of,
    score_matrix,
    values_at,
)
from kg.progress import track, working
from kg.proteins.go_engine.error_scores import acceptable_terms, error_rates, in_aspect, judged
from kg.proteins.go_engine.identity import global_identities
from kg.proteins.go_engine.levels import (
    BANDS,
    HIGHEST_IDENTITY,
    INPUT,
    LOWEST_IDENTITY,
    TEXT,
    bands_of,
    level_name,
    levels_of,
)
from kg.proteins.go_engine.linkage import MAX_TERMS, Assigned, Links, progressive_linkage
from kg.proteins.go_engine.text import LOCALISATION, TextPredictor
from kg.proteins.reference import Reference, Vocabularies
from kg.proteins.search.hits import Finder, ranks
from kg.vocab import PROTEIN_BINDING

VALIDATION_SHARE, MAX_VALIDATION = 0.2, 1000
# A protein is settled by its closest links, so weaker hits are placed by E-value, unaligned.
ALIGNED_HITS = 8


def informative(terms: sparse.csr_array, hierarchy: Hierarchy) -> sparse.csr_array:
    """Without the roots and bare protein binding, which GO does not allow to be inferred."""
    binding = terms.indices == hierarchy.index.get(PROTEIN_BINDING, -1)
    return keep(terms, ~binding & ~roots(hierarchy)[terms.indices])


def input_annotations(reference: Reference) -> sparse.csr_array:
    return informative(binary(reference.direct() + reference.translated()), reference.hierarchy)


@dataclass(frozen=True, eq=False)
class GoEngine:
    """`inputs` holds the strength, -ln(error), of each of the reference's annotations.

    `translation_errors` has one for each term, and `level_errors` one for each aspect and level.
    """

    inputs: sparse.csr_array
    translation_errors: NDArray
    level_errors: dict[str, NDArray]
    text: TextPredictor
    validated: int

    @classmethod
    def fit(cls, reference: Reference, find: Finder, examples: int) -> "GoEngine":
        hierarchy, terms = reference.hierarchy, len(reference.hierarchy)
        held, rest = reference.hold_out(min(examples, MAX_VALIDATION), VALIDATION_SHARE)
        proteins = rest.pick(held)
        known, everything = input_annotations(rest), input_annotations(reference)
        acceptable = acceptable_terms(everything[held], hierarchy)
        hits = find([protein.sequence for protein in proteins], reference.sequences)
        hits = hits[np.diff(known.indptr)[hits.subject] > 0]
        sequences = [*reference.sequences, *(protein.sequence for protein in proteins)]
        levels = _levels(hits, sequences, _in_every_aspect(known, hierarchy))

        transfers, verdicts, level_errors = [], [], {}
        for aspect in map(str, np.unique(hierarchy.aspects)):
            given, answers = (
                in_aspect(matrix, hierarchy, aspect) for matrix in (known, acceptable)
            )
            query, subject = hits["query"].to_numpy(), hits.subject.to_numpy()
            usable = np.flatnonzero(np.diff(given.indptr)[subject] * np.diff(answers.indptr)[query])
            closest = usable[best_of_each(query[usable], -levels[usable], 1)]
            calls, right = judged(given[subject[closest]], answers[query[closest]])
            helped = np.bincount(rows_of(calls), right, len(closest)) > 0
            by_band = error_rates(bands_of(levels[closest]), helped, len(BANDS))
            level_errors[aspect] = by_band[bands_of(np.arange(TEXT))]
            transfers.append(calls.indices)
            verdicts.append(right)
        transfer_errors = error_rates(np.concatenate(transfers), np.concatenate(verdicts), terms)

        curated, translated = (
            informative(m, hierarchy) for m in (reference.direct(), reference.translated())
        )
        # An annotation that was made from a link cannot confirm that link's translation.
        independent = reference.direct(~reference.rows.index.isin(reference.links.row))
        answers = acceptable_terms(informative(independent, hierarchy), hierarchy)
        calls, right = judged(translated, answers)
        translation_errors = error_rates(calls.indices, right, terms)
        inputs = (curated + translated).astype(float)
        inputs.data *= -np.log(transfer_errors[inputs.indices])
        with working("Fitting the text and localisation models"):
            text = TextPredictor.fit(reference, everything, known, held, proteins)
        return cls(inputs, translation_errors, level_errors, text, len(held))

    def settings(self) -> dict[str, object]:
        bounds = [f"{source} {low} to {high}" for source, (low, high) in self.text.bounds.items()]
        return {"errors_measured_on": self.validated, "word_bounds": bounds}

    def annotate(
        self,
        proteins: Sequence[Protein],
        hits: pd.DataFrame,
        mutual: pd.DataFrame,
        subjects: Sequence[Protein],
        vocabularies: Vocabularies,
        listing: Listing,
    ) -> pd.DataFrame:
        """The calls and their `level`. `mutual` holds the hits of the proteins among themselves."""
        hierarchy, offset = listing.hierarchy, len(subjects)
        sequences = [protein.sequence for protein in (*subjects, *proteins)]
        links = _links(hits, mutual, sequences, _in_every_aspect(self.inputs, hierarchy))
        translated = vocabularies.translate([protein.xrefs for protein in proteins], len(hierarchy))
        queries = np.arange(len(proteins))
        own = listing.allowed(queries, informative(translated, hierarchy)).astype(float)
        own.data = -np.log(self.translation_errors[own.indices])
        said = self.text.strengths(proteins, vocabularies.papers, hierarchy)
        silence = sparse.csr_array((offset, len(hierarchy)))
        inputs = sparse.vstack([self.inputs, own], format="csr")
        text = sparse.vstack([silence, sum(said.values(), own * 0)], format="csr")
        parts = [_input_calls(own, offset)]
        for aspect, errors in track(self.level_errors.items(), "Clustering"):
            given, told = (in_aspect(matrix, hierarchy, aspect) for matrix in (inputs, text))
            parts.append(_new_calls(progressive_linkage(links, given, told, errors), offset))
        calls = _listed(pd.concat(parts, ignore_index=True), listing)
        calls = _explained(calls, [*subjects, *proteins], offset, hits, said, vocabularies)
        return calls if listing.limit is None else calls[calls.evidence != LOCALISATION]


def _levels(hits: pd.DataFrame, sequences: Sequence[str], complete: NDArray[np.bool_]) -> NDArray:
    """`sequences` are the reference's and then the queries. Subjects are places among them all.

    `complete` tells which of the reference's proteins have terms in every aspect. A link to one
    settles a query, and a link between settled proteins does nothing. So a link that is weaker
    than those which settle its two ends needs no identity.
    """
    first, second = hits["query"].to_numpy() + len(complete), hits.subject.to_numpy()
    settled = np.full(len(sequences), LOWEST_IDENTITY)
    settled[np.flatnonzero(complete)] = HIGHEST_IDENTITY
    close, identities = np.flatnonzero(ranks(hits) < ALIGNED_HITS), np.zeros(len(hits))
    settling = close[settled[second[close]] == HIGHEST_IDENTITY]
    best = settling[np.unique(first[settling], return_index=True)[1]]
    identities[best] = global_identities(sequences, first[best], second[best], LOWEST_IDENTITY)
    settled[first[best]] = np.clip(identities[best], LOWEST_IDENTITY, HIGHEST_IDENTITY)
    rest = np.setdiff1d(close, best)
    floors = np.minimum(settled[first[rest]], settled[second[rest]])
    identities[rest] = global_identities(sequences, first[rest], second[rest], floors)
    return levels_of(identities, hits.evalue.to_numpy())


def _in_every_aspect(terms: sparse.csr_array, hierarchy: Hierarchy) -> NDArray[np.bool_]:
    return (terms @ (hierarchy.aspects[:, None] == np.unique(hierarchy.aspects)) > 0).all(axis=1)


def _links(
    hits: pd.DataFrame, mutual: pd.DataFrame, sequences: Sequence[str], complete: NDArray[np.bool_]
) -> Links:
    """The queries are numbered after the subjects."""
    mutual, offset = mutual[mutual["query"] != mutual.subject], len(complete)
    both = pd.concat([hits, mutual.assign(subject=mutual.subject + offset)])
    both = both.sort_values(["query", "bits"], ascending=[True, False], kind="stable")
    levels = _levels(both, sequences, complete)
    return Links.of(both["query"].to_numpy() + offset, both.subject.to_numpy(), levels)


def _input_calls(own: sparse.csr_array, offset: int) -> pd.DataFrame:
    rows = rows_of(own)
    columns = {"query": rows, "term": own.indices, "strength": own.data, "origin": rows + offset}
    return pd.DataFrame(columns).assign(level=INPUT)


def _new_calls(assigned: Assigned, offset: int) -> pd.DataFrame:
    rows, slots = np.nonzero(assigned.strengths[offset:])
    cells = rows + offset, slots
    return pd.DataFrame(
        {
            "query": rows,
            "term": assigned.terms[cells],
            "strength": assigned.strengths[cells],
            "origin": assigned.origins[cells],
            "level": assigned.levels[rows + offset],
        }
    )


def _listed(calls: pd.DataFrame, listing: Listing) -> pd.DataFrame:
    """The paper's output: the terms of lowest error in each aspect. A score is 1 - error."""
    calls = calls.assign(score=-np.expm1(-calls.strength)).drop(columns="strength")
    query, term = calls["query"].to_numpy(), calls.term.to_numpy()
    queries = np.arange(len(listing.taxa))
    scores = score_matrix(query, term, calls.score, (len(queries), len(listing.hierarchy)))
    calls = calls[values_at(listing.allowed(queries, scores), query, term) > 0]
    aspects = np.unique(listing.hierarchy.aspects[calls.term], return_inverse=True)[1]
    groups = calls["query"].to_numpy() * (aspects.max(initial=0) + 1) + aspects
    limit = len(calls) if listing.limit is None else min(listing.limit, MAX_TERMS)
    return calls[best_of_each(groups, calls.score.to_numpy(), limit)]


def _explained(
    calls: pd.DataFrame,
    proteins: Sequence[Protein],
    offset: int,
    hits: pd.DataFrame,
    said: dict[str, sparse.csr_array],
    vocabularies: Vocabularies,
) -> pd.DataFrame:
    query, term = calls["query"].to_numpy(), calls.term.to_numpy()
    agreeing = {source: values_at(made, query, term) > 0 for source, made in said.items()}
    evidence, sources = [], []
    for row, (place, origin, level) in enumerate(zip(term, calls.origin, calls.level, strict=True)):
        if origin >= offset:
            meant = vocabularies.translations
            ids = [xref for xref in proteins[origin].xrefs if place in meant.get(xref, ())]
        else:
            ids = [proteins[origin].id] if origin >= 0 else []
        reasons = [source for source, agrees in agreeing.items() if agrees[row]]
        if level == INPUT:
            reasons = ids
        elif level != TEXT:
            reasons.insert(0, f"clustered with {proteins[origin].title} at {level_name(level)}")
        evidence.append("; ".join(reasons) or "text of its cluster")
        sources.append("|".join(ids))
    pairs = pd.MultiIndex.from_frame(hits[["query", "subject"]])
    found = pairs.get_indexer(pd.MultiIndex.from_frame(calls[["query", "origin"]]))
    hit = np.append(hits.index, -1)[found]
    return calls.drop(columns="origin").assign(evidence=evidence, with_from=sources, hit=hit)
