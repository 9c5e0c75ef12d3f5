import owlready2
import pytest
import rdflib
from rdflib import OWL, RDF, RDFS, Literal

from kg.errors import ConflictError, InputError, ShapeError

OBO = rdflib.Namespace("http://purl.obolibrary.org/obo/")


@pytest.mark.parametrize("library", ["rdflib", "owlready2"])
def test_an_untouched_copy_changes_nothing(library, mine, changes):
    copy = getattr(mine, f"to_{library}")("tool")
    mine.save(copy)
    assert mine.save(copy, "second").imports == mine.view().datasets["tool"].imports
    assert not changes("second")
    assert (mine.undo(), mine.undo()) == ("save second", "load tool")


def test_an_rdflib_edit_is_saved_without_its_imports(mine, changes):
    copy = mine.to_rdflib()
    copy.set((OBO.TOOL_003, RDFS.label, Literal("serra")))
    [restriction] = copy.subjects(OWL.someValuesFrom, OBO.TOOL_003)
    copy.remove((OBO.TOOL_004, RDFS.subClassOf, restriction))
    mine.save(copy, "tool")
    assert changes() == {
        '-AnnotationAssertion(rdfs:label :TOOL_003 "saw")',
        '+AnnotationAssertion(rdfs:label :TOOL_003 "serra")',
        '-SubClassOf(Annotation(rdfs:comment "mostly") :TOOL_004 ObjectSomeValuesFrom(:BFO_0000050 :TOOL_003))',
    }
    assert not len(mine.query("SELECT * { ?r owl:someValuesFrom TOOL:003 }"))
    copy.set((OBO.TOOL_003, RDFS.label, Literal("saw")))
    mine.save(copy)
    assert len(changes()) == 1


def test_an_owlready2_edit_is_saved_without_its_imports(mine, changes):
    world = mine.to_owlready2("tool")
    saw = world[str(OBO.TOOL_003)]
    with saw.namespace.ontology.get_namespace(str(OBO)):

        class TOOL_010(saw):
            label = ["hacksaw"]  # noqa: RUF012

        TOOL_010.is_a.append(world[str(OBO.BFO_0000050)].some(world[str(OBO.STUFF_2)]))
    owlready2.destroy_entity(world[str(OBO.TOOL_009)])
    mine.save(world, "tool")
    assert {line for line in changes() if "TOOL_009" not in line} == {
        "+Declaration(Class(:TOOL_010))",
        '+AnnotationAssertion(rdfs:label :TOOL_010 "hacksaw")',
        "+SubClassOf(:TOOL_010 :TOOL_003)",
        "+SubClassOf(:TOOL_010 ObjectSomeValuesFrom(:BFO_0000050 :STUFF_2))",
    }
    assert "TOOL:009" not in mine.descendants("tool").term.tolist()


def test_what_would_lose_or_break_something_is_refused(mine, changes):
    stale, cyclic, cut = (mine.to_rdflib("tool") for _ in range(3))
    cyclic.add((OBO.TOOL_001, RDFS.subClassOf, OBO.TOOL_003))
    with pytest.raises(ShapeError, match="own ancestor"):
        mine.save(cyclic)
    cut.remove((OBO.STUFF_1, RDFS.label, None))
    with pytest.raises(ConflictError, match="comes from an import"):
        mine.save(cut)
    other = rdflib.Graph().add((OBO.X_1, RDF.type, OWL.Class))
    with pytest.raises(ConflictError, match="exists"):
        mine.save(other, "tool")
    with pytest.raises(InputError, match="Name the dataset"):
        mine.save(other)
    with pytest.raises(InputError, match="A str cannot be saved"):
        mine.save("tool.ofn", "x")
    assert not changes()
    mine.add_term("axe")
    with pytest.raises(ConflictError, match="changed since it was copied"):
        mine.save(stale)
    mine.save(stale, replace=True)
    assert not changes()


def test_a_graph_of_ones_own_is_a_new_dataset_or_is_merged(mine, changes):
    turtle = f"""@prefix : <{OBO}> . @prefix owl: <{OWL}> . @prefix rdfs: <{RDFS}> .
        :axe.owl a owl:Ontology . :STUFF_1 a owl:Class .
        :TOOL_020 a owl:Class ; rdfs:label "axe" ; rdfs:subClassOf :STUFF_1 ."""
    own = rdflib.Graph().parse(data=turtle)
    assert mine.save(own, "axe").kind == "ontology"
    for _ in range(2):
        mine.save(own, "tool", merge=True)
    assert len(changes()) == 3
    assert (mine.undo(), mine.undo()) == ("merge into tool", "save axe")
