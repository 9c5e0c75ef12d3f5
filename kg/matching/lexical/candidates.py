"""Candidates whose names differ: found through an index of words, or next to known matches."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import compress, islice, product
from typing import NamedTuple

import numpy as np

from kg.matching.lexical.index import Features, nearest
from kg.matching.lexical.lexicon import Wording
from kg.matching.lexical.name_similarity import NameComparer, NameComparison
from kg.matching.lexical.tokens import root
from kg.matching.selection import one_to_one
from kg.matching.structural.neighbours import agreement, relatives
from kg.matching.structural.repair import Pair

WEAKEST = 0.3
NEAREST = 4
LEAST_COSINE = 0.42
NAMES_OF_RELATIVES = 3
LIKELY = 0.16
SUPPORT = 0.4
# The share of the smaller source that is anchored when two cover one field.
SAME_FIELD = 0.05

_ACRONYM = re.compile(r"(?<![A-Z])[A-Z]{2,3}(?=[A-Z][a-z]|[^A-Za-z]|$)")

NamePairs = dict[Pair, dict[tuple[Wording, Wording], None]]


class Resemblance(NamedTuple):
    """The two names of a pair that are most alike."""

    score: float
    one: Wording
    other: Wording
    comparison: NameComparison


def resemblances(comparer: NameComparer, pairs: Iterable[Pair]) -> dict[Pair, Resemblance]:
    """For any pairs, as far as their first few names are alike at all."""
    return _best(comparer, {pair: _first_names(comparer, pair) for pair in pairs}, 0)


def _first_names(comparer: NameComparer, pair: Pair) -> dict[tuple[Wording, Wording], None]:
    source, target = comparer.lexicons
    ours = islice(source.of[pair[0]].values(), NAMES_OF_RELATIVES)
    theirs = islice(target.of[pair[1]].values(), NAMES_OF_RELATIVES)
    return dict.fromkeys(product(ours, theirs))


def relatedness(comparer: NameComparer, anchors: Sequence[Pair]) -> float:
    """1 for sources of one field, and near 0 for those that share hardly a name."""
    smaller = min(len(lexicon.of) for lexicon in comparer.lexicons)
    return min(1, (len(anchors) + 1) / (SAME_FIELD * smaller))


def reworded(
    comparer: NameComparer, anchors: Sequence[Pair], settled: Collection[Pair]
) -> dict[Pair, Resemblance]:
    """Scored twice: the first pass shows the thesaurus how the two sources habitually differ."""
    pairs = _indexed(comparer, settled)
    source, target = comparer.lexicons
    for pair in sorted(relatives(*comparer.neighbourhoods, anchors)):
        pairs[pair].update(_first_names(comparer, pair))
    first = _best(comparer, pairs, LIKELY)
    scores = {pair: best[0] for pair, best in first.items()}
    likely = one_to_one(scores, anchors)[len(anchors) :]
    # "X development" recurs against "X disease" too. A habit shows in pairs with matched
    # neighbours or, where there are none to ask, in sources that are about the same things.
    smaller = min(len(source.of), len(target.of))
    unknown = SUPPORT if len(anchors) >= SAME_FIELD * smaller else 0.0
    places = np.array(likely, np.intp).reshape(-1, 2)
    support = np.nan_to_num(agreement(*comparer.neighbourhoods, anchors, places), nan=unknown).max(
        axis=0
    )
    likely = list(compress(likely, support >= SUPPORT))
    comparer.thesaurus.observe(
        [(one.bag, other.bag), *comparison.differences]
        for _, one, other, comparison in map(first.__getitem__, likely)
    )
    return _best(comparer, {pair: {best[1:3]: None} for pair, best in first.items()}, WEAKEST)


def _best(comparer: NameComparer, pairs: NamePairs, least: float) -> dict[Pair, Resemblance]:
    source, target = comparer.lexicons
    best = {}
    for pair, names in pairs.items():
        if source.terminology.entities[pair[0]].kind != target.terminology.entities[pair[1]].kind:
            continue
        top = least
        for one, other in names:
            if one.bag != other.bag:
                comparison = comparer.compare(one, other)
                score = comparison.score
                if score > top:
                    score *= source.trust(one) * target.trust(other)
                if score > top:
                    top, best[pair] = score, Resemblance(score, one, other, comparison)
    return best


def _indexed(comparer: NameComparer, settled: Collection[Pair]) -> NamePairs:
    free = []
    for side, lexicon in enumerate(comparer.lexicons):
        taken = {pair[side] for pair in settled}
        open_names = (names for place, names in enumerate(lexicon.of) if place not in taken)
        free.append([wording for names in open_names for wording in names.values()])
    vocabularies = [{word for wording in side for word in wording.words} for side in free]
    variants = _variants(comparer, *vocabularies)
    acronyms = {
        acronym.lower()
        for side in free
        for wording in side
        if not wording.text.isupper()
        for acronym in _ACRONYM.findall(wording.text)
    }

    keys = {word: _key(word) for vocabulary in vocabularies for word in vocabulary}

    def features(wording: Wording) -> Features:
        found = {key: 0.7 for word in wording.words for key in variants.get(word, ())}
        initials = "".join([word[0] for word in wording.words])
        for length in 2, 3:
            for start in range(len(initials) - length + 1):
                if (run := initials[start : start + length]) in acronyms:
                    found[run] = 1.0
        for word in wording.words:
            found[keys[word]] = 1.0
        return found

    pairs: NamePairs = defaultdict(dict)
    rows = ([features(wording) for wording in side] for side in free)
    for row, column in nearest(*rows, most=NEAREST, least=LEAST_COSINE):
        one, other = free[0][row], free[1][column]
        pairs[one.entity, other.entity][one, other] = None
    return pairs


def _key(word: str) -> str:
    return root(word)[:6]


def _variants(comparer: NameComparer, ours: set[str], theirs: set[str]) -> dict[str, list[str]]:
    """For each of our words, the keys of the few words of theirs that may stand for it."""
    # Words one slip apart have a form in common once a letter is taken out.
    slips = defaultdict(list)
    for word in theirs - ours:
        for form in _shortened(word):
            slips[form].append(word)
    for word in theirs:
        for sense in comparer.senses.get(word, ()):
            slips[sense].append(word)
    variants = {}
    for word in ours:
        forms = [*_shortened(word), *comparer.senses.get(word, ())]
        others = {other for form in forms for other in slips.get(form, ())} - {word}
        known = comparer.thesaurus.alternatives.get((word,), ())
        others.update(other[0] for other in known if len(other) == 1 and other[0] in theirs)
        ranked = sorted(((comparer.swap((word,), (o,)), o) for o in others), reverse=True)
        variants[word] = [_key(other) for chance, other in ranked[:2] if chance >= 0.5]
    return variants


def _shortened(word: str) -> list[str]:
    if len(word) <= 5:
        return []
    return [word, *(word[:place] + word[place + 1 :] for place in range(1, len(word)))]
