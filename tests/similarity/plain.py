"""Small random ontologies, and the measures written out slowly from their definitions."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from hypothesis import strategies as st

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, ones


def matrix_of(sets, width):
    rows = [row for row, members in enumerate(sets) for _ in members]
    return ones(rows, [member for members in sets for member in members], (len(sets), width))


@dataclass
class World:
    """`edges` are (child, relation, parent), and `genes` sets of terms, all as numbers."""

    aspects: list
    edges: list
    genes: list

    @cached_property
    def above(self):
        result = [{term} for term in range(len(self.aspects))]
        for _ in result:
            for child, _, parent in self.edges:
                result[child] |= result[parent]
        return result

    @cached_property
    def hierarchy(self):
        count = len(self.aspects)
        edges = {
            relation: matrix_of(
                [{p for c, r, p in self.edges if (c, r) == (t, relation)} for t in range(count)],
                count,
            )
            for relation in ("is_a", "part_of")
        }
        ids = [f"T:{term:03}" for term in range(count)]
        return Hierarchy(ids, ids, np.array(self.aspects), edges, matrix_of(self.above, count), {})

    @cached_property
    def annotations(self):
        direct = matrix_of(self.genes, len(self.aspects))
        ids = [f"G:{gene:03}" for gene in range(len(self.genes))]
        symbols = [f"g{gene}" for gene in range(len(self.genes))]
        return AnnotationMatrix(self.hierarchy, ids, symbols, direct, direct * 0)

    def closure(self, terms):
        return set().union(*(self.above[term] for term in terms))

    @cached_property
    def content(self):
        def of(term):
            below = sum(term in self.closure(gene) for gene in self.genes)
            total = sum(self.aspects[term] in {self.aspects[t] for t in g} for g in self.genes)
            return math.log(total / below) if below else math.inf

        return [of(term) for term in range(len(self.aspects))]

    def contributions(self, term):
        values = {term: 1.0}
        for _ in self.aspects:
            for child, relation, parent in self.edges:
                if child in values:
                    step = values[child] * (0.8 if relation == "is_a" else 0.6)
                    values[parent] = max(values.get(parent, 0), step)
        return values

    def similarity(self, a, b, measure):
        common, content = self.above[a] & self.above[b], self.content
        shared = max((content[t] for t in common if content[t] < math.inf), default=0)
        both = content[a] + content[b]
        lin = 2 * shared / both if both else 0
        if measure == "resnik":
            return shared
        if measure == "simrel":
            return lin * (1 - math.exp(-shared))
        if a == b or self.aspects[a] != self.aspects[b]:
            return float(a == b)
        if measure == "wang":
            first, second = self.contributions(a), self.contributions(b)
            return sum(first[t] + second[t] for t in common) / sum(
                [*first.values(), *second.values()]
            )
        jaccard = len(common) / len(self.above[a] | self.above[b])
        return {"lin": lin, "jaccard": jaccard, "jiang-conrath": 1 / (1 + both - 2 * shared)}[
            measure
        ]


def random_world(seed, terms=14, genes=12):
    """Two aspects with several roots, diamonds, and now and then a cycle or an empty gene."""
    random = np.random.default_rng(seed)
    aspects = random.choice(["BP", "MF"], terms, p=[0.75, 0.25]).tolist()
    links = [
        (t, int(random.integers(t))) for t in range(1, terms) for _ in range(random.integers(1, 4))
    ]
    links += [tuple(random.integers(terms, size=2).tolist()) for _ in range(random.integers(3))]
    edges = [
        (child, str(random.choice(["is_a", "part_of"])), parent)
        for child, parent in links
        if aspects[child] == aspects[parent]
    ]
    sets = [set(random.integers(terms, size=random.integers(6)).tolist()) for _ in range(genes)]
    return World(aspects, edges, sets)


worlds = st.integers(0, 2**32).map(random_world)


def reciprocal_pairs(table, first, second, threshold):
    """The matched pairs with their similarities. `table` is `first` by `second`, both sorted."""
    values = table.tolist()

    def choice(term, among, scores):
        return max(range(len(among)), key=lambda at: (scores[at], among[at] == term, -at))

    pairs = {}
    for row, term in enumerate(first if len(second) else ()):
        column = choice(term, second, values[row])
        mutual = choice(second[column], first, [scores[column] for scores in values]) == row
        if mutual and values[row][column] >= max(float(np.float32(threshold)), 1e-30):
            pairs[term, second[column]] = values[row][column]
    return pairs


def reciprocal_score(table, first, second, threshold):
    total = sum(reciprocal_pairs(table, first, second, threshold).values())
    return 2 * total / (len(first) + len(second)) if total else 0.0


def cut(table, first, second):
    """The part of a whole term table for two sets, and the sets in order."""
    first, second = sorted(first), sorted(second)
    return table[np.ix_(first, second)], first, second


def best_first(scores, k, skipped=()):
    places = [place for place, score in enumerate(scores) if score > 0 and place not in skipped]
    return sorted(places, key=lambda place: -scores[place])[:k]
