import pytest

from kg.errors import ConflictError, InputError, NotFoundError, ShapeError


def parents(card):
    return sorted(f"{edge.relation} {edge.label}" for edge in card.parents)


def test_a_new_term_gets_the_next_id_in_one_commit(mine, changes):
    card = mine.add_term(
        "saw tooth, sharp",
        parents=["tool", "part_of some blade"],
        definition="A point.",
        sources=["PMID:2", "PMID:3"],
        synonyms={"tooth": "broad"},
        xrefs="WD:1",
    )
    assert (card.term, card.definition, card.xrefs) == ("TOOL:010", "A point.", ["WD:1"])
    assert parents(card) == ["is_a tool", "part_of blade"]
    assert card.synonyms == [("tooth", "broad")]
    [definition] = [line for line in changes() if "A point." in line]
    assert "PMID:2" in definition and "PMID:3" in definition
    assert all(line[0] == "+" and "STUFF" not in line for line in changes())
    assert mine.undo() == "add saw tooth, sharp"
    assert not changes()


@pytest.mark.parametrize(
    ("label", "options", "error", "words"),
    [
        ("saw", {}, ConflictError, "label of TOOL:003"),
        ("axe", {"id": "TOOL:003"}, ConflictError, "has a term TOOL:003"),
        ("axe", {"id": "axe"}, InputError, "not an id"),
        ("axe", {"parents": "cuting tool"}, NotFoundError, "Did you mean 'cutting tool'"),
        ("axe", {"parents": "TOOL:777"}, NotFoundError, "no term TOOL:777"),
        ("axe", {"parents": "part of"}, InputError, "declared as object property"),
        ("axe", {"sources": "PMID:1"}, InputError, "no definition"),
        ("axe", {"synonyms": {"ax": "near"}}, InputError, "not a scope"),
        (" ", {}, InputError, "needs a label"),
    ],
)
def test_a_bad_term_changes_nothing(label, options, error, words, mine, changes):
    with pytest.raises(error, match=words):
        mine.add_term(label, **options)
    assert not changes()


def test_new_words_keep_their_sources_and_language(mine, changes):
    mine.change_term("TOOL:002", label="cutter", definition="It cuts.")
    assert changes() == {
        '-AnnotationAssertion(rdfs:label :TOOL_002 "cutting tool"@en)',
        '+AnnotationAssertion(rdfs:label :TOOL_002 "cutter"@en)',
        '-AnnotationAssertion(Annotation(oio:hasDbXref "PMID:1") :IAO_0000115 :TOOL_002 "A tool that cuts.")',
        '+AnnotationAssertion(Annotation(oio:hasDbXref "PMID:1") :IAO_0000115 :TOOL_002 "It cuts.")',
    }
    for sources, noted in (("PMID:2", 'Annotation(oio:hasDbXref "PMID:2") '), ([], "")):
        mine.change_term("cutter", sources=sources)
        [line] = [line for line in changes() if "It cuts." in line]
        assert line == f'+AnnotationAssertion({noted}:IAO_0000115 :TOOL_002 "It cuts.")'
    assert mine.change_term("cutter", definition="").definition == ""


def test_parents_and_definitions_come_and_go(mine, changes):
    size = mine.view().datasets["tool"].size
    card = mine.change_term(
        "saw", add_parents=["part_of some world", "cutting tool"], add_synonyms="s"
    )
    assert parents(card) == ["is_a cutting tool", "part_of world"]
    mine.change_term("saw", equivalent_to="tool and overlaps some blade")
    mine.change_term("saw", equivalent_to="TOOL:002 and overlaps some hammer")
    assert sum("Equivalent" in line for line in changes()) == 1
    mine.change_term(
        "saw", remove_parents="'part of' some world", equivalent_to="", remove_synonyms="s"
    )
    assert [line for line in changes() if "Declaration" not in line] == []
    assert mine.view().datasets["tool"].size == size + 1
    assert parents(mine.change_term("blade", remove_parents="part_of some saw")) == ["is_a tool"]
    assert not any(line[0] == "+" and "mostly" in line for line in changes())


