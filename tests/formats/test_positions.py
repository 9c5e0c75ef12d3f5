import pytest

from kg.errors import InputError
from kg.formats.tables.positions import read_positions

SPELLINGS = {
    "a.bed": "\ufefftrack name=genes\r\n# note\r\n\r\nchr7\t999\t2000\tABC\t0\t+\r\n",
    "b.bed": "chrom start end name\n7 999 2000 ABC\n",
    "numbers.tsv": "gene\tchr\tstart\tend\nABC\t7\t1e+03\t2000.0\n",
    "ensembl.gff3": (
        "##gff-version 3\n7\t.\tchromosome\t1\t9000\t.\t.\t.\tID=chromosome:7\n"
        "7\t.\tgene\t1000\t2000\t.\t+\t.\tID=gene:E1;Name=A%42C\n"
        "7\t.\tmRNA\t1100\t1900\t.\t+\t.\tID=t1;Parent=gene:E1\n##FASTA\n>7\nACGT\n"
    ),
    "refseq.gff": (
        "NC_7.1\t.\tregion\t1\t9000\t.\t+\t.\tID=r;Name=7;chromosome=7;genome=chromosome\n"
        "NC_7.1\t.\tgene\t1000\t2000\t.\t+\t.\tID=gene-ABC;Dbxref=GeneID:5,HGNC:HGNC:6;gene=ABC\n"
    ),
    "exons.gtf": 'chr7\t.\texon\t1000\t2000\t.\t+\t.\tgene_id "E1"; gene_name "ABC"; level 2;\n',
    "sheet.csv": "Our genes\nChromosome;Start;End;Symbol\nChr 7;1,000;2,000;ABC\nNA;;;LOST\n",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_format_gives_the_same_locus(tmp_path, name):
    (tmp_path / name).write_text(SPELLINGS[name])
    [locus] = read_positions(tmp_path / name)
    assert "ABC" in locus.names
    assert locus[1:] == ("7", 1000, 2000)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.bed", "chr1\t1\t2\tA\nchr1\t5\t9\n", "line 2: BED needs"),
        ("a.bed", "chr1\t1.5E+03\t2000\tA\n", "line 1: '1.5E.03' is not a whole-number"),
        ("a.bed", "chr1\t9\t5\tA\n", "line 1: the end, 5, is before the start"),
        ("a.bed", "# nothing\n", "places no gene"),
        ("a.gff", "chr1\t1\t2\tA\n", "line 1: GFF has 9 columns"),
        ("a.tsv", "gene\tband\nA\t1p\n", "no column chromosome"),
    ],
)
def test_faults_are_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_positions(tmp_path / name)


def test_a_position_that_r_left_missing_is_unknown(tmp_path):
    (path := tmp_path / "a.csv").write_text("gene,chromosome,start,end\nA,1,NA,NA\nB,2,5,NA\n")
    assert [locus[1:] for locus in read_positions(path)] == [("1", 0, 0), ("2", 5, 5)]
