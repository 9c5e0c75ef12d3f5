import gzip

import pytest

import kg
from kg.formats.annotations.files import read_annotations
from kg.formats.annotations.triples import AnnotationEncoder, decode
from kg.formats.registry import detect
from kg.formats.report import Report
from tests import tiny


def records(path):
    return list(read_annotations(path, detect(path).name, Report(), []))


def loaded(tmp_path, **files):
    for name, text in files.items():
        (tmp_path / name.replace("_", ".")).write_text(text)
    graph = kg.KnowledgeGraph()
    graph.load(*(tmp_path / name.replace("_", ".") for name in files), name="x")
    return graph


def test_every_real_file_keeps_every_column(data):
    files = [
        f
        for f in (data / "formats/annotations").glob("*/*")
        if {".gaf", ".gpad", ".gpa"} & set(f.suffixes)
    ]
    assert len(files) > 15
    for file in files:
        rows, encoder = records(file), AnnotationEncoder("x")
        back = decode([*encoder.encode(rows), *encoder.shared])
        assert [row._replace(term="") for row in back if row not in rows] == [
            row._replace(term="") for row in sorted(set(rows)) if row not in back
        ], file
        assert len(back) == len(set(rows))


def test_gaf_comes_back_as_2_2_with_every_field(tmp_path):
    first = tiny.row("P00001", "AAA", "GO:0000002", qualifier="NOT|involved_in")
    odd = 'MyDb\tid 1\tB"b\t\tGO:0000006\tX:1\tIDA\tA:1|B:2,C:3\tF\tn\ts|t\tgene\ttaxon:1|taxon:2\t03/04/2009\tL\tr(X:1)\tP:1-2\n'
    renamed = tiny.row("P00001", "OTHER", "GO:0000002", qualifier="enables", aspect="F")
    loaded(tmp_path, a_gaf=f"!gaf-version: 2.0\n!By us\n{first}{odd}{renamed}").export(
        "x", tmp_path / "b.gaf"
    )
    lines = (tmp_path / "b.gaf").read_text().splitlines(keepends=True)
    assert lines[0] == "!gaf-version: 2.2\n"
    assert lines[3:] == ["!By us\n", odd.replace("b\t\t", "b\tenables\t"), first, renamed]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t\t\n", "\n\n"),
        lambda text: text.replace("\t", " \t"),
        lambda text: text.partition("2020-06-01\n")[2],
    ],
)
def test_gaf_as_it_gets_saved(tmp_path, resave):
    (tmp_path / "resaved.gaf").write_bytes(resave(tiny.GAF).encode())
    assert records(tmp_path / "resaved.gaf") == records(tiny.write(tmp_path)[1])


@pytest.mark.parametrize(
    ("gpad", "gpi"),
    [
        (
            "!gpa-version: 1.1\nMGI\tMGI:1\tNOT|enables\tGO:0000006\tPMID:1\tECO:0000314\t\t\t20200102\tMGI\t\tk=v\n",
            "!gpi-version: 1.1\n!namespace: MGI\nMGI:1\tAbc\tname\tsyn\tgene\ttaxon:10090\n",
        ),
        (
            "!gpad-version: 2.0\nMGI:MGI:1\tNOT\tRO:0002327\tGO:0000006\tPMID:1\tECO:0000314\t\t\t2020-01-02\tMGI\t\tk=v\n",
            "!gpi-version: 2.0\nMGI:MGI:1\tAbc\tname\tsyn\tSO:0001217\tNCBITaxon:10090\n",
        ),
    ],
)
def test_gpad_with_its_gpi(tmp_path, gpad, gpi):
    annotations = loaded(tmp_path, a_gpad=gpad, a_gpi=gpi).view().annotations()
    [row] = annotations.table(
        ["gene", "symbol", "negated", "evidence", "taxon", "date", "properties"]
    ).values
    assert list(row) == ["MGI:1", "Abc", True, "IDA", "NCBITaxon:10090", "2020-01-02", "k=v"]


def test_gene2go(tmp_path):
    header = "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory\n"
    graph = loaded(
        tmp_path, gene2go=f"{header}9606\t7\tGO:0000006\tIDA\tNOT enables\tx\t1|2\tFunction\n"
    )
    [row] = graph.annotations()[["gene", "negated", "references"]].values
    assert list(row) == ["NCBIGene:7", True, "PMID:1|PMID:2"]


