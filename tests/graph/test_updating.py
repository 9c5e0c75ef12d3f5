import pyoxigraph as ox
import pytest

import kg
from kg.graph.updates.confinement import ForbiddenError
from kg.graph.updates.updating import update
from tests.web.conftest import toy_graph

ROW = "GRAPH graph:human { %s ol:gene UniProtKB:%s ; ol:term GO:0000009 ; %s ol:evidence [ ol:code '%s' ] }"


@pytest.fixture
def graph(tmp_path):
    return toy_graph(tmp_path)


def holds(graph, pattern):
    return bool(graph.query(f"ASK {{ {pattern} }}").answer[0])


def genes(graph, term):
    """By SPARQL and by the cached matrix, which must agree."""
    found = list(graph.genes(term).gene)
    assert list(graph.genes(term, evidence="IDA").gene) == found
    return [gene[-1] for gene in found]


def test_an_axiom_refreshes_the_edges_and_the_caches(graph):
    assert graph.search("waxing").empty and genes(graph, "GO:0000001") == ["1", "2", "3"]
    update(
        graph,
        """INSERT DATA { GRAPH graph:go {
             GO:0000010 a owl:Class ; rdfs:label "waxing" ; rdfs:subClassOf GO:0000002 .
             GO:0000006 rdfs:subClassOf GO:0000010 } }""",
    )
    assert list(graph.search("waxing").term) == ["GO:0000010"]
    assert genes(graph, "GO:0000001") == ["1", "2", "3", "4"]
    assert graph.undo() == "update by SPARQL"
    assert graph.search("waxing").empty


@pytest.mark.parametrize("block", ["GRAPH graph:go { %s }", "GRAPH <urn:mine> { %s }", "%s"])
def test_a_cycle_does_not_pass_the_gate(graph, block):
    before = graph.view().datasets
    cycle = block % "GO:0008150 rdfs:subClassOf GO:0000002"
    with pytest.raises(kg.ShapeError, match="is_a_cycle"):
        update(graph, f"INSERT DATA {{ <urn:a> <urn:b> 1 }} ; INSERT DATA {{ {cycle} }}")
    assert graph.view().datasets == before
    assert not holds(graph, "<urn:a> ?p ?o")


def test_a_restriction_is_deleted_with_its_blank_node(graph):
    update(graph, "DELETE WHERE { GO:0000005 rdfs:subClassOf ?r . ?r ?p ?o ; a owl:Restriction }")
    assert list(graph.ancestors("GO:0000005").term) == ["GO:0000004", "GO:0008150"]
    assert not holds(graph, "?r owl:onProperty ?p")


def test_a_changed_value_stays_in_its_dataset(graph):
    update(
        graph,
        'DELETE { ?t rdfs:label ?old } INSERT { ?t rdfs:label "moving" } '
        'WHERE { ?t rdfs:label ?old FILTER (?old = "transport") }',
    )
    assert graph.term("GO:0000004").label == "moving"
    assert list(graph.view().datasets) == ["go", "human"]


def test_a_clients_graph_is_an_ontology_only_with_a_header(graph):
    update(graph, "INSERT DATA { EX:1 rdfs:subClassOf GO:0000001 }")
    assert graph.view().dataset("default").kind == "graph"
    assert holds(graph, "EX:1 ol:is_a+ GO:0008150")
    update(graph, "INSERT DATA { GRAPH graph:ex { <urn:ex> a owl:Ontology . EX:2 a owl:Class } }")
    assert graph.term("EX:2").ontology == "ex"


@pytest.mark.parametrize("row", ["[]", "<urn:row>"])
def test_annotation_rows_refresh_the_direct_triples(graph, row):
    assert genes(graph, "GO:0000009") == ["3"]
    new = ROW % (row, "P00005", "ol:symbol 'NEW' ;", "IDA")
    update(graph, f"INSERT DATA {{ {new} }}")
    assert genes(graph, "GO:0000009") == ["3", "5"]
    assert list(graph.terms("NEW").term) == ["GO:0000009"]
    update(graph, "DELETE WHERE { GRAPH graph:human { ?row ol:term GO:0000009 ; ?p ?o } }")
    assert genes(graph, "GO:0000009") == []
    assert set(graph.annotations().symbol) == {"FAT1", "FAT2", "FAT3", "ION1"}


def test_not_and_nd_rows_get_no_direct_triple(graph):
    negated = "ol:qualifier 'NOT' ; ol:negated true ;"
    update(graph, f"INSERT DATA {{ {ROW % ('[]', 'P00001', negated, 'IDA')} }}")
    update(graph, f"INSERT DATA {{ {ROW % ('[]', 'P00002', '', 'ND')} }}")
    assert genes(graph, "GO:0000009") == ["3"]
    with pytest.raises(kg.ShapeError, match="has only one"):
        update(graph, f"INSERT DATA {{ {ROW % ('[]', 'P00004', 'ol:negated true ;', 'IDA')} }}")
    with pytest.raises(kg.ShapeError, match="annotation_term"):
        update(graph, "INSERT DATA { GRAPH graph:human { <urn:row> ol:gene UniProtKB:P00001 } }")


