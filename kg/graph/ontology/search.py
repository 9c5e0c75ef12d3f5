"""Finding terms by name or synonym."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

_ID = re.compile(r"<?\w+://\S+|[A-Za-z][\w.]*[:_]\d+")


class Name(NamedTuple):
    """`rank` puts labels before synonyms, and obsolete terms last."""

    rank: int
    term: str
    text: str


def looks_like_id(text: str) -> bool:
    return _ID.fullmatch(text.strip()) is not None


def folded(text: str) -> str:
    return " ".join(re.sub(r"[-_,()/]", " ", text.casefold()).split())


def searchable(names: Iterable[Name]) -> dict[str, list]:
    """Names in the order in which equally good hits are listed, with their folded forms."""
    ordered = sorted(names, key=lambda name: (name.rank, len(name.text), name.text, name.term))
    return {
        "terms": [name.term for name in ordered],
        "texts": [name.text for name in ordered],
        "folded": [folded(name.text) for name in ordered],
    }


class NameIndex:
    """All names as one string: scanning a few megabytes beats building a word index."""

    def __init__(self, terms: list[str], texts: list[str], folded: list[str]) -> None:
        self._terms, self._texts, self._folded = terms, texts, folded
        self._all = "".join(f"\n {name} " for name in folded) + "\n"
        self._starts = list(accumulate((len(name) + 3 for name in folded), initial=0))

    def search(self, text: str, limit: int) -> list[tuple[str, str]]:
        """Terms and the name that matched: whole, as a start, in any order, or misspelled."""
        hits: dict[str, str] = {}
        if wanted := folded(text):
            for tier in (self._literal(wanted), self._near(wanted, limit)):
                for place in tier:
                    if len(hits) >= limit:
                        break
                    hits.setdefault(self._terms[place], self._texts[place])
                if hits:
                    break
        return list(hits.items())

    def _literal(self, wanted: str) -> Iterator[int]:
        for pattern in (f"\n {wanted} \n", f"\n {wanted}", f" {wanted}"):
            yield from self._holding(pattern)
        words = wanted.split()
        for place in self._holding(max(words, key=len)):
            if all(word in self._folded[place] for word in words):
                yield place

    def _holding(self, pattern: str) -> Iterator[int]:
        start = 0
        while (found := self._all.find(pattern, start)) >= 0:
            place = bisect_right(self._starts, found) - 1
            yield place
            start = self._starts[place + 1]

    def _near(self, wanted: str, limit: int) -> Iterator[int]:
        from rapidfuzz import fuzz, process

        close = process.extract(
            wanted, self._folded, scorer=fuzz.ratio, score_cutoff=80, limit=limit
        )
        yield from (place for _, _, place in close)
