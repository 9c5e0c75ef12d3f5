import hashlib
import json

import pronto
import pytest
import rdflib
from rdflib.namespace import DCTERMS, OWL

import kg
from kg.errors import ConflictError, InputError, ShapeError
from kg.formats.registry import Format
from kg.release.header import Identity, OntologyHeader
from kg.vocab import OBO, RDF, RDFS

NO_LICENSE = ("property_value: http://purl.org/dc/terms/license", "remark:")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_release_can_be_validated_and_extracted_from(graph, tools, tmp_path):
    kg.build_release(graph, tools(), folder := tmp_path / "out", version="2025-03-04")
    assert kg.validate(graph, folder).conforms
    module = kg.extract(graph, "TOOL:3", ontology=folder)
    assert module.rows.column("term") == ["TOOL:1", "TOOL:2", "TOOL:3"]
    with pytest.raises(InputError, match="not a folder that `kg release` made"):
        kg.validate(graph, tmp_path)


def test_a_release_is_versioned_checked_and_summed(graph, tools, tmp_path):
    folder = tmp_path / "out"
    previous = tools(("hammer", "mallet"), name="old.obo")
    kg.build_release(graph, tools(), folder, version="2025-03-04", previous=previous)
    files = contents(folder)
    sums = dict(line.split()[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    stems, endings = ("tool", "tool-base", "tool-simple"), ("owl", "obo", "json")
    assert set(files) == {f"{s}.{e}" for s in stems for e in endings} | {"report.tsv", "CHANGES.md"}

    address = f"{OBO.base}tool/releases/2025-03-04/tool.owl"
    owl, node = rdflib.Graph().parse(folder / "tool.owl"), rdflib.URIRef(f"{OBO.base}tool.owl")
    assert str(owl.value(node, OWL.versionIRI)) == address
    assert str(owl.value(node, OWL.versionInfo)) == "2025-03-04"
    obo = pronto.Ontology(str(folder / "tool.obo"))
    assert (obo.metadata.data_version, obo["TOOL:3"].name) == ("releases/2025-03-04", "saw")
    assert str(obo.metadata.date.date()) == "2025-03-04"
    assert json.loads(files["tool.json"])["graphs"][0]["meta"]["version"] == address
    assert b"missing_definition\tTOOL:1" in files["report.tsv"]
    assert b"| TOOL:5 | hammer | mallet |" in files["CHANGES.md"]


def test_further_files_are_summed_with_the_rest(graph, tools, tmp_path):
    extras = {"notes.txt": lambda file: file.write_text("Notes")}
    kg.build_release(graph, tools(), tmp_path / "out", extras=extras)
    assert b"notes.txt" in contents(tmp_path / "out")["SHA256SUMS"]


def test_a_dataset_and_its_file_give_the_same_bytes(graph, tools, tmp_path):
    graph.load(tools())
    for source, folder in ("tool", "a"), (tools(), "b"):
        kg.build_release(graph, source, tmp_path / folder, version="2025-03-04")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_errors_stop_it_and_options_mend_the_header(graph, tools, tmp_path):
    with pytest.raises(ShapeError, match="missing_ontology_license"):
        kg.build_release(graph, tools(NO_LICENSE), tmp_path / "out")
    assert not (tmp_path / "out").exists()
    kg.build_release(graph, tools(NO_LICENSE), tmp_path / "out", license="CC0", title="Tools")
    owl = rdflib.Graph().parse(tmp_path / "out/tool.owl")
    assert [str(title) for title in owl.objects(None, DCTERMS.title)] == ["Tools"]
    assert "publicdomain/zero" in next(owl.objects(None, DCTERMS.license))


def test_imports_are_merged_in(graph, tools, tmp_path):
    (tmp_path / "parts.obo").write_text("ontology: parts\n\n[Term]\nid: PART:1\nname: rivet\n")
    source = tools(("ontology: tool", "import: parts.obo\nontology: tool"))
    kg.build_release(graph, source, tmp_path / "out")
    released = (tmp_path / "out/tool.obo").read_text()
    assert "name: rivet" in released
    assert "import:" not in released


@pytest.mark.parametrize("where", ["file", "dataset", "import"])
def test_an_import_that_is_not_found_stops_all_that_reasons(graph, tools, tmp_path, where):
    (tmp_path / "parts.obo").write_text("import: http://127.0.0.1/lost.owl\nontology: parts\n")
    imported = "parts.obo" if where == "import" else "http://127.0.0.1/lost.owl"
    source = tools(("ontology: tool", f"import: {imported}\nontology: tool"))
    if where == "dataset":
        graph.load(source, name=(source := "stored"))
    assert [f.rule for f in kg.validate(graph, source).findings if f.level == "ERROR"] == [
        "missing_import"
    ]
    with pytest.raises(kg.NotFoundError, match=r"lost\.owl.*--skip-missing-imports"):
        kg.reason(graph, source)
    assert kg.reason(graph, source, skip_missing_imports=True).consistent
    with pytest.raises(kg.ShapeError, match=r"missing_import.*lost\.owl.*catalog-v001"):
        kg.build_release(graph, source, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    kg.build_release(graph, source, tmp_path / "out", ignore="missing_import", variants=False)
    assert "import: http://127.0.0.1/lost.owl" in (tmp_path / "out/tool.obo").read_text()


def test_a_release_is_replaced_only_on_request_and_other_files_never(graph, tools, tmp_path):
    folder = tmp_path / "out"
    kg.build_release(graph, tools(), folder)
    with pytest.raises(ConflictError, match="--replace"):
        kg.build_release(graph, tools(), folder)
    kg.build_release(graph, tools(("hammer", "mallet")), folder, replace=True)
    assert "mallet" in (folder / "tool.obo").read_text()
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(ConflictError, match=r"notes\.txt"):
        kg.build_release(graph, tools(), folder, replace=True)


def test_a_failure_halfway_leaves_the_old_release(graph, tools, tmp_path):
    folder = tmp_path / "releases/out"
    kg.build_release(graph, tools(), folder)
    before = contents(folder)
    (broken := tmp_path / "broken.owl").write_text('<rdf:RDF xmlns:rdf="urn:x">\n<cut')
    with pytest.raises(InputError, match=r"broken\.owl"):
        kg.build_release(graph, tools(("hammer", "mallet")), folder, previous=broken, replace=True)
    assert contents(folder) == before
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("address", "id", "expected"),
    [
        (f"{OBO.base}pato/pato-base.owl", None, f"{OBO.base}pato/releases/DAY/pato-base.owl"),
        (f"{OBO.base}TEMP", "XAO", f"{OBO.base}xao/releases/DAY/xao.owl"),
        ("https://example.org/shed#", None, "https://example.org/shed/releases/DAY/shed.owl"),
    ],
)
def test_version_iris(address, id, expected):
    header = OntologyHeader([(f"<{address}>", RDF.type, f"<{OWL.Ontology}>")])
    identity = Identity.of(header, id, None, "2025-03-04")
    assert identity.version_iri == expected.replace("DAY", "2025-03-04")


@pytest.mark.parametrize("options", [{"version": "1.0"}, {"license": "free"}, {"id": "../x"}])
def test_bad_metadata_is_refused(options, graph, tools, tmp_path):
    with pytest.raises(InputError):
        kg.build_release(graph, tools(), tmp_path / "out", **options)


@pytest.mark.parametrize(
    ("suffix", "error"), [(".owl", "multiple_labels"), (".obo", "reads back with 2 names")]
)
def test_what_was_written_is_what_is_checked(graph, tools, tmp_path, monkeypatch, suffix, error):
    write = Format.write

    def faulty(self, triples, file, report):
        more = [(OBO.TOOL_3, RDFS.label, '"axe"')] * (file.suffix == suffix)
        write(self, [*triples, *more], file, report)

    monkeypatch.setattr(Format, "write", faulty)
    with pytest.raises(kg.KgError, match=error):
        kg.build_release(graph, tools(), tmp_path / "releases" / "out")
    assert not list((tmp_path / "releases").iterdir())