def test_shared_evidence_changes_all_its_rows(graph):
    update(
        graph, "DELETE { ?e ol:code 'IDA' } INSERT { ?e ol:code 'ND' } WHERE { ?e ol:code 'IDA' }"
    )
    assert not holds(graph, "?gene ol:annotatedWith ?term")


def test_replacing_all_rows_keeps_the_genes_names(graph):
    before = graph.annotations()
    update(graph, "MOVE graph:human TO <urn:aside> ; MOVE <urn:aside> TO graph:human")
    assert graph.annotations().equals(before)
    assert genes(graph, "GO:0000003") == ["2", "3"]


@pytest.mark.parametrize(
    "text",
    [
        "INSERT DATA { GRAPH ol:catalogue { <urn:a> <urn:b> 1 } }",
        "DROP GRAPH <https://w3id.org/ontoloom/graph/go/derived>",
        "INSERT DATA { GRAPH <urn:mine/unshared> { <urn:a> <urn:b> 1 } }",
        "INSERT DATA { UniProtKB:P00004 ol:annotatedWith GO:0000001 }",
        "DELETE DATA { GO:0000002 ol:is_a GO:0000001 }",
    ],
)
def test_what_is_derived_cannot_be_written(graph, text):
    with pytest.raises(ForbiddenError):
        update(graph, text)


def test_an_update_that_changes_nothing_makes_no_commit(graph):
    update(graph, "DELETE DATA { <urn:a> <urn:b> 1 } ; CREATE GRAPH <urn:g> ; DROP GRAPH <urn:g>")
    assert graph.undo() == "load human"


@pytest.mark.parametrize(
    "text",
    [
        "WITH :g DELETE { ?s :n ?n } INSERT { ?s :n ?m } WHERE { ?s :n ?n BIND (?n + 1 AS ?m) }",
        "INSERT { GRAPH ?g { ?s :in ?g } } WHERE { VALUES ?g { :g :h } GRAPH ?g { ?s :n ?n } }",
        "INSERT { GRAPH :i { ?s :note [ :of ?n ; :unbound ?x ] } } USING :g USING :h WHERE { ?s :n ?n }",
        "insert { graph :g { ?b :more 'x;}' } } using named :g where { graph ?g { :a :has ?b } } # }",
        "DELETE WHERE { GRAPH :g { :a :has ?b . ?b ?p ?o } } ; ADD :h TO :g ;",
        "PREFIX p: <urn:x:> COPY :h TO :g ; DELETE DATA { GRAPH p:h { p:b p:n 02 } }",
        "MOVE SILENT GRAPH :h TO GRAPH :i ; CLEAR GRAPH :g",
        "INSERT { GRAPH :i { ?n :of ?s . :a :count ?c } } USING :g "
        "WHERE { ?s :n ?n { SELECT (COUNT(*) AS ?c) { ?x ?y ?z } } }",
        "BASE <http://b.test/> INSERT DATA { GRAPH :i { <s> :p _:x . _:x :q 'é\\n'@fr, 1.50 } }",
    ],
)
def test_updates_agree_with_oxigraphs_own(text):
    start = "INSERT DATA { GRAPH :g { :a :n 1 ; :has [ :n 5 ] } GRAPH :h { :b :n 2 } }"
    graph, oracle = kg.KnowledgeGraph(), ox.Store()
    for step in start, text:
        update(graph, f"PREFIX : <urn:x:> {step}")
        oracle.update(f"PREFIX : <urn:x:> {step}")
    own = (quad for quad in graph.view().snapshot.oxigraph if "urn:x:" in str(quad.graph_name))
    both = [ox.Dataset(own), ox.Dataset(oracle)]
    for dataset in both:
        dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    assert set(both[0]) == set(both[1])


def test_a_prefix_may_be_declared_between_operations(graph):
    update(graph, "CLEAR DEFAULT ; PREFIX p: <urn:x:> INSERT DATA { p:a p:b 1 }")
    assert holds(graph, "<urn:x:a> <urn:x:b> 1")
    with pytest.raises(kg.InputError, match="line 2, column .*The prefix p: is not declared"):
        update(graph, "CLEAR DEFAULT ;\nINSERT DATA { p:a p:b 1 }")


def test_blank_nodes_are_found_in_a_dataset_that_has_a_stand_in(graph):
    update(
        graph, "INSERT DATA { GRAPH <urn:g> { GO:0000001 a owl:Class ; <urn:has> [ <urn:n> 1 ] } }"
    )
    assert any(dataset.stand_ins for dataset in graph.view().datasets.values())
    update(graph, "DELETE WHERE { ?blank <urn:n> 1 }")
    assert not holds(graph, "?blank <urn:n> 1")
