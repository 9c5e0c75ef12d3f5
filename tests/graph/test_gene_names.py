"""The gene resolver, its id tables, and annotations as other tools write them."""

import pytest

import kg
from kg.formats.annotations.dates import gaf_dates
from kg.learning.names import find_genes

GENES = [
    ("P00001", "MRE11", "MRE11A|YAL001C|LINC1", 1), ("A0A000AAA1", "ALDOA", "", 1),
    ("P00002", "ALDOA", "MRE11", 2), ("P00003", "MARCH7", "", 1), ("P00004", "MARCH1", "", 1),
    ("P00005", "MARC1", "", 1), ("P00006", "SEPT2", "", 1),
]  # fmt: skip
INFO = [
    "9606 11 MRE11 - - Ensembl:ENSG01|HGNC:HGNC:7 1 - - protein-coding",
    "9606 12 LINC1 - - Ensembl:ENSG02 1 - - ncRNA",
    "9606 13 SEPTIN2 - SEPT2 Ensembl:ENSG03 1 - - protein-coding",
    "10090 14 Aldoa - - Ensembl:ENSMUSG04 1 - - protein-coding",
]


@pytest.fixture
def load(tmp_path):
    graph = kg.KnowledgeGraph()

    def load(name, *lines):
        (tmp_path / name).write_text("".join(line.replace(" ", "\t") + "\n" for line in lines))
        graph.load(tmp_path / name)
        return graph

    return load


@pytest.fixture
def graph(load):
    row = "UniProtKB {} {}  GO:000000{} PMID:1 IDA  P  {} protein taxon:9606 20190101 X"
    rows = [row.format(a, s, t, other) for a, s, other, n in GENES for t in range(n)]
    return load("human.gaf", "!gaf-version: 2.1", *rows)


def outcomes(graph, *names):
    table = kg.resolve_genes(graph, names)
    return [g[-6:] or status for g, status in zip(table.gene, table.status, strict=True)]


def test_names_from_the_annotations_alone(graph):
    names = "MRE11", "mre11a", "YAL001C", "P00001-2", "sp|P00001|X_HUMAN", "Q99999;P00001;P00002"
    assert set(outcomes(graph, *names)) == {"P00001"}
    assert outcomes(graph, "ALDOA", "7-Mar", "2019-09-02", "1-Mar", "REV__sp|P00001|X") == [
        "P00002", "P00003", "P00006", "ambiguous", "unknown",
    ]  # fmt: skip


def test_gene_info_gives_ids_and_current_symbols(graph, load):
    assert outcomes(graph, "LINC1") == ["P00001"]
    load("x.gene_info", *INFO)
    assert set(outcomes(graph, "ENSG01.7", "11", "HGNC:7", "GeneID:11")) == {"P00001"}
    assert outcomes(graph, "LINC1", "ENSG03", "ENSMUSG04", "7", "gi|11|gb|X|") == [
        "unannotated", "P00006", "unknown", "unknown", "unknown",
    ]  # fmt: skip
    load("probes.tsv", "1007_s_at ENSG01", "1008_at ENSG03")
    assert outcomes(graph, "1007_s_at") == ["P00001"]


@pytest.mark.parametrize(
    "lines",
    [
        ["hgnc_id symbol name locus_group pubmed_id ensembl_gene_id", "HGNC:7 MRE11 x y 5 ENSG01"],
        ["P00001 UniProtKB-ID X_HUMAN", "P00001 Ensembl ENSG01.3"],
        ["P00001 X_HUMAN 11    GO:0000001 UniRef100_P     9606      ENSG01"],
        ["Gene_stable_ID,Transcript_stable_ID,Gene_name", "ENSG01,ENST1,MRE11", "ENSG01,ENST2,MRE11"],
        ["!gpi-version: 2.0", "UniProtKB:P00001 MRE11 x  PR:000000001 NCBITaxon:9606    ENSEMBL:ENSG01"],
        ["MRE11,ENSG01"],
        ["From To", "ENSG01 P00001"],
        ["ENSEMBL,SYMBOL,GENENAME", "ENSG01,MRE11,nuclease"],
        ["Ensembl_Gene_ID,Associated_Gene_Name,Band", "ENSG01,MRE11,q21"],
        ["#tax_id GeneID Ensembl_gene_identifier Symbol", "9606 11 ENSG01 MRE11"],
    ],
)  # fmt: skip
def test_each_kind_of_id_table(graph, load, lines):
    assert outcomes(load("ids.txt", *lines), "ENSG01.2") == ["P00001"]


