"""How alike two names are, word by word, with the reason for each allowance."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from kg.matching.lexical.lexicon import Lexicon, Wording
from kg.matching.lexical.thesaurus import Edit, Thesaurus
from kg.matching.lexical.tokens import Words, head, is_marker, likeness, root
from kg.matching.lexical.wordnet import WordNet
from kg.matching.structural.neighbours import Neighbourhood
from kg.matching.terminology import CLASS

# The share of its weight that a word keeps when the other name lacks it, by the reason.
IMPLIED = 0.7
REDUNDANT = 0.6
# What is left of the score after each word that nothing explains, or that tells things apart.
UNEXPLAINED = 0.88
CONTRAST = 0.6
HEAD = 0.8
BOTH_DIFFER = 0.9
# The chance that a word stands for its initials, or for a WordNet synonym.
INITIALS = SYNONYM = 0.8
# The share of their weight that two paired phrases keep, however doubtful the pairing.
FLOOR = 0.3
# Phrases are paired above this chance, and names that share less of their weight score nothing.
LEAST_CHANCE, LEAST_OVERLAP = 0.2, 0.3
# A word that keeps this share of its weight counts as explained.
EXCUSED = 0.5
MOST_USERS = 30
IS_IMPLIED = "is implied by the other's names or parents"

Rewording = tuple[float, Words, Words]


class NameComparison(NamedTuple):
    """`differences` are the words left unpaired, alone and with each of the paired phrases.

    `score` chooses which names of two entities to compare. The model weighs it and what follows.
    """

    score: float
    notes: Sequence[str] = ()
    differences: Sequence[Edit] = ()
    overlap: float = 0.0
    unexplained: float = 0.0
    markers: int = 0
    heads: int = 0
    contrast: bool = False
    extra: int = 0
    implied: bool = False


class NameComparer:
    """Word overlap in which rare words count most, and reworded or implied words count too."""

    def __init__(
        self,
        lexicons: Sequence[Lexicon],
        neighbourhoods: tuple[Neighbourhood, Neighbourhood],
        thesaurus: Thesaurus,
        wordnet: WordNet | None = None,
    ) -> None:
        self.lexicons, self.neighbourhoods, self.thesaurus = lexicons, neighbourhoods, thesaurus
        total = sum(len(lexicon.of) for lexicon in lexicons)
        self.weights = {
            word: math.log1p(total / sum(len(side.by_word.get(word, ())) for side in lexicons))
            for lexicon in lexicons
            for word in lexicon.by_word
        }
        self.senses = {word: wordnet.senses(word) for word in self.weights} if wordnet else {}
        self._contexts: dict[tuple[int, int], set[str]] = {}

    def weigh(self, words: Collection[str]) -> float:
        return sum([self.weights[word] for word in words])

    def swap(self, one: Words, other: Words) -> float:
        """The chance that two phrases mean the same."""
        prior = 0.0
        if len(one) == len(other) == 1:
            prior = likeness(one[0], other[0])
            if self.senses and self.senses[one[0]] & self.senses[other[0]]:
                prior = max(prior, SYNONYM)
        if prior or other in self.thesaurus.alternatives.get(one, ()):
            return self.thesaurus.reliability(one, other, prior)
        return 0.0

    def _rewordings(
        self, left: list[str], right: list[str], texts: tuple[str, str]
    ) -> Iterator[Rewording]:
        theirs = _phrases(right)
        for one in _phrases(left):
            known = self.thesaurus.alternatives.get(one, ())
            start = one[0][:2] if len(one) == 1 else None
            for other in theirs:
                # Without WordNet, words that start differently are alike only if known to be.
                is_near = start and len(other) == 1 and (self.senses or other[0][:2] == start)
                if is_near or other in known:
                    yield self.swap(one, other), one, other
        yield from _contractions(left, right, texts[1])
        for chance, long, short in _contractions(right, left, texts[0]):
            yield chance, short, long

    def _context(self, side: int, entity: int) -> set[str]:
        """The roots of the words in the names of an entity and of the two levels above it."""
        if (side, entity) not in self._contexts:
            above = self.neighbourhoods[side].above
            near = {entity, *above[entity], *(top for up in above[entity] for top in above[up])}
            bags = (bag for place in near for bag in self.lexicons[side].of[place])
            self._contexts[side, entity] = {root(word) for bag in bags for word in bag}
        return self._contexts[side, entity]

    def _is_only_one(self, side: int, wording: Wording, core: list[str]) -> bool:
        """Whether the words of `core` pick out this entity, and what is below it, in its source."""
        others = self.lexicons[side].users(core)
        entities = self.lexicons[side].terminology.entities
        if len(others) > MOST_USERS or entities[wording.entity].kind != CLASS:
            return False
        strangers = others - self.neighbourhoods[side].family(wording.entity)
        return all(entities[place].kind != CLASS for place in strangers)

    def compare(self, one: Wording, other: Wording) -> NameComparison:
        left, right = _without(one.words, other.words), _without(other.words, one.words)
        total = self.weigh(one.words) + self.weigh(other.words)
        shared = total - self.weigh(left) - self.weigh(right)
        notes = []
        swaps: list[Edit] = [((), ())]
        if left and right:
            rewordings = self._rewordings(left, right, (one.text, other.text))
            for chance, ours, theirs in sorted(rewordings, reverse=True):
                if chance > LEAST_CHANCE and set(ours) <= set(left) and set(theirs) <= set(right):
                    left, right = _without(left, ours), _without(right, theirs)
                    credit = FLOOR + (1 - FLOOR) * chance
                    shared += credit * self.weigh(ours + theirs)
                    swaps.append((ours, theirs))
                    notes.append(f"{' '.join(ours)} = {' '.join(theirs)}")
        if shared < LEAST_OVERLAP * total:
            return NameComparison(0.0)
        both = bool(left and right)
        contrast = False
        if 0 < len(left) <= 2 and 0 < len(right) <= 2:
            kept, changed = self.thesaurus.counts(_bag(left), _bag(right))
            contrast = changed > kept
        factor = (BOTH_DIFFER if both else 1.0) * (CONTRAST if contrast else 1.0)
        unexplained, markers, heads, implied = 0.0, 0, 0, False
        for side, wording, extra, rival in (0, one, left, other), (1, other, right, one):
            for word in extra:
                share, reason = self._allowance(side, wording, word, rival, extra, both)
                shared += share * self.weights[word]
                factor *= _left_after(word, share)
                unexplained += 1 - share
                implied |= reason == IS_IMPLIED
                if share < EXCUSED:
                    markers += is_marker(word)
                    heads += word == head(wording.text)
                else:
                    notes.append(f"{word} {reason}")
        differences = [(_bag(left, ours), _bag(right, theirs)) for ours, theirs in swaps]
        overlap = shared / total
        score = factor * HEAD**heads * overlap
        findings = overlap, unexplained, markers, heads, contrast, len(left) + len(right)
        return NameComparison(score, notes, differences, *findings, implied)

    def _allowance(
        self, side: int, wording: Wording, word: str, rival: Wording, extra: list[str], both: bool
    ) -> tuple[float, str]:
        """How far a word that the rival name lacks can be excused, and why.

        `extra` are all such words, and `both` says that the rival has extra words of its own.
        """
        reasons = [(0.0, "")]
        if not is_marker(word):
            reasons.append((self.thesaurus.reliability((), (word,), 0.2), "is often left out"))
        if root(word) in self._context(1 - side, rival.entity) and not (both and is_marker(word)):
            reasons.append((IMPLIED, IS_IMPLIED))
        elif not both and word != head(wording.text):
            core = _without(wording.words, extra)
            if self._is_only_one(side, wording, core):
                reasons.append((REDUNDANT, "tells it from no other class"))
        return max(reasons)


def _left_after(word: str, excused: float) -> float:
    """What an unpaired word leaves of the score. It costs less as far as it is excused."""
    full_penalty = 1 - (CONTRAST if is_marker(word) else UNEXPLAINED)
    return 1 - full_penalty * (1 - excused)


def _bag(words: Sequence[str], more: Words = ()) -> Words:
    return tuple(sorted([*words, *more]))


def _without(words: Sequence[str], others: Sequence[str]) -> list[str]:
    rest = list(words)
    for word in others:
        if word in rest:
            rest.remove(word)
    return rest


def _phrases(words: list[str]) -> list[Words]:
    return [*((word,) for word in words), *combinations(sorted(words), 2)]


def _contractions(long: list[str], short: list[str], text: str) -> Iterator[Rewording]:
    """Words that the other name, `text`, runs together or cuts down to their capital initials."""
    for first, second in pairwise(long):
        if first + second in short:
            yield 1.0, (first, second), (first + second,)
    initials = "".join([word[0] if len(word) > 2 else " " for word in long])
    for word in short:
        start = initials.find(word) if len(word) <= len(long) else -1
        # A name all in lower case, as a column's is, cannot show its initials.
        if start >= 0 and (word.upper() in text or (text.islower() and " " not in text)):
            yield INITIALS, tuple(long[start : start + len(word)]), (word,)
