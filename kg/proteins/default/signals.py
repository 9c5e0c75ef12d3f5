"""For each protein, candidate terms and the numbers that speak for each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import Hierarchy, ones
from kg.learning.metrics.scored_terms import rows_of
from kg.proteins.default.digest import SPECIES_WEIGHT, ReferenceDigest, bags_of, tokens_of
from kg.proteins.default.exclusions import Exclusions
from kg.proteins.reference import Vocabularies
from kg.proteins.sequence_features import sequence_features

# Tables of this many proteins by all terms are dense, and should stay in the processor's cache.
BLOCK = 128
CANDIDATES_OF_LARGEST, CANDIDATES_OF_OTHERS = 200, 50


class Vote(NamedTuple):
    """`pseudocount` is the weight of a voter without terms, which damps few and weak voters."""

    voters: str
    labels: str
    pseudocount: float


VOTES = {
    "homologs trusted": Vote("bits", "trusted", 0),
    "homologs curated": Vote("bits", "curated", 0),
    "homologs electronic": Vote("bits", "electronic", 0),
    "homologs any": Vote("bits", "any", 0),
    "homologs recent": Vote("bits", "recent", 50),
    "closest trusted": Vote("closest", "trusted", 0.01),
    "closest any": Vote("closest", "any", 0.01),
    "paralogs trusted": Vote("paralogs", "trusted", 50),
    "name trusted": Vote("name", "trusted", 0.05),
    "name any": Vote("name", "any", 0.05),
    "xref trusted": Vote("xref", "trusted", 0.05),
    "xref any": Vote("xref", "any", 0.05),
    "paper trusted": Vote("paper", "trusted", 0.05),
}
_NOMINATING = (
    "homologs trusted", "homologs any", "closest any", "name trusted", "name any", "xref trusted",
    "paper trusted", "rule xref any", "translated",
)  # fmt: skip
_BLEND = {"closest trusted": 0.7, "closest any": 0.7, "name any": 0.3, "paper trusted": 0.3}
_XREF_TRUST = 0.3
_SHARPNESS = 4


# The shares through which each kind of evidence speaks.
SOURCES = {
    "homolog": [
        name for name, vote in VOTES.items() if vote.voters in ("bits", "closest", "paralogs")
    ],
    "xref": ["xref trusted", "xref any", "rule xref trusted", "rule xref any", "translated"],
    "name": ["name trusted", "name any", "rule name trusted"],
    "paper": ["paper trusted"],
}


@dataclass(frozen=True, eq=False)
class Candidates:
    """`shares` and `context` have a value for each pair of a protein and a term.

    A share is a source's own estimate that the protein has the term. Context says how far the
    sources can be believed.
    """

    shares: dict[str, NDArray]
    context: dict[str, NDArray]

    def at(self, places: NDArray) -> "Candidates":
        return Candidates(
            {name: values[places] for name, values in self.shares.items()},
            {name: values[places] for name, values in self.context.items()},
        )

    def without(self, sources: Collection[str]) -> "Candidates":
        """As they would be if nothing of these kinds pointed to the term."""
        silent = {name: 0 * self.shares[name] for source in sources for name in SOURCES[source]}
        return Candidates(self.shares | silent, self.context)

    def features(self) -> tuple[list[str], NDArray]:
        """Names, and candidates by features."""
        columns = [*map(np.sqrt, [*self.shares.values(), self.blend]), *self.context.values()]
        return [*self.shares, "blend", *self.context], np.array(columns, np.float32).T

    @cached_property
    def blend(self) -> NDArray:
        """A mean with fixed weights, in which a source counts as far as it has anything to say."""
        shares, context = self.shares, self.context
        total, weight = (shares["prior new"] + shares["tokens"]) / 2, 1.0
        for name, trust in _BLEND.items():
            said = -np.expm1(-context[f"turnout {name}"])
            if VOTES[name].voters == "closest":
                trust = trust * np.sqrt(context["best identity"])
            total, weight = total + trust * shares[name], weight + trust * said
        from_xrefs = np.maximum(shares["translated"], np.minimum(shares["rule xref any"], 1))
        return 1 - (1 - total / weight) * (1 - _XREF_TRUST * from_xrefs)


class Signals:
    """`rows` and `columns` name the `candidates`.

    `forbidden` is proteins by the hierarchy's terms that their taxa rule out.
    """

    def __init__(
        self,
        digest: ReferenceDigest,
        hierarchy: Hierarchy,
        vocabularies: Vocabularies,
        proteins: Sequence[Protein],
        hits: pd.DataFrame,
        forbidden: sparse.csr_array,
    ) -> None:
        self.digest, self.proteins = digest, proteins
        self.exclusions = Exclusions(digest, forbidden)
        self.hits = hits[digest.labels["any"].aspects[hits.subject.to_numpy()].any(axis=1)]
        self.bags = bags_of(proteins, vocabularies)
        self.neighbours = {name: digest.neighbours[name](bags) for name, bags in self.bags.items()}
        self._species = digest.species_of(proteins)
        self._of_protein: dict[str, NDArray] = {}
        self._of_aspect: dict[str, NDArray] = {}
        voters = self._homologs() | {name: near.power(3) for name, near in self.neighbours.items()}
        self.votes = {name: self._vote(name, voters[v.voters], v) for name, v in VOTES.items()}
        found = dict(self.votes)
        self._of_protein["namesakes related"] = _share_among(voters["name"], voters["bits"])
        mixture = self._species_mixture(voters["bits"])
        possible = self.possible = self.exclusions.possible_shares(mixture)
        for name in digest.rules:
            rules = found[f"rule {name}"] = self._apply(name)
            rules.data *= possible[rows_of(rules), rules.indices]
        translated = vocabularies.translate(self.bags["xref"], len(hierarchy))[:, digest.terms]
        found["translated"] = self.exclusions.implied(np.arange(len(proteins)), translated)
        alone, with_tokens = self._regress(mixture)

        table = mixture @ digest.priors["new"]
        table += with_tokens
        table *= 2 * possible
        for name in _NOMINATING:
            table[rows_of(found[name]), found[name].indices] += found[name].data
        self.rows, self.columns = self._nominate(table)

        cells = self.rows * table.shape[1] + self.columns
        shares = {name: votes.toarray(out=table).take(cells) for name, votes in found.items()}
        general = {"sequence": alone.take(cells), "tokens": with_tokens.take(cells)}
        nominated, places = np.unique(self.columns, return_inverse=True)
        for name, priors in digest.priors.items():
            general[f"prior {name}"] = (mixture @ priors[:, nominated])[self.rows, places]
        shares |= {name: possible.take(cells) * values for name, values in general.items()}
        self.candidates = Candidates(shares, self._context())

    def _homologs(self) -> dict[str, sparse.csr_array]:
        digest, count = self.digest, len(self.proteins)
        query, subject, bits = (self.hits[name].to_numpy() for name in ("query", "subject", "bits"))
        lengths = np.array([len(protein.sequence) for protein in self.proteins])
        longer = np.maximum(lengths[query], digest.lengths[subject])
        identical = self.hits.identity.to_numpy() / 100 * self.hits.length.to_numpy()
        best_bits, best_identity = np.zeros(count, np.float32), np.zeros(count)
        np.maximum.at(best_bits, query, bits)
        np.maximum.at(best_identity, query, np.minimum(identical / longer, 1))
        self._of_protein |= {"best bits": np.log1p(best_bits), "best identity": best_identity}
        own = (digest.species[subject] == self._species[query]) & (
            self._species[query] < len(digest.taxa)
        )
        weights = {
            "bits": bits,
            "closest": (bits / best_bits[query]) ** _SHARPNESS,
            "paralogs": bits * own,
        }
        shape = count, len(digest.lengths)
        return {name: sparse.csr_array((w, (query, subject)), shape) for name, w in weights.items()}

    def _vote(self, name: str, voters: sparse.csr_array, vote: Vote) -> sparse.csr_array:
        """The weighted share that has each term, among the voters annotated in its aspect."""
        labels = self.digest.labels[vote.labels]
        votes, turnout = self.exclusions.votes(voters, labels), voters @ labels.aspects
        votes.data /= (turnout + vote.pseudocount)[
            rows_of(votes), self.digest.aspects[votes.indices]
        ]
        self._of_aspect[f"turnout {name}"] = np.log1p(turnout / (vote.pseudocount or 50))
        return votes

    def _apply(self, name: str) -> sparse.csr_array:
        """Nearly the strongest rule for each term, as a norm that a sparse product can compute."""
        kind = name.split()[0]
        held = self.digest.neighbours[kind].vocabulary.matrix(self.bags[kind])
        used = np.unique(held.indices)
        strength = held[:, used] @ self.digest.rules[name][used].power(_SHARPNESS)
        return strength.power(1 / _SHARPNESS)

    def _species_mixture(self, homologs: sparse.csr_array) -> NDArray:
        """A protein's own species or, if the reference lacks it, those of its homologs."""
        digest, kinds = self.digest, len(self.digest.taxa) + 1
        of_species = ones(
            np.arange(len(digest.species)), digest.species, (len(digest.species), kinds)
        )
        mixture = (homologs @ of_species).toarray() + 20 * of_species.mean(axis=0)
        mixture /= mixture.sum(axis=1, keepdims=True)
        told = self._of_protein["species known"] = self._species < len(digest.taxa)
        mixture[told] = np.eye(kinds)[self._species[told]]
        return mixture.astype(np.float32)

    def _regress(self, mixture: NDArray) -> NDArray:
        digest = self.digest
        features = sequence_features([protein.sequence for protein in self.proteins])
        dense = np.hstack([digest.encoder(features), SPECIES_WEIGHT * mixture])
        tokens = digest.tokens.matrix(tokens_of(self.bags))
        estimates = np.zeros((2, len(dense), len(digest.terms)), np.float32)
        for aspect, columns in digest.regressed.items():
            estimates[:, :, columns] = digest.ridges[aspect](dense, tokens)
        return estimates

    def _nominate(self, table: NDArray) -> tuple[NDArray, NDArray]:
        """Each protein's best terms in each aspect, by a rough sum of the signals."""
        sizes = np.bincount(self.digest.aspects)
        parts = np.split(table, np.cumsum(sizes)[:-1], axis=1)
        chosen = []
        for part, start in zip(parts, np.cumsum(sizes) - sizes, strict=True):
            largest = part.shape[1] == sizes.max()
            count = min(CANDIDATES_OF_LARGEST if largest else CANDIDATES_OF_OTHERS, part.shape[1])
            chosen.append(start + np.argpartition(-part, count - 1, axis=1)[:, :count])
        self._of_aspect["support"] = np.log1p(np.column_stack([part.sum(axis=1) for part in parts]))
        columns = np.hstack(chosen)
        rows, places = np.nonzero(np.take_along_axis(table, columns, axis=1))
        return rows, columns[rows, places]

    def _context(self) -> dict[str, NDArray]:
        digest, aspects = self.digest, self.digest.aspects[self.columns]
        for name, bags in self.bags.items():
            self._of_protein[f"has {name}"] = np.array([bool(bag) for bag in bags])
        trusted, anyhow = (
            digest.priors[name][-1, self.columns] + 1e-4 for name in ("trusted", "any")
        )
        cells = self.rows * (digest.aspects[-1] + 1) + aspects
        return {
            **{name: values[self.rows] for name, values in self._of_protein.items()},
            **{name: values.take(cells) for name, values in self._of_aspect.items()},
            **{f"aspect {aspect}": aspects == aspect for aspect in range(3)},
            "frequency": np.log(trusted),
            "tested share": np.log(trusted / anyhow),
            "depth": np.log(digest.depths[self.columns]),
        }


def _share_among(voters: sparse.csr_array, others: sparse.csr_array) -> NDArray:
    """For each protein, how much of its voters' weight is that of proteins among the others."""
    return voters.multiply(others > 0).sum(axis=1) / (voters.sum(axis=1) + 1e-6)
