import gzip
import re
import shutil

import pytest

from kg.errors import InputError
from kg.formats.ontologies import read
from kg.formats.report import Report
from kg.reasoning.axioms import NOTHING, THING, Axiom
from kg.reasoning.reasoner import Reasoner
from kg.reasoning.wording import sentence
from kg.release.hermit import hermit_axioms
from kg.vocab import OWL, PART_OF, RDFS
from tests.reasoning.random_ontologies import random_axioms

SHORT = {"and": "IntersectionOf", "or": "UnionOf", "some": "SomeValuesFrom", "not": "ComplementOf"}
SHORT |= {"self": "HasSelf", "value": "HasValue", "one": "OneOf", "only": "AllValuesFrom"}


@pytest.fixture
def triples(tmp_path):
    def parse(axioms):
        text = re.sub(r"\b([a-z]+)\(", lambda found: f"Object{SHORT[found[1]]}(", axioms)
        for relation in set(re.findall(r" ?:[pqr]\b", text)):
            text += f"\nDeclaration(ObjectProperty({relation}))"
        prefixes = f"Prefix(:=<urn:x:>)\nPrefix(owl:=<{OWL.base}>)"
        (tmp_path / "o.ofn").write_text(f"{prefixes}\nOntology(<urn:o>\n{text}\n)")
        return list(read(tmp_path / "o.ofn", "functional", Report()))

    return parse


def x(name):
    return f"<urn:x:{name}>"


@pytest.mark.parametrize(
    ("axioms", "parent"),
    [
        ("SubClassOf(:A and(:C some(:p :D))) EquivalentClasses(:B and(:C some(:p owl:Thing)))", "B"),
        ("SubClassOf(:A some(:p :C)) ObjectPropertyDomain(:q :B) SubObjectPropertyOf(:p :q)", "B"),
        ("SubClassOf(:A some(:p :C)) ObjectPropertyRange(:p :D) SubClassOf(some(:p :D) :B)", "B"),
        ("ReflexiveObjectProperty(:p) SubClassOf(some(:p :A) :B)", "B"),
        ("SubClassOf(:A self(:p)) ObjectPropertyRange(:p :B)", "B"),
        ("SubClassOf(:A value(:p :i)) ClassAssertion(:C :i) SubClassOf(some(:p :C) :B)", "B"),
        ("SubClassOf(:A and(some(:p and(one(:i) :C)) value(:q :i))) SubClassOf(some(:q :C) :B)", "B"),
        ("SubClassOf(:A one(:i)) SameIndividual(:i :j) ClassAssertion(:B :j)", "B"),
        ("EquivalentClasses(:B or(:A :C))", "B"),
        ("DisjointUnion(:B :A :C)", "B"),
        ("SubClassOf(:A and(:C not(:C)))", None),
        ("SubClassOf(:A some(:p and(:C :D))) DisjointClasses(:B :C :D)", None),
        ("SubClassOf(:A and(one(:i) one(:j))) DifferentIndividuals(:i :j)", None),
    ],
)  # fmt: skip
def test_each_construct_and_every_axiom_is_needed(triples, axioms, parent):
    reasoner, above = Reasoner(triples(axioms)), x(parent) if parent else NOTHING
    assert reasoner.parents(x("A")) == {above}
    assert sorted(reasoner.explain(x("A"), above), key=str) == sorted(reasoner.axioms, key=str)


def test_a_loop_through_a_class_is_not_self(triples):
    reasoner = Reasoner(triples("SubClassOf(:A some(:p :A)) SubClassOf(self(:p) :B)"))
    assert reasoner.parents(x("A")) == set()
    assert reasoner.explain(x("A"), x("B")) is None


def test_a_range_does_not_leak_into_the_class_that_a_chain_reaches(triples):
    reasoner = Reasoner(
        triples(
            """SubClassOf(:A and(some(:p :Site) some(:q :Site))) SubClassOf(:Site some(:p :Event))
            DisjointClasses(:Process some(:p :Place)) ObjectPropertyDomain(:q :Process)
            ObjectPropertyRange(:q :Place) TransitiveObjectProperty(:p)
            SubObjectPropertyOf(ObjectPropertyChain(:q :p) :q)"""
        )
    )
    assert not reasoner.unsatisfiable()
    assert reasoner.related(x("A"), x("p")) == {x("Site"), x("Event")}
    assert reasoner.is_subclass(x("A"), ("some", x("q"), ("and", x("Site"), x("Place"))))


