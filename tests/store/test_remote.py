import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import kg
from kg.formats.triples import ntriples
from kg.store.backend import UNDO_DEPTH, select
from kg.store.remote import endpoint, lease, upload_chunks
from kg.store.remote.endpoint import Endpoint
from kg.store.remote.whole_answers import WholeAnswers
from kg.vocab import OL
from tests import tiny
from tests.servers import Server, program

KINDS = pytest.mark.parametrize("kind", ["oxigraph", "virtuoso"])


def numbers(count):
    return ((f"<a:{n}>", "<a:p>", f'"{n}"') for n in range(count))


def put(store, graph, triples):
    with store.transaction("put") as draft:
        draft.create(graph, triples)


@KINDS
def test_results_past_the_row_limit_come_whole(server_url, kind):
    store = kg.KnowledgeGraph(server_url(kind)).store
    put(store, OL.g, numbers(2000))
    assert set(store.snapshot().triples(OL.g)) == set(numbers(2000))
    ordered = select(store.snapshot(), "SELECT ?o ?p { ?s ?p ?o } ORDER BY ?o", [OL.g])
    assert [value for value, _ in ordered] == sorted(o for _, _, o in numbers(2000))
    distinct = select(store.snapshot(), "SELECT DISTINCT ?o { ?s ?p ?o }", [OL.g])
    assert sorted(distinct) == sorted([o] for _, _, o in numbers(2000))
    assert select(store.snapshot(), "SELECT ?p { ?s ?p ?o }", [OL.g]) == [["<a:p>"]] * 2000


def test_virtuoso_lists_more_genes_than_one_query_may_name(server_url, tmp_path):
    obo, gaf = tiny.write(tmp_path)
    gaf.write_text("".join(tiny.row(f"P{n:05}", f"S{n}", "GO:0000002") for n in range(4200)))
    (graph := kg.KnowledgeGraph(server_url("virtuoso"))).load(obo, gaf)
    assert list(graph.genes("GO:0000001").symbol) == [f"S{n}" for n in range(4200)]


@KINDS
def test_import_of_a_construct_past_the_row_limit(server_url, run_kg, tmp_path, kind):
    url = server_url(kind)
    Endpoint(url).upload("<urn:theirs>", b"".join(ntriples(numbers(1000))), repeatable=True)
    (tmp_path / "theirs.rq").write_text(
        "CONSTRUCT { ?s rdfs:label ?o ; rdfs:seeAlso [ a owl:Thing ] } FROM <urn:theirs> { ?s ?p ?o }"
    )
    assert "3,000 triples" in run_kg("load", url, "--query", "theirs.rq").err
    assert (
        run_kg("query", "SELECT (COUNT(*) AS ?n) { ?s rdfs:seeAlso/a owl:Thing }").out
        == "n\n1000\n"
    )


@KINDS
def test_blank_nodes_survive_chunks(server_url, monkeypatch, kind):
    monkeypatch.setattr(upload_chunks, "LINES", 4)
    steps = ("<a:{}>", "<a:p>", "_:a{}"), ("_:b{}", "<a:r>", '"_:{}"'), ("_:a{}", "<a:q>", "_:b{}")
    store = kg.KnowledgeGraph(server_url(kind)).store
    put(store, OL.g, [tuple(term.format(n) for term in step) for step in steps for n in range(9)])
    ends = select(store.snapshot(), "SELECT ?s ?o { ?s <a:p>/<a:q>/<a:r> ?o }", [OL.g])
    assert sorted(ends) == [[f"<a:{n}>", f'"_:{n}"'] for n in range(9)]


@KINDS
def test_old_graphs_of_ours_go_and_nobody_elses(server_url, kind):
    url = server_url(kind)
    Endpoint(url).upload(OL["graph/go"], b"<a:s> <a:p> <a:theirs> .\n", repeatable=True)
    put(store := kg.KnowledgeGraph(url).store, OL["graph/go"], numbers(1))
    first = store.snapshot()
    for _ in range(UNDO_DEPTH + 1):
        put(store, OL["graph/go"], numbers(2))
    direct = WholeAnswers(Endpoint(url))
    assert not direct.query("ASK { ?s ?p ?o }", [first.address(OL["graph/go"])])
    assert select(direct, "SELECT ?o { ?s ?p ?o }", [OL["graph/go"]]) == [["<a:theirs>"]]
    with pytest.raises(kg.StoreError, match="moved the store on"):
        list(first.triples(OL["graph/go"]))


