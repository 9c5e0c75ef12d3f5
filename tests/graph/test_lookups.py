import logging

import pytest

import kg
from kg.graph.view import View
from tests import tiny


@pytest.mark.parametrize(
    "spelling",
    [
        "go:0000001",
        "GO_0000001",
        " GO:0000001",
        "http://purl.obolibrary.org/obo/GO_0000001",
        "GO:0000101",
        "GO:0000102",
    ],
)
def test_every_spelling_and_alt_id_is_the_primary_term(tiny_graph, spelling):
    assert tiny_graph.term(spelling).term == "GO:0000001"
    assert len(tiny_graph.descendants(spelling)) == 2
    hierarchy = tiny_graph.view().ontology().hierarchy()
    assert hierarchy.terms[hierarchy.locate([spelling])[0]] == "GO:0000001"


def test_obsolete_terms_follow_replaced_by_through_a_loop_and_never_consider(tiny_graph):
    assert tiny_graph.term("GO:0000201").replaced_by == ["GO:0000003"]
    assert tiny_graph.term("GO:0000203").consider == ["GO:0000001"]
    assert "DDD" not in set(tiny_graph.genes("GO:0008150").symbol)
    with pytest.raises(kg.NotFoundError, match="no replacement"):
        tiny_graph.ancestors("GO:0000203")


@pytest.mark.parametrize("unknown", ["GO:1234567", "x> } #", "a:b#c#d", "http://[", ""])
def test_an_unknown_id_is_an_error(tiny_graph, unknown):
    with pytest.raises(kg.NotFoundError):
        tiny_graph.ancestors(unknown)


def test_closures_follow_only_what_is_asked_and_stay_in_the_aspect(tiny_graph):
    def above(term, relations):
        return set(tiny_graph.ancestors(term, relations=relations).term)

    assert above("GO:0000003", "is_a") == {"GO:0008150"}
    assert above("GO:0000006", "is_a,part_of") == {"GO:0003674"}
    assert above("GO:0000004", ["RO:0002211"]) == {"GO:0000001"}
    assert above("GO:0000002", "has part") == {"GO:0000005"}
    assert above("GO:0000005", "is_a") == {"GO:0009999"}
    assert ["GO:0000006", "part_of", "GO:0000002"] in map(
        list, tiny_graph.view().ontology().links()
    )
    with pytest.raises(kg.InputError, match="no relation partof.*has_part"):
        above("GO:0000002", "partof")


@pytest.mark.parametrize("relations", ["is_a", "is_a,part_of", "is_a,has_part,regulates"])
def test_matrices_agree_with_paths(tiny_graph, relations):
    view = tiny_graph.view()
    hierarchy = view.ontology().hierarchy(relations)
    matrix = view.annotations().matrix(hierarchy)
    for place, term in enumerate(hierarchy.terms):
        above = {hierarchy.terms[other] for other in hierarchy.ancestors[[place]].indices}
        assert above == {term, *tiny_graph.ancestors(term, relations=relations).term}
        genes = [matrix.genes[gene] for gene in matrix.propagated[:, [place]].nonzero()[0]]
        assert genes == list(tiny_graph.genes(term, relations=relations).gene)


def test_not_is_never_positive(tiny_graph):
    view = tiny_graph.view()
    matrix = view.annotations().matrix(hierarchy := view.ontology().hierarchy())
    [gene] = matrix.index.locate(["eee"])
    assert [hierarchy.terms[t] for t in matrix.direct[[gene]].indices] == ["GO:0000004"]
    assert [hierarchy.terms[t] for t in matrix.negated[[gene]].indices] == ["GO:0000001"]


def test_loads_and_jobs_say_what_they_met(tmp_path, caplog):
    caplog.set_level(logging.INFO, "kg")
    graph = kg.KnowledgeGraph()
    graph.load(*tiny.write(tmp_path))
    assert "both annotated and NOT (1), as in UniProtKB:P00007 GO:0000102" in caplog.text
    assert "unknown to go 2020-01-01 (the annotations are of 2020-06-01) (1)" in caplog.text
    graph.view().annotations().matrix(graph.view().ontology().hierarchy())
    assert "GO:0000201 to GO:0000003" in caplog.text
    assert "no replacement (1), as in GO:0000203" in caplog.text


def test_genes_by_any_name(tiny_graph):
    for name in ("P00001", "uniprotkb:P00001", "http://identifiers.org/uniprot/P00001", "aaa"):
        assert set(tiny_graph.terms(name).term) == {"GO:0000002"}
    assert set(tiny_graph.terms("TWIN").gene) == {"UniProtKB:P00006"}
    with pytest.raises(kg.NotFoundError, match="ZZZ"):
        tiny_graph.terms("ZZZ")


