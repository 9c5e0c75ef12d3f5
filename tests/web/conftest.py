import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

import kg
from tests import servers

TOKEN = "a-token-for-the-tests"
HOSTILE = '<img src=x onerror="window.hacked=1"> "} ; DROP ALL #'
# Chromium may talk to loopback and to nothing else.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

TOY = """format-version: 1.2
data-version: 2020-01-01
ontology: go
""" + "".join(
    f"\n[Term]\nid: GO:{number:07}\nname: {name}\nnamespace: biological_process\n"
    f'def: "The process of {name.split()[0].replace("<", "")} things." []\n{rest}\n'
    for number, name, rest in [
        (8150, "biological process", ""),
        (1, "lipid metabolism", "is_a: GO:0008150\nalt_id: GO:0000099\nxref: Wikipedia:Lipid"),
        (2, "fatty acid metabolism", 'is_a: GO:0000001\nsynonym: "oil turnover" EXACT []'),
        (3, "sterol metabolism", "is_a: GO:0000001"),
        (4, "transport", "is_a: GO:0008150"),
        (5, "lipid transport", "is_a: GO:0000004\nrelationship: part_of GO:0000001"),
        (6, "ion transport", "is_a: GO:0000004"),
        (7, "lipid " + HOSTILE.replace('"', '\\"'), "is_a: GO:0008150"),
        (8, "obsolete greasing", "is_obsolete: true\nreplaced_by: GO:0000001"),
        (9, "lipid storage", "is_a: GO:0008150"),
    ]
)
OTHER = """format-version: 1.2
ontology: zz

[Term]
id: ZZ:0000001
name: lipid metabolism
def: "How a cell handles fat." []

[Term]
id: ZZ:0000002
name: sterol metabolism
is_a: ZZ:0000001

[Term]
id: ZZ:0000003
name: wax metabolism
is_a: ZZ:0000001
"""
ROWS = {
    ("P00001", "FAT1"): (2, 5),
    ("P00002", "FAT2"): (2, 3, 5),
    ("P00003", "FAT3"): (2, 3, 5, 9),
    ("P00004", "ION1"): (6,),
}
GAF = "!gaf-version: 2.1\n" + "".join(
    f"UniProtKB\t{gene}\t{symbol}\t\tGO:{term:07}\tPMID:1\tIDA\t\tP\t{HOSTILE}\t\tprotein\t"
    "taxon:9606\t20200101\tUniProt\t\t\n"
    for (gene, symbol), terms in ROWS.items()
    for term in terms
)


@dataclass
class Server:
    url: str
    store: Path | str
    process: subprocess.Popen
    http: httpx.Client
    folder: Path | None = None
    token = TOKEN
    hostile = HOSTILE

    @property
    def graph(self):
        return kg.KnowledgeGraph(self.store)

    @property
    def authorized(self):
        return {"authorization": f"Bearer {TOKEN}"}

    def query(self, text, **options):
        return self.http.post("/sparql", data={"query": text}, **options)

    def values(self, text):
        answer = self.query(text).raise_for_status().json()
        if "boolean" in answer:
            return answer["boolean"]
        return sorted(
            cell["value"] for row in answer["results"]["bindings"] for cell in row.values()
        )

    def update(self, text):
        return self.http.post("/sparql", data={"update": text}, headers=self.authorized)


@contextmanager
def _serving(store, *options):
    command = [Path(sys.executable).with_name("kg"), "--store", store, "serve", "--port", "0"]
    environment = os.environ | {"KG_SERVE_TOKEN": TOKEN}
    with subprocess.Popen(
        [*command, *options], stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            url = process.stdout.readline().split()[1].partition("/?")[0].rstrip("/")
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
                yield Server(url, store, process, http)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def serving():
    """`with serving(store, *options) as server` runs `kg serve` on loopback."""
    return _serving


def toy_graph(folder, location=None):
    graph = kg.KnowledgeGraph(location)
    for name, file, text in ("go", "go.obo", TOY), ("human", "a.gaf", GAF):
        (folder / file).write_text(text)
        graph.load(folder / file, name=name)
    return graph


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A toy ontology and its annotations, shared by a module's tests."""
    options = "--allow-origin", "http://friend.test", "--allow-host", "lab.test"
    folder = tmp_path_factory.mktemp("web")
    with _serving(toy_graph(folder, folder / "toy").location, *options) as server:
        server.folder = folder
        yield server


@pytest.fixture(scope="module")
def workplace(server):
    """The server, once its store also has a topic, mappings and predictions."""
    return _furnished(server)


def _furnished(server):
    graph = server.graph
    kg.Topic.create(graph, "lipid", keywords=["lipid"], rules=[f"Fats count. {HOSTILE}"])
    graph.save(kg.predict(graph, method="itss", min_score=0.01), "calls")
    (file := server.folder / "zz.obo").write_text(OTHER)
    graph.load(file, name="zz")
    graph.save(kg.align(graph, "go", "zz"), "pairs")
    return server


@pytest.fixture(scope="module", params=["folder", "remote"])
def shared_workplace(request, tmp_path_factory):
    """As `workplace`, once in a folder and once on an Oxigraph server. `folder` is for files."""
    folder = tmp_path_factory.mktemp("team")
    with ExitStack() as stack:
        location = folder / "toy"
        if request.param == "remote":
            if not servers.program("oxigraph"):
                pytest.skip("oxigraph is not installed")
            location = stack.enter_context(servers.Server("oxigraph", location)).url
        server = stack.enter_context(_serving(toy_graph(folder, location).location))
        server.folder = folder
        yield _furnished(server)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield (started := driver.chromium.launch(executable_path=chromium, args=QUIET))
        started.close()


@pytest.fixture
def curators(browser, shared_workplace):
    """The pages of two browsers on `shared_workplace`, signed as first and second."""
    from tests.web.browsers import opened

    with (
        opened(browser, shared_workplace, "first") as first,
        opened(browser, shared_workplace, "second") as second,
    ):
        yield first, second


@pytest.fixture
def listener():
    """A socket on loopback that nothing may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as own:
        own.setblocking(False)
        yield f"http://127.0.0.1:{own.getsockname()[1]}/"
        with pytest.raises(BlockingIOError):
            own.accept()
