import csv
import io
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import rdflib
import SPARQLWrapper as wrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore, SPARQLUpdateStore

from tests.web import w3c_cases

# rdflib warns of its own use of what it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:(ConjunctiveGraph|Dataset).* is deprecated")

SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
OBO = "http://purl.obolibrary.org/obo/"
LABEL = "SELECT ?label { GO:0000001 rdfs:label ?label }"
TRIPLE = "CONSTRUCT WHERE { GO:0000001 rdfs:label ?label }"
GO = "https://w3id.org/ontoloom/graph/go"


def test_w3c_cases(data, serving, tmp_path):
    with serving(tmp_path / "empty", "--allow-host", w3c_cases.HOST) as own:
        outcomes = w3c_cases.outcomes(data / "formats/w3c-sparql11", own.http, own.token)
    assert len(outcomes) == 48
    assert {name: fault for name, fault in outcomes.items() if fault} == {}


def test_service_description(server):
    described = rdflib.Graph().parse(data=server.http.get("/sparql").text)
    [service] = described.subjects(SD.endpoint, rdflib.URIRef(f"{server.url}/sparql"))
    assert (service, rdflib.RDF.type, SD.Service) in described
    assert (service, SD.supportedLanguage, SD.SPARQL11Update) in described
    assert rdflib.URIRef(GO) in described.objects(None, SD.name)
    graphs = described.objects(None, SD.namedGraph)
    assert {len(list(described.objects(named, SD.name))) for named in graphs} == {1}


@pytest.mark.parametrize(
    ("query", "accept", "expected"),
    [
        (LABEL, "*/*", "application/sparql-results+json"),
        (LABEL, "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml"),
        (LABEL, "text/csv, application/sparql-results+json", "text/csv"),
        (LABEL, "text/*;q=0.9, text/csv", "text/csv"),
        (LABEL, "application/sparql-results+json;q=0, application/*", "application/json"),
        (LABEL, "text/turtle", "application/sparql-results+json"),
        (TRIPLE, "application/n-triples,*/*;q=0.9", "application/n-triples"),
        (TRIPLE, "application/sparql-results+xml, application/rdf+xml", "application/rdf+xml"),
        (TRIPLE, "application/ld+json", "application/ld+json"),
    ],
)
def test_content_negotiation(server, query, accept, expected):
    response = server.query(query, headers={"accept": accept})
    assert response.headers["content-type"].partition(";")[0] == expected
    assert "lipid metabolism" in response.text


def test_a_format_that_is_not_offered(server):
    response = server.query(LABEL, headers={"accept": "image/png"})
    assert (response.status_code, "text/csv" in response.text) == (406, True)


@pytest.mark.parametrize("method", [wrapper.GET, wrapper.POST])
def test_sparqlwrapper(server, method):
    def ask(query, format):
        client = wrapper.SPARQLWrapper(f"{server.url}/sparql", returnFormat=format)
        client.setMethod(method)
        client.setQuery(query)
        return client.queryAndConvert()

    assert (
        ask(LABEL, wrapper.JSON)["results"]["bindings"][0]["label"]["value"] == "lipid metabolism"
    )
    assert "lipid metabolism" in ask(LABEL, wrapper.XML).toxml()
    assert list(csv.reader(io.StringIO(ask(LABEL, wrapper.CSV).decode())))[1] == [
        "lipid metabolism"
    ]
    assert len(ask(TRIPLE, wrapper.XML)) == len(ask(TRIPLE, wrapper.JSONLD)) == 1
    for format in wrapper.TURTLE, wrapper.N3:
        assert len(rdflib.Graph().parse(data=ask(TRIPLE, format))) == 1


def test_sparqlwrapper_updates_with_the_token_as_password(server):
    client = wrapper.SPARQLWrapper(f"{server.url}/sparql")
    client.setMethod(wrapper.POST)
    client.setCredentials("anyone", server.token)
    client.setQuery('INSERT DATA { GRAPH <urn:wrapper> { <urn:a> <urn:b> "c" } }')
    client.query()
    assert server.values("SELECT ?o { GRAPH <urn:wrapper> { ?s ?p ?o } }") == ["c"]


