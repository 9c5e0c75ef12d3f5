"""Downloads, from a mirror on loopback."""

import gzip
import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import kg
from kg.errors import InputError, NotFoundError, ServiceError
from kg.graph.loading.fetching import wordnet_folder
from kg.graph.loading.official_files import WORDNET, locate
from kg.graph.ontology.taxonomy import Taxonomy

GO = "/current.geneontology.org/ontology/go-basic.obo"
ARCHIVE = "/release.geneontology.org"
BUCKET = "/go-data-product-release.s3.amazonaws.com/?list-type=2&delimiter=/"
HUMAN = "/current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz"
OBO = b"format-version: 1.2\ndata-version: releases/%s\nontology: go\n\n[Term]\nid: GO:1\nname: a\n"
ROW = "UniProtKB P00001 A enables GO:1 PMID:1 IDA  F   protein taxon:9606 20240101 UniProt"
GAF = gzip.compress(("!gaf-version: 2.2\n" + ROW.replace(" ", "\t") + "\n").encode())
INFO = "/ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz"
GENES = gzip.compress(b"9606\t7\tA\t-\t-\t-\t1\t-\t-\tprotein-coding\t-\n")


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        body = server.files.get(self.path, server.missing)
        if not self.headers["User-Agent"].startswith("Ontoloom/"):
            body = 403
        tag = hashlib.sha256(repr(body).encode()).hexdigest()
        status = 304 if self.headers["If-None-Match"] == tag else 200
        status, body = (body, b"") if isinstance(body, int) else (status, body * (status == 200))
        server.answers.append(status)
        self.send_response(status)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", str(len(body) + server.withheld))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.answers, server.withheld = {GO: OBO % b"2025-01-01", HUMAN: GAF}, [], 0
        server.missing = 404
        monkeypatch.setenv("KG_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("KG_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def graph(mirror):
    return kg.KnowledgeGraph()


def test_the_command_loads_each_source(mirror, tmp_path, run_kg):
    assert run_kg("fetch", "go", "human").code == 0
    datasets = kg.KnowledgeGraph(tmp_path / "store").view().datasets
    assert {name: d.kind for name, d in datasets.items()} == {
        "go": "ontology",
        "human": "annotations",
    }


def test_an_organism_comes_with_its_id_table(mirror, graph):
    mirror.files[INFO] = GENES
    assert kg.fetch(graph, "human").name == "human"
    assert list(kg.resolve_genes(graph, ["7"]).gene) == ["UniProtKB:P00001"]


def test_a_file_is_sent_again_only_when_it_changed(mirror, graph):
    kg.fetch(graph, "go")
    kg.fetch(graph, "go")
    mirror.files[GO] = OBO % b"2025-02-02"
    assert kg.fetch(graph, "go").version == "2025-02-02"
    kg.fetch(graph, "go", refresh=True)
    assert mirror.answers == [200, 304, 200, 200]


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [(503, "HTTP 503"), (403, "HTTP 403"), (404, "There is no go"), (b"<html>Wait", "web page")],
)
def test_the_cache_serves_when_the_server_does_not(answer, complaint, mirror, graph, caplog):
    kg.fetch(graph, "go")
    mirror.files[GO] = answer
    assert kg.fetch(graph, "go").version == "2025-01-01"
    assert "cached copy" in caplog.text
    with pytest.raises(NotFoundError if answer == 404 else ServiceError, match=complaint):
        kg.fetch(graph, "go", refresh=True)


@pytest.mark.parametrize("missing", [403, 404])
@pytest.mark.parametrize(
    ("index", "entry"),
    [
        (f"{ARCHIVE}/index.html", b'<a href="http://release.geneontology.org/%s/index.html">'),
        (BUCKET, b"<CommonPrefixes><Prefix>%s/</Prefix></CommonPrefixes>"),
    ],
)
def test_a_data_version_is_found_in_its_later_folder(index, entry, missing, mirror, graph):
    versions = {b"2025-02-06": b"2025-02-06", b"2025-03-20": b"2025-03-16"}
    mirror.missing, mirror.files[index] = missing, b"".join(entry % day for day in versions)
    for folder, version in versions.items():
        mirror.files[f"{ARCHIVE}/{folder.decode()}/ontology/go-basic.obo"] = OBO % version
    mirror.files[f"{ARCHIVE}/2025-03-20/annotations/goa_human.gaf.gz"] = GAF
    with pytest.raises(NotFoundError, match="nearest: 2025-02-06, 2025-03-20"):
        kg.fetch(graph, "go", release="2025-03-01")
    assert kg.fetch(graph, "go", release="2025-03-16").version == "2025-03-16"
    assert kg.fetch(graph, "human", release="2025-03-16").name == "human-2025-03-16"
    mirror.answers.clear()
    kg.fetch(graph, "go", release="2025-03-16")
    assert mirror.answers == []


def test_without_a_list_of_folders_the_error_explains_their_dates(mirror, graph):
    with pytest.raises(NotFoundError, match="dated later than the data-version"):
        kg.fetch(graph, "go", release="2025-03-16")


