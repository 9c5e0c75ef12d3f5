import inspect
import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

import kg
from kg.cli import serve
from kg.web.endpoint.worker import SLOW_NICENESS

INSERT = "INSERT DATA { <urn:intruder> <urn:was> <urn:here> }"
PATTERNS = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n ?o"
RUNAWAY = f"SELECT (COUNT(*) AS ?n2) {{ {PATTERNS} }}"
ENDLESS = f"SELECT * {{ {PATTERNS} }}"


@pytest.fixture(scope="module")
def strict(server, serving):
    limits = "--timeout", "3", "--max-result", "1", "--max-upload", "0.01"
    with serving(server.store, *limits) as own:
        yield own


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Basic !", "Basic OmE="])
def test_writes_need_the_token(server, authorization):
    headers = {"authorization": authorization}
    for response in (
        server.http.post("/sparql", data={"update": INSERT}, headers=headers),
        server.http.put("/store?default", content="<urn:a> <urn:b> 1 .", headers=headers),
        server.http.delete("/store?graph=https://w3id.org/ontoloom/graph/go", headers=headers),
        server.http.post("/topics", json={"name": "t"}, headers=headers),
    ):
        assert response.status_code == 401
    assert server.query(INSERT).status_code == 400
    assert list(server.graph.view().datasets) == ["go", "human"]


def test_read_only_refuses_even_the_token(server, serving):
    with serving(server.store, "--read-only") as own:
        assert own.update(INSERT).status_code == 403
        assert "SPARQL11Update" not in own.http.get("/sparql").text


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://stranger.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1", "sec-fetch-site": "same-site"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
        {"host": "rebound.test"},
        {"host": "127.0.0.1.rebound.test:80"},
    ],
)
def test_other_sites_neither_read_nor_write(server, headers):
    for response in (
        server.query("ASK {}", headers=headers),
        server.http.get("/term/GO:0000001", headers=headers),
        server.http.post("/sparql", data={"update": INSERT}, headers=headers | server.authorized),
    ):
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers


def test_an_allowed_origin_queries_and_does_nothing_else(server):
    friend = {"origin": "http://friend.test"}
    for response, status in (
        (server.query("ASK {}", headers=friend), 200),
        (server.query("ASK {", headers=friend), 400),
        (server.http.options("/sparql", headers=friend), 204),
        (
            server.http.post(
                "/sparql", data={"update": INSERT}, headers=friend | server.authorized
            ),
            403,
        ),
    ):
        assert response.status_code == status
        assert response.headers["access-control-allow-origin"] == "http://friend.test"
    assert server.http.get("/", headers=friend).status_code == 403


def test_links_from_elsewhere_and_allowed_names_work(server):
    followed = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    for headers in followed, {"host": "lab.test:8000"}, {"host": "localhost"}:
        response = server.http.get("/term/GO:0000001", headers=headers)
        assert response.status_code == 200
        assert "default-src 'none'" in response.headers["content-security-policy"]


@pytest.mark.parametrize(
    "pattern",
    [
        "SERVICE <URL> { ?s ?p ?o }",
        "service silent <URL> { ?s ?p ?o }",
        "SERVICESILENT<URL>{ ?s ?p ?o }",
        "SERVICEm:a { ?s ?p ?o }",
        "OPTIONAL { ?a ?b 1SERVICE<URL>{ ?s ?p ?o } }",
        "FILTER EXISTS { SERVICE <URL> { ?s ?p ?o } }",
        "BIND (<URL> AS ?there) SERVICE ?there { ?s ?p ?o }",
        r"\u0053ERVICE <URL> { ?s ?p ?o }",
    ],
)
def test_service_reaches_nothing(server, listener, pattern):
    def filled(text):
        return f"PREFIX m: <URL> {text} WHERE {{ {pattern} }}".replace("URL", listener)

    assert server.query(filled("SELECT *")).status_code in (400, 403)
    assert server.update(filled("INSERT { <urn:a> <urn:b> ?o }")).status_code in (400, 403)
    edited = server.http.post("/query/run", json={"query": filled("SELECT *")})
    assert edited.status_code in (400, 403)


@pytest.mark.parametrize("text", ["LOAD <URL>", "LOADSILENT<URL>", "CLEAR DEFAULT;load<URL>"])
def test_load_reaches_nothing(server, listener, text):
    response = server.update(text.replace("URL", listener))
    assert (response.status_code, "LOAD is switched off" in response.text) == (403, True)


def test_from_and_uploads_fetch_nothing(server, listener):
    assert server.values(f"ASK FROM <{listener}> {{ ?s ?p ?o }}") is False
    headers = server.authorized | {"content-type": "application/ld+json"}
    document = f'{{"@context": "{listener}", "@id": "urn:a", "b": 1}}'
    assert server.http.put("/store?default", content=document, headers=headers).status_code == 400


def test_the_words_may_be_names_and_text(server):
    query = 'PREFIX service: <urn:> SELECT ?service { BIND ("SERVICE <x> load" AS ?service) }'
    assert server.values(query) == ["SERVICE <x> load"]


