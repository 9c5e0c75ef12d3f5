"""Each file is made up, with the columns that its publisher documents."""

import gzip

import pytest

import kg
from kg.formats.registry import detect

INTERACTIONS = """
SELECT ?a ?b ?score WHERE {
  ?pair ol:interactor ?a, ?b . FILTER(STR(?a) < STR(?b)) OPTIONAL { ?pair ol:confidence ?score }
}"""
ORTHOLOGUES = """
SELECT DISTINCT ?a ?b WHERE {
  ?group ol:orthologue ?a, ?b . ?a ol:listedUnder ?x . ?b ol:listedUnder ?y
  FILTER(STR(?a) < STR(?b) && ?x != ?y)
}"""
BIOGRID = (
    "#BioGRID Interaction ID|Entrez Gene Interactor A|Entrez Gene Interactor B|"
    "Official Symbol Interactor A|Official Symbol Interactor B|Organism ID Interactor A|"
    "Organism ID Interactor B|Score\n1|672|580|BRCA1|BARD1|9606|9606|-4.2\n"
    "2|580|672|BARD1|BRCA1|9606|9606|-\n3|672|672|BRCA1|BRCA1|9606|9606|-\n"
).replace("|", "\t")


def mitab(first, second, negative="false"):
    cells = [first, second, "-", "-", "uniprotkb:BRCA1(gene name)|psi-mi:x(display_long)"]
    cells += [*"----", "taxid:9606(human)", "taxid:9606(human)", *"---", "intact-miscore:0.9"]
    return "\t".join([*cells, *"-" * 20, negative]) + "\n"


MITAB = (
    mitab("uniprotkb:P38398-2", "uniprotkb:Q99728")
    + mitab("uniprotkb:P38398", 'chebi:"CHEBI:15422"')
    + mitab("uniprotkb:P38398", "uniprotkb:P04637", "true")
)
MITAB_HEADER = (
    "#ID(s) interactor A\tID(s) interactor B" + "\tx" * 7 + "\tTaxid interactor A" + "\tx" * 4
    + "\tConfidence value(s)" + "\tx" * 20 + "\tNegative\n"
)  # fmt: skip
ACCESSIONS = "UniProtKB:P38398", "UniProtKB:Q99728"


def loaded(tmp_path, name, content, query, format=None):
    (path := tmp_path / name).write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    graph = kg.KnowledgeGraph(None)
    graph.load(path, format=format)
    table = graph.query(query).astype(object)
    return sorted(map(tuple, table.where(table.notna(), None).to_numpy()))


