"""Sound rows pass every GO rule, and for each rule one row fails it."""

import re

import pytest

import kg
from kg.graph.shacl.shapes import read_shapes
from kg.graph.shacl.validation import shapes_for

F, P, C = "molecular_function", "biological_process", "cellular_component"
TERMS = {
    "0003674": (F, ""),
    "0008150": (P, ""),
    "0005575": (C, ""),
    "0005488": (F, "is_a: GO:0003674\nsubset: gocheck_do_not_manually_annotate"),
    "0005515": (F, "is_a: GO:0005488"),
    "0042803": (F, "is_a: GO:0005515"),
    "0003824": (F, "is_a: GO:0003674"),
    "0016301": (F, "is_a: GO:0003824\nalt_id: GO:0000008"),
    "0006915": (P, "is_a: GO:0008150"),
    "0044419": (P, "is_a: GO:0008150"),
    "0050896": (P, "is_a: GO:0008150\nsubset: gocheck_do_not_annotate"),
    "0000007": (P, "is_a: GO:0008150\nsubset: gocheck_obsoletion_candidate"),
    "0000009": (P, "is_obsolete: true"),
    "0005634": (C, "is_a: GO:0005575"),
    "0032991": (C, "is_a: GO:0005575"),
    "0000502": (C, "is_a: GO:0032991"),
}
USUAL = {
    "db": "UniProtKB",
    "id": "P00001",
    "symbol": "A",
    "relation": "enables",
    "term": "GO:0016301",
    "reference": "PMID:1",
    "code": "IDA",
    "partner": "",
    "aspect": "F",
    "name": "",
    "synonyms": "",
    "type": "protein",
    "taxon": "taxon:9606",
    "date": "20240101",
    "by": "UniProt",
    "extension": "",
    "isoform": "",
}
PROCESS = {"term": "GO:0006915", "aspect": "P", "relation": "involved_in"}
COMPLEX = {"term": "GO:0000502", "aspect": "C", "relation": "part_of"}
OTHER = "UniProtKB:Q00009"
SOUND = [
    {"extension": "occurs_in(CL:1),part_of(GO:0006915)|has_input(X:1)"},
    {"code": "ISS", "partner": f"{OTHER}|SGD:S1", "reference": "PMID:1|SGD_REF:2"},
    {"code": "IBA", "by": "GO_Central", "reference": "GO_REF:0000033"},
    {"code": "IPI", "term": "GO:0042803", "partner": "UniProtKB:P00001"},
    {"code": "IKR", "term": "GO:0003824", "relation": "NOT|enables", "id": "P00002"},
    {"code": "ND", "term": "GO:0003674", "id": "P00003"},
    {**PROCESS, "code": "IEP", "id": "P00003"},
    {**PROCESS, "code": "IC", "partner": "GO:0016301"},
    {**PROCESS, "term": "GO:0044419", "taxon": "taxon:9606|taxon:562"},
    {"term": "GO:0005634", "aspect": "C", "relation": "located_in"},
    COMPLEX,
]
FAULTS = [
    ("gorule_0000001_evidence", {"code": "XYZ"}),
    ("gorule_0000001_qualifier", {"relation": "enables not"}),
    ("gorule_0000001_taxon", {"taxon": "human"}),
    ("gorule_0000001_taxon", {"taxon": "taxon:0", "id": "P00004"}),
    ("gorule_0000001_reference", {"reference": ""}),
    ("gorule_0000001_extension", {"extension": "part_of(x)"}),
    ("gorule_0000002", {"term": "GO:0005515", "relation": "NOT|enables"}),
    ("gorule_0000005", {"term": "GO:0005515", "code": "IEA"}),
    ("gorule_0000006", {"code": "HEP"}),
    ("gorule_0000007", {"code": "IPI", "partner": OTHER}),
    ("gorule_0000008", {**PROCESS, "term": "GO:0050896", "code": "IEA"}),
    ("gorule_0000008", {"term": "GO:0005488"}),
    ("gorule_0000011", {"code": "ND"}),
    ("gorule_0000011", {"term": "GO:0003674"}),
    ("gorule_0000015", {"taxon": "taxon:9606|taxon:562"}),
    ("gorule_0000015", {**PROCESS, "term": "GO:0044419", "taxon": "taxon:9606|taxon:9606"}),
    ("gorule_0000016", {"code": "IC"}),
    ("gorule_0000016", {"code": "IC", "partner": "GO:0016301"}),
    ("gorule_0000017", {"partner": OTHER}),
    ("gorule_0000018", {"code": "IPI", "term": "GO:0005515"}),
    ("gorule_0000020", {"term": "GO:0000008"}),
    ("gorule_0000020_obsolete", {**PROCESS, "term": "GO:0000009"}),
    ("gorule_0000027", {"reference": "PMID:unpublished"}),
    ("gorule_0000027", {"code": "IGI", "partner": "Q00009"}),
    ("gorule_0000028", {"aspect": "P"}),
    ("gorule_0000028", {"term": "GO:0005515", "aspect": "C"}),
    ("gorule_0000037", {"code": "IBA"}),
    ("gorule_0000039", {**COMPLEX, "db": "ComplexPortal", "id": "CPX-1"}),
    ("gorule_0000042", {"code": "IKR"}),
    ("gorule_0000046", {"code": "IPI", "term": "GO:0042803", "partner": OTHER}),
    ("gorule_0000050", {"code": "ISO", "partner": f"{OTHER},UniProtKB:P00001"}),
    ("gorule_0000053", {"relation": "NOT|enables", "extension": "occurs_in(CL:1)"}),
    ("gorule_0000054", {"code": "ND", "term": "GO:0003674"}),
    ("gorule_0000055", {"reference": "PMID:1|PMID:2"}),
    ("gorule_0000061", {"relation": "involved_in"}),
    ("gorule_0000061", {**COMPLEX, "relation": "located_in"}),
    ("gorule_0000061", {**COMPLEX, "term": "GO:0005634"}),
    ("gorule_0000063", {"code": "ISA"}),
    ("gorule_0000065", {**PROCESS, "term": "GO:0000007"}),
    ("contradicted_annotation", {"relation": "NOT|enables"}),
    ("unknown_term", {"term": "GO:0999999"}),
]


