"""What a ranker may know about an ontology: its texts, links and annotations, as arrays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.curation.ranking.keywords import Keyword
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy

Arrays = Mapping[str, Any]
Cache = Callable[[object, Callable[[], Arrays]], Arrays]


def uncached(key: object, build: Callable[[], Arrays]) -> Arrays:
    return build()


@dataclass(frozen=True, eq=False)
class Corpus:
    """Everything is in the order of `hierarchy.terms`, which follows is_a alone.

    `links[relation][t]` holds the terms that `t` points to by a relation other than is_a.
    """

    hierarchy: Hierarchy
    definitions: Sequence[str]
    synonyms: Sequence[Sequence[str]]
    links: Mapping[str, sparse.csr_array] = field(default_factory=dict)
    annotations: AnnotationMatrix | None = None

    def __len__(self) -> int:
        return len(self.hierarchy)

    @cached_property
    def _folded(self) -> list[str]:
        texts = zip(self.hierarchy.labels, self.definitions, strict=True)
        return [f"{name}\n{definition}".casefold() for name, definition in texts]

    def mentions(self, keywords: Sequence[str]) -> NDArray[np.bool_]:
        """Terms by keywords: is it in the name or the definition, in any case?"""
        return _containing(self._folded, keywords)

    def named(self, keywords: Sequence[str]) -> NDArray[np.bool_]:
        """Terms by keywords: is it in the name?"""
        return _containing([name.casefold() for name in self.hierarchy.labels], keywords)

    def words_hit(self, keywords: Sequence[str]) -> dict[str, list[tuple[str, int]]]:
        counts = {keyword: Keyword.read(keyword).words_in(self._folded) for keyword in keywords}
        return {k: sorted(n.items(), key=lambda hit: (-hit[1], hit[0])) for k, n in counts.items()}


def _containing(texts: Sequence[str], keywords: Sequence[str]) -> NDArray[np.bool_]:
    found = np.zeros((len(texts), len(keywords)), bool)
    for column, keyword in enumerate(map(Keyword.read, keywords)):
        found[:, column] = keyword.found_in(texts)
    return found
