"""The reference, digested into the tables from which the default method's signals are read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import binary, ones
from kg.learning.metrics.scored_terms import keep, roots, rows_of
from kg.proteins.localisation import (
    MAX_TOKENS,
    MAX_TRAINING,
    TOKEN_PROTEINS,
    Ridge,
    SequenceEncoder,
)
from kg.proteins.reference import Kind, Reference, Vocabularies
from kg.proteins.sequence_features import sequence_features
from kg.proteins.vocabulary import Bags, Neighbours, Vocabulary, name_words, paper_words

MAX_SPECIES, SPECIES_PROTEINS = 50, 20
REGRESSED_TERMS = 2000
# A species' frequencies start from this many proteins' worth of everyone's.
PRIOR_PROTEINS = 20
RECENT_SHARE = 1 / 3
SPECIES_WEIGHT = 3
# In the regressions, a protein weighs this and up to 1 more, the later it was first studied.
OLDEST_WEIGHT = 0.3


def bags_of(proteins: Sequence[Protein], vocabularies: Vocabularies) -> dict[str, Bags]:
    return {
        "name": [name_words(protein) for protein in proteins],
        "xref": [protein.xrefs for protein in proteins],
        "paper": [paper_words(protein, vocabularies.papers) for protein in proteins],
    }


def tokens_of(bags: dict[str, Bags]) -> Bags:
    return [[*words, *xrefs] for words, xrefs in zip(bags["name"], bags["xref"], strict=True)]


@dataclass(frozen=True, eq=False)
class Labels:
    """Proteins by their terms, without and with ancestors, and by the aspects they have any in."""

    direct: sparse.csr_array
    terms: sparse.csr_array
    aspects: NDArray


@dataclass(frozen=True, eq=False)
class ReferenceDigest:
    """Columns are `terms`: places in the hierarchy, grouped by aspect, without the roots.

    `priors` are species by terms, with a last row for all species. `rules` are tokens by terms:
    the share of a token's proteins that have the term. `above` is terms by their ancestors, and
    `usage` is species by how often each term was annotated directly.
    """

    terms: NDArray
    aspects: NDArray
    above: sparse.csr_array
    usage: sparse.csr_array
    depths: NDArray
    lengths: NDArray
    taxa: list[str]
    organisms: list[list[str]]
    species: NDArray
    labels: dict[str, Labels]
    priors: dict[str, NDArray]
    neighbours: dict[str, Neighbours]
    rules: dict[str, sparse.csr_array]
    encoder: SequenceEncoder
    tokens: Vocabulary
    regressed: dict[str, NDArray]
    ridges: dict[str, Ridge]

    def species_of(self, proteins: Sequence[Protein]) -> NDArray:
        """Each protein's row of the priors."""
        return np.array(
            [self._species.get(p.taxon or p.organism, len(self.taxa)) for p in proteins]
        )

    @cached_property
    def _species(self) -> dict[str, int]:
        places = {taxon: place for place, taxon in enumerate(self.taxa)}
        return places | {organism: places[taxon] for organism, taxon in self.organisms}


def digest_of(reference: Reference, trusted: Kind) -> ReferenceDigest:
    """`trusted` is the least direct evidence that counts as an answer."""
    proteins = reference.proteins
    terms, aspects, labels = _labels(reference, trusted)
    known = np.diff(labels["any"].terms.indptr) > 0
    taxa, organisms, species = _species(proteins, known)
    of_species = ones(np.arange(len(proteins)), species, (len(proteins), len(taxa) + 1))
    ranks = pd.Series(reference.first_days(trusted)).where(known).rank().fillna(0).to_numpy()
    newness, equal = ranks / ranks.max(), np.ones(len(proteins))
    priors = {
        name: _priors(labels[name], aspects, of_species, equal)
        for name in ("trusted", "recent", "any")
    }
    priors["new"] = _priors(labels["trusted"], aspects, of_species, newness**4)

    described = [p if kept else Protein("", "") for p, kept in zip(proteins, known, strict=True)]
    bags = bags_of(described, reference.vocabularies)
    neighbours = {name: Neighbours.fit(bags[name]) for name in bags}
    rules = {
        f"{name} {kind}": _rules(neighbours[name].vocabulary, bags[name], labels[kind], aspects)
        for name, kind in (("name", "trusted"), ("xref", "trusted"), ("xref", "any"))
    }

    studied = np.flatnonzero(labels["trusted"].aspects.any(axis=1))
    training = np.sort(studied[np.argsort(-newness[studied], kind="stable")[:MAX_TRAINING]])
    features = sequence_features([proteins[place].sequence for place in training])
    encoder, all_tokens = SequenceEncoder.fit(features), tokens_of(bags)
    tokens = Vocabulary.of(all_tokens, least=TOKEN_PROTEINS, most=MAX_TOKENS)
    regressed, ridges = _regressions(
        np.hstack([encoder(features), SPECIES_WEIGHT * of_species[training].toarray()]),
        tokens.matrix([all_tokens[place] for place in training]),
        labels["trusted"].terms[training],
        aspects,
        OLDEST_WEIGHT + newness[training],
    )
    depths = np.diff(reference.hierarchy.ancestors.indptr)[terms]
    lengths = np.array([len(protein.sequence) for protein in proteins])
    above = reference.hierarchy.ancestors[terms][:, terms]
    usage = sparse.csr_array(of_species.T @ labels["any"].direct)
    return ReferenceDigest(
        terms, aspects, above, usage, depths, lengths, taxa, organisms, species, labels, priors,
        neighbours, rules, encoder, tokens, regressed, ridges,
    )  # fmt: skip