def test_size_and_nesting_are_refused(strict):
    assert "nests" in strict.query("ASK " + "{" * 5000 + "}" * 5000).text
    assert strict.query("ASK {} #" + "x" * 1_100_000).status_code == 413
    assert strict.update(f"{INSERT} #{'x' * 20_000}").status_code == 413


def test_a_crash_costs_one_query(server):
    response = server.query(f"ASK {{ FILTER ({'+'.join('1' * 30_000)}) }}")
    assert (response.status_code, "ended its worker" in response.text) == (500, True)
    assert server.values("ASK {}") is True


def test_runaways_are_stopped_while_others_are_answered(strict):
    with ThreadPoolExecutor() as threads:
        query = threads.submit(strict.query, RUNAWAY)
        update = threads.submit(
            strict.update, f"INSERT {{ <urn:a> <urn:b> ?n2 }} WHERE {{ {RUNAWAY} }}"
        )
        assert strict.values("ASK { GO:0000001 a ol:Term }") is True
        for response in query.result(), update.result():
            assert (response.status_code, "time limit of 3 s" in response.text) == (503, True)
    with strict.graph.edit("the killed writer left no lock") as change:
        assert list(change.datasets) == ["go", "human"]


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_result_streams_and_a_cut_off_one_does_not_look_whole(strict, format):
    received = []
    with strict.http.stream(
        "GET", "/sparql", params={"query": ENDLESS, "format": format}
    ) as response:
        assert response.status_code == 200
        with pytest.raises(httpx.RemoteProtocolError):
            for piece in response.iter_bytes():
                received.append(piece)
    assert b"cut off. The result is larger than 1 MB" in b"".join(received)[-200:]


def _busy_workers(server):
    workers = psutil.Process(server.process.pid).children()
    return [worker for worker in workers if _state(worker) == psutil.STATUS_RUNNING]


def _state(process):
    try:
        return process.status()
    except psutil.NoSuchProcess:
        return psutil.STATUS_ZOMBIE


def _eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_query_ends_when_its_client_leaves(server):
    with pytest.raises(httpx.ReadTimeout):
        server.query(RUNAWAY, timeout=1)
    _eventually(lambda: not _busy_workers(server))


@pytest.mark.skipif(sys.platform != "linux", reason="threads have no priority of their own")
def test_a_slow_query_yields_the_processor_and_its_worker_gets_it_back(server, serving):
    def niceness(worker):
        with suppress(OSError):  # A thread has just ended.
            return max(os.getpriority(os.PRIO_PROCESS, thread.id) for thread in worker.threads())

    with serving(server.store, "--workers", "1") as own:
        own.values("ASK {}")
        [worker] = psutil.Process(own.process.pid).children()
        large = "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ol:symbol ?h }"
        with own.http.stream("GET", "/sparql", params={"query": large}) as unread:
            _eventually(lambda: niceness(worker) == SLOW_NICENESS)
            unread.read()
        _eventually(lambda: niceness(worker) == os.nice(0))
        assert own.values("ASK {}") is True


def test_workers_do_not_outlive_a_killed_server(server, serving):
    with serving(server.store) as own, ThreadPoolExecutor() as threads:
        own.values("ASK {}")
        threads.submit(own.query, RUNAWAY)
        time.sleep(0.5)
        workers = psutil.Process(own.process.pid).children()
        assert workers
        own.process.kill()
        _eventually(lambda: all(_state(worker) == psutil.STATUS_ZOMBIE for worker in workers))


def test_what_cannot_be_served_is_refused_clearly(run_kg):
    with pytest.raises(kg.InputError, match="memory cannot be served"):
        kg.create_app(kg.KnowledgeGraph())
    assert "--max-result must be above 0" in run_kg("serve", "--max-result", "0").err
    assert "at least 16" in run_kg("serve", "--token", "short").err
    assert "An origin looks like" in run_kg("serve", "--allow-origin", "example.org").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another" in run_kg("serve", "--port", taken.getsockname()[1]).err


def test_a_store_that_cannot_be_written_is_served_read_only(server, monkeypatch, capsys, caplog):
    monkeypatch.setattr("kg.web.server.os.access", lambda path, mode: False)
    monkeypatch.setattr("kg.web.server._run", lambda *arguments: None)
    kg.serve(server.graph, port=0)
    assert "served read-only" in caplog.text
    assert "token" not in capsys.readouterr().out


def test_the_command_and_the_function_have_the_same_options():
    def defaults(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()][1:]

    assert defaults(serve.command) == defaults(kg.serve)
    assert set(defaults(kg.create_app)) < set(defaults(kg.serve))


def test_slow_queries_make_room_for_a_quick_one(server, serving):
    with ThreadPoolExecutor() as threads, serving(server.store, "--workers", "1") as own:
        slow = threads.submit(own.query, RUNAWAY)
        _eventually(lambda: _busy_workers(own))
        time.sleep(0.3)
        assert own.values("ASK {}") is True
        assert not slow.done()
        own.process.kill()