@KINDS
def test_writers_take_turns(server_url, kind):
    url = server_url(kind)
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(lambda n: put(kg.KnowledgeGraph(url).store, OL[str(n)], numbers(3)), range(4))
        )
    assert len(kg.KnowledgeGraph(url).store.snapshot().graphs) == 4


@KINDS
def test_a_server_killed_during_an_upload_loses_nothing(tmp_path, monkeypatch, kind):
    if not program(kind):
        pytest.skip(f"{kind} is not installed")
    monkeypatch.setenv("KG_USER", "dba")
    monkeypatch.setenv("KG_PASSWORD", "dba")
    monkeypatch.setattr(endpoint, "PAUSES", ())
    monkeypatch.setattr(lease, "PRESUMED_DEAD", 0.5)
    with Server(kind, tmp_path / "server") as server:
        graph = kg.KnowledgeGraph(server.url)
        graph.load(*tiny.write(tmp_path))

        def dying():
            yield from numbers(25_000)
            server.kill()
            yield from numbers(25_000)

        with pytest.raises(kg.StoreError, match="Cannot reach"), graph.edit("load") as change:
            change.drop("go")
            change.write("go", "ontology", dying())
        server.start()
        assert len(kg.KnowledgeGraph(server.url).genes("GO:0000001")) == 4
        graph.drop("human")
        assert list(graph.datasets().name) == ["go"]


@contextmanager
def answering(status, body=b"", **headers):
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers.get("Authorization"))
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/query", heard
        finally:
            server.shutdown()


def test_credentials_go_to_the_store_alone(monkeypatch):
    monkeypatch.setenv("KG_TOKEN", "secret")
    with answering(401) as (other, overheard), answering(302, Location=other) as (url, heard):
        with pytest.raises(kg.StoreError, match="refused access"):
            kg.KnowledgeGraph(url).datasets()
        with pytest.raises(kg.StoreError):
            kg.KnowledgeGraph().load_query(other, "CONSTRUCT WHERE { ?s ?p ?o }", name="x")
    assert (heard, overheard) == (["Bearer secret"], [None, None])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"status": 200, "body": b'{"head": {"vars": ["v"]}, "results": {"bindings": ['}, "whole"),
        ({"status": 200, "body": b"<html>"}, "whole SPARQL results"),
        ({"status": 200, "X_SQL_State": "S1TAT", "X_SQL_Message": "late"}, "part of an answer"),
        ({"status": 404}, "not a SPARQL service"),
    ],
)
def test_a_partial_answer_is_an_error(answer, message):
    with answering(**answer) as (url, _), pytest.raises(kg.StoreError, match=message):
        kg.KnowledgeGraph(url).datasets()


def test_only_what_is_safe_is_sent_again(monkeypatch):
    monkeypatch.setattr(endpoint, "PAUSES", (0, 0))
    with answering(503) as (url, heard):
        server = Endpoint(url, update_url=url, graph_store_url=url)
        server._software = ""
        for repeatable, tries in ((False, 1), (True, 3)):
            heard.clear()
            with pytest.raises(kg.StoreError, match="503"):
                server.upload("<a:g>", b"", repeatable=repeatable)
            assert len(heard) == tries


@KINDS
def test_a_write_between_an_answer_and_its_count_is_no_row_limit(server_url, kind, monkeypatch):
    server = WholeAnswers(Endpoint(server_url(kind)))
    graph, written, query = OL[f"growing/{kind}"], [], server.endpoint.query

    writer = Endpoint(server.endpoint.url)

    def after_a_write(*arguments):
        written.append(f"<a:{len(written)}>")
        writer.update(f"INSERT DATA {{ GRAPH {graph} {{ {written[-1]} <a:p> 1 }} }}")
        return query(*arguments)

    assert server.endpoint.is_virtuoso == (kind == "virtuoso")  # Which is a query, too.
    monkeypatch.setattr(server.endpoint, "query", after_a_write)
    assert select(server, "SELECT ?s { ?s ?p ?o }", [graph]) == [["<a:0>"]]
    server.endpoint.update(f"DROP SILENT GRAPH {graph}")
