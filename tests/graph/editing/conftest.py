"""An edit file with an import, loaded as `tool`."""

import re

import pytest

import kg

PREFIXES = """Prefix(:=<http://purl.obolibrary.org/obo/>)
Prefix(oio:=<http://www.geneontology.org/formats/oboInOwl#>)
"""
EDIT_FILE = """Ontology(<http://purl.obolibrary.org/obo/tool.owl>
Import(<http://purl.obolibrary.org/obo/tool/stuff.owl>)
Declaration(Class(:TOOL_001)) Declaration(Class(:TOOL_002)) Declaration(Class(:TOOL_003))
Declaration(Class(:TOOL_004)) Declaration(Class(:TOOL_009))
Declaration(AnnotationProperty(:IAO_0000115)) Declaration(AnnotationProperty(oio:hasDbXref))
AnnotationAssertion(rdfs:label :TOOL_001 "tool")
AnnotationAssertion(rdfs:comment :TOOL_001 "1.50"^^xsd:decimal)
AnnotationAssertion(rdfs:comment :TOOL_001 "007"^^xsd:int)
AnnotationAssertion(rdfs:comment :TOOL_001 "1.0E3"^^xsd:double)
AnnotationAssertion(rdfs:comment :TOOL_001 "2020-01-01T10:00:00.000Z"^^xsd:dateTime)
AnnotationAssertion(rdfs:comment :TOOL_001 "a \\"b\\"
 c"@en-GB)
AnnotationAssertion(rdfs:label :TOOL_002 "cutting tool"@en)
AnnotationAssertion(rdfs:label :TOOL_002 "outil coupant"@fr)
AnnotationAssertion(Annotation(oio:hasDbXref "PMID:1") :IAO_0000115 :TOOL_002 "A tool that cuts.")
AnnotationAssertion(rdfs:label :TOOL_003 "saw")
AnnotationAssertion(rdfs:label :TOOL_004 "blade")
AnnotationAssertion(rdfs:label :TOOL_009 "hammer")
SubClassOf(:TOOL_001 :STUFF_1)
SubClassOf(:TOOL_002 :TOOL_001)
SubClassOf(Annotation(rdfs:comment "seen") :TOOL_003 :TOOL_002)
SubClassOf(:TOOL_004 :TOOL_001)
SubClassOf(Annotation(rdfs:comment "mostly") :TOOL_004 ObjectSomeValuesFrom(:BFO_0000050 :TOOL_003))
SubClassOf(:TOOL_009 :TOOL_001)
SubClassOf(:TOOL_009 ObjectMaxCardinality(1 :BFO_0000050 :TOOL_001))
DisjointClasses(:TOOL_002 :TOOL_009)
)"""
IMPORT = """Ontology(<http://purl.obolibrary.org/obo/tool/stuff.owl>
Declaration(Class(:STUFF_1)) Declaration(Class(:STUFF_2))
Declaration(ObjectProperty(:BFO_0000050)) Declaration(ObjectProperty(:RO_0002131))
AnnotationAssertion(rdfs:label :STUFF_1 "object")
AnnotationAssertion(rdfs:label :STUFF_2 "world")
AnnotationAssertion(rdfs:label :BFO_0000050 "part of")
AnnotationAssertion(rdfs:label :RO_0002131 "overlaps")
SubObjectPropertyOf(:BFO_0000050 :RO_0002131)
SubClassOf(:STUFF_1 ObjectSomeValuesFrom(:BFO_0000050 :STUFF_2))
)"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "stuff.ofn").write_text(PREFIXES + IMPORT)
    (tmp_path / "tool.ofn").write_text(PREFIXES + EDIT_FILE)
    graph = kg.KnowledgeGraph()
    graph.load(tmp_path / "tool.ofn")
    return graph


@pytest.fixture
def changes(mine, tmp_path):
    """The axioms that an exported file has gained (+) and lost (-) since loading."""

    def axioms(name):
        mine.export(name, file := tmp_path / "out.ofn")
        text = file.read_text().replace("<http://purl.obolibrary.org/obo/", ":")
        text = re.sub(r"<\S+schema#", "rdfs:", re.sub(r"<\S+oboInOwl#", "oio:", text))
        lines = text.replace("obo:", ":").replace(">", "").splitlines()
        return {line for line in lines if line[:1].isupper() and not line.startswith("Prefix")}

    before = axioms("tool")

    def changes(name="tool"):
        after = axioms(name)
        return {f"+{a}" for a in after - before} | {f"-{a}" for a in before - after}

    return changes