@pytest.fixture
def validated(tmp_path):
    def run(*changes, with_go=True):
        stanzas = [
            f"[Term]\nid: GO:{number}\nname: t{number}\nnamespace: {aspect}\n{rest}\n"
            for number, (aspect, rest) in TERMS.items()
        ]
        (tmp_path / "go.obo").write_text(
            "format-version: 1.2\nontology: go\n\n" + "\n".join(stanzas)
        )
        rows = ("\t".join((USUAL | change).values()) + "\n" for change in (*SOUND, *changes))
        (tmp_path / "rows.gaf").write_text("!gaf-version: 2.2\n" + "".join(rows))
        graph = kg.KnowledgeGraph()
        graph.load(tmp_path / "rows.gaf", *[tmp_path / "go.obo"] * with_go)
        return graph.validate("rows")

    return run


@pytest.mark.parametrize("with_go", [True, False])
def test_sound_rows_pass_every_rule(validated, with_go):
    assert validated(with_go=with_go).findings == []


def test_every_rule_has_a_failing_example():
    assert {rule for rule, _ in FAULTS} == read_shapes(shapes_for("annotations")[1:]).rules()


@pytest.mark.parametrize(("rule", "change"), FAULTS)
def test_a_fault_is_found_in_its_row_alone(rule, change, validated):
    row = USUAL | change
    found = [line[2:4] for line in validated(change).rows if line[1] == rule]
    assert found == [(f"{row['db']}:{row['id']}", row["term"])]


def test_pyshacl_finds_the_same(validated, found_by_pyshacl):
    report = validated(*(change for _, change in FAULTS))
    graphs = [graph for d in (report.dataset, *report.context) for graph in d.graphs]
    triples = [triple for graph in graphs for triple in report.view.snapshot.triples(graph)]
    expected = found_by_pyshacl(triples, shapes_for("annotations"), on_oxigraph=True)
    assert {finding._replace(problem="") for finding in report.findings} == expected


def test_gos_own_faulty_rows_are_found(data):
    file = data / "formats/annotations/go-site/gorules_test_errors.gaf"
    found = {(row[1][7:14], row[2]) for row in kg.validate(kg.KnowledgeGraph(), file).rows}
    without_go = {2, 5, 6, 11, 16, 17, 18, 42, 50, 55}
    planted = {
        (marked[1], ":".join(cells[:2]).replace("MGI:MGI:", "MGI:"))
        for cells in (line.split("\t") for line in file.read_text().splitlines())
        if len(cells) > 14 and (marked := re.match(r"GORULE_TEST:(\d+)-[12]\b", cells[9]))
        if int(marked[1]) in without_go
    }
    assert len(planted) >= len(without_go)
    assert planted <= found
