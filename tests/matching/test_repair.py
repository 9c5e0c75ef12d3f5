import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.matching.selection import coherent, one_to_one
from kg.matching.structural.repair import Merger
from kg.matching.terminology import CLASS, Entity, Terminology
from kg.vocab import OWL
from tests.matching.sides import places, side


def random_source(rng, name, size=7):
    entities = [Entity(f"<{name}{place}>", CLASS) for place in range(size)]
    source = Terminology(entities, logic=[])
    for place in range(1, size):
        entities[place].parents = rng.sample(range(place), min(place, rng.choice([0, 1, 1, 2])))
    for one, other in (rng.sample(range(size), 2) for _ in range(3)):
        if not any({one, other} <= {p, *source.ancestors(p)} for p in range(size)):
            source.logic.append((entities[one].iri, OWL.disjointWith, entities[other].iri))
    return source


def is_coherent(source, target, pairs):
    """By the plain transitive closure."""
    nodes = [
        (s, p, e) for s, each in enumerate((source, target)) for p, e in enumerate(each.entities)
    ]
    up = {(s, p): {(s, p), *((s, parent) for parent in e.parents)} for s, p, e in nodes}
    for one, other in pairs:
        up[0, one].add((1, other))
        up[1, other].add((0, one))
    for middle in up:
        for above in up.values():
            if middle in above:
                above |= up[middle]
    cycle = any((s, p) in up[s, parent] for s, p, e in nodes for parent in e.parents)
    apart = [
        {(s, each.index[one]), (s, each.index[other])}
        for s, each in enumerate((source, target))
        for one, _, other in each.logic
    ]
    return not cycle and not any(pair <= above for pair in apart for above in up.values())


@given(st.integers(0, 10_000))
def test_the_result_is_coherent_and_nothing_more_fits(seed):
    rng = random.Random(seed)
    source, target = random_source(rng, "a"), random_source(rng, "b")
    scores = {(rng.randrange(7), rng.randrange(7)): rng.uniform(0.7, 1) for _ in range(10)}
    chosen, removed = coherent(source, target, scores)
    assert is_coherent(source, target, chosen)
    assert len({a for a, _ in chosen}) == len({b for _, b in chosen}) == len(chosen)
    assert not any(is_coherent(source, target, [*chosen, pair]) for pair in removed)


def test_one_pair_that_shuts_out_many_is_the_one_to_go():
    source = side("a", "Top\nA < Top\nB < Top\nC < Top")
    target = side("b", "Top\nElse\nA < Else\nB < Else\nC < Else", ":Top owl:disjointWith :Else .")
    top, *rest = places(source, target, "Top Top", "A A", "B B", "C C")
    chosen, removed = coherent(source, target, {top: 0.99, **dict.fromkeys(rest, 0.95)})
    assert chosen == rest
    assert "are disjoint" in removed[top].reason


@pytest.mark.parametrize("end", ["domain", "range"])
def test_properties_may_not_join_disjoint_classes(end):
    relation = f":p a owl:ObjectProperty ; rdfs:{end} "
    source = side("a", "A\nB", f":A owl:disjointWith :B . {relation} :A .")
    target = side("b", "B", f"{relation} :B .")
    classes, properties = places(source, target, "B B", "p p")
    merger = Merger(source, target)
    assert merger.add(classes) is None
    conflict = merger.add(properties)
    assert f"the {end} of" in conflict.reason
    assert conflict.others == [classes]


def test_fixed_pairs_come_first():
    assert one_to_one({(0, 0): 0.9, (1, 0): 0.5, (1, 1): 0.4}, [(0, 2)]) == [(0, 2), (1, 0)]


def test_a_required_value_must_fit_the_range():
    source = side(
        "a",
        "Owner\nB",
        ":p a owl:ObjectProperty . "
        ":Owner rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :B ] .",
    )
    target = side("b", "A\nB", ":A owl:disjointWith :B . :p a owl:ObjectProperty ; rdfs:range :A .")
    classes, properties = places(source, target, "B B", "p p")
    chosen, removed = coherent(source, target, {classes: 0.9, properties: 0.8})
    assert chosen == [classes]
    assert "'Owner' unsatisfiable" in removed[properties].reason


def test_definitions_and_chains_take_part():
    source = side(
        "a",
        "Limb\nBody\nBodyPart\nIdea\nHand",
        ":p a owl:ObjectProperty, owl:TransitiveProperty . :BodyPart owl:disjointWith :Idea . "
        ":BodyPart owl:equivalentClass [ owl:onProperty :p ; owl:someValuesFrom :Body ] . "
        ":Limb rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :Body ] .",
    )
    target = side(
        "b",
        "Limb\nIdea\nHand < Idea",
        ":q a owl:ObjectProperty . "
        ":Hand rdfs:subClassOf [ owl:onProperty :q ; owl:someValuesFrom :Limb ] .",
    )
    limbs, ideas, relations = places(source, target, "Limb Limb", "Idea Idea", "p q")
    merger = Merger(source, target)
    assert merger.add(limbs) is merger.add(ideas) is None
    reason = "makes 'Hand' unsatisfiable: 'BodyPart' and 'Idea' are disjoint"
    assert merger.add(relations) == (reason, sorted([limbs, ideas]))
    merger.clear()
    assert merger.add(relations) is merger.add(limbs) is None
    assert merger.add(ideas).others == sorted([limbs, relations])
