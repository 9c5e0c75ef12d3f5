"""Seeded ontologies in OWL 2 EL, in functional syntax. Each has names of its own."""

import random


def random_axioms(seed):
    rng = random.Random(seed)
    classes, relations, individuals = (
        [f"<http://example.org/{seed}/{letter}{n}>" for n in range(count)]
        for letter, count in (("C", 8), ("r", 4), ("i", 3))
    )
    low, high, other, chained = relations
    has_individuals = rng.random() < 0.5

    def expression(depth=2):
        roll = rng.random()
        if not depth or roll < 0.45:
            return rng.choice(classes)
        if roll < 0.63:
            return f"ObjectIntersectionOf({rng.choice(classes)} {existential(depth)})"
        if roll < 0.7:
            return "ObjectIntersectionOf({} {})".format(*rng.sample(classes, 2))
        if roll < 0.75:
            return f"ObjectHasSelf({rng.choice([low, other])})"
        if roll < 0.82 and has_individuals:
            return f"ObjectHasValue({rng.choice(relations)} {rng.choice(individuals)})"
        return existential(depth)

    def existential(depth):
        return f"ObjectSomeValuesFrom({rng.choice(relations)} {expression(depth - 1)})"

    # EL wants a chain's range to follow from its last step, so the ranges stay off the chains.
    optional = [
        f"SubObjectPropertyOf({low} {high})",
        f"TransitiveObjectProperty({high})",
        f"SubObjectPropertyOf(ObjectPropertyChain({chained} {high}) {chained})",
        f"SubObjectPropertyOf(ObjectPropertyChain({other} {low} {other}) {chained})",
        f"ObjectPropertyRange({rng.choice([low, other])} {expression(1)})",
        f"ObjectPropertyDomain({rng.choice(relations)} {expression(1)})",
        "DisjointClasses({} {} {})".format(*rng.sample(classes, 3)),
        f"DisjointClasses({rng.choice(classes)} {existential(1)})",
    ]
    axioms = [axiom for axiom in optional if rng.random() < 0.5]
    axioms += [f"SubClassOf({rng.choice(classes)} {expression()})" for _ in range(5)]
    axioms += [f"EquivalentClasses({rng.choice(classes)} {existential(2)})"]
    axioms += [f"SubClassOf({expression()} {expression()})" for _ in range(4)]
    if has_individuals:
        axioms += [f"ClassAssertion({expression()} {one})" for one in individuals[:2]]
        one, another = rng.choices(individuals, k=2)
        axioms += [f"ObjectPropertyAssertion({rng.choice(relations)} {one} {another})"]
    declared = ("Class", classes), ("ObjectProperty", relations), ("NamedIndividual", individuals)
    return [f"Declaration({kind}({name}))" for kind, names in declared for name in names] + axioms