def test_a_dated_release_is_found_in_its_eras_layout_and_asked_for_once(mirror, graph):
    mirror.files["/release.geneontology.org/2019-01-01/annotations/goa_human.gaf.gz"] = GAF
    mirror.files[INFO] = GENES
    for _ in range(2):
        assert kg.fetch(graph, "human", release="2019-01-01").name == "human-2019-01-01"
    assert mirror.answers == [404, 200, 200]


def test_an_obo_foundry_id_and_a_mapping(mirror, graph):
    mirror.files["/purl.obolibrary.org/obo/pato.obo"] = OBO % b"2025-01-01"
    mirror.files["/current.geneontology.org/ontology/external2go/ec2go"] = (
        b"EC:1.1.1.1 > GO:alcohol dehydrogenase activity ; GO:0004022\n"
    )
    assert kg.fetch(graph, "PATO").kind == "ontology"
    assert kg.fetch(graph, "ec2go").kind == "external2go"
    with pytest.raises(NotFoundError, match=r"There is no nothing at .*nothing\.obo"):
        kg.fetch(graph, "nothing")


@pytest.mark.parametrize(
    ("body", "withheld"), [(b"<!DOCTYPE html><html>Busy", 0), (b"", 0), (GAF[:-20], 0), (GAF, 9)]
)
def test_a_bad_download_is_neither_loaded_nor_kept(body, withheld, mirror, graph, tmp_path):
    mirror.files[HUMAN], mirror.withheld = body, withheld
    with pytest.raises(ServiceError):
        kg.fetch(graph, "human")
    assert not graph.view().datasets
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_file_that_does_not_load_is_downloaded_again(mirror, graph):
    mirror.files[GO] = GAF
    for _ in range(2):
        with pytest.raises(InputError, match="GAF"):
            kg.fetch(graph, "go")
    assert mirror.answers == [200, 200]


def test_wordnet_is_unpacked_once(mirror):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("wordnet/index.noun", "cell n 1")
    mirror.files[WORDNET.removeprefix("https:/")] = packed.getvalue()
    assert kg.fetch_wordnet() == kg.fetch_wordnet() == wordnet_folder()
    assert (wordnet_folder() / "index.noun").read_text() == "cell n 1"
    assert mirror.answers == [200]


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        (("mouse", None, "mod"), "/annotations/gaf/MOUSE-mod.gaf.gz"),
        (("DROME",), "/annotations/gaf/DROME-uniprot.gaf.gz"),
        (("XENTR",), "/annotations/gaf/XENTR-uniprot.gaf.gz"),
        (("go", "2008-01-01"), "/2008-01-01/ontology/gene_ontology.obo"),
        (("goslim_generic",), "/ontology/subsets/goslim_generic.obo"),
        (("pato", "2025-05-14"), "/obo/pato/releases/2025-05-14/pato.owl"),
    ],
)
def test_addresses(arguments, ending):
    assert any(address.endswith(ending) for address in locate(*arguments).addresses)


@pytest.mark.parametrize("arguments", [("go.obo",), ("go", "last week"), ("go", "2001-01-01")])
def test_what_names_no_file_is_refused(arguments):
    with pytest.raises(InputError):
        locate(*arguments)


EFETCH = "/eutils.ncbi.nlm.nih.gov/entrez/eutils/efetch.fcgi?db=taxonomy&id=%d&retmode=xml"
TAXA = b"""<?xml version="1.0" ?>
<!DOCTYPE TaxaSet PUBLIC "-//NLM//DTD Taxon, 14th January 2002//EN" "taxon.dtd">
<TaxaSet><Taxon><TaxId>9000002</TaxId><ScientificName>Nonesuchia alba</ScientificName><LineageEx>
<Taxon><TaxId>131567</TaxId><ScientificName>cellular organisms</ScientificName></Taxon>
<Taxon><TaxId>2</TaxId><ScientificName>Bacteria</ScientificName></Taxon>
<Taxon><TaxId>9000001</TaxId><ScientificName>Nonesuchia</ScientificName></Taxon>
</LineageEx><AkaTaxIds><TaxId>9000003</TaxId></AkaTaxIds></Taxon></TaxaSet>"""


def test_a_lineage_places_a_taxon_its_former_id_and_its_genus(graph, mirror):
    mirror.files[EFETCH % 9000003] = TAXA
    assert not Taxonomy(graph.view()).is_placed("NCBITaxon:9000003")
    assert kg.fetch(graph, "NCBITaxon:9000003").name == "taxon-9000003"
    taxonomy = Taxonomy(graph.view())
    assert {"NCBITaxon:9000002", "NCBITaxon:2"} < taxonomy.lineage("NCBITaxon:9000003")
    assert taxonomy.chosen("Nonesuchia nigra") == "NCBITaxon:9000001"


@pytest.mark.parametrize(
    ("answer", "error"), [(b"<TaxaSet></TaxaSet>", NotFoundError), (TAXA[:300], ServiceError)]
)
def test_a_missing_or_broken_lineage_is_not_kept(graph, mirror, answer, error):
    mirror.files[EFETCH % 7] = answer
    with pytest.raises(error, match="NCBI"):
        kg.fetch(graph, "7")
    assert not graph.view().datasets
