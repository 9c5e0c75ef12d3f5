"""Which changes of wording keep a name's meaning, learnt from the inputs' own names.

If one class is called both "kidney tumor" and "renal tumor", that speaks for kidney = renal. If
"left lung" and "right lung" are two classes, that speaks against left = right.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, islice

from kg.matching.lexical.lexicon import Lexicon
from kg.matching.lexical.tokens import Words

Edit = tuple[Words, Words]

LONGEST_PHRASE = 2
MOST_NAMES = 12
MOST_CONTEXTS = 400
DOUBT = 1.0
DOUBT_PER_USE = 0.05


class Thesaurus:
    """`anchors` join classes of the first two lexicons, which then count as one concept."""

    def __init__(self, lexicons: Sequence[Lexicon], anchors: Iterable[tuple[int, int]]) -> None:
        twin = {target: source for source, target in anchors}
        concepts: dict[tuple[int, int], dict[Words, None]] = defaultdict(dict)
        self._sides: list[dict[frozenset[str], set[int]]] = []
        self._containing: list[dict[str, list[frozenset[str]]]] = []
        for side, lexicon in enumerate(lexicons):
            owners: dict[frozenset[str], set[int]] = defaultdict(set)
            for entity, wordings in enumerate(lexicon.of):
                concept = (0, twin[entity]) if side == 1 and entity in twin else (side, entity)
                for bag, wording in wordings.items():
                    if not wording.via and wording.weight > 0.8:
                        concepts[concept][bag] = None
                        owners[frozenset(bag)].add(entity)
            containing = defaultdict(list)
            for name in owners:
                for word in name:
                    containing[word].append(name)
            self._sides.append(owners)
            self._containing.append(containing)
        self._seen: dict[Edit, float] = {}
        self.alternatives: dict[Words, set[Words]] = defaultdict(set)
        self._uses: Counter[str] = Counter()
        for bags in concepts.values():
            self._uses.update({word for bag in bags for word in bag})
            for edit in _edits(islice(bags, MOST_NAMES)):
                self._note(edit, 1)
        self._against: dict[Edit, int] = {}
        self._reliable: dict[tuple[Words, Words, float], float] = {}

    def counts(self, one: Words, other: Words) -> tuple[float, int]:
        """How many concepts have names that differ like this, and how many pairs of concepts."""
        edit = (one, other) if one < other else (other, one)
        if edit not in self._against:
            self._against[edit] = sum(
                self._told_apart(side, *edit) for side in range(len(self._sides))
            )
        return self._seen.get(edit, 0), self._against[edit]

    def reliability(self, one: Words, other: Words, prior: float = 0.0) -> float:
        """The chance that swapping two phrases, or leaving one out, keeps the meaning."""
        if (chance := self._reliable.get((one, other, prior))) is None:
            kept, changed = self.counts(one, other)
            # A few cases say little about a word that many names use.
            uses: list[float] = [self._uses[word] for word in one + other]
            # One odd synonym must not make a rare word stand for a common one that it is unlike.
            usual = min(uses) if prior else math.sqrt(min(uses) * max(uses))
            doubt = DOUBT + DOUBT_PER_USE * usual
            chance = (kept + doubt * prior) / (kept + changed + doubt)
            self._reliable[one, other, prior] = chance
        return chance

    def observe(self, pairs: Iterable[Iterable[tuple[Words, Words]]]) -> None:
        """Learn from names that are only probably the same: a habit must recur to count.

        Each pair of names may come in several forms, and counts once for an edit.
        """
        habits = Counter(edit for forms in pairs for edit in set().union(*map(_edits, forms)))
        self._reliable.clear()
        for edit, count in habits.items():
            if count > 1:
                self._note(edit, count - 1)

    def _note(self, edit: Edit, count: float) -> None:
        self._seen[edit] = self._seen.get(edit, 0) + count
        if edit[0]:
            self.alternatives[edit[0]].add(edit[1])
            self.alternatives[edit[1]].add(edit[0])

    def _told_apart(self, side: int, one: Words, other: Words) -> int:
        owners, containing = self._sides[side], self._containing[side]
        rarest = min(one + other, key=lambda word: len(containing.get(word, ())))
        old, new = (one, other) if rarest in one else (other, one)
        names = containing.get(rarest, [])
        step = 1 + len(names) // MOST_CONTEXTS
        if not all(word in containing for word in new):
            return 0
        pairs = set()
        for name in names[::step]:
            if name.issuperset(old):
                found = owners.get(name.difference(old).union(new))
                if found and found.isdisjoint(owners[name]):
                    pairs.add((min(found), min(owners[name])))
        return step * len(pairs)


def _edits(bags: Iterable[Words]) -> set[Edit]:
    edits = set()
    for first, second in combinations(bags, 2):
        one = tuple([word for word in first if word not in second])
        if len(one) > LONGEST_PHRASE:
            continue
        other = tuple([word for word in second if word not in first])
        if len(other) <= LONGEST_PHRASE:
            edits.add((one, other) if one < other else (other, one))
    return edits
