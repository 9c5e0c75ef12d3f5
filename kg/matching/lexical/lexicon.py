"""The names of a source, weighted by how far each can be trusted, and indexed by their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kg.matching.lexical.tokens import AUXILIARIES, Words, are_inverse, is_abbreviation, words
from kg.matching.terminology import CLASS, Entity, Terminology

WEIGHTS = {
    "label": 1.0,
    "exact synonym": 0.95,
    "related synonym": 0.8,
    "broad synonym": 0.7,
    "narrow synonym": 0.7,
}
DERIVED = 0.9
# "Related" is OBO's default scope. Where hardly any synonym is called exact, it says nothing.
UNSORTED, UNSORTED_SYNONYM = 10, 0.9

_ASIDE = re.compile(r"\s*[(\[][^()\[\]]*[)\]]")


class Wording(NamedTuple):
    """One name of an entity. `via` is the background class that lent it, if any."""

    entity: int
    words: Words
    weight: float
    text: str
    scope: str
    bag: Words
    via: str = ""

    @classmethod
    def of(cls, entity: int, found: Words, weight: float, text: str, scope: str) -> "Wording":
        return cls(entity, found, weight, text, scope, tuple(sorted(found)))

    def __str__(self) -> str:
        return f"{self.scope} '{self.text}'" + (f" of {self.via}" if self.via else "")


class Lexicon:
    """Abbreviations are kept apart: they support a match, but never make one."""

    def __init__(self, terminology: Terminology) -> None:
        self.terminology = terminology
        self.of: list[dict[Words, Wording]] = [{} for _ in terminology.entities]
        self.abbreviations: list[set[str]] = [set() for _ in terminology.entities]
        self.by_bag: dict[Words, list[Wording]] = defaultdict(list)
        self.by_letters: dict[str, list[Wording]] = defaultdict(list)
        self.by_word: dict[str, set[int]] = defaultdict(set)
        scopes = Counter(name.scope for entity in terminology.entities for name in entity.names)
        self._weights = dict(WEIGHTS)
        if scopes["related synonym"] > UNSORTED * scopes["exact synonym"]:
            self._weights["related synonym"] = UNSORTED_SYNONYM
        for place, entity in enumerate(terminology.entities):
            for wording in self._wordings(place, entity):
                self.add(wording)

    def _wordings(self, place: int, entity: Entity) -> Iterator[Wording]:
        spelt_out = any(
            scope == "label" and not is_abbreviation(text) for text, scope in entity.names
        )
        for text, scope in entity.names:
            if (spelt_out or scope != "label") and is_abbreviation(text):
                self.abbreviations[place].add(text.upper())
                continue
            found = words(text)
            if entity.kind != CLASS:
                found = tuple(word for word in found if word not in AUXILIARIES) or found
            yield Wording.of(place, found, self._weights[scope], text, scope)
        for text, scope in entity.names:
            plain = _ASIDE.sub("", text) if "(" in text or "[" in text else text
            if plain != text and not is_abbreviation(plain):
                yield Wording.of(place, words(plain), self._weights[scope] * DERIVED, text, scope)

    def add(self, wording: Wording) -> None:
        """Give an entity one more name, unless it has these words already."""
        bag = wording.bag
        if bag and bag not in self.of[wording.entity]:
            self.of[wording.entity][bag] = wording
            self.by_bag[bag].append(wording)
            self.by_letters["".join(wording.words)].append(wording)
            for word in bag:
                self.by_word[word].add(wording.entity)

    def users(self, words: Iterable[str]) -> set[int]:
        """The entities whose names, between them, use all these words."""
        return set.intersection(*sorted((self.by_word[word] for word in words), key=len))

    def namesakes(self, wording: Wording) -> list[Wording]:
        """The names here with the same words in any order, or the same letters in any spacing."""
        same_words = self.by_bag.get(wording.bag, [])
        same_letters = self.by_letters.get("".join(wording.words), ())
        return same_words + [
            other
            for other in same_letters
            if other not in same_words and _numbers(other) == _numbers(wording)
        ]

    def rival_claim(self, wording: Wording) -> float:
        """The weight of the best claim that another entity here has to a name; 0 if none has."""
        claims = self.by_bag[wording.bag]
        if len(claims) == 1:
            return 0.0
        entities = self.terminology.entities
        kind = entities[wording.entity].kind
        others = (c for c in claims if c.entity != wording.entity)
        if kind != CLASS:
            others = (c for c in others if not are_inverse(c.text, wording.text))
        return max((c.weight for c in others if entities[c.entity].kind == kind), default=0.0)

    def duplicates(self) -> list[int]:
        """For each entity, the first class that has its label or is declared equal to it."""
        first: dict[Words, int] = {}
        entities = self.terminology.entities
        found = [
            first.setdefault(next(iter(names)), place) if names and e.kind == CLASS else place
            for place, (e, names) in enumerate(zip(entities, self.of, strict=True))
        ]
        for place, entity in enumerate(entities):
            found[place] = min(found[other] for other in (place, *entity.equals))
        return found

    def trust(self, wording: Wording) -> float:
        """A name's weight, lowered if other entities here have as good a claim to it."""
        rival = self.rival_claim(wording)
        if rival < wording.weight:
            return wording.weight
        return wording.weight * (0.8 if rival > wording.weight else 0.9)


def _numbers(wording: Wording) -> list[str]:
    return [word for word in wording.words if word.isdigit()]