def test_search_ranks_whole_names_first_and_forgives_a_slip(tiny_graph):
    assert list(tiny_graph.search("Cell-Death").term) == ["GO:0000001", "GO:0000004"]
    assert list(tiny_graph.search("apoptosis phase").term) == ["GO:0000003"]
    assert list(tiny_graph.search("apoptotic proces").term) == ["GO:0000002"]
    assert list(tiny_graph.search("caspsae activity").term) == ["GO:0000006"]
    assert list(tiny_graph.search("dead end").obsolete) == [True]


def test_a_whole_name_comes_first_whichever_ontology_has_it(tiny_graph, tmp_path):
    (tmp_path / "x.obo").write_text("ontology: x\n\n[Term]\nid: X:1\nname: death\n")
    tiny_graph.load(tmp_path / "x.obo")
    assert list(tiny_graph.search("Death", limit=1).term) == ["X:1"]


def test_two_releases_live_side_by_side(tiny_graph, tmp_path):
    older = tiny.OBO.replace("2020-01-01", "2010-01-01").replace("name: cell death", "name: old")
    (tmp_path / "old.obo").write_text(older)
    tiny_graph.load(tmp_path / "old.obo")
    labels = "SELECT ?label { GO:0000001 rdfs:label ?label }"
    assert (
        list(tiny_graph.query(labels).label)
        == [tiny_graph.term("GO:0000001").label]
        == ["cell death"]
    )
    assert list(tiny_graph.query(labels, graphs="old").label) == ["old"]
    assert set(tiny_graph.terms("BBB").label) == {"cell death"}
    assert [dataset.name for dataset in tiny_graph.validate("human").context] == ["go"]
    with pytest.raises(kg.AmbiguousError, match="go, old. Name one with --ontology"):
        tiny_graph.view().annotations().ontology()


def test_annotations_find_their_ontology_among_others(tiny_graph, tmp_path):
    other = "ontology: x\n\n[Term]\nid: X:1\nname: death\nis_a: GO:0000001\n"
    (tmp_path / "x.obo").write_text(other)
    tiny_graph.load(tmp_path / "x.obo")
    assert tiny_graph.view().annotations().ontology().dataset.name == "go"
    assert [dataset.name for dataset in tiny_graph.validate("human").context] == ["go"]


def test_a_term_is_at_home_only_in_the_ontology_of_its_whole_prefix(tmp_path):
    cell = "\n[Term]\nid: CL:1\nname: cell\n"
    (tmp_path / "cl.obo").write_text(f"ontology: cl\n{cell}")
    (tmp_path / "clo.obo").write_text(f"ontology: clo\n{cell}\n[Term]\nid: CLO:1\nis_a: CL:1\n")
    (graph := kg.KnowledgeGraph()).load(tmp_path / "cl.obo", tmp_path / "clo.obo")
    assert graph.term("CL:1").ontology == "cl"


def test_a_whole_name_stands_for_its_id(tiny_graph, tmp_path):
    assert tiny_graph.genes("Cell death").equals(tiny_graph.genes("GO:0000001"))
    with pytest.raises(kg.NotFoundError, match=r"nearest are GO:0000001 \(cell death\)"):
        tiny_graph.ancestors("necrosis")
    (tmp_path / "x.obo").write_text("ontology: x\n\n[Term]\nid: X:1\nname: cell death\n")
    tiny_graph.load(tmp_path / "x.obo")
    with pytest.raises(kg.AmbiguousError, match="GO:0000001.*X:1"):
        tiny_graph.term("cell death")


def test_a_taxon_tells_genes_of_one_symbol_apart(tmp_path):
    obo, gaf = tiny.write(tmp_path)
    gaf.write_text(tiny.GAF + tiny.row("P00009", "AAA", "GO:0000004", taxon=10090))
    (graph := kg.KnowledgeGraph()).load(obo, gaf)
    assert set(graph.terms("AAA", taxon=10090).term) == {"GO:0000004"}