def test_cell_rangers_features_are_an_id_table(graph, tmp_path):
    (tmp_path / "features.tsv").write_text("ENSG01\tMRE11\tGene Expression\n")
    graph.load(tmp_path / "features.tsv")
    assert outcomes(graph, "ENSG01") == ["P00001"]


def test_a_withdrawn_symbol_means_the_gene_that_replaced_it(graph, load):
    header = "HGNC_ID,Approved_symbol,Status,Previous_symbols"
    load("hgnc.txt", header, "HGNC:7,MRE11,Approved,OLD1", "HGNC:8,OLD1,SymbolWithdrawn,")
    assert outcomes(graph, "OLD1") == ["P00001"]


def test_an_ending_after_a_colon_is_no_id(graph, load):
    load("mart.csv", "Gene_name,Protein_stable_ID", "MRE11,SPA.1:pep", "ALDOA,SPB.1:pep")
    assert outcomes(graph, "SPA.1:pep", "SPC.1:pep") == ["P00001", "unknown"]


def test_unfit_names_are_an_error_only_if_most_are(graph, caplog):
    index = graph.view().annotations().index()
    assert len(find_genes(index, ["MRE11", "ALDOA", "x"], skip_unknown=False).rows) == 2
    assert "1 of 3 names" in caplog.text
    with pytest.raises(kg.NotFoundError, match="Only 1 of 3"):
        find_genes(index, ["MRE11", "x", "y"], skip_unknown=False)


def test_symbols_of_another_species_are_noticed(load, caplog):
    row = "UniProtKB P000{0} PKM{0}  GO:0000001 PMID:1 IDA  P   protein taxon:9606 20190101 X"
    graph = load("human.gaf", "!gaf-version: 2.1", *map(row.format, range(10, 22)))
    index = graph.view().annotations().index()
    find_genes(index, ["Pkm10", *(f"PKM{n}" for n in range(11, 22))], skip_unknown=False)
    assert "letter case" not in caplog.text
    find_genes(index, [f"Pkm{n}" for n in range(10, 22)], skip_unknown=False)
    assert "as Pkm10 fits PKM10" in caplog.text


def test_a_file_needs_no_extension(graph, tmp_path):
    (tmp_path / "mygenes").write_text("MRE11A\nALDOA\n")
    assert list(kg.resolve_genes(graph, str(tmp_path / "mygenes")).symbol) == ["MRE11", "ALDOA"]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("wego.txt", ["g0", "g1 GO:0006281 GO:0005634"]),
        ("b.annot", ["g1 GO:0006281 repair", "g1 GO:0005634", "g1 EC:3.6.4.12"]),
        ("box.tsv", ["SeqName #GO GO_IDs", "g1 2 P:GO:0006281;C:GO:0005634"]),
        ("old.txt", ["Seq._Name #GOs GOs", "g1 2 P:GO:0006281;C:GO:0005634"]),
        ("o.annotations", ["## x", "#query seed_ortholog GOs", "g1 a GO:0006281,GO:0005634", "g2 a -"]),
        ("scan.tsv", [f"g1 {'f' * 32} 9 Pfam PF08423 x 1 9 1 T d - - GO:0006281(InterPro)|GO:0005634"]),
    ],
)  # fmt: skip
def test_other_tools_annotations(load, name, lines):
    rows = load(name, *lines).annotations()
    assert (set(rows.gene), sorted(rows.term)) == ({"g1"}, ["GO:0005634", "GO:0006281"])


def test_hpo_keeps_its_nots(load):
    header = "database_id disease_name qualifier hpo_id frequency"
    rows = "OMIM:1 a  HP:1 1/2", "OMIM:2 b NOT HP:1 ", "OMIM:3 c  HP:1 0/4"
    assert list(load("p.hpoa", header, *rows).annotations().negated) == [False, True, True]


def test_dates():
    assert set(gaf_dates(["25.01.2016", "25 Jan 2016", "Jan 25, 2016"]).values()) == {"20160125"}
    assert gaf_dates(["03/04/2016"]) == {}
    assert gaf_dates(["03/04/2016", "25/01/2016"])["03/04/2016"] == "20160403"
