from itertools import combinations

import pytest
from scipy import stats

import kg
from kg import chromosomes, enrich, slim
from tests.similarity import toy
from tests.similarity.toy import LIPID, METABOLISM, STEROL, SUGAR, TRANSPORT, gene


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return toy.load(tmp_path_factory.mktemp("toy"))


def test_a_slim_counts_genes_at_or_below_its_terms(graph):
    table = slim(graph)
    assert table[["term", "genes", "symbols"]].values.tolist() == [
        [METABOLISM, 24, 24],
        [TRANSPORT, 19, 19],
        [toy.CATALYSIS, 3, 2],
    ]
    assert table.share.tolist() == [24 / 38, 19 / 38, 1]
    assert slim(graph, depth=2, min_genes=15).term.tolist() == [METABOLISM, TRANSPORT, toy.ION]


def test_genes_map_to_their_most_specific_slim_terms(graph, tmp_path):
    path = tmp_path / "slim.gaf"
    table = slim(graph, "toy_slim", genes=["G2", "G20", "G21", "G38"], by_gene=True, gaf=path)
    expected = [(2, LIPID), (20, METABOLISM), (21, LIPID), (21, TRANSPORT), (38, TRANSPORT)]
    assert list(zip(table.gene, table.term, strict=True)) == [(gene(n), t) for n, t in expected]
    rows = [line.split("\t") for line in path.read_text().splitlines() if line[0] != "!"]
    assert [(int(row[1][1:]), row[4]) for row in rows] == expected


def test_a_slims_gaf_infers_no_bare_binding(sample_graph, tmp_path):
    slim(sample_graph, ["GO:0005488", "GO:0003824"], gaf=(path := tmp_path / "slim.gaf"))
    rows = [line.split("\t") for line in path.read_text().splitlines() if line[0] != "!"]
    pairs = {(row[4], row[6]) for row in rows}
    assert {("GO:0005488", "IDA"), ("GO:0003824", "IEA")} <= pairs
    assert not {("GO:0005488", "IEA"), ("GO:0005488", "IBA")} & pairs


def test_a_few_genes_get_the_same_gaf_rows_as_among_all(graph, tmp_path):
    slim(graph, "toy_slim", gaf=tmp_path / "all.gaf")
    slim(graph, "toy_slim", genes=["G1", "G9", "G21"], gaf=tmp_path / "few.gaf")
    every, few = ((tmp_path / name).read_text().splitlines() for name in ("all.gaf", "few.gaf"))
    assert few == [row for row in every if row[0] == "!" or row.split()[2] in ("G1", "G9", "G21")]


def test_of_a_half_answered_sheet_only_the_yeses_are_the_slim(graph, tmp_path):
    (path := tmp_path / "sheet.csv").write_text(
        f"term,answer\n{LIPID},Y\n{SUGAR},n\n{TRANSPORT},\n{STEROL},0\n"
    )
    assert slim(graph, path).term.tolist() == [LIPID]


def test_a_slim_may_be_terms_a_list_a_file_or_a_dataset(tmp_path):
    graph = toy.load(tmp_path)
    plain = {
        toy.MERGED: ["name: a", f"is_a: {METABOLISM}"],
        SUGAR: ["name: b"],
        "GO:7": ["name: c"],
    }
    marked = {
        METABOLISM: ["name: context"],
        **{term: ["name: a", f"is_a: {METABOLISM}", "subset: mine"] for term in (LIPID, SUGAR)},
    }
    (tmp_path / "plain.obo").write_text(toy.obo(plain, "ontology: plain"))
    (tmp_path / "marked.obo").write_text(toy.obo(marked, "ontology: marked"))
    (tmp_path / "list.csv").write_text(f"Label,GO ID\na,{LIPID}\nb,{toy.OBSOLETE}\n")
    kg.convert(tmp_path / "marked.obo", tmp_path / "marked.owl")
    files = [tmp_path / name for name in ("plain.obo", "marked.obo", "marked.owl", "list.csv")]
    for given in [[LIPID, SUGAR], f"{LIPID},{SUGAR}", *files]:
        assert slim(graph, given).term.tolist() == [LIPID, SUGAR]
    with pytest.raises(kg.NotFoundError, match="Its subsets are: toy_slim"):
        slim(graph, "goslim_typo")
    with pytest.raises(kg.InputError, match="The slim has no term"):
        slim(graph, "toy_slim", aspect="MF")
    graph.load(tmp_path / "marked.obo", name="few")
    assert slim(graph, "few").term.tolist() == [LIPID, SUGAR]


