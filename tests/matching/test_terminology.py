from kg.matching.terminology import DATA_PROPERTY, local_name
from tests.matching.sides import side


def by_name(source):
    return {local_name(entity.iri): entity for entity in source.entities}


def test_names_come_from_labels_old_synonym_nodes_or_the_iri():
    more = ':A oio:hasRelatedSynonym :s . :s rdfs:label "cor" . :A rdfs:label "Herz"@de .'
    found = by_name(side("x", "A = heart\nBloodVessel\nX_000123", more))
    assert [name.text for name in found["A"].names] == ["heart", "Herz", "cor"]
    assert found["BloodVessel"].label == "BloodVessel"
    assert found["X_000123"].names == []


def test_obsolete_classes_are_left_out():
    assert set(by_name(side("x", "A = a\nB = b", ":B owl:deprecated true ."))) == {"A"}


def test_class_expressions_give_parents_links_and_disjointness():
    source = side(
        "x",
        "A\nB\nC\nD",
        """:p a owl:ObjectProperty ; rdfs:domain [ owl:unionOf ( :A :B ) ] .
        :n a owl:DatatypeProperty ; rdfs:range xsd:integer .
        :C owl:equivalentClass [ owl:intersectionOf ( :A [ owl:onProperty :p ; owl:someValuesFrom :B ] ) ] .
        :D owl:disjointUnionOf ( :A :B ) .""",
    )
    found = by_name(source)
    assert source.ancestors(2) == [0, 3]
    assert [(link.filler, link.required) for link in found["C"].links] == [(1, True)]
    assert found["p"].domain == [0, 1]
    assert found["n"].kind == DATA_PROPERTY