@pytest.mark.parametrize(
    ("name", "content", "pair"),
    [
        (
            "9606.protein.links.v12.0.txt.gz",
            gzip.compress(
                b"protein1 protein2 combined_score\n9606.ENSP1 9606.ENSP2 900\n"
                b"9606.ENSP2 9606.ENSP1 900\n9606.ENSP1 9606.ENSP3 399\n",
                mtime=0,
            ),
            ("ENSP1", "ENSP2", 0.9),
        ),
        (
            "string_interactions.csv",
            "\ufeff#node1,node2,node1_string_id,node2_string_id,homology,combined_score\r\n"
            "A,B,9606.ENSP1,9606.ENSP2,0,0.2\r\n",
            ("ENSP1", "ENSP2", 0.2),
        ),
        ("BIOGRID.tab3.txt", BIOGRID, ("NCBIGene:580", "NCBIGene:672", None)),
        ("BIOGRID.csv", BIOGRID.replace("\t", ";"), ("NCBIGene:580", "NCBIGene:672", None)),
        ("intact.txt", MITAB_HEADER + MITAB, (*ACCESSIONS, 0.9)),
        (
            "some-of-intact.csv",
            "Confidence value(s),ID(s) interactor B,#ID(s) interactor A\n"
            "intact-miscore:0.9,uniprotkb:Q99728,uniprotkb:P38398\n",
            (*ACCESSIONS, 0.9),
        ),
        (
            "biogrid-from-pandas.csv",
            ",Entrez Gene Interactor A,Entrez Gene Interactor B\n0,672.0,580.0\n",
            ("NCBIGene:580", "NCBIGene:672", None),
        ),
        ("symbols.csv", "protein1,protein2,combined_score\nnan,iav,1\n", ("iav", "nan", 1)),
        ("psicquic.tsv", MITAB, (*ACCESSIONS, 0.9)),
        ("network.sif", "BRCA1 pp BARD1\n", ("BARD1", "BRCA1", None)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_published_interactions_need_no_option(tmp_path, name, content, pair):
    assert loaded(tmp_path, name, content, INTERACTIONS) == [pair]


@pytest.mark.parametrize(
    "content",
    [
        "BRCA1\tBARD1\t0.5\nBARD1\tBRCA1\t0.25\n",
        "BRCA1 BARD1 0.5\n",
        "Our screen\r\n\r\nBait;Prey;Score\r\nBRCA1;BARD1;0,5\r\n",
        "weight,gene1,gene2\n0.5,BRCA1,BARD1\n",
        '"","from","to","score"\n"1","BRCA1","BARD1",0.5\n',
        "BRCA1\tBARD1\t0.5\n".encode("utf-16"),
    ],
)
def test_two_genes_and_a_score_as_people_save_them(tmp_path, content):
    found = loaded(tmp_path, "pairs.csv", content, INTERACTIONS, "interactions")
    assert found == [("BARD1", "BRCA1", 0.5)]


def test_a_score_is_no_gene(tmp_path):
    with pytest.raises(kg.InputError, match="not two genes and a score"):
        loaded(tmp_path, "genes.tsv", "BRCA1\t0.5\nBARD1\t0.9\n", INTERACTIONS, "interactions")


@pytest.mark.parametrize("format", ["interactions", "orthologues"])
def test_a_list_of_genes_is_refused(tmp_path, format):
    with pytest.raises(kg.InputError, match=r"has no (interaction|orthologues)"):
        loaded(tmp_path, "genes.tsv", "BRCA1\nBARD1\n", INTERACTIONS, format)


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        (
            "#####\n# Orthology\n#####\nGene1ID|Gene1Symbol|Gene1SpeciesTaxonID|Gene1SpeciesName|"
            "Gene2ID|Gene2Symbol|Gene2SpeciesTaxonID\n"
            "HGNC:11998|TP53|NCBITaxon:9606|Homo sapiens|MGI:98834|Trp53|NCBITaxon:10090\n",
            [("HGNC:11998", "MGI:98834")],
        ),
        (
            "gene_stable_id|protein_stable_id|species|homology_type|homology_gene_stable_id|"
            "homology_protein_stable_id|homology_species\n"
            "ENSG1|ENSP1|homo_sapiens|ortholog_one2one|ENSMUSG1|ENSMUSP1|mus_musculus\n"
            "ENSG1|ENSP1|homo_sapiens|between_species_paralog|ENSMUSG2|ENSMUSP2|mus_musculus\n",
            [("ENSG1", "ENSMUSG1")],
        ),
        (
            "Gene stable ID|Gene name|Mouse gene stable ID|Mouse gene name\n"
            "ENSG1|TP53|ENSMUSG1|Trp53\nENSG2|X||\n",
            [("ENSG1", "ENSMUSG1")],
        ),
        ("Gene name|Mouse gene name\nTP53|Trp53\n", [("TP53", "Trp53")]),
        ("Orthogroup|Human|Mouse\nOG0|A, B|c\nOG1|D|\n", [("A", "c"), ("B", "c")]),
        ("Orthogroup|Species|Human|Orthologs\nOG0|Mouse|A|c\n", [("A", "c")]),
        ("HOG|OG|Gene Tree Parent Clade|Human|Mouse\nN0.HOG0|OG0|n0|A|c\n", [("A", "c")]),
    ],
    ids=["alliance", "compara", "biomart", "names", "orthogroups", "orthologues", "hogs"],
)
def test_published_orthologues_need_no_option(tmp_path, content, pairs):
    assert loaded(tmp_path, "table.tsv", content.replace("|", "\t"), ORTHOLOGUES) == pairs


@pytest.mark.parametrize("header", ["", "human,mouse\n", "Orthologues\nhuman_symbol,rat_symbol\n"])
def test_two_columns_of_orthologues(tmp_path, header):
    found = loaded(tmp_path, "o.csv", f"{header}TP53,Trp53\nA,NA\n", ORTHOLOGUES, "orthologs")
    assert found == [("TP53", "Trp53")]


@pytest.mark.parametrize("other", ["NCBI gene ID", "HGNC symbol", "Source of gene name"])
def test_biomarts_id_tables_are_no_orthologues(tmp_path, other):
    (path := tmp_path / "mart.txt").write_text(f"Gene stable ID\tGene name\t{other}\nENSG1\tA\t1\n")
    assert detect(path).name == "ids"
