"""What a load and an export keep of an OWL file besides its statements."""

import kg

PIZZA = """<?xml version="1.0"?>
<rdf:RDF xmlns="http://example.org/pizza#" xmlns:pizza="http://example.org/pizza#"
    xmlns:GO="http://purl.org/obo/owl/GO#" xmlns:owl="http://www.w3.org/2002/07/owl#"
    xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <owl:Ontology rdf:about="http://example.org/pizza"/>
  <owl:Class rdf:about="http://example.org/pizza#Base"/>
</rdf:RDF>
"""


def test_rdfxml_names_its_own_terms_and_no_others(tmp_path):
    (file := tmp_path / "pizza.owl").write_text(PIZZA)
    graph = kg.KnowledgeGraph()
    graph.load(file)
    assert graph.view().dataset("pizza").prefixes == {"pizza": "http://example.org/pizza#"}
    assert graph.term("pizza:Base").term == "pizza:Base"


def test_an_edit_file_is_written_back_in_its_own_syntax(tmp_path):
    file = tmp_path / "x-edit.owl"
    file.write_text("Ontology(<http://example.org/x>\nDeclaration(Class(<urn:x:a>))\n)\n")
    graph = kg.KnowledgeGraph()
    graph.load(file, name="x")
    graph.export("x", file)
    graph.export("x", tmp_path / "new.owl")
    assert "Declaration(Class(<urn:x:a>))" in file.read_text()
    assert (tmp_path / "new.owl").read_text().startswith("<?xml")