def bed(path, *chromosomes):
    lines = [
        f"chr{name}\t{place * 100}\t{place * 100 + 50}\tG{number}\n"
        for name, numbers in chromosomes
        for place, number in enumerate(numbers)
    ]
    path.write_text("".join(sorted(lines, key=lambda line: line[::-1])))
    return path


def test_chi_square_compares_a_term_with_the_genes_of_its_aspect(graph, tmp_path, caplog):
    layout = ("10", range(1, 10)), ("2", range(10, 30)), ("X", range(30, 39)), ("Y", [38, 99])
    table = chromosomes(graph, bed(tmp_path / "a.bed", *layout), min_genes=8).set_index("term")
    peer = stats.chisquare([0, 8, 0], [8 * 20 / 38, 8 * 9 / 38, 8 * 9 / 38])
    assert table.loc[STEROL, ["chi2", "p"]].tolist() == pytest.approx(list(peer))
    assert table.loc[STEROL, ["chromosome", "observed"]].tolist() == ["10", 8]
    assert table.columns[-3:].tolist() == ["chr2", "chr10", "chrX"]
    assert table.loc[toy.PROCESS, ["p", "chromosome"]].tolist() == [pytest.approx(1), ""]
    assert "on several chromosomes" in caplog.text
    assert "G99" in caplog.text
    with pytest.raises(kg.InputError, match="the most is 38"):
        chromosomes(graph, tmp_path / "a.bed")


def test_runs_stop_at_gaps_and_at_the_end_of_a_chromosome(graph, tmp_path):
    layout = ("1", [25, 4, 2, 3, 26, 5, 11, 27, 28, 6, 7]), ("2", [8, 29, 12, 30])
    path = bed(tmp_path / "a.bed", *layout)
    [run] = chromosomes(graph, path, runs=True, alpha=1, slim=[STEROL, LIPID]).itertuples()
    assert (run.term, run.chromosome, run.start, run.end) == (STEROL, "1", 101, 350)
    assert (run.length, run.genes) == (3, "G4,G2,G3")
    loose = chromosomes(graph, path, runs=True, gap=1, alpha=1, slim=[STEROL])
    assert loose.genes.tolist() == ["G4,G2,G3,G5"]
    assert chromosomes(graph, path, runs=True, slim=[STEROL]).empty


def test_the_p_of_a_run_bounds_its_chance_under_shuffling(graph, tmp_path):
    path = bed(tmp_path / "a.bed", ("1", [*range(2, 6), *range(25, 33)]))
    placements = list(combinations(range(12), 4))
    exact = sum(places[-1] - places[0] == 3 for places in placements) / len(placements)
    assert chromosomes(graph, path, runs=True, slim=[STEROL]).p.item() == pytest.approx(exact)


def test_runs_need_positions(graph, tmp_path):
    (tmp_path / "a.tsv").write_text("gene\tchromosome\nG1\t1\n")
    with pytest.raises(kg.InputError, match="none for G1"):
        chromosomes(graph, tmp_path / "a.tsv", runs=True)


def test_a_topic_is_the_same_slim_as_its_export(tmp_path):
    graph = toy.load(tmp_path)
    topic = kg.Topic.create(graph, "fats")
    topic.label(yes=[LIPID], no=[SUGAR])
    assert {LIPID, STEROL} <= set(slim(graph, "fats").term)
    for file, which in ("fats.obo", "yes"), ("fats.tsv", "all"):
        topic.export(tmp_path / file, which)
        assert slim(graph, "fats").equals(slim(graph, tmp_path / file))
    assert slim(graph, "fats").equals(slim(graph, topic.terms("all")))
    (tmp_path / "x.obo").write_text("format-version: 1.2\n\n[Term]\nid: X:1\nname: x\n")
    graph.load(tmp_path / "x.obo")
    assert enrich(graph, topic.genes(), slim="fats").term[0] == STEROL
    assert slim(graph, "toy_slim").attrs["ontology"].startswith("go ")
    (newer := tmp_path / "go.obo").write_text(newer.read_text() + "\n[Term]\nid: GO:9999999\n")
    graph.load(newer, name="go")
    with pytest.raises(kg.ConflictError, match="kg curate migrate fats"):
        slim(graph, "fats")
