from pathlib import Path

import pytest

import kg
from kg.vocab import OBO

FAMILY = Path(__file__).parents[1] / "formats/ontologies/family.ofn"
BASE = """Declaration(Class(:A)) Declaration(Class(:B)) Declaration(Class(:C))
Declaration(ObjectProperty(:r)) Declaration(ObjectProperty(:s))
AnnotationAssertion(rdfs:label :A "a") AnnotationAssertion(rdfs:label :B "b")
AnnotationAssertion(owl:deprecated :C "true"^^xsd:boolean)
"""
DEFINED = 'AnnotationAssertion(Annotation(oio:hasDbXref "{}") :IAO_0000115 :A "An a.")'
NESTED = 'SubClassOf(Annotation(Annotation(rdfs:label "{}") rdfs:comment "c") :A :B)'
RULE = "DLSafeRule(Body(ClassAtom(:A Variable(:x))) Head(ClassAtom({} Variable(:x))))"


@pytest.fixture
def compared(graph, tmp_path):
    def compare(*axioms, **options):
        files = [tmp_path / "old.ofn", tmp_path / "new.ofn"]
        for file, more in zip(files, axioms, strict=True):
            prefixes = f"Prefix(:=<{OBO.base}>) Prefix(oio:=<{kg.vocab.OIO.base}>)"
            file.write_text(f"{prefixes} Ontology(<http://e.org/o> {more} {BASE})")
        return kg.diff(graph, *files, **options)

    return compare


def test_another_source_of_a_definition_is_listed(compared):
    [change] = compared(DEFINED.format("PMID:1"), DEFINED.format("PMID:2")).changes
    assert (change.change, change.old, change.new) == ("sourced", "[PMID:1]", "[PMID:2]")


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("", "SubClassOf(ObjectSomeValuesFrom(:r :A) :B)", "general"),
        ("", "DisjointClasses(:A :B :C)", "general"),
        ("", "Import(<http://e.org/missing>)", "general"),
        (RULE.format(":B"), RULE.format(":C"), "general"),
        ("", 'AnnotationAssertion(rdfs:comment :C "of an obsolete term")', "other"),
        ("", "SubAnnotationPropertyOf(:p rdfs:comment)", "other"),
        ("", "Declaration(Class(:Unused))", "other"),
        ("", "SubClassOf(:A owl:Thing)", "other"),
        ("Declaration(DataProperty(:p))", "Declaration(AnnotationProperty(:p))", "other"),
        (*(f'AnnotationAssertion(rdfs:label :A "x"@{tag})' for tag in ("en", "fr")), "other"),
        ("SubClassOf(:A :B)", 'SubClassOf(Annotation(rdfs:comment "c") :A :B)', "annotated"),
        (NESTED.format("x"), NESTED.format("y"), "annotated"),
        (
            "SubObjectPropertyOf(ObjectPropertyChain(:r :s) :r)",
            "SubObjectPropertyOf(ObjectPropertyChain(:s :r) :r)",
            "relinked",
        ),
    ],
)
def test_any_other_axiom_is_a_change(compared, old, new, kind):
    for sides in (old, new), (new, old):
        assert compared(*sides).summary != "no term changed"
        [change] = compared(*sides, all_changes=True).changes
        assert change.change == kind
        assert change.old != change.new


def test_the_order_of_operands_is_no_change(compared):
    axioms = "SubClassOf(ObjectUnionOf({0}) :C) DisjointClasses({0} :C)"
    assert compared(axioms.format(":A :B"), axioms.format(":B :A")).summary == "no term changed"


@pytest.mark.parametrize("ending", [".owl", ".ttl", ".owx", ".ofn"])
def test_another_syntax_is_no_change(graph, tmp_path, ending):
    kg.convert(FAMILY, copy := tmp_path / f"family{ending}")
    assert kg.diff(graph, FAMILY, copy, all_changes=True).changes == []


def test_a_dataset_is_its_file(graph):
    graph.load(FAMILY, name="family")
    assert kg.diff(graph, FAMILY, "family", all_changes=True).changes == []