def test_rdflib_reads_and_writes(server):
    url, term = f"{server.url}/sparql", rdflib.URIRef(f"{OBO}GO_0000001")
    for graph in (
        rdflib.Graph(SPARQLStore(url)),
        rdflib.Graph(SPARQLStore(url), GO),
        rdflib.Dataset(SPARQLStore(url)),
    ):
        assert str(graph.value(term, rdflib.RDFS.label)) == "lipid metabolism"
        assert len(graph.query(TRIPLE)) == 1
    store = SPARQLUpdateStore(url, url, auth=("anyone", server.token))
    for graph in rdflib.Graph(store, "urn:notes"), rdflib.Dataset(store):
        graph.add(triple := (term, rdflib.RDFS.seeAlso, rdflib.Literal('a "note"\né')))
        assert triple in graph
        graph.remove(triple)
        assert triple not in graph


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl(server, tmp_path):
    def curl(*arguments):
        command = ["curl", "--silent", "--fail", "--noproxy", "*", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    asked = "--data-urlencode", f"query={LABEL}", "-H", "Accept: text/csv"
    assert curl(f"{server.url}/sparql", *asked).splitlines() == ["label", "lipid metabolism"]
    (file := tmp_path / "note.ttl").write_text('<urn:a> <urn:b> "by curl" .')
    curl(f"{server.url}/store?graph=urn:curl", "-u", f":{server.token}", "-F", f"f=@{file}")
    assert '"by curl"' in curl(f"{server.url}/store?graph=urn:curl")


def test_from_and_parameters_choose_the_graphs(server):
    edge = "ASK %s { GO:0000002 ol:is_a GO:0000001 }"
    assert server.values(edge % "") is True
    assert server.values(edge % "FROM graph:go") is False
    assert server.values(edge % f"FROM <{GO}/derived>") is True
    assert server.query(edge % "", params={"default-graph-uri": GO}).json()["boolean"] is False


def test_a_commit_by_the_command_line_is_seen_at_once(server, run_kg, tmp_path):
    question = "ASK { NEW:1 rdfs:label ?label }"
    assert server.values(question) is False
    (tmp_path / "new.obo").write_text("format-version: 1.2\n\n[Term]\nid: NEW:1\nname: new\n")
    assert run_kg("--store", server.store, "load", "new.obo").code == 0
    assert server.values(question) is True
    assert run_kg("--store", server.store, "undo").code == 0
    assert server.values(question) is False


def test_a_syntax_error_names_its_line(server):
    response = server.query("SELECT *\nWHERE { GO:0000001 ?p }")
    assert response.status_code == 400
    assert "not valid SPARQL: line 2" in response.text


def test_a_random_answer_is_not_repeated(server):
    assert len({server.values("SELECT (STRUUID () AS ?x) {}")[0] for _ in range(4)}) == 4


def test_the_graph_store_replaces_merges_and_deletes(server):
    def send(method, text="", type="text/turtle"):
        headers = server.authorized | {"content-type": type}
        return server.http.request(method, "/store?graph=urn:store", content=text, headers=headers)

    assert send("PUT", "<urn:a> <urn:b> 1 .").status_code == 201
    assert send("POST", "<urn:a> <urn:b> 2 .").status_code == 204
    assert send("PUT", "<urn:a> <urn:b> 3 . <cut").status_code == 400
    assert send("PUT", "a,b", "text/csv").status_code == 415
    assert send("PUT", f"<urn:a> <{rdflib.RDFS.subClassOf}> <urn:a> .").status_code == 422
    assert server.values("SELECT ?o FROM <urn:store> { ?s ?p ?o }") == ["1", "2"]
    assert [send(method).status_code for method in ("DELETE", "GET", "DELETE")] == [204, 404, 404]


@pytest.mark.parametrize("name", ["go", "human"])
def test_a_dataset_survives_being_fetched_and_put_back(server, name):
    graph, address = server.graph, f"/store?graph={GO.removesuffix('go')}{name}"
    before = graph.term("GO:0000005"), graph.terms("FAT2").values.tolist()
    fetched = server.http.get(address, headers={"accept": "application/rdf+xml"})
    headers = server.authorized | {"content-type": fetched.headers["content-type"]}
    assert server.http.put(address, content=fetched.content, headers=headers).status_code == 204
    assert (graph.term("GO:0000005"), graph.terms("FAT2").values.tolist()) == before


MOUNTED = """
import asyncio, sys, httpx, kg
from starlette.applications import Starlette
from starlette.routing import Mount

outer = Starlette(routes=[Mount("/kg", kg.create_app(kg.KnowledgeGraph(sys.argv[1])))])

async def ask(method, path):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(outer)) as client:
        return await client.request(method, f"http://localhost/kg{path}")

for request in ["GET /sparql?query=ASK{}"] * 2 + ["GET /term/GO:0000001", "PUT /store?default"]:
    print(asyncio.run(ask(*request.split())).text)
"""


def test_the_application_can_be_mounted_in_another(server):
    command = [sys.executable, "-c", MOUNTED, server.store]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.count('"boolean":true') == 2
    assert 'href="/kg/term/GO:0008150"' in printed
    assert "is read-only" in printed


@pytest.mark.parametrize("repeats", [1, 5000])
def test_xml_is_well_formed_whatever_a_literal_holds(repeats, server):
    literal, read = r"a\u0001\r\uFFFF<é>" * repeats, "a\ufffd\r\ufffd<é>" * repeats
    graph = {"graph": f"https://example.org/controls{repeats}"}
    triple = f'<urn:x:a> <https://example.org/p> "{literal}" .'
    sent = server.authorized | {"content-type": "text/turtle"}
    server.http.put("/store", params=graph, content=triple, headers=sent).raise_for_status()
    xml = {"accept": "application/xml"}
    answers = [
        server.query(f'SELECT ("{literal}" AS ?x) {{}}', headers=xml),
        server.query(f"CONSTRUCT {{ {triple} }} {{}}", headers=xml),
        server.http.get("/store", params=graph, headers=xml),
    ]
    server.http.delete("/store", params=graph, headers=server.authorized).raise_for_status()
    for answer in answers:
        assert read in [element.text for element in ElementTree.fromstring(answer.content).iter()]
    assert server.values(r'SELECT ("a\u0001" AS ?x) {}') == ["a\x01"]


def test_a_property_that_xml_cannot_name_is_refused(server):
    query = "CONSTRUCT { <urn:x:a> <https://example.org/123> 1 } {}"
    answer = server.query(query, headers={"accept": "application/rdf+xml"})
    assert (answer.status_code, "Turtle" in answer.text) == (406, True)


@pytest.mark.parametrize(("format", "row"), [("csv", "=1+1"), ("tsv", '"=1+1"')])
def test_the_protocols_tables_keep_every_value_as_it_is(format, row, server):
    answer = server.query('SELECT ("=1+1" AS ?x) {}', params={"format": format})
    assert answer.text.splitlines()[1] == row
