import os
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import kg
from kg.cli.main import main
from kg.resources import resource
from kg.store.remote.endpoint import Endpoint
from kg.store.remote.lease import STATE
from tests import tiny
from tests.servers import Server, program

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if "KG_DATA" not in os.environ:
        pytest.skip("KG_DATA does not name the full-size data")
    return Path(os.environ["KG_DATA"]).resolve()


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("KG_CACHE", str(tmp_path / "downloads"))
    monkeypatch.setenv("KG_STORE", str(tmp_path / "store"))


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        header, *lines = (line.split("\t") for line in self.out.splitlines())
        return [dict(zip(header, line, strict=True)) for line in lines]


@pytest.fixture
def run_kg(tmp_path, monkeypatch, capsys):
    """The command line, in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def sample_graph(tmp_path_factory):
    """The shipped sample as `go` and `human`. Shared: do not write to it."""
    graph = kg.KnowledgeGraph(tmp_path_factory.mktemp("sample") / "store")
    graph.load(resource("ontologies", "sample-go.obo.gz"), name="go")
    graph.load(resource("ontologies", "sample-human.gaf.gz"), name="human")
    return graph


@pytest.fixture
def sample_store(sample_graph, tmp_path):
    """A private copy of the sample's store, which is also the one that `run_kg` uses."""
    return Path(shutil.copytree(sample_graph.location, tmp_path / "store"))


@pytest.fixture
def tiny_graph(tmp_path):
    """`tiny.py`'s files as `go` and `human`, in memory."""
    graph = kg.KnowledgeGraph()
    graph.load(*tiny.write(tmp_path))
    return graph


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Starts each kind of triple store once. Virtuoso's row limit is low, to make it page."""
    with ExitStack() as running:

        @cache
        def start(kind):
            if not program(kind):
                pytest.skip(f"{kind} is not installed")
            return running.enter_context(Server(kind, tmp_path_factory.mktemp(kind), row_limit=777))

        yield start


@pytest.fixture
def server_url(servers, monkeypatch):
    """The URL of a server of some kind, holding no store."""

    def emptied(kind):
        url = servers(kind).url
        if kind == "virtuoso":
            monkeypatch.setenv("KG_USER", "dba")
            monkeypatch.setenv("KG_PASSWORD", "dba")
        Endpoint(url).update(f"DROP SILENT GRAPH {STATE}")
        return url

    return emptied


@pytest.fixture(params=["memory", "folder", "oxigraph", "virtuoso"])
def any_graph(request, tmp_path, server_url):
    """An empty graph on each back end in turn."""
    places = {"memory": None, "folder": tmp_path / "store"}
    return kg.KnowledgeGraph(
        places[request.param] if request.param in places else server_url(request.param)
    )


def pytest_make_parametrize_id(val, argname):
    # Packed bytes hold the time of packing, and parallel workers must collect the same names.
    return argname if isinstance(val, bytes) else None
