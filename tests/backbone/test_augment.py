import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kg
from kg.errors import ConflictError, InputError, NotFoundError, ShapeError
from kg.formats.triples import value_of
from kg.vocab import IMPORTED_FROM, OBO, OWL, RDF, RDFS, SKOS

HEAD = """
@prefix : <http://purl.obolibrary.org/obo/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
"""
BACKBONE = """
:b.owl a owl:Ontology .
:B_1 a owl:Class ; rdfs:label "thing" .
:B_2 a owl:Class ; rdfs:label "body organ" ; rdfs:subClassOf :B_1 .
"""
SOURCE = """
:s.owl a owl:Ontology ; owl:versionInfo "1" .
:S_0 a owl:Class ; rdfs:label "structure" .
:S_1 a owl:Class ; rdfs:label "organ" ; rdfs:subClassOf :S_0 .
:S_2 a owl:Class ; rdfs:label "gland", "Drüse"@de ; rdfs:subClassOf :S_1, :S_0 ; :IAO_0000115 "It secretes." .
[] a owl:Axiom ; owl:annotatedSource :S_2 ; owl:annotatedProperty :IAO_0000115 ; owl:annotatedTarget "It secretes." ; oio:hasDbXref "PMID:1" .
:S_3 a owl:Class ; rdfs:label "liver " ; rdfs:subClassOf :S_2 .
:S_4 a owl:Class ; rdfs:label "heart" ; rdfs:subClassOf :S_1, [ a owl:Restriction ; owl:onProperty :S_7 ; owl:someValuesFrom :S_5 ] .
:S_5 a owl:Class ; rdfs:label "chest" ; rdfs:subClassOf :S_0 .
:S_6 a owl:Class ; rdfs:label "obsolete humour" ; owl:deprecated true ; rdfs:subClassOf :S_1 .
:S_7 a owl:ObjectProperty, owl:TransitiveProperty ; rdfs:label "lies in" .
:S_8 a owl:DatatypeProperty ; rdfs:label "weight" ; rdfs:domain :S_1 ; rdfs:range xsd:decimal .
:S_9 a owl:NamedIndividual, :S_4 ; rdfs:label "specimen 9" ; :S_8 0.3 .
"""
PAIRS = [("B:2", "S:1")]


