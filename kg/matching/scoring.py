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
    """How well mappings agree with a reference.

    Attributes:
        output: The number of mappings that were scored, n1 in Huang et al. 2014.
        correct: How many of them the reference has, n2.
        missed: How many of the reference's they lack, n3.
        precision: The share of the mappings that are correct.
        recall: The share of the reference that was found.
        f1: The harmonic mean of precision and recall.
        overall: The share of the work that the mappings save, once their errors are mended.
            It is negative where most of them are wrong.
    """

    output: int
    correct: int
    missed: int
    precision: float
    recall: float
    f1: float
    overall: float

    def summary(self) -> str:
        """Put the measures in one line.

        Returns:
            The line that `kg align --reference` prints.

        Examples:
            >>> kg.score_mappings([("A:1", "B:1")], [("A:1", "B:1"), ("A:2", "B:2")]).summary()
            '1 of 1 correct, 1 missed: precision 1.0000, recall 0.5000, F1 0.6667, overall 0.5000.'
        """
        return (
            f"{self.correct:,} of {self.output:,} correct, {self.missed:,} missed: precision "
            f"{self.precision:.4f}, recall {self.recall:.4f}, F1 {self.f1:.4f}, "
            f"overall {self.overall:.4f}."
        )


def measures(output: int, correct: int, missed: int) -> MappingMeasures:
    true = correct + missed
    return MappingMeasures(
        output,
        correct,
        missed,
        precision=correct / max(output, 1),
        recall=correct / true,
        f1=2 * correct / (output + true),
        # recall * (2 - 1 / precision), written so that it is defined when nothing is correct.
        overall=(2 * correct - output) / true,
    )


Mappings = Alignment | MappingSet | Pairs


def read_mappings(mappings: Mappings) -> tuple[Sequence[Mapping], dict[str, str]]:
    """The records, and the prefixes by which a table of pairs may name their terms."""
    if isinstance(mappings, Alignment):
        return mappings.mappings, mappings.metadata["curie_map"]
    if isinstance(mappings, MappingSet):
        return mappings.mappings(), mappings.prefixes
    return read_pairs(mappings), {}


def score_mappings(
    mappings: Mappings, reference: Mappings, *, seeds: Pairs = ()
) -> MappingMeasures:
    """Score equivalences against a reference. It does not matter which way round a pair is.

    Args:
        mappings: An alignment, a mapping set, a file of pairs, or tuples of ids or labels.
        reference: The right pairs, given in any of those ways. One marked `?` is not counted.
        seeds: Pairs that the matcher was given, which are not counted either.

    Returns:
        The counts, with precision, recall, F1 and overall.

    Raises:
        InputError: If the reference holds no equivalence other than the seeds.

    Examples:
        >>> reference = [("A:1", "B:1"), ("A:2", "B:2")]
        >>> scores = kg.score_mappings([("B:1", "A:1")], reference)
        >>> scores.precision, scores.recall
        (1.0, 0.5)
    """
    made, our_prefixes = read_mappings(mappings)
    key, their_prefixes = read_mappings(reference)
    given, prefixes = read_decided(seeds), their_prefixes | our_prefixes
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
    return measures(len(output), len(output & true), len(true - output))
