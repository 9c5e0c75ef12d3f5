"""Mappings against a reference: the measures of Table 5 in Huang et al. 2014."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.mappings.oaei import UNJUDGED
from kg.formats.mappings.record import Mapping
from kg.matching.alignment import Alignment
from kg.matching.pair_files import Identifiers, Pairs, read_decided, read_pairs
from kg.matching.review import MappingSet


class MappingMeasures(NamedTuple):
    """`output`, `correct` and `missed` are the paper's n1, n2 and n3."""

    output: int
    correct: int
    missed: int
    precision: float
    recall: float
    f1: float
    overall: float

    @classmethod
    def of(cls, output: int, correct: int, missed: int) -> "MappingMeasures":
        true = correct + missed
        # r (2 - 1/p), written so that it is defined when nothing is correct.
        overall = (2 * correct - output) / true
        f1 = 2 * correct / (output + true)
        return cls(output, correct, missed, correct / max(output, 1), correct / true, f1, overall)

    def summary(self) -> str:
        return (
            f"{self.correct:,} of {self.output:,} correct, {self.missed:,} missed: precision "
            f"{self.precision:.4f}, recall {self.recall:.4f}, F1 {self.f1:.4f}, "
            f"overall {self.overall:.4f}."
        )


Mappings = Alignment | MappingSet | Pairs


def _read(mappings: Mappings) -> tuple[Sequence[Mapping], dict[str, str]]:
    """The records, and the prefixes by which a table of pairs may name their terms."""
    if isinstance(mappings, Alignment):
        return mappings.mappings, mappings.metadata["curie_map"]
    if isinstance(mappings, MappingSet):
        return mappings.mappings(), mappings.prefixes
    return read_pairs(mappings), {}


def score_mappings(
    mappings: Mappings, reference: Mappings, *, seeds: Pairs = ()
) -> MappingMeasures:
    """Equivalences, in either direction. Seeds and pairs marked `?` count for nothing."""
    (made, ours), (key, theirs), given = _read(mappings), _read(reference), read_decided(seeds)
    prefixes = theirs | ours
    labels: dict[str, str] = {}
    for m in (*key, *given, *made):
        labels |= {m.subject: m.subject_label, m.object: m.object_label}
    ids = Identifiers({t: label for t, label in labels.items() if t[:1] == "<"}, prefixes)

    def pairs(found: Iterable[Mapping]) -> set[frozenset[str]]:
        ends = (frozenset(ids.find(end) or end.strip("<>") for end in m[:2]) for m in found)
        return {pair for pair in ends if len(pair) == 2}

    unjudged = pairs(given) | pairs(m for m in key if m.predicate == UNJUDGED)
    true = pairs(m for m in key if m.says_same) - unjudged
    output = pairs(m for m in made if m.says_same) - unjudged
    if not true:
        raise InputError("The reference holds no equivalence, other than seeds, to score against.")
    return MappingMeasures.of(len(output), len(output & true), len(true - output))
