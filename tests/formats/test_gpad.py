"""GPAD as GOA and MGI write it. The GAF rows expected here pass ontobio's parser."""

import re

import pytest

import kg
from kg.formats.annotations.eco_classes import CODE_OF_ECO
from kg.formats.annotations.evidence import ECO

GPAD = (
    "!gpad-version: 2.0\n"
    "UniProtKB:Q4VCS5-1\t\tRO:0002327\tGO:0005515\tPMID:1\tECO:0005804\t"
    "UniProtKB:P04637\t\t2020-01-01\tIntAct\t\tid=GOA:5|comment=go_evidence:IPI\n"
    "UniProtKB:Q4VCS5\t\tRO:0001025\tGO:0005634\tPMID:2\tECO:0000314\t"
    "\t\t2020-01-01\tUniProt\tBFO:0000050(CL:0000540)\tid=GOA:6|comment=go_evidence:IDA\n"
    "UniProtKB:A0AA85ABI6\t\tRO:0002327\tGO:0003677\tGO_REF:0000118\tECO:0007826\t"
    "PANTHER:PTHR10000\t\t2024-01-01\tTreeGrafter\t\tid=GOA:7|comment=go_evidence:IEA\n"
)
GPI = (
    "!gpi-version: 2.0\n"
    "UniProtKB:Q4VCS5\tAMOT\tAngiomotin\t\tPR:000000001\tNCBITaxon:9606\t"
    "\tUniProtKB:Q4VCS5\t\t\t\n"
    "UniProtKB:Q4VCS5-1\tAMOT\tAngiomotin\t\tPR:000000001\tNCBITaxon:9606\t"
    "\tUniProtKB:Q4VCS5\t\t\t\n"
    "UniProtKB:A0AA85ABI6\tX1\tx\t\tPR:000000001\tNCBITaxon:6183\t\t\t\t\t\n"
)


@pytest.fixture
def load(tmp_path):
    def loaded(gpad=GPAD, gpi=GPI, **options):
        files = {tmp_path / "a.gpad": gpad} | ({tmp_path / "a.gpi": gpi} if gpi else {})
        for file, text in files.items():
            file.write_text(text)
        graph = kg.KnowledgeGraph()
        graph.load(*files, name="x", **options)
        return graph

    return loaded


def exported(graph, folder):
    graph.export("x", folder / "x.gaf")
    lines = (folder / "x.gaf").read_text().splitlines()
    return [line.split("\t") for line in lines if line[0] != "!"]


def test_the_stated_code_outranks_that_of_the_eco_class(load):
    assert sorted(load().annotations().evidence) == ["IDA", "IEA", "IPI"]
    unstated = GPAD.replace("go_evidence", "other")
    assert sorted(load(unstated).annotations().evidence) == ["EXP", "IDA", "IEA"]


def test_every_class_of_ecos_own_mapping_has_its_code(data):
    lines = (data / "formats/annotations/eco/gaf-eco-mapping-derived.txt").read_text().splitlines()
    pairs = {tuple(line.split()[:2]) for line in lines if re.match(r"ECO:\d{7}", line)}
    assert pairs - set(CODE_OF_ECO.items()) == {("ECO:0007295", "EXP")}  # Listed as IEA too.
    assert all(CODE_OF_ECO[eco] == code for code, eco in ECO.items())


@pytest.mark.parametrize("evidence", ["no-IEA", "no-electronic", "curated", "experimental"])
def test_neither_an_electronic_nor_an_unknown_code_passes(load, evidence, caplog):
    unknown = GPAD.replace("ECO:0007826", "ECO:0999999").replace("go_evidence:IEA", "none")
    for gpad in (GPAD, unknown):
        assert set(load(gpad, evidence=evidence).annotations().symbol) == {"AMOT"}
        assert set((graph := load(gpad)).annotations(evidence=evidence).symbol) == {"AMOT"}
        assert len(graph.annotations()) == 3
    assert "Left out 1 annotation whose evidence code is unknown" in caplog.text


def test_a_tables_eco_classes_are_filtered_by_their_codes(tmp_path):
    rows = "A,GO:0000001,ECO:0000256\nB,GO:0000001,ECO:0000314\nC,GO:0000001,\nD,GO:0000001,guess\n"
    (file := tmp_path / "a.csv").write_text(f"gene,term,evidence\n{rows}")
    (graph := kg.KnowledgeGraph()).load(file, evidence="no-IEA")
    assert list(graph.annotations().gene) == ["B"]


def test_goas_files_export_as_valid_gaf(load, tmp_path):
    rows = exported(load(), tmp_path)
    assert [(row[1], row[2], row[6], row[11], *row[15:]) for row in rows] == [
        ("A0AA85ABI6", "X1", "IEA", "protein", "", ""),
        ("Q4VCS5", "AMOT", "IPI", "protein", "", "UniProtKB:Q4VCS5-1"),
        ("Q4VCS5", "AMOT", "IDA", "protein", "part_of(CL:0000540)", ""),
    ]


@pytest.mark.parametrize("form", ["Q4VCS5-1", "Q4VCS5-12", "Q4VCS5:PRO_0000190668"])
@pytest.mark.parametrize("gpi", [GPI, ""])
def test_uniprots_forms_are_one_gene_even_if_no_gpi_says_so(load, form, gpi):
    table = load(GPAD.replace("Q4VCS5-1", form), gpi).annotations()
    assert set(table.gene) == {"UniProtKB:Q4VCS5", "UniProtKB:A0AA85ABI6"}


@pytest.mark.parametrize("parent", ["MGI:MGI:98788", "PR:Q04750"])
def test_a_protein_of_pro_goes_to_the_gene_at_the_top(load, tmp_path, parent):
    gpi = (
        "!gpi-version: 1.2\nMGI\tMGI:98788\tTop1\tname\t\tgene\ttaxon:10090\n"
        "PR\tQ04750\tmTOP1\tname\t\tprotein\ttaxon:10090\tMGI:MGI:98788\n"
        f"PR\tQ04750-2\tmTOP1/2\tname\t\tprotein\ttaxon:10090\t{parent}\n"
    )
    row = "PR\tQ04750-2\tenables\tGO:0003677\tPMID:1\tECO:0000314\t\t\t20200102\tMGI\n"
    [row] = exported(load(f"!gpa-version: 1.1\n{row}", gpi), tmp_path)
    assert [*row[:3], row[16]] == ["MGI", "MGI:98788", "Top1", "PR:Q04750-2"]


def test_times_go_and_unknown_ids_are_reported(load, tmp_path, caplog):
    extensions = "RO:0002233(MGI:MGI:1),BFO:0000066(CL:1)|RO:0999999(CL:2)"
    gpad = GPAD.replace("BFO:0000050(CL:0000540)", extensions).replace("-01\t", "-01T10:30\t")
    row = exported(load(gpad, GPI.replace("PR:000000001", "SO:0999999")), tmp_path)[-1]
    assert (row[11], row[13]) == ("gene_product", "20200101")
    assert row[15] == "has_input(MGI:MGI:1),occurs_in(CL:1)|RO:0999999(CL:2)"
    assert "RO:0999999" in caplog.text and "SO:0999999" in caplog.text