@pytest.fixture
def file(tmp_path):
    def write(name, body):
        (tmp_path / name).write_text(HEAD + body, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def graph(file):
    graph = kg.KnowledgeGraph()
    graph.load(file("b.ttl", BACKBONE), file("s.ttl", SOURCE))
    return graph


@pytest.fixture
def grown(graph):
    kg.augment(graph, "b", "s", mappings=PAIRS).apply(graph)
    return graph


def changes(result, change):
    return {row[2]: row[4] for row in result.rows if row[0] == change}


def said(result, term, predicate):
    return {o for s, p, o in result.triples if (s, p) == (OBO[term], predicate)}


def without(text, *terms):
    return "\n".join(line for line in text.splitlines() if not any(t in line for t in terms))


def edit(graph, *triples, remove=()):
    with graph.edit("edit") as change:
        change.amend("b", add=triples, remove=remove)


def test_descendants_come_with_properties_relations_and_instances(graph):
    result = kg.augment(graph, "b", "s", mappings=PAIRS)
    assert changes(result, "add") == {
        "S:2": "B:2|S:0", "S:3": "S:2", "S:4": "B:2", "S:5": "S:0", "S:0": "",
        "S:7": "", "S:8": "", "S:9": "",
    }  # fmt: skip
    assert said(result, "S_8", RDFS.domain) == {OBO.B_2}
    assert OBO.S_4 in said(result, "S_9", RDF.type) and said(result, "S_9", OBO.S_8)
    assert OWL.TransitiveProperty in said(result, "S_7", RDF.type)
    assert said(result, "B_2", SKOS.exactMatch) == {OBO.S_1}
    assert said(result, "S_2", RDFS.label) == {'"gland"'}
    assert said(result, "S_3", RDFS.label) == {'"liver"'}
    assert '"PMID:1"' in {value for _, _, value in result.triples}
    for term in changes(result, "add"):
        assert said(result, term.replace(":", "_"), IMPORTED_FROM) == {OBO["s.owl"]}
    assert not graph.view().dataset("b").method


@pytest.mark.parametrize(
    ("limits", "terms"),
    [
        ({"depth": 0}, "8"),
        ({"depth": 1, "related": False}, "2489"),
        ({"branches": "gland"}, "23"),
        ({"branches": ["S:3"]}, "23"),
        ({"branches": "S:2,S:4", "depth": 0}, "0245789"),
        ({"branches": ["gland, heart", "S:2"], "depth": 0}, "0245789"),
        ({"branches": {"body organ": 1}, "depth": 0, "exclude": "heart"}, "28"),
        ({"exclude": ["S:2", "S:5", "weight"]}, "49"),
    ],
)
def test_limits(graph, limits, terms):
    result = kg.augment(graph, "b", "s", mappings=PAIRS, **limits)
    assert sorted(changes(result, "add")) == [f"S:{digit}" for digit in terms]


def test_a_dropped_relation_is_reported(graph):
    result = kg.augment(graph, "b", "s", mappings=PAIRS, related=False)
    assert list(result.skipped) == [
        ("S:4", "heart", "a relation needs S:5 (chest), which is not imported")
    ]


def test_a_second_run_changes_nothing(any_graph, file):
    any_graph.load(file("b.ttl", BACKBONE), file("s.ttl", SOURCE))
    saved = kg.augment(any_graph, "b", "s", mappings=PAIRS, depth=1).apply(any_graph)
    again = kg.augment(any_graph, "b", "s")
    assert not again.changed and not len(again.rows)
    assert again.apply(any_graph).key == saved.key
    assert any_graph.undo() == "augment b" and not any_graph.view().dataset("b").method


@pytest.mark.parametrize("suffix", ["owl", "ttl", "obo", "ofn"])
def test_the_record_travels_in_files(graph, tmp_path, suffix):
    kg.augment(graph, "b", "s", mappings=PAIRS).write(tmp_path / f"g.{suffix}")
    assert not kg.augment(graph, tmp_path / f"g.{suffix}", "s").changed
    assert "S:3" in changes(kg.augment(graph, tmp_path / f"g.{suffix}", "s", depth=1), "remove")


def test_a_newer_release_gives_what_a_first_import_would(grown, file):
    newer = without(SOURCE, ":S_4", ":S_5").replace('"gland"', '"secretory organ"')
    newer = file(
        "new.ttl", newer + ':S_10 a owl:Class ; rdfs:label "lung" ; rdfs:subClassOf :S_1 .'
    )
    result = kg.augment(grown, "b", newer)
    assert sorted(changes(result, "remove")) == ["S:0", "S:4", "S:5", "S:7", "S:9"]
    assert (list(changes(result, "add")), list(changes(result, "update"))) == (["S:10"], ["S:2"])
    fresh = kg.augment(grown, file("b.ttl", BACKBONE), newer, mappings=PAIRS)

    def named(triples):
        return sorted(tuple("_" if t[0] == "_" else t for t in triple) for triple in triples)

    assert named(result.triples) == named(fresh.triples)


def test_the_users_terms_and_edits_outlive_an_update(grown, file):
    mine = (OBO.B_3, RDF.type, OWL.Class), (OBO.B_3, RDFS.subClassOf, OBO.S_3)
    notes = (OBO.S_2, RDFS.label, '"my gland"'), (OBO.S_4, RDFS.comment, '"Checked."')
    edit(grown, *mine, *notes, remove=[(OBO.S_2, RDFS.label, '"gland"')])
    newer = file("new.ttl", without(SOURCE, ":S_3", ":S_4"))
    result = kg.augment(grown, "b", newer)
    assert changes(result, "move") == {"B:3": "S:2"} and "S:3" in changes(result, "remove")
    assert set(notes) <= set(result.triples) and len(said(result, "S_2", RDFS.label)) == 1
    assert said(result, "S_4", RDFS.subClassOf) == {OBO.B_2}
    assert any("kept because" in why for why in result.skipped.column("why"))
    result.apply(grown)
    assert not kg.augment(grown, "b", newer).changed


def test_a_users_term_follows_a_replacement(grown, file):
    edit(grown, (OBO.B_3, RDF.type, OWL.Class), (OBO.B_3, RDFS.subClassOf, OBO.S_3))
    newer = (
        without(SOURCE, ":S_3") + "\n:S_3 a owl:Class ; owl:deprecated true ; :IAO_0100001 :S_4 ."
    )
    result = kg.augment(grown, "b", file("new.ttl", newer))
    assert changes(result, "move") == {"B:3": "S:4"}
    assert result.rows.values[0][-1] == "replaced by S:4 (heart)"


def test_a_term_that_two_sources_give_stays_while_one_does(grown, file):
    other = file(
        "t.ttl",
        ':t.owl a owl:Ontology . :T_1 a owl:Class . :S_3 a owl:Class ; rdfs:label "hepar" ; rdfs:subClassOf :T_1 .',
    )
    kg.augment(grown, "b", other, mappings=[("B:2", "T:1")]).apply(grown)
    result = kg.augment(grown, "b", "s", depth=0)
    assert "S:3" not in changes(result, "remove")
    assert said(result, "S_3", RDFS.subClassOf) == {OBO.B_2}
    assert len(said(result, "S_3", RDFS.label)) == 1


def test_shared_ids_grow_but_their_ancestors_do_not(graph, file):
    backbone = file("m.ttl", ":S_0 a owl:Class . :S_2 a owl:Class ; rdfs:subClassOf :S_0 .")
    assert changes(kg.augment(graph, backbone, "s"), "add") == {"S:3": "S:2"}


def test_only_accepted_mappings_count_and_a_rejection_withdraws_them(graph):
    graph.save(kg.align(graph, "b", "s", seeds=PAIRS), "pairs")
    with pytest.raises(InputError, match="No term of b is matched"):
        kg.augment(graph, "b", "s", mappings="pairs")
    assert changes(kg.augment(graph, "b", "s", above=0.99), "add")
    kg.MappingSet(graph, "pairs").accept(PAIRS)
    kg.augment(graph, "b", "s").apply(graph)
    kg.MappingSet(graph, "pairs").reject(PAIRS)
    assert len(changes(kg.augment(graph, "b", "s"), "remove")) == 8


@pytest.mark.parametrize("name", ["m.csv", "m.xlsx", "m.sssom.tsv", "m.rdf", "m.owl"])
def test_a_proposal_stays_one_in_every_format(graph, tmp_path, name):
    kg.align(graph, "b", "s", seeds=PAIRS).write(tmp_path / name)
    with pytest.raises(InputError, match="No term of b is matched"):
        kg.augment(graph, "b", "s", mappings=tmp_path / name)
    assert changes(kg.augment(graph, "b", "s", mappings=tmp_path / name, above=0.9), "add")


def test_saved_proposals_are_pointed_out(graph, caplog):
    graph.save(kg.align(graph, "b", "s", seeds=PAIRS), "pairs")
    with pytest.raises(InputError):
        kg.augment(graph, "b", "s")
    assert "only proposed" in caplog.text and "body organ" in caplog.text


def test_a_relation_can_lead_down(graph):
    def added(**limits):
        result = kg.augment(graph, "b", "s", mappings=[("B:2", "S:5")], related=False, **limits)
        return result, sorted(changes(result, "add"))

    assert added()[1] == []
    assert added(relations="lies in", depth=0)[1] == []
    result, terms = added(relations="is_a,lies in", branches="heart")
    assert terms == ["S:0", "S:4", "S:7", "S:8", "S:9"]
    assert OBO.B_2 in {o for _, p, o in result.triples if p == OWL.someValuesFrom}
    result.apply(graph)
    assert not kg.augment(graph, "b", "s").changed
    with pytest.raises(NotFoundError, match="no relation weight"):
        added(relations="weight")


def test_following_a_relation_loses_no_branch(graph, file):
    shared = ':S_4 a owl:Class ; rdfs:label "heart" . :S_5 a owl:Class ; rdfs:label "chest" .'
    backbone = file("shared.ttl", BACKBONE + shared)
    source = file(
        "more.ttl", SOURCE + ':S_10 a owl:Class ; rdfs:label "x" ; rdfs:subClassOf :S_5 .'
    )
    for relations in None, "lies in":
        assert "S:10" in changes(kg.augment(graph, backbone, source, relations=relations), "add")


def test_a_rejected_duplicate_that_is_merged_into_the_match_does_not_undo_it(graph, file):
    merged = file("merged.ttl", SOURCE + ":S_6 :IAO_0100001 :S_1 .")
    (sheet := merged.with_name("sheet.csv")).write_text("subject,object,status\nB:2,S:6,no\n")
    with pytest.raises(InputError, match="No term of b is matched"):
        kg.augment(graph, "b", merged, mappings=sheet)
    sheet.write_text(sheet.read_text() + "B:2,S:1,yes\n")
    assert "S:2" in changes(kg.augment(graph, "b", merged, mappings=sheet), "add")


def test_an_id_stands_in_for_a_label_until_a_source_has_one(graph, file):
    bare = file("bare.ttl", SOURCE.replace("S_7", "R_007").replace('; rdfs:label "lies in"', ""))
    first = kg.augment(graph, "b", bare, mappings=PAIRS)
    assert said(first, "R_007", RDFS.label) == {'"R_007"'}
    assert first.skipped.column("term") == ["R:007"]
    first.apply(graph)
    named = file("r.ttl", ':r.owl a owl:Ontology . :R_007 a owl:ObjectProperty ; rdfs:label "in" .')
    kg.augment(graph, "b", named, branches="R:007").apply(graph)
    again = kg.augment(graph, "b", bare)
    assert said(again, "R_007", RDFS.label) == {'"in"'} and not len(again.rows)
    assert not kg.augment(graph, "b", named).changed


def test_crossed_matches_close_no_cycle(graph):
    result = kg.augment(graph, "b", "s", mappings=[("B:2", "S:1"), ("B:1", "S:2")])
    assert "would close a cycle" in " ".join(result.skipped.column("why"))
    result.apply(graph)


def test_a_schema_gives_columns(graph, tmp_path):
    (schema := tmp_path / "db.sql").write_text("CREATE TABLE organ (mass REAL);")
    result = kg.augment(graph, "b", schema, mappings=[("B:2", "organ")])
    assert [row[1:4] for row in result.rows if row[0] == "add"] == [
        ("data property", "db:organ.mass", "mass")
    ]


def test_the_gate_refuses_a_dangling_import_and_a_stale_preview(graph):
    result = kg.augment(graph, "b", "s", mappings=PAIRS)
    result.triples.remove((OBO.S_5, RDF.type, OWL.Class))
    with pytest.raises(ShapeError, match="dangling_import"):
        result.apply(graph)
    edit(graph, (OBO.B_3, RDF.type, OWL.Class))
    with pytest.raises(ConflictError, match="changed since the preview"):
        result.apply(graph)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"branches": "S:99"}, NotFoundError, "no live term S:99"),
        ({"branches": "chest"}, InputError, "neither matched nor below"),
        ({"depth": -1}, InputError, "0 or more"),
        ({"above": 2}, InputError, "from 0 to 1"),
    ],
)
def test_bad_options(graph, options, error, message):
    with pytest.raises(error, match=message):
        kg.augment(graph, "b", "s", mappings=PAIRS, **options)