@pytest.mark.parametrize(
    "text",
    [
        "P00001\tGO:0000001\nP00001\tGO:0000002\n",
        "P00001\tGO:0000001;GO:0000002\n",
        "P00001 GO:0000001\nP00001 go:0000002\n",
        "My genes\n\nGO ID;Gene\nGO:0000001;P00001\n;\nGO:0000002; P00001\n",
    ],
)
def test_plain_tables(tmp_path, text):
    table = loaded(tmp_path, a_txt=text).annotations()
    assert table[["gene", "term"]].values.tolist() == [
        ["UniProtKB:P00001", f"GO:000000{n}"] for n in (1, 2)
    ]


def test_loading_with_filters(tmp_path):
    graph = kg.KnowledgeGraph()
    graph.load(tiny.write(tmp_path)[1], evidence="no-IEA,no-ND", taxon="taxon:9606", lean=True)
    table = graph.annotations()
    assert (len(table), table.negated.sum(), set(table.evidence), set(table.date)) == (
        8,
        2,
        {"IDA"},
        {""},
    )
    with pytest.raises(kg.InputError, match="12 left out by taxon"):
        graph.load(tmp_path / "human.gaf", taxon=1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("go.obo", tiny.GAF.encode(), "is a GAF file, not an OBO ontology"),
        ("a.gaf", tiny.OBO.encode(), "is an OBO ontology, not a GAF file"),
        ("a.gaf", b"<!DOCTYPE html>\n<html>404</html>", "HTML page"),
        ("a.gaf.gz", gzip.compress(tiny.GAF.encode())[:-20], "cut off"),
        ("a.gaf", tiny.GAF.encode()[:-60], "cut off in line 14"),
        ("a.gaf", b"", "empty"),
        ("a.gaf", b"!gaf-version: 2.2\n", "no row"),
        ("a.gaf", tiny.GAF.replace("a name", "é").encode("latin-1"), "not UTF-8"),
        ("a.gpi", b"!gpi-version: 1.2\n", "no row of 6"),
        ("a.xyz", b"words", "Cannot tell the format"),
    ],
    ids=range(10),
)
def test_what_is_not_annotations_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    graph = kg.KnowledgeGraph()
    with pytest.raises(kg.InputError, match=message):
        graph.load(tmp_path / name)
    assert graph.datasets().empty


def test_a_last_row_cut_in_its_taxon_is_refused(tmp_path):
    (tmp_path / "a.gaf").write_text(tiny.GAF[: tiny.GAF.rindex("06\t2020")])
    with pytest.raises(kg.InputError, match="cut off in line 14"):
        kg.KnowledgeGraph().load(tmp_path / "a.gaf")


def test_rows_kept_from_the_load_equal_rows_read_from_the_store(tmp_path):
    odd = tiny.row("P00009", "é\\", "go:0000001", date="May")
    graph, other = loaded(tmp_path, a_gaf=tiny.GAF + odd), kg.KnowledgeGraph()
    kg.copy_datasets(graph, other)
    assert graph.annotations().equals(other.annotations())


def test_an_exported_table_loads_back_with_every_column(tmp_path):
    row = "DB\t1\tA\tenables\tGO:0000006\tX:1\tIDA\t\tF\tn\ts|t\tgene\ttaxon:1|taxon:2\t20090428\tL\t\tP:1-2\n"
    loaded(tmp_path, a_gaf=f"!gaf-version: 2.2\n{row}").export("x", tmp_path / "b.tsv")
    assert records(tmp_path / "b.tsv") == records(tmp_path / "a.gaf")


def test_no_id_of_a_table_cell_is_dropped_in_silence(tmp_path, caplog):
    cell = "cell death [GO:0000001]; binding (GO:0000002); GO:0000003; GO0000004"
    graph = loaded(tmp_path, a_tsv=f"gene\tterm\nA\t{cell}\n")
    assert sorted(graph.annotations().term) == ["GO:0000001", "GO:0000002", "GO:0000003"]
    assert "almost a term id (1), as in line 2: GO0000004" in caplog.text


def test_a_gaf_that_lacks_required_columns_says_so(tmp_path, caplog):
    loaded(tmp_path, a_csv="gene,term,evidence\nDB:1,GO:0000001,IDA\n").export(
        "x", tmp_path / "b.gaf"
    )
    assert "symbol, references, aspect, type, taxon, date" in caplog.text