def test_a_change_that_is_none_or_is_refused_makes_no_commit(mine):
    mine.change_term("saw", label="saw", add_parents="cutting tool")
    with pytest.raises(ShapeError, match="own ancestor"):
        mine.change_term("tool", add_parents="saw")
    with pytest.raises(NotFoundError, match="does not state 'tool' as a parent"):
        mine.change_term("saw", remove_parents="tool")
    with pytest.raises(ConflictError, match="comes from an import"):
        mine.change_term("object", label="thing")
    assert mine.undo() == "load tool"


def test_an_obsolete_term_loses_its_logic_and_hands_on_its_uses(mine, changes):
    with pytest.raises(ConflictError, match="used by TOOL:003"):
        mine.obsolete_term("cutting tool")
    card = mine.obsolete_term("cutting tool", replaced_by="tool", reason="Too vague.")
    assert (card.label, card.definition) == ("obsolete cutting tool", "OBSOLETE. A tool that cuts.")
    assert (card.obsolete, card.replaced_by, card.comment) == (True, ["TOOL:001"], "Too vague.")
    assert {line for line in changes() if line[1] in "SD" and "Declaration" not in line} == {
        "-SubClassOf(:TOOL_002 :TOOL_001)",
        "-DisjointClasses(:TOOL_002 :TOOL_009)",
        '-SubClassOf(Annotation(rdfs:comment "seen") :TOOL_003 :TOOL_002)',
        '+SubClassOf(Annotation(rdfs:comment "seen") :TOOL_003 :TOOL_001)',
    }
    with pytest.raises(InputError, match="TOOL:002 is obsolete"):
        mine.add_term("axe", parents="TOOL:002")
    with pytest.raises(ConflictError, match="obsolete already"):
        mine.obsolete_term("TOOL:002")


def test_a_replacement_inside_restrictions_and_by_a_child(mine):
    assert parents(mine.obsolete_term("cutting tool", replaced_by="saw")) == []
    assert parents(mine.term("saw")) == ["is_a tool"]
    mine.obsolete_term("saw", replaced_by="hammer")
    assert parents(mine.term("blade")) == ["is_a tool", "part_of hammer"]
    assert mine.obsolete_term("blade", consider="hammer").consider == ["TOOL:009"]
    assert not [row for row in mine.validate("tool").rows if "deprecated" in row[1]]


def test_an_update_is_one_checked_commit(mine, changes, tmp_path):
    rename = 'DELETE { ?t rdfs:label "saw" } INSERT { ?t rdfs:label "serra" } WHERE { ?t rdfs:label "saw" }'
    cycle = "INSERT DATA { GRAPH graph:tool { TOOL:001 rdfs:subClassOf TOOL:003 } }"
    with pytest.raises(ShapeError):
        mine.update(f"{rename} ; {cycle}")
    assert not changes()
    (tmp_path / "rename.ru").write_text(rename)
    mine.update(tmp_path / "rename.ru")
    assert mine.term("serra").term == "TOOL:003" and len(changes()) == 2
    mine.update("CLEAR ALL")
    assert not len(mine.datasets())


def test_a_relation_is_looked_up_like_a_class(mine):
    for asked in ("BFO:0000050", "bfo_0000050", "part of", "part_of"):
        assert parents(mine.term(asked)) == ["is_a overlaps"]
    assert mine.ancestors("BFO:0000050").term.tolist() == ["RO:0002131"]
    assert mine.descendants("overlaps").term.tolist() == ["BFO:0000050"]


def test_a_term_is_edited_on_every_back_end(any_graph, mine, tmp_path):
    any_graph.load(tmp_path / "tool.ofn")
    any_graph.add_term("axe", parents="part_of some saw", definition="A wedge.", sources="PMID:2")
    any_graph.change_term("axe", definition="A sharp wedge.")
    any_graph.obsolete_term("saw", replaced_by="cutting tool")
    assert parents(any_graph.term("axe")) == ["part_of cutting tool"]
    cited = any_graph.query(
        'SELECT ?text { [] owl:annotatedTarget ?text ; oio:hasDbXref "PMID:2" }'
    )
    assert cited.text.tolist() == ["A sharp wedge."]


def test_an_edited_ontology_still_counts_its_terms(mine):
    assert (loaded := mine.view().dataset("tool").summary).startswith("7 terms, 2 relations")
    mine.change_term("TOOL:003", label="handsaw")
    assert mine.view().dataset("tool").summary == f"{loaded}, edited"
    mine.add_term("axe", parents="tool")
    assert mine.view().dataset("tool").summary == "8 terms, 2 relations, edited"
