"""Synonyms from Princeton WordNet's index files."""

from collections import defaultdict
from pathlib import Path

from kg.errors import InputError
from kg.formats.files import File, open_text

DEBIAN = Path("/usr/share/wordnet")

_PARTS_OF_SPEECH = "noun", "verb", "adj", "adv"


def holds_wordnet(folder: Path) -> bool:
    return (folder / "index.noun").is_file()


class WordNet:
    def __init__(self, folder: File) -> None:
        places = [Path(folder), Path(folder, "dict"), Path(folder, "wordnet")]
        if not (found := next(filter(holds_wordnet, places), None)):
            raise InputError(
                f"{folder} is not a WordNet folder: it has no index.noun. "
                "Get one with `kg fetch wordnet`, or install Debian's wordnet-base."
            )
        self.folder = found
        self._entries: dict[str, list[str]] = defaultdict(list)
        for index in filter(Path.exists, (found / f"index.{part}" for part in _PARTS_OF_SPEECH)):
            with open_text(index) as lines:
                for line in lines:
                    lemma, _, entry = line.partition(" ")
                    if lemma:  # The lines of the licence are indented.
                        self._entries[lemma.replace("-", "_")].append(entry)

    def senses(self, phrase: str) -> set[str]:
        """The synsets of a word, or of words joined by underscores. Synonyms share one."""
        found: set[str] = set()
        for entry in self._entries.get(phrase, ()):
            part, count, *rest = entry.split()
            found.update(part + offset for offset in rest[-int(count) :])
        return found