@pytest.mark.parametrize(
    "table",
    [
        "GENE PRODUCT DB\tGENE PRODUCT ID\tSYMBOL\tGO TERM\tGO EVIDENCE CODE\n"
        "UniProtKB\tP00001\tAAA\tGO:0000002\tIEA\n",
        "Gene stable ID\tGene name\tGO term accession\tGO term evidence code\n"
        "P00001\tAAA\tGO:0000002\tIEA\n",
        "Entry\tSymbol\tGene Ontology (GO)\tEvidence\nP00001\tAAA\tdeath [GO:0000002]\tIEA\n",
    ],
)
def test_the_downloads_of_quickgo_biomart_and_uniprot_are_tables(tmp_path, table):
    (tmp_path / "a.tsv").write_text(table)
    [row] = records(tmp_path / "a.tsv")
    assert row.gene == "UniProtKB:P00001"
    assert (row.symbol, row.term, row.evidence) == ("AAA", "GO:0000002", "IEA")


def test_a_column_of_nots_negates(tmp_path):
    graph = loaded(tmp_path, a_csv="gene,term,NOT\nA,GO:0000001,NOT\nB,GO:0000001,\n")
    assert list(graph.annotations().sort_values("gene").negated) == [True, False]


def test_columns_that_no_header_names_are_not_dropped_in_silence(tmp_path, caplog):
    loaded(tmp_path, a_tsv="A\tGO:0000001\nB\tGO:0000001\tNOT\n")
    assert "no header, so only gene and term were read" in caplog.text


def test_a_rare_eco_class_takes_the_code_of_the_narrowest_above_it(tmp_path, caplog):
    parents = {"0000314": "0000269", "0991234": "0000314"}
    eco = "".join(f"[Term]\nid: ECO:{n}\nis_a: ECO:{up}\n\n" for n, up in parents.items())
    row = "DB\t1\tenables\tGO:0000006\tPMID:1\tECO:0991234\t\t\t20200102\tDB\n"
    graph = loaded(tmp_path, a_gpad=f"!gpa-version: 1.1\n{row}")
    assert list(graph.annotations().evidence) == [""]
    assert "kg fetch eco" in caplog.text
    (tmp_path / "eco.obo").write_text(f"ontology: eco\n\n{eco}")
    graph.load(tmp_path / "eco.obo")
    graph.load(tmp_path / "a.gpad", name="x")
    assert list(graph.annotations().evidence) == ["IDA"]


def test_an_aspect_by_any_name_and_a_qualifier_with_a_comma_export_as_gaf(tmp_path):
    table = "gene;term;GO domain;qualifier\nDB:1;GO:0000006;molecular_function;NOT, enables\n"
    loaded(tmp_path, a_csv=table).export("x", tmp_path / "b.gaf")
    [row] = records(tmp_path / "b.gaf")
    assert (row.aspect, row.qualifier) == ("F", "NOT|enables")


def test_a_taxon_as_spreadsheets_write_it(tmp_path, caplog):
    taxa = ["9606.0", "9,606", "9 606", "NCBITaxon:9606", "human"]
    rows = "".join(f"G{n}\tGO:0000001\t{taxon}\n" for n, taxon in enumerate(taxa))
    graph = loaded(tmp_path, a_tsv=f"gene\tterm\ttaxon\n{rows}")
    assert len(graph.annotations(taxon=9606)) == 4
    assert "not NCBI's numbers (1), as in line 6: human" in caplog.text


def test_a_doubtful_not_is_never_read_as_a_positive(tmp_path):
    with pytest.raises(kg.InputError, match="line 2: 'negated' under NOT"):
        loaded(tmp_path, a_csv="gene,term,NOT\nA,GO:0000001,negated\n")


def test_a_table_warns_of_scores_totals_and_odd_taxa(tmp_path):
    rows = "gene,term,evidence,taxon,score\nP00001,GO:0000001,IDA,\uff19606,3\nTotal,1,,,3\n"
    (file := tmp_path / "t.csv").write_text(rows, encoding="utf-8")
    assert len(list(read_annotations(file, "table", report := Report(), []))) == 1
    assert [problem.split()[0] for problem in report.problems] == ["ignored", "kept", "skipped"]
