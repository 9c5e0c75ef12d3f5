"""The evidence for pairs as one table, with a named column for each feature."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from kg.matching.clues import Clues
from kg.matching.evidence import CITED_BY_SEVERAL
from kg.matching.lexical.index import row_products, tf_idf
from kg.matching.lexical.lexicon import WEIGHTS, Lexicon, Wording
from kg.matching.lexical.tokens import definition_roots, root
from kg.matching.structural.neighbours import agreement, parents_match
from kg.matching.structural.properties import SAME, UNSTATED, Signatures
from kg.matching.structural.repair import Pair
from kg.matching.terminology import CLASS, DATA_PROPERTY

# A column that is left out is all zeros.
Table = dict[str, NDArray[np.float64]]
Feature = tuple[str, float]

# Two definitions with a smaller cosine have next to nothing in common.
UNRELATED = 0.1


class Features:
    """Makes the table for any pairs of two sources."""

    def __init__(self, clues: Clues) -> None:
        self.clues = clues
        self._labels = tf_idf(*map(_labels, clues.lexicons))
        self._defined = tf_idf(*map(_definitions, clues.lexicons))
        self._namesakes = _namesakes(clues)
        self._habits = _habits(clues)
        self._latest: tuple[list[Pair], Table, Table] | None = None

    def of_pairs(self, pairs: Sequence[Pair]) -> Table:
        """What the two entities say of themselves, and what cites them."""
        return self._first_tables(pairs)[0]

    def at_first(self, pairs: Sequence[Pair]) -> Table:
        """That, and their surroundings while only the anchors are matched."""
        own, around = self._first_tables(pairs)
        return own | around

    def _first_tables(self, pairs: Sequence[Pair]) -> tuple[Table, Table]:
        if self._latest is None or self._latest[0] != pairs:
            around = self.of_surroundings(pairs, self.clues.anchors)
            self._latest = list(pairs), self._of_themselves(pairs), around
        return self._latest[1:]

    def _of_themselves(self, pairs: Sequence[Pair]) -> Table:
        self.clues.compare_names(pairs)
        table = _tabulate([self._of_pair(pair) for pair in pairs])
        places = as_array(pairs)
        definitions = row_products(*self._defined, places)
        return table | {
            "words of the labels in common": np.nan_to_num(row_products(*self._labels, places)),
            "definitions agree": np.sqrt(np.nan_to_num(definitions)),
            "same definition": np.nan_to_num(np.maximum(2 * definitions - 1, 0)),
            "definitions unrelated": self._unrelated(places),
            "one has more below it": self._unlike_in_size(places),
        }

    def _unlike_in_size(self, places: NDArray[np.intp]) -> NDArray[np.float64]:
        """A leaf is seldom the same as a large branch, unless its source is a flat list."""
        ours, theirs = (np.log1p(np.diff(side.down.indptr)) for side in self.clues.neighbourhoods)
        return np.asarray(
            abs(ours[places[:, 0]] - theirs[places[:, 1]]) * ours.any() * theirs.any()
        )

    def _unrelated(self, places: NDArray[np.intp]) -> NDArray[np.float64]:
        return np.nan_to_num(np.maximum(1 - row_products(*self._defined, places) / UNRELATED, 0))

    def of_surroundings(self, pairs: Sequence[Pair], matched: Sequence[Pair]) -> Table:
        """How far what is around the two is `matched`."""
        clues = self.clues
        signatures = Signatures(clues.source, clues.target, matched)
        table = _tabulate([self._of_signatures(pair, signatures) for pair in pairs])
        ours, theirs = clues.neighbourhoods
        telling = [p for p in matched if not (ours.is_root(p[0]) and theirs.is_root(p[1]))]
        table["parents match"] = parents_match(clues.source, clues.target, telling, pairs)
        above, below = agreement(ours, theirs, telling, as_array(pairs))
        for where, cosine in ("above", above), ("below", below):
            table[f"classes {where} agree"] = np.nan_to_num(cosine)
            table[f"classes {where} differ"] = np.nan_to_num(1 - cosine)
        # Definitions are often worded apart. That tells only where nothing around agrees either.
        alone = np.nan_to_num(above) + np.nan_to_num(below) == 0
        table["homonyms"] = alone * self._unrelated(as_array(pairs))
        return table

    def _of_pair(self, pair: Pair) -> Iterator[Feature]:
        clues = self.clues
        source, target = clues.lexicons
        if names := clues.names(pair):
            yield from _of_name(source, names[0])
            yield from _of_name(target, names[1])
            yield "short names", 1 / max(len(name.words) for name in names)
        for side, namesakes in enumerate(self._namesakes):
            if found_for := namesakes.get(pair[side]):
                partner = clues.duplicates[1 - side][pair[1 - side]]
                yield "label is matched elsewhere", partner not in found_for
        if shared := clues.shared.get(pair):
            yield "same name", 1
            yield "other word order", shared.one.words != shared.other.words
            fewest = min(len(source.of[pair[0]]), len(target.of[pair[1]]))
            yield "share of names in common", min(shared.number / fewest, 1)
        else:
            yield "sources of different fields", 1 - clues.relatedness
            yield "words that the other never uses", self._uncovered(pair)
            if resemblance := clues.resembling.get(pair):
                found = resemblance.comparison
                yield "close resemblance", max(found.score - 0.7, 0)
                yield "overlap", found.overlap
                yield "only reworded", not found.extra
                yield "unexplained words", min(found.unexplained, 3)
                yield "numbers or letters differ", found.markers > 0
                yield "heads differ", found.heads
                yield "words that tell classes apart", found.contrast
                yield "a word is implied", found.implied
                yield "habitual difference", self._habits.get(pair, 0)
        yield (
            "same abbreviation",
            bool(source.abbreviations[pair[0]] & target.abbreviations[pair[1]]),
        )
        # A link counts for more where the names do not say the same already.
        alike = clues.resembling.get(pair)
        unlike = 0 if shared else 1 - (alike.comparison.overlap if alike else 0)
        if citation := clues.citations.get(pair):
            yield citation.kind, 1
            if citation.kind != CITED_BY_SEVERAL:
                yield f"{citation.kind}, under other names", unlike
        if bridge := clues.bridges.get(pair):
            yield "background joins them", bridge[0]
        elif clues.is_separated(pair):
            yield "background tells them apart", 1
        if children := clues.children.get(pair):
            yield "children match", children[0]
            yield "children match, under other names", unlike * children[0] ** 4

    def _uncovered(self, pair: Pair) -> float:
        """The share of all of each entity's words, by weight, that no name of the other has."""
        ours, theirs = (
            [word for bag in lexicon.of[place] for word in bag]
            for lexicon, place in zip(self.clues.lexicons, pair, strict=True)
        )
        weigh, total = self.clues.comparer.weigh, 0.0
        for one, other in (ours, theirs), (theirs, ours):
            roots = set(map(root, other))
            total += weigh([w for w in one if root(w) not in roots]) / weigh(one) if one else 0
        return total

    def _of_signatures(self, pair: Pair, signatures: Signatures) -> Iterator[Feature]:
        one = signatures.source.entities[pair[0]]
        if one.kind == CLASS:
            return
        yield "property", 1
        yield "only relation between its classes", pair in self.clues.look_alikes
        domains, ranges = signatures.compare(pair)
        # Many things have a name or a date, so a shared datatype does not speak for a pair.
        is_data = one.kind == DATA_PROPERTY
        yield "attribute of another class", is_data and domains not in (SAME, UNSTATED)
        yield "ends match", (domains == SAME) + (ranges == SAME and not is_data)
        for finding in domains, ranges:
            if finding not in (SAME, UNSTATED):
                yield "ends do not match", 1
                yield f"ends {finding}", 1


