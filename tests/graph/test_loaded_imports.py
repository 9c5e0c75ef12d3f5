import pytest

import kg
from kg.formats.owl.ownership import own_terms
from kg.graph.updates.confinement import ForbiddenError
from kg.graph.updates.updating import update
from kg.vocab import OBO, OWL, RDFS

EDIT = """ontology: tst
import: http://purl.obolibrary.org/obo/up.owl

[Term]
id: TST:1
name: own
is_a: UP:2
"""
UPPER = """ontology: up

[Term]
id: UP:1
name: top

[Term]
id: UP:2
name: middle
def: "Between." [X:1]
is_a: UP:1
"""


@pytest.fixture
def loaded(tmp_path):
    (tmp_path / "tst.obo").write_text(EDIT)
    (tmp_path / "up.obo").write_text(UPPER)
    graph = kg.KnowledgeGraph(tmp_path / "store")
    graph.load(tmp_path / "tst.obo")
    return graph


def labels(triples):
    return sorted(o for s, p, o in triples if p == RDFS.label and s.endswith(("_1>", "_2>")))


def test_own_and_imported_statements_are_told_apart(loaded):
    view = loaded.view()
    dataset = view.dataset("tst")
    assert labels(view.own_triples(dataset)) == ['"own"']
    assert labels(view.imported_triples(dataset)) == ['"middle"', '"top"']
    merged = list(view.triples(dataset))
    assert len(merged) == len(set(merged))
    assert OWL.imports not in {predicate for _, predicate, _ in merged}


def test_queries_see_imports_and_exports_only_name_them(loaded, tmp_path):
    assert len(loaded.query("SELECT ?up { TST:1 ol:is_a+ ?up }")) == 2
    assert len(loaded.query("SELECT ?kind { UP:2 a ?kind FILTER (?kind = owl:Class) }")) == 1
    update(loaded, 'INSERT DATA { GRAPH graph:tst { TST:1 rdfs:comment "new" } }')
    loaded.export("tst", tmp_path / "out.obo")
    written = (tmp_path / "out.obo").read_text()
    assert "import: http://purl.obolibrary.org/obo/up.owl" in written
    assert "comment: new" in written
    assert "middle" not in written


def test_an_imported_statement_is_not_deleted_in_silence(loaded):
    with pytest.raises(ForbiddenError, match="comes from an import"):
        update(loaded, 'DELETE DATA { UP:1 rdfs:label "top" }')


def test_imports_go_with_the_last_import_statement(loaded):
    update(loaded, "DELETE WHERE { GRAPH graph:tst { ?o owl:imports ?i } }")
    view = loaded.view()
    assert labels(view.triples(view.dataset("tst"))) == ['"own"']


def test_a_backup_keeps_them_apart(loaded, tmp_path):
    kg.copy_datasets(loaded, tmp_path / "backup.nq")
    kg.copy_datasets(tmp_path / "backup.nq", copy := kg.KnowledgeGraph())
    view = copy.view()
    assert labels(view.imported_triples(view.dataset("tst"))) == ['"middle"', '"top"']


@pytest.mark.parametrize("address", ["tst.owl", "tst", "tst/tst-base.owl", "tst-edit.owl"])
def test_own_terms_are_those_of_the_id_space(address):
    own = {OBO.TST_1, OBO["tst#near"]}
    assert own_terms(OBO.base + address, own | {OBO.TSTX_1, OBO.UP_1}) == own


def test_all_terms_are_own_where_the_address_tells_nothing():
    assert own_terms("http://e.org/zoo", [OBO.A_1, OBO.B_1]) == {OBO.A_1, OBO.B_1}
