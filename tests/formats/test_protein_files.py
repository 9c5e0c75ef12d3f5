import pytest

import kg
from kg.errors import InputError
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.formats.sequences.files import read_proteins
from kg.formats.sequences.protein import Protein
from kg.formats.sequences.xrefs import read_links

FASTA = """\
>sp|P12345|ABC_HUMAN Big kinase 2 OS=Homo sapiens OX=9606 GN=ABC PE=1 SV=2
MKVLAW
QRST
>NP_1.1 small ligase [Mus musculus]
MEEP
"""
FLAT = """\
ID   ABC_HUMAN               Reviewed;          10 AA.
AC   P12345; Q00001;
DE   RecName: Full=Big kinase 2 {ECO:0000305};
DE            EC=2.7.11.- {ECO:0000269};
DE   AltName: Full=Another name;
GN   Name=ABC {ECO:0000312}; Synonyms=DEF;
OS   Homo sapiens (Human).
OX   NCBI_TaxID=9606;
RN   [1]
RX   PubMed=11; DOI=10.1/x;
DR   GO; GO:0005634; C:nucleus; IDA:Test.
DR   Pfam; PF00069; Pkinase; 1.
DR   SUPFAM; SSF56112; Kinase; 1.
KW   ATP-binding {ECO:0000256|ARBA:1,
KW   ECO:0000256|RuleBase:2}; Cell membrane.
SQ   SEQUENCE   10 AA;  1000 MW;  0000000000000000 CRC64;
     MKVLAWQRST
//
"""
PUBMED = """\
<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID Version="1">11</PMID>
<Article><ArticleTitle>On <i>ABC</i> kinase.</ArticleTitle>
<Abstract><AbstractText Label="A">It binds.</AbstractText><AbstractText>It acts.</AbstractText>
</Abstract></Article>
<MeshHeadingList><MeshHeading><DescriptorName>Kinases</DescriptorName>
<QualifierName>genetics</QualifierName></MeshHeading></MeshHeadingList>
</MedlineCitation></PubmedArticle></PubmedArticleSet>
"""
MEDLINE = """\
PMID- 11
TI  - On ABC kinase.
AB  - It binds.
      It acts.
MH  - *Kinases/genetics
"""


@pytest.fixture
def write(tmp_path):
    def written(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return written


def proteins(path, report=None):
    return list(read_proteins(path, detect(path).name, report or Report()))


def links(path):
    return read_links(path, detect(path).name, Report())


def test_definition_lines_are_taken_apart(write):
    first, second = proteins(write("x.fasta", FASTA))
    assert first[:6] == (
        "UniProtKB:P12345",
        "MKVLAWQRST",
        "Big kinase 2",
        "ABC",
        "NCBITaxon:9606",
        "Homo sapiens",
    )
    assert second == Protein("NP_1.1", "MEEP", "small ligase", "", "", "Mus musculus", "NP_1.1")


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (
            "[gene=hypA] [protein=[NiFe] chaperone] [location=1..9]",
            ("[NiFe] chaperone", "hypA", ""),
        ),
        ("Abc [organism=Mus musculus] [GeneID=1]", ("Abc", "", "Mus musculus")),
        (
            "pep scaffold:A:1:9 gene:G1 transcript:T1 gene_symbol:ABC description:big kinase "
            "[Source:HGNC Symbol;Acc:HGNC:1]",
            ("big kinase", "ABC", ""),
        ),
        ("pep scaffold:A:1:9 gene:G1 transcript:T1 gene_biotype:protein_coding", ("", "", "")),
        ("# 2 # 301 # 1 # ID=1_1;partial=10;start_type=Edge", ("", "", "")),
        ("GENE.1~~1.p1 ORF type:complete len:300 (+),score=9.1", ("", "", "")),
        ("peptidase [Mn]", ("peptidase [Mn]", "", "")),
    ],
)
def test_coordinates_and_tags_are_not_taken_for_a_name(write, definition, expected):
    [protein] = proteins(write("x.fasta", f">x {definition}\nMKV\n"))
    assert (protein.description, protein.symbol, protein.organism) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r", " \n\n"])
def test_fasta_as_editors_save_it(write, encoding, newline):
    saved = write("saved.fasta", FASTA.replace("\n", newline), encoding)
    assert proteins(saved) == proteins(write("x.fasta", FASTA))


def test_cleaning_is_counted(write):
    report = Report()
    found = proteins(write("x.fa", ">a\n1 mk.v-U*\n>b\nMK*V\n>empty\n>b\nMK*V\n"), report)
    assert [protein.sequence for protein in found] == ["MKVU", "MKXV"]
    assert len(report.problems) == 7


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.fasta", ">a\nMK\n>a\nML\n", "two different sequences named a"),
        ("x.fasta", ">a\n" + "ACGT" * 20, "DNA"),
        ("x.fasta", ">a\nMK\n>b\nM?K\n", "line 3: b has '\\?'"),
        ("x.fasta", "MKV\n", "line 1"),
        ("x.fasta", ">\nMK\n", "no name"),
        ("x.fasta", ">a\n", "no sequence"),
        ("x.dat", FLAT + FLAT[:100], "cut off"),
        ("x.dat", FLAT.replace("AC   ", "?? "), "line 18"),
        ("x.xml", PUBMED[:-30], "cut off"),
    ],
)
def test_bad_files_are_refused(write, name, text, message):
    with pytest.raises(InputError, match=message):
        kg.KnowledgeGraph().load(write(name, text))