def _labels(reference: Reference, trusted: Kind) -> tuple[NDArray, NDArray, dict[str, Labels]]:
    """The terms in use, their aspects by number, and the proteins' terms by kind of evidence."""
    hierarchy, rows = reference.hierarchy, reference.rows
    translated, answers = reference.translated(), rows.kind <= trusted
    recent = answers & (rows.day >= rows.day[answers].quantile(1 - RECENT_SHARE))
    direct = {
        "trusted": reference.direct(answers),
        "recent": reference.direct(recent),
        "curated": reference.direct(rows.kind <= Kind.CURATED),
        "electronic": reference.direct(rows.kind == Kind.ELECTRONIC) + translated,
        # Copies from orthologues only repeat what the homologs' own rows say.
        "any": reference.direct(rows.kind <= max(trusted, Kind.ELECTRONIC)) + translated,
    }
    mapped = [term for terms in reference.vocabularies.translations.values() for term in terms]
    named = np.concatenate([direct["any"].indices, np.array(mapped, np.int32)])
    terms = np.unique(hierarchy.ancestors[np.unique(named)].indices)
    terms = terms[~roots(hierarchy)[terms]]
    terms = terms[np.argsort(hierarchy.aspects[terms], kind="stable")]
    aspects = np.unique(hierarchy.aspects[terms], return_inverse=True)[1]
    in_aspect = ones(np.arange(len(terms)), aspects, (len(terms), aspects.max() + 1))
    above = hierarchy.ancestors[:, terms]
    closed = {name: binary(matrix @ above) for name, matrix in direct.items()}
    labels = {
        name: Labels(binary(direct[name][:, terms]), m, binary(m @ in_aspect).toarray())
        for name, m in closed.items()
    }
    return terms, aspects, labels


def _regressions(
    dense: NDArray,
    tokens: sparse.csr_array,
    terms: sparse.csr_array,
    aspects: NDArray,
    weights: NDArray,
) -> tuple[dict[str, NDArray], dict[str, Ridge]]:
    """For each aspect, its frequent terms and their regression on the proteins studied in it."""
    frequent = np.sort(np.argsort(-terms.sum(axis=0), kind="stable")[:REGRESSED_TERMS])
    regressed, ridges = {}, {}
    for aspect in np.unique(aspects[frequent]):
        columns = regressed[str(aspect)] = frequent[aspects[frequent] == aspect]
        used = terms @ (aspects == aspect) > 0
        wanted = terms[used][:, columns]
        ridges[str(aspect)] = Ridge.fit(dense[used], tokens[used], wanted, weights[used])
    return regressed, ridges


def _species(
    proteins: Sequence[Protein], known: NDArray
) -> tuple[list[str], list[list[str]], NDArray]:
    """The well-covered taxa, the names that they go by, and each protein's place among them."""
    names = [protein.taxon or protein.organism for protein in proteins]
    counts = Counter(name for name, kept in zip(names, known, strict=True) if name and kept)
    taxa = [name for name, count in counts.most_common(MAX_SPECIES) if count >= SPECIES_PROTEINS]
    places = {taxon: place for place, taxon in enumerate(taxa)}
    organisms = {p.organism: p.taxon for p in proteins if p.organism and p.taxon in places}
    species = np.array([places.get(name, len(taxa)) for name in names])
    return taxa, [list(pair) for pair in organisms.items()], species


def _priors(
    labels: Labels, aspects: NDArray, of_species: sparse.csr_array, weights: NDArray
) -> NDArray:
    members = (sparse.diags_array(weights) @ of_species).T
    having, annotated = (members @ labels.terms).toarray(), (members @ labels.aspects)[:, aspects]
    overall = having.sum(axis=0) / (annotated.sum(axis=0) + 1)
    priors = (having + PRIOR_PROTEINS * overall) / (annotated + PRIOR_PROTEINS)
    priors[-1] = overall
    return priors.astype(np.float32)


def _rules(
    vocabulary: Vocabulary, bags: Bags, labels: Labels, aspects: NDArray
) -> sparse.csr_array:
    """A token of one protein makes no rule, and neighbours cover it."""
    holders = vocabulary.matrix(bags).T.tocsr()
    holders = keep(holders, vocabulary.counts[rows_of(holders)] > 1)
    shares, annotated = holders @ labels.terms, holders @ labels.aspects
    shares.data /= annotated[rows_of(shares), aspects[shares.indices]] + 1.5
    return keep(shares, shares.data > 0.1)
