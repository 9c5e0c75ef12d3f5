import pytest

from tests.servers import Server, program
from tests.web.conftest import toy_graph


@pytest.mark.parametrize("kind", ["oxigraph", "virtuoso"])
def test_a_store_on_another_server(kind, serving, listener, tmp_path, monkeypatch):
    if not program(kind):
        pytest.skip(f"{kind} is not installed")
    monkeypatch.setenv("KG_USER", "dba")
    monkeypatch.setenv("KG_PASSWORD", "dba")
    with Server(kind, tmp_path / kind) as remote:
        toy_graph(tmp_path, remote.url)
        with serving(remote.url) as own:
            based = "BASE <http://purl.obolibrary.org/obo/> ASK { <GO_0000004> a ?class }"
            assert own.values(based) is True
            assert own.query('SELECT (<bif:length>("abc") AS ?n) {}').status_code == 403
            call = 'INSERT { GO:1 rdfs:label ?n } WHERE { BIND (<bif:length>("abc") AS ?n) }'
            assert own.update(call).status_code == 403
            assert (
                own.query('ASK { ?s rdfs:label ?l . ?l <bif:contains> "fat" }').status_code == 403
            )
            counted = "SELECT (COUNT(DISTINCT ?t) AS ?n) { GO:0000004 ol:is_a? ?t FILTER(1<2) }"
            assert own.values(counted) == ["2"]
            assert own.values("SELECT ?l { GO:0000004 rdfs:label ?l }") == ["transport"]
            assert own.values("ASK { GRAPH graph:go { GO:0000004 a owl:Class } }") is True
            assert "transport" in own.query("DESCRIBE GO:0000004").text
            assert own.query(f"ASK {{ SERVICE <{listener}> {{}} }}").status_code == 403
            assert "FAT2" in own.http.get("/term/GO:0000003").text

            axiom = "DATA { GRAPH graph:go { GO:0000006 rdfs:subClassOf GO:0000009 } }"
            for verb, expected in ("INSERT", True), ("DELETE", False):
                own.update(f"{verb} {axiom}").raise_for_status()
                assert own.values("ASK { GO:0000006 ol:is_a GO:0000009 }") is expected
            assert (
                own.update("INSERT DATA { GO:0008150 rdfs:subClassOf GO:0000002 }").status_code
                == 422
            )
            assert "blank nodes" in own.update("DELETE WHERE { ?r owl:onProperty ?p }").text
            turtle = own.authorized | {"content-type": "text/turtle"}
            for value, status in ("first", 201), ("second", 204):
                put = own.http.put("/store/g", content=f'<a> <b> "{value}" .', headers=turtle)
                assert put.status_code == status
            assert own.http.get("/store/g").text.endswith('"second" .\n')