def test_equivalent_parents_are_all_direct(triples):
    reasoner = Reasoner(triples("SubClassOf(:A :B) EquivalentClasses(:B :C) SubClassOf(:C :D)"))
    assert reasoner.parents(x("A")) == {x("B"), x("C")}
    assert reasoner.parents(x("B")) == {x("D")}
    assert reasoner.equivalents(x("B")) == {x("C")}


def test_an_individual_can_make_it_inconsistent(triples):
    reasoner = Reasoner(
        triples("ClassAssertion(:A :i) SubClassOf(:A owl:Nothing) SubClassOf(:B :C)")
    )
    assert not reasoner.consistent and reasoner.unsatisfiable() == reasoner.classes
    assert {axiom.kind for axiom in reasoner.explain(THING)} == {"ClassAssertion", "SubClassOf"}


def test_axioms_outside_el_are_named(triples):
    axioms = "SubClassOf(:A only(:p :B)) SubClassOf(:A or(:B :C)) InverseObjectProperties(:p :q)"
    left_out = Reasoner(triples(f"{axioms} SubClassOf(or(:B :C) :D)")).left_out
    assert {sentence(axiom, lambda term: term[-2]) for axiom in left_out} == {
        "A SubClassOf p only B", "A SubClassOf B or C", "p InverseOf q",
    }  # fmt: skip


def test_an_expression_that_contains_itself_is_refused():
    loop = [("_:a", OWL.onProperty, x("p")), ("_:a", OWL.someValuesFrom, "_:a")]
    with pytest.raises(InputError, match="contains itself"):
        Reasoner([(x("A"), RDFS.subClassOf, "_:a"), *loop])


def test_a_deep_hierarchy_needs_no_recursion():
    reasoner = Reasoner((x(n), RDFS.subClassOf, x(n + 1)) for n in range(1500))
    assert reasoner.parents(x(0)) == {x(1)}


@pytest.mark.parametrize("seed", range(8))
def test_explanations_suffice_and_are_minimal(triples, seed):
    reasoner = Reasoner(triples("\n".join(random_axioms(seed))))
    for term, parents in reasoner.direct_parents().items():
        for parent in parents:
            axioms = reasoner.explain(term, parent)
            assert Reasoner(axioms=axioms).is_subclass(term, parent)
            for spared in axioms:
                rest = [axiom for axiom in axioms if axiom != spared]
                assert not Reasoner(axioms=rest).is_subclass(term, parent)


@pytest.mark.skipif(not shutil.which("java"), reason="HermiT needs Java")
def test_random_ontologies_agree_with_hermit(triples):
    """In one run. An inconsistent one would hide the others' answers, so those stay out."""
    texts = ("\n".join(random_axioms(seed)) for seed in range(40))
    together = triples("\n".join(text for text in texts if Reasoner(triples(text)).consistent))
    ours, theirs = Reasoner(together), Reasoner(axioms=hermit_axioms(together))
    assert len(ours.classes) > 150 and len(ours.unsatisfiable()) > 10
    assert ours.direct_parents() == {term: theirs.parents(term) for term in ours.classes}
    assert all(ours.equivalents(term) == theirs.equivalents(term) for term in ours.classes)


def rows(path):
    with gzip.open(path, "rt") as lines:
        return [[f"<{cell}>" for cell in line.split()] for line in lines]


@pytest.mark.parametrize("name", ["envo", "cl"])
def test_real_ontologies_agree_with_elk(data, name):
    folder = data / "editing/reasoning"
    reasoner = Reasoner(read(folder / f"{name}.ofn.gz", "functional", Report()))
    direct = {(term, up) for term, above in reasoner.direct_parents().items() for up in above}
    assert direct == {(r[1], r[2]) for r in rows(folder / f"{name}.elk.tsv.gz") if r[0] == "<D>"}
    if name == "cl":
        edges = set(map(tuple, rows(folder / "cl.part-of.elk.tsv.gz")))
        assert set(reasoner.edges(PART_OF)) == edges


def test_a_very_long_chain_is_read_in_one_pass():
    """Naming each beginning by all its steps would take minutes."""
    chain = Axiom("SubObjectPropertyOf", (*["<urn:p>"] * 60_000, "<urn:q>"))
    reasoner = Reasoner(axioms=[chain, Axiom("SubClassOf", ("<urn:A>", "<urn:B>"))])
    assert reasoner.parents("<urn:A>") == {"<urn:B>"}
