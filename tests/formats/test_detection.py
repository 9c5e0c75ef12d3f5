import pytest

import kg
from kg.formats.registry import detect

PATTERN = """pattern_name: regulation
classes:
  regulation: GO:0065007
  process: GO:0008150
relations:
  regulates: RO:0002211
"""
NOTES = "".join(f"Step{n} reads{n} the samples\n" for n in range(20))
TRIPLE = "<http://example.org/a> <http://example.org/b> <http://example.org/c> .\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("pattern.yaml", PATTERN, "Cannot tell the format"),
        ("pattern.txt", PATTERN, "no row with a gene"),
        ("places.tsv", "gene\tchromosome\n" + "P00001\t1\n" * 200, "too few different"),
        ("counts.csv", "gene,count\nTP53,5\nBAX,7\n", "holds numbers"),
        ("notes.txt", NOTES + "See GO:0008150 too\n", "most of its rows are not a gene and"),
        ("notes.txt", NOTES + "See PMID:12 too\n", "most of its rows are not a protein and"),
        ("settings.json", '{"colour": "red"}', "none of jsonld, obographs"),
        ("terms.tsv", "format-version: 1.2\n[Term]\nid: GO:0008150\n", "is an OBO ontology"),
        ("a.nt", "@prefix a: <http://example.org/> .\n", "is Turtle, not N-Triples"),
    ],
    ids=range(9),
)
def test_a_file_is_never_loaded_as_the_nearest_format(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    graph = kg.KnowledgeGraph()
    with pytest.raises(kg.InputError, match=message):
        graph.load(tmp_path / name)
    assert graph.datasets().empty


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.ttl", TRIPLE + '<a:a> <a:b> """\n[Term]\n""" .\n', "turtle"),
        ("a.nt", TRIPLE, "ntriples"),
        ("a.owl", TRIPLE, "turtle"),
        ("a.sql", "/*\nformat-version: 2\n*/\nCREATE TABLE gene (id int);", "sql"),
        ("a.annot", "c1\tGO:0006281\tDNA repair protein\nc1\tEC:3.6.4.12\n", "table"),
        ("a.map", "c1 GO:0006281, GO:0005634\n", "table"),
        ("a.tsv", "gene\tclass\tpubmed\nc1\tGO:0006281\t12\n", "table"),
        ("a.csv", "OMIM:1,HP:0000002\n", "table"),
        ("a.txt", "sp|P38398|BRCA1_HUMAN Pfam:PF00533\n", "xrefs"),
        ("a.csv", '"P38398";"PMID:7545954"\n', "xrefs"),
        ("a.tsv", "Entry\tLength\tInterPro\nP38398\t1863\tIPR011364;\n", "xrefs"),
    ],
    ids=range(11),
)
def test_content_decides_only_where_the_extension_leaves_a_choice(tmp_path, name, content, format):
    (tmp_path / name).write_text(content)
    assert detect(tmp_path / name).name == format


def test_most_genes_of_a_table_may_have_no_term(tmp_path):
    rows = "".join(f"g{n}\tNA\n" for n in range(50))
    (tmp_path / "a.tsv").write_text(rows + "g\tGO:0006281\n")
    kg.convert(tmp_path / "a.tsv", tmp_path / "b.tsv")
    assert (tmp_path / "b.tsv").read_text() == "gene\tterm\ng\tGO:0006281\n"