def as_array(pairs: Sequence[Pair]) -> NDArray[np.intp]:
    return np.array(pairs, np.intp).reshape(-1, 2)


def _tabulate(rows: Sequence[Iterator[Feature]]) -> Table:
    columns: dict[str, list[float]] = {}
    for place, row in enumerate(rows):
        for name, value in row:
            if value:
                if name not in columns:
                    columns[name] = [0.0] * len(rows)
                columns[name][place] += value
    return {name: np.array(column) for name, column in columns.items()}


def _namesakes(clues: Clues) -> list[dict[int, set[int]]]:
    """For the entities of each side, those of the other with the same label, as `duplicates`."""
    found: list[dict[int, set[int]]] = [defaultdict(set), defaultdict(set)]
    for pair, names in clues.shared.items():
        if _is_label(names.one) and _is_label(names.other):
            for side in 0, 1:
                found[side][pair[side]].add(clues.duplicates[1 - side][pair[1 - side]])
    return found


def _habits(clues: Clues) -> dict[Pair, float]:
    """For each reworded pair, how many of the others that differ alike have no namesake to take."""
    named = [{pair[side] for pair in clues.shared} for side in (0, 1)]
    found = [
        (pair, alike.comparison.differences[0], pair[0] not in named[0] and pair[1] not in named[1])
        for pair in clues.candidates
        if (alike := clues.resembling.get(pair)) and alike.comparison.extra
    ]
    uses = Counter(difference for _, difference, _ in found)
    free = Counter(difference for _, difference, is_free in found if is_free)
    return {pair: (free[way] - is_free) / (uses[way] + 1) for pair, way, is_free in found}


def _is_label(name: Wording) -> bool:
    return name.scope == "label" and not name.via


def _of_name(lexicon: Lexicon, name: Wording) -> Iterator[Feature]:
    yield "synonym", not _is_label(name)
    if name.weight < WEIGHTS["exact synonym"]:
        yield "inexact name", WEIGHTS["exact synonym"] - name.weight
    if rival := lexicon.rival_claim(name):
        yield "name is another's too", rival == name.weight
        yield "name is rather another's", rival > name.weight


def _labels(lexicon: Lexicon) -> list[dict[str, int]]:
    return [dict.fromkeys(map(root, next(iter(names), ())), 1) for names in lexicon.of]


def _definitions(lexicon: Lexicon) -> list[dict[str, int]]:
    """Without the words of the label, which namesakes repeat whatever they mean."""
    return [
        dict.fromkeys(sorted(definition_roots(e.definition) - definition_roots(e.label)), 1)
        if e.definition
        else {}
        for e in lexicon.terminology.entities
    ]
