"""Where a keyword may stand: `iron` anywhere, `iron*` at a word's start, `[iron]` as a word."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

FORMS = {"anywhere": "*{}*", "word": "[{}]", "start": "{}*"}
_MARKS = (
    ("anywhere", re.compile(r"\*(.+)\*")),
    ("word", re.compile(r'\[(.+)\]|["“](.+)["”]')),
    ("start", re.compile(r"(.+)\*")),
)
_LETTER = r"[^\W_]"


class Keyword(NamedTuple):
    text: str
    place: str

    @classmethod
    def read(cls, written: str, plain: str = "anywhere") -> "Keyword":
        """`plain` is the place of a keyword without marks."""
        written = " ".join(written.split()).casefold()
        for place, marks in _MARKS:
            if found := marks.fullmatch(written):
                return cls(found[found.lastindex or 1], place)
        return cls(written, plain)

    def __str__(self) -> str:
        return self.text if self.read(self.text) == self else FORMS[self.place].format(self.text)

    @property
    def pattern(self) -> str:
        before = "" if self.place == "anywhere" else f"(?<!{_LETTER})"
        return before + re.escape(self.text) + (f"(?!{_LETTER})" if self.place == "word" else "")

    def found_in(self, folded: Iterable[str]) -> list[bool]:
        text, search = self.text, re.compile(self.pattern).search
        return [text in other and search(other) is not None for other in folded]

    def words_in(self, folded: Iterable[str]) -> Counter[str]:
        """The whole words that it hits, and in how many of the texts."""
        words = re.compile(f"(?<!{_LETTER}){_LETTER}*?{self.pattern}{_LETTER}*").findall
        return Counter(word for text in folded if self.text in text for word in set(words(text)))
