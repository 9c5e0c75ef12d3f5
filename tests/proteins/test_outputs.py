import pytest
import rdflib

import kg
from kg.errors import ShapeError


@pytest.fixture
def annotate(world, own_graph, run_kg):
    return lambda *more: run_kg("annotate", world.queries, "--search", "pyhmmer", *more)


def test_the_table_goes_to_a_pipe(annotate):
    outcome = annotate("--reference", "ref", "--limit", "1")
    assert [row["aspect"] for row in outcome.rows] == ["BP", "CC", "MF"] * 8
    assert "for 8 of 8 proteins" in outcome.err


def test_gaf_is_iea_with_its_sources_and_goatools_reads_it(annotate, tmp_path):
    from goatools.anno.gaf_reader import GafReader

    assert annotate("-o", "out.gaf", "--taxon", "10090").code == 0
    text = (tmp_path / "out.gaf").read_text()
    assert text.startswith("!gaf-version: 2.2") and "!ontology: go 2020-01-01" in text
    rows = GafReader(str(tmp_path / "out.gaf")).associations
    assert {(row.Evidence_Code, *row.Taxon) for row in rows} == {("IEA", 10090)}
    assert all(row.With_From for row in rows)
    [kinase] = [row for row in rows if (row.DB_ID, row.GO_ID) == ("q0", "GO:0001000")]
    assert kinase.Qualifier == {"enables"}
    assert kinase.With_From.pop().startswith("UniProtKB:P100")


def test_the_gaf_keeps_ids_whole_and_feeds_predict(world, own_graph, run_kg, write, tmp_path):
    names = ["TRINITY_DN1::g.1", "chr1:10-400", "g1.t1", "TAIR:locus:1", "sp|Q12345|A_HUMAN"]
    records = (f">{name}\n{world.relatives[0]}\n" for name in names)
    run_kg("annotate", write("x.fa", "".join(records)), "--search", "pyhmmer", "-o", "x.gaf")
    rows = [line.split("\t") for line in (tmp_path / "x.gaf").read_text().splitlines()]
    assert {(row[0], row[1]) for row in rows if len(row) > 1} == {
        *(("local", name) for name in names[:3]),
        ("TAIR", "locus:1"),
        ("UniProtKB", "Q12345"),
    }
    run_kg("load", "x.gaf")
    assert "of 3 genes" in run_kg("predict", *names[:3], "--annotations", "x").err


def test_results_outlive_a_failed_save(annotate, monkeypatch, tmp_path):
    def refuse(*arguments, **options):
        raise kg.InputError("The disk is full.")

    monkeypatch.setattr(kg.KnowledgeGraph, "save", refuse)
    assert annotate("--save", "calls", "-o", "out.gaf").code == 1
    assert "GO:0001000" in (tmp_path / "out.gaf").read_text()


def test_cafa_format_has_every_term_between_its_frame(annotate, tmp_path):
    assert annotate("-o", "out.txt", "--format", "cafa").code == 0
    lines = (tmp_path / "out.txt").read_text().splitlines()
    assert [line.split()[0] for line in (*lines[:3], lines[-1])] == [
        "AUTHOR",
        "MODEL",
        "KEYWORDS",
        "END",
    ]
    rows = [line.split("\t") for line in lines[3:-1]]
    assert all(len(score) == 4 and 0 < float(score) <= 1 for _, _, score in rows)
    assert ["q0", "GO:0003824"] in [row[:2] for row in rows]


def test_a_cafa_file_is_scored_as_it_is(annotate, run_kg, write):
    annotate("-o", "out.cafa")
    run_kg("load", write("truth.tsv", "q0\tGO:0001000\nq1\tGO:0001001\n"))
    outcome = run_kg("evaluate", "cafa", "out.cafa", "--truth", "truth")
    assert [row["fmax"] for row in outcome.rows] == ["1"]
    assert "skipped" not in outcome.err


def test_owl_is_written_without_changing_the_store(annotate, own_graph, tmp_path):
    before = set(own_graph.view().datasets)
    assert annotate("-o", "out.owl").code == 0
    graph = rdflib.Graph().parse(tmp_path / "out.owl", format="xml")
    assert len(set(graph.subjects(rdflib.RDF.type, rdflib.OWL.Axiom))) == len(annotate().rows)
    assert set(own_graph.view().datasets) == before


def test_owl_that_breaks_a_shape_is_not_written(world, own_graph, tmp_path):
    calls = kg.annotate(own_graph, world.queries, search="pyhmmer")
    calls.table.loc[0, "score"] = 7.0
    with pytest.raises(ShapeError):
        calls.write(tmp_path / "out.owl")
    assert not (tmp_path / "out.owl").exists()


@pytest.mark.parametrize("method", ["default", "go-engine"])
def test_saving_keeps_the_hits_behind_the_calls(annotate, run_kg, own_graph, method):
    calls = annotate("--save", "calls", "--method", method).rows
    hits = run_kg("query", "prediction_hits", "--graph", "calls").rows
    sources = {(row["protein"], row["term"]): row["with_from"].split("|")[0] for row in calls}
    assert len(hits) >= 24
    assert all(sources[hit["protein"], hit["term"]] == hit["homolog"] for hit in hits)
    assert all(float(hit["evalue"]) <= 0.01 for hit in hits)
    assert own_graph.view().dataset("calls").settings["search"].startswith("pyhmmer")


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["-o", "out.docx"], 1, "cannot be written as"),
        (["-o", "out.gaf", "--format", "table"], 1, "cannot be written as"),
        (["--limit", "0"], 1, "at least one term"),
        (["-o", "nowhere/out.tsv"], 1, "no folder"),
        (["--format", "gaf"], 2, "-o"),
        (["--save", "go"], 1, "--replace"),
        (["--reference", "go"], 1, "not sequences"),
        (["--taxon", "jabberwock"], 1, "NCBI taxon"),
        (["--search", "fasta36"], 1, "no search fasta36"),
    ],
)
def test_mistakes_get_one_message(annotate, options, code, message):
    outcome = annotate(*options)
    assert (outcome.code, outcome.out) == (code, "")
    assert message in outcome.err