LINKS = st.lists(st.tuples(st.integers(1, 7), st.integers(1, 7), st.booleans()), max_size=12)


@settings(max_examples=40)
@given(st.lists(st.tuples(LINKS, st.integers(0, 3)), min_size=2, max_size=2))
def test_any_two_releases_leave_a_sound_and_settled_ontology(tmp_path_factory, releases):
    folder, graph = tmp_path_factory.mktemp("any"), kg.KnowledgeGraph()
    (folder / "b.ttl").write_text(HEAD + BACKBONE)
    graph.load(folder / "b.ttl")
    for links, depth in releases:
        lines = [":s.owl a owl:Ontology .", *(f":S_{n} a owl:Class ." for n in range(1, 7))]
        for term, other, is_a in links:
            some = f"[ a owl:Restriction ; owl:onProperty :S_0 ; owl:someValuesFrom :S_{other} ]"
            lines.append(f":S_{term} rdfs:subClassOf {f':S_{other}' if is_a else some} .")
        (folder / "s.ttl").write_text(HEAD + "\n".join([*lines, ":S_0 a owl:ObjectProperty ."]))
        pairs = [("B:1", "S:1"), ("B:2", "S:2")]
        result = kg.augment(graph, "b", folder / "s.ttl", mappings=pairs, depth=depth)
        result.apply(graph)  # The gate finds cycles and dangling references.
        assert said(result, "B_2", RDFS.subClassOf) >= {OBO.B_1}
        assert set(map(value_of, said(result, "B_2", RDFS.label))) == {"body organ"}
        assert not kg.augment(graph, "b", folder / "s.ttl").changed