def test_what_a_load_prepares_equals_what_the_store_gives(tmp_path, monkeypatch):
    (graph := kg.KnowledgeGraph(tmp_path / "loaded")).load(*tiny.write(tmp_path))
    kg.copy_datasets(graph, tmp_path / "copied")

    def tables(store):
        view = kg.KnowledgeGraph(store).view()
        hierarchy = view.ontology().hierarchy()
        matrix = view.annotations().matrix(hierarchy)
        arrays = hierarchy.ancestors, *hierarchy.edges.values(), matrix.direct, matrix.negated
        return view.ontology().terms(), matrix.genes, [a.toarray().tolist() for a in arrays]

    expected, asked, solve = tables(tmp_path / "copied"), [], View.solve
    monkeypatch.setattr(View, "solve", lambda *a, **k: asked.append(a[1]) or solve(*a, **k))
    assert tables(tmp_path / "loaded") == expected
    assert set(asked) == {"relations"}


def test_rows_read_back_from_the_store_equal_those_of_the_load(tiny_graph):
    kg.copy_datasets(tiny_graph, copy := kg.KnowledgeGraph())
    assert copy.annotations().equals(tiny_graph.annotations())


def test_an_exported_topic_does_not_load_as_an_ontology(tiny_graph, tmp_path):
    kg.Topic.create(tiny_graph, "death", keywords=["death"])
    tiny_graph.export("death", tmp_path / "topic.ttl")
    with pytest.raises(kg.InputError, match="kg curate import"):
        tiny_graph.load(tmp_path / "topic.ttl")
    assert list(tiny_graph.query("topics").name) == ["death"]


def test_one_of_a_thing_is_singular(tmp_path):
    (tmp_path / "a.gaf").write_text("!gaf-version: 2.2\n" + tiny.row("P00001", "A", "GO:0000001"))
    [dataset] = kg.KnowledgeGraph().load(tmp_path / "a.gaf")
    assert dataset.summary == "1 annotation, 1 gene, 1 term"


def test_terms_outside_obo_join_their_annotations(tmp_path):
    (tmp_path / "efo.ttl").write_text(
        """@prefix owl: <http://www.w3.org/2002/07/owl#> .
        <http://example.org/EFO_1> a owl:Class .
        <http://example.org/EFO_2> a owl:Class ;
            <http://www.w3.org/2000/01/rdf-schema#subClassOf> <http://example.org/EFO_1> ."""
    )
    (tmp_path / "traits.csv").write_text("gene,term\nMyLab:g 1,EFO:2\n")
    graph = kg.KnowledgeGraph()
    graph.load(tmp_path / "traits.csv", tmp_path / "efo.ttl")
    assert list(graph.genes("EFO:1").gene) == ["MyLab:g 1"]
    assert graph.view().annotations().matrix(graph.view().ontology().hierarchy()).direct.nnz == 1


def test_names_are_safe(tiny_graph, tmp_path):
    with pytest.raises(kg.ConflictError, match="--replace"):
        tiny_graph.load(tmp_path / "human.gaf", name="go")
    with pytest.raises(kg.InputError, match="cannot name a dataset"):
        tiny_graph.load(tmp_path / "human.gaf", name="../x>")
    [dataset] = tiny_graph.load(tmp_path / "human.gaf", name="go", replace=True)
    assert dataset.kind == "annotations"


def test_copies_for_rdflib_and_owlready2(tiny_graph):
    death = "http://purl.obolibrary.org/obo/GO_0000001"
    assert tiny_graph.to_rdflib().query(f"ASK {{ <{death}> rdfs:label 'cell death' }}").askAnswer
    assert [c.name for c in tiny_graph.to_owlready2("go")[death].subclasses()] == ["GO_0000002"]


def test_subsets_go_by_their_short_names(tmp_path):
    (tmp_path / "x.obo").write_text('subsetdef: My_Slim "x"\n\n[Term]\nid: X:1\nsubset: My_Slim\n')
    (graph := kg.KnowledgeGraph()).load(tmp_path / "x.obo")
    assert graph.view().ontology().subsets() == {"my_slim": ["X:1"]}
    assert graph.term("X:1").subsets == ["My_Slim"]


def test_a_provenance_reads_as_one_line(tiny_graph):
    settings = {"k": 0, "relations": ["is_a", "part_of"], "taxon": None, "evidence": []}
    made = kg.Provenance("itss", [tiny_graph.view().dataset("go")], settings)
    assert str(made) == "itss on go 2020-01-01 (k=0; relations=is_a,part_of)"


@pytest.mark.parametrize("relations", ["is_a", "is_a,part_of"])
def test_descendants_are_those_of_the_closure(tiny_graph, relations):
    ontology = tiny_graph.view().ontology()
    hierarchy = ontology.hierarchy(relations)
    for place, term in enumerate(hierarchy.terms):
        below = {hierarchy.terms[other] for other in hierarchy.descendants[[place]].indices}
        assert {term, *ontology.descendants(term, relations).column("term")} == below
