import pytest

import kg
from kg.errors import InputError

HAMMER = "[Term]\nid: TOOL:5\nname: hammer\nis_a: TOOL:1\n"
RETIRED = "[Term]\nid: TOOL:5\nname: obsolete hammer\nis_obsolete: true\n"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([], []),
        (
            [(HAMMER, HAMMER + "\n[Term]\nid: TOOL:6\nname: axe\nis_a: TOOL:2\nis_a: BFO:1\n")],
            [("added", "TOOL:6", "axe", "", "BFO:1 | TOOL:2")],
        ),
        (
            [(HAMMER, RETIRED + "replaced_by: TOOL:3\nconsider: TOOL:4\n")],
            [("obsoleted", "TOOL:5", "hammer", "", "TOOL:3 | consider TOOL:4")],
        ),
        (
            [(HAMMER, ""), ("name: saw", "name: saw\nalt_id: TOOL:5")],
            [("merged", "TOOL:5", "hammer", "", "TOOL:3")],
        ),
        ([(HAMMER, "")], [("removed", "TOOL:5", "hammer", "", "")]),
        ([("hammer", "mallet")], [("renamed", "TOOL:5", "mallet", "hammer", "mallet")]),
        (
            [("that cuts", "with an edge")],
            [("redefined", "TOOL:2", "cutting tool", "A tool that cuts.", "A tool with an edge.")],
        ),
        ([("is_a: TOOL:2", "is_a: TOOL:1")], [("moved", "TOOL:3", "saw", "TOOL:2", "TOOL:1")]),
        (
            [("part_of TOOL:3", "part_of TOOL:2")],
            [("relinked", "TOOL:4", "blade", "part_of some TOOL:3", "part_of some TOOL:2")],
        ),
        ([("handsaw", "panel saw")], []),
    ],
)
def test_each_kind_of_change(edits, expected, graph, tools):
    assert kg.diff(graph, tools(name="old.obo"), tools(*edits)).changes == expected


def test_a_term_can_come_back(graph, tools):
    found = kg.diff(graph, tools((HAMMER, RETIRED), name="old.obo"), tools())
    assert found.summary == "1 restored"


def test_annotations_are_listed_on_request(graph, tools):
    found = kg.diff(graph, tools(name="old.obo"), tools(("handsaw", "rip")), all_changes=True)
    assert list(found.table.new) == ["oio:hasExactSynonym rip"]


def test_the_format_and_the_store_change_nothing(graph, tools, tmp_path):
    logic = "intersection_of: TOOL:1\nintersection_of: part_of TOOL:3\nrelationship:"
    source = tools(("relationship:", logic))
    kg.convert(source, tmp_path / "tool.owl")
    graph.load(tmp_path / "tool.owl")
    assert kg.diff(graph, source, "tool", all_changes=True).changes == []


def test_release_notes_keep_text_as_text(graph, tools, tmp_path):
    kg.diff(graph, tools(name="old.obo"), tools(("hammer", "<b>|"))).write(tmp_path / "notes.md")
    notes = (tmp_path / "notes.md").read_text()
    assert notes.startswith("# Changes from old.obo to tool.obo\n\n1 renamed.\n\n## Renamed (1)")
    assert r"| TOOL:5 | \<b\>\| | hammer |" in notes


def test_only_ontologies_are_compared(graph, tools, tmp_path):
    (tmp_path / "a.fasta").write_text(">a\nMKV\n")
    with pytest.raises(InputError, match="not an ontology"):
        kg.diff(graph, tools(), tmp_path / "a.fasta")


def test_release_notes_name_the_parents(graph, tools):
    found = kg.diff(graph, tools(name="old.obo"), tools(("is_a: TOOL:2", "is_a: TOOL:1")))
    assert "| TOOL:3 | saw | cutting tool (TOOL:2) | tool (TOOL:1) |" in found.markdown()


def test_a_relation_that_got_another_iri_relinks_no_term(graph, tools):
    found = kg.diff(graph, tools(("xref: BFO:0000050\n", ""), name="old.obo"), tools())
    assert [row[:2] for row in found.changes] == [
        ("added", "BFO:0000050"),
        ("removed", "obo:tool#part_of"),
    ]


def test_a_release_folder_stands_for_its_ontology(graph, tools, tmp_path):
    first = kg.build_release(graph, tools(), tmp_path / "first", version="2024-01-01")
    edited = tools(("hammer", "mallet"), ("handsaw", "rip"))
    kg.build_release(graph, edited, tmp_path / "second", previous=first.folder)
    assert "\n1 renamed.\n" in (tmp_path / "second/CHANGES.md").read_text()
    assert kg.diff(graph, first.folder, tmp_path / "second").summary == "1 renamed"


def test_files_of_one_version_are_told_apart_by_name(graph, tools):
    dated = "ontology: tool", "ontology: tool\ndata-version: 2024-01-01"
    found = kg.diff(graph, tools(dated, name="old.obo"), tools(dated))
    assert found.markdown().startswith("# Changes from old.obo to tool.obo")


def test_an_alt_id_that_was_never_a_term_is_an_annotation(graph, tools):
    edited = tools(("name: saw", "name: saw\nalt_id: TOOL:77"), name="new.obo")
    assert kg.diff(graph, tools(), edited).summary.startswith("only annotations changed")