def test_a_flat_file_gives_links_but_not_its_go_terms(write):
    [protein] = proteins(write("x.dat", FLAT))
    assert protein[:6] == proteins(write("x.fasta", FASTA))[0][:6]
    assert protein.papers == ("PMID:11",)
    assert protein.xrefs == (
        "EC:2.7.11", "Pfam:PF00069", "SUPERFAMILY:SSF56112", "UniProtKB-KW:ATP-binding",
        "UniProtKB-KW:Cell membrane",
    )  # fmt: skip


def test_a_domain_without_an_accession_is_no_link(write):
    [protein] = proteins(write("x.dat", FLAT.replace("Pfam; PF00069; Pkinase; 1.", "Pfam")))
    assert protein.xrefs[:2] == ("EC:2.7.11", "SUPERFAMILY:SSF56112")


def test_sequences_come_back_from_the_graph(write, tmp_path):
    graph = kg.KnowledgeGraph()
    graph.load(write("x.fasta", FASTA))
    graph.export("x", tmp_path / "back.fasta")
    assert proteins(tmp_path / "back.fasta") == proteins(tmp_path / "x.fasta")
    assert set(graph.query("proteins").protein) == {"UniProtKB:P12345", "NP_1.1"}


@pytest.mark.parametrize(("name", "text"), [("x.xml", PUBMED), ("x.txt", MEDLINE)])
def test_pubmed_and_medline_say_the_same(write, name, text):
    graph = kg.KnowledgeGraph()
    graph.load(write(name, text))
    assert graph.query("papers").values.tolist() == [
        ["PMID:11", "On ABC kinase.", "It binds. It acts.", "Kinases"]
    ]


def test_interproscan_gives_signatures_entries_and_terms(write):
    cells = [
        "sp|P12345|A",
        "a" * 32,
        "10",
        "ProSiteProfiles",
        "PS50011",
        "x",
        "1",
        "9",
        "1e-9",
        "T",
        "d",
    ]
    more = ["IPR000719", "Kinase", "GO:0004672(InterPro)|GO:0005524", "-"]
    text = "\t".join(cells) + "\n" + "\t".join(cells + more) + "\n"
    assert links(write("x.tsv", text)) == [
        ("UniProtKB:P12345", link)
        for link in ("PROSITE:PS50011", "InterPro:IPR000719", "GO:0004672", "GO:0005524")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "accession\txref\nP12345\tPfam:PF00069\nP12345\tEC:2.7.11.1\nP12345\tPMID:11\n",
        "P12345 PF00069.12\nP12345 2.7.11.1\nP12345 pubmed:11\n",
        "My export\r\n\r\nEntry,Pfam,EC number,PubMed ID\r\nP12345,PF00069;,2.7.11.1,11\r\n",
    ],
)
def test_cross_reference_tables_in_three_layouts(write, text):
    graph = kg.KnowledgeGraph()
    graph.load(write("x.csv", text))
    found = graph.query("protein_links")
    assert set(found.protein) == {"UniProtKB:P12345"}
    assert set(found.link) == {"Pfam:PF00069", "EC:2.7.11.1", "PMID:11"}


@pytest.mark.parametrize("written", ["7,545,954", "7.545.954", "7\xa0545\xa0954", "7545954.0"])
def test_a_pmid_written_as_a_number_is_one_paper(write, written):
    found = links(write("x.tsv", f"protein\tpmid\na\t{written}\nb\t11,12\n"))
    assert found == [("a", "PMID:7545954"), ("b", "PMID:11"), ("b", "PMID:12")]


def test_interproscan_from_a_spreadsheet(write):
    row = f'a;{"0" * 32};10.0;Pfam;PF00001;"x; y";1;9;1,5E-09;T;d;IPR000719;z;-;-\n'
    report = Report()
    found = read_links(write("x.csv", row + row + "b;cut\n"), "interproscan", report)
    assert found == [("a", "Pfam:PF00001"), ("a", "InterPro:IPR000719")]
    assert "line 3: b cut" in report.warnings()[0]


def test_external2go_keeps_names_and_date_and_reports_odd_lines(write, caplog):
    text = (
        "!version date: 2016/06/04 13:29\nEC:1.1.-.- > GO:a > b ; GO:0016614\nodd\n"
        "UniProtKB-KW:KW-0067 ATP-binding > GO:ATP binding ; GO:0005524\n"
    )
    graph = kg.KnowledgeGraph()
    graph.load(write("keywords2go", text))
    assert sorted(graph.query("translations").fillna("").values.tolist()) == [
        ["EC:1.1", "", "GO:0016614"],
        ["UniProtKB-KW:KW-0067", "ATP-binding", "GO:0005524"],
    ]
    assert graph.view().dataset("keywords2go").version == "2016-06-04"
    assert "line 3: odd" in caplog.text


def test_real_flat_files_of_two_eras(data):
    old, new = (
        proteins(data / "go/text" / name)
        for name in ("swissprot_2012_100_entries.dat.gz", "uniprot_2025_entries.dat.gz")
    )
    assert (len(old), len(new)) == (100, 66)
    assert all(p.taxon and p.description and "{" not in str(p) for p in old + new)
