import kg

AS_PROTEGE_SAVES = """Prefix(:=<http://e.org/zoo#>)
Prefix(obo:=<http://purl.obolibrary.org/obo/>)
Prefix(owl:=<http://www.w3.org/2002/07/owl#>)
Prefix(rdf:=<http://www.w3.org/1999/02/22-rdf-syntax-ns#>)
Prefix(xml:=<http://www.w3.org/XML/1998/namespace>)
Prefix(xsd:=<http://www.w3.org/2001/XMLSchema#>)
Prefix(rdfs:=<http://www.w3.org/2000/01/rdf-schema#>)


Ontology(<http://e.org/zoo>
Import(<http://e.org/upper>)
Annotation(rdfs:comment "A <http://e.org/zoo#cat> in a text stays as it is.")

Declaration(Class(:cat))
Declaration(ObjectProperty(:eats))


############################
#   Classes
############################

# Class: :cat (cat)

AnnotationAssertion(Annotation(rdfs:label "x") rdfs:comment :cat "It purrs."^^xsd:string)
AnnotationAssertion(rdfs:label :cat "cat")
EquivalentClasses(:cat ObjectIntersectionOf(obo:UP_1 ObjectSomeValuesFrom(:eats obo:UP_2)))
SubClassOf(:cat obo:UP_1)
SubClassOf(:cat ObjectSomeValuesFrom(:eats obo:UP_2))


SubClassOf(ObjectSomeValuesFrom(:eats :cat) obo:UP_1)
)
"""


def converted(tmp_path, name, text):
    (source := tmp_path / name).write_text(text)
    kg.convert(source, target := tmp_path / f"again-{name}")
    return target.read_text()


def test_functional_syntax_comes_back_as_it_was(tmp_path):
    assert converted(tmp_path, "zoo.ofn", AS_PROTEGE_SAVES) == AS_PROTEGE_SAVES


def test_the_default_namespace_is_not_repeated(tmp_path):
    text = (
        "format-version: 1.2\ndefault-namespace: zoo\nontology: zoo\n\n"
        "[Term]\nid: ZOO:1\nname: cat\n\n[Term]\nid: ZOO:2\nname: oak\nnamespace: garden\n"
    )
    assert converted(tmp_path, "zoo.obo", text) == text