def test_the_command_previews_until_told_to_apply(run_kg, file, tmp_path):
    run_kg("load", file("b.ttl", BACKBONE), file("s.ttl", SOURCE))
    (tmp_path / "pairs.csv").write_text("subject,object\nbody organ,organ\n")
    (tmp_path / "branches.txt").write_text("S:2 # gland\n")
    command = "augment", "b", "s", "--mappings", "pairs.csv", "--branch", "branches.txt"
    assert "This is a preview" in run_kg(*command).err
    assert run_kg(*command, "-o", "grown.obo").code == 0
    assert "name: liver" in (tmp_path / "grown.obo").read_text()
    assert {"S:2", "S:3"} < {row["term"] for row in run_kg(*command, "--apply").rows}
    assert run_kg(*command).rows == []
    assert "is a file" in run_kg("augment", "grown.obo", "s", "--apply").err
    assert "--replace" in run_kg(*command, "--save", "s").err


IN_CHEST = "[ a owl:Restriction ; owl:onProperty :S_7 ; owl:someValuesFrom :S_5 ]"


@pytest.mark.parametrize("predicate", ["skos:closeMatch", "skos:exactMatch", "owl:equivalentClass"])
def test_a_matched_term_gains_relations_only_from_an_equivalence(file, tmp_path, predicate):
    backbone = file("b.ttl", BACKBONE)
    source = file("s.ttl", f"{SOURCE}:S_1 rdfs:subClassOf {IN_CHEST} .")
    sheet = tmp_path / "m.sssom.tsv"
    sheet.write_text(f"subject_id\tpredicate_id\tobject_id\nB:2\t{predicate}\tS:1\n")
    result = kg.augment(kg.KnowledgeGraph(), backbone, source, mappings=sheet)
    gained = said(result, "B_2", RDFS.subClassOf) - {OBO.B_1}
    assert len(gained) == (2 if predicate == "owl:equivalentClass" else 0)
    result.write(tmp_path / "grown.ttl")
    assert not kg.augment(kg.KnowledgeGraph(), tmp_path / "grown.ttl", source).changed


def test_an_edit_file_is_classified_and_so_is_what_grows(file):
    defined = f"""
    :S_10 a owl:Class ; rdfs:label "chest part" ; owl:equivalentClass
        [ a owl:Class ; owl:intersectionOf (:S_0 {IN_CHEST}) ] .
    :S_11 a owl:Class ; rdfs:label "chest organ" ; owl:equivalentClass
        [ a owl:Class ; owl:intersectionOf (:S_1 {IN_CHEST}) ] .
    """
    source = file("s.ttl", SOURCE + defined)
    result = kg.augment(
        kg.KnowledgeGraph(), file("b.ttl", BACKBONE), source, mappings=[("B:2", "S:10")]
    )
    assert changes(result, "add")["S:11"] == "B:2|S:1"
    assert "S:11" in changes(result, "add")["S:4"]
    mine = f"""
    :B_3 a owl:Class ; rdfs:label "thoracic" ; rdfs:subClassOf :B_1 ; owl:equivalentClass {IN_CHEST} .
    """
    result = kg.augment(
        kg.KnowledgeGraph(), file("b.ttl", BACKBONE + mine), file("s.ttl", SOURCE), mappings=PAIRS
    )
    assert changes(result, "add")["S:4"] == "B:2|B:3"
