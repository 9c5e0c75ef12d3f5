import logging
from math import log

import numpy as np
import pandas as pd
import pytest

import kg
from kg.learning import blocks
from kg.similarity import api
from kg.similarity.comparer import Settings
from tests.similarity import toy
from tests.similarity.toy import ION, LIPID, LIPID_TRANSPORT, STEROL, SUGAR, gene


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return toy.load(tmp_path_factory.mktemp("toy"))


def score(graph, first, second, **settings):
    return api.term_similarity(graph, pairs=[(first, second)], **settings).similarity.item()


def test_content_ignores_not_nd_and_duplicates_and_stays_in_the_aspect(graph):
    table = api.information_content(graph).set_index("term")
    assert table.genes[[toy.PROCESS, toy.METABOLISM, STEROL, SUGAR]].tolist() == [38, 24, 8, 10]
    assert table.ic[STEROL] == pytest.approx(log(38 / 8))
    assert table.ic[toy.CATALYSIS] == 0
    assert np.isnan(table.ic[toy.UNUSED])
    by_terms = api.information_content(graph, LIPID, ic="descendants")
    assert by_terms[["terms", "ic"]].values.tolist() == [[3, pytest.approx(log(9 / 3))]]


def test_part_of_drives_the_counts_and_the_common_ancestors(graph):
    expected = 2 * log(38 / 14) / (log(38 / 8) + log(38 / 4))
    assert score(graph, STEROL, LIPID_TRANSPORT) == pytest.approx(expected, abs=1e-6)
    assert score(graph, STEROL, LIPID_TRANSPORT, relations="is_a") == 0
    resnik = score(graph, STEROL, LIPID, relations="is_a", measure="resnik")
    assert resnik == pytest.approx(log(38 / 10), abs=1e-6)


def test_an_evidence_filter_applies_to_content_and_genes_alike(graph):
    resnik = score(graph, STEROL, LIPID, measure="resnik", evidence="no-IEA")
    assert resnik == pytest.approx(log(34 / 10), abs=1e-6)
    assert api.gene_similarity(graph, ["G21", "G22"]).iloc[0, 1] == 1
    assert api.gene_similarity(graph, ["G21", "G22"], evidence="no-IEA").iloc[0, 1] == 0


def test_merged_and_obsolete_ids_are_their_primary_terms(graph):
    table = api.term_similarity(graph, pairs=[(toy.MERGED, LIPID), (toy.OBSOLETE, "go_0000013")])
    assert table.values.tolist() == [[LIPID, LIPID, 1], [SUGAR, SUGAR, 1]]


def test_what_is_undefined_scores_0_with_others_and_1_with_itself(graph, caplog):
    terms = api.term_similarity(graph, [toy.PROCESS, toy.UNUSED, ION, toy.CATALYSIS])
    assert (terms.to_numpy() == np.eye(4)).all()
    genes = api.gene_similarity(graph, ["G1", "P00039", "P00040"], aspect="biological_process")
    assert (genes.to_numpy() == np.eye(3)).all()
    assert f"no information content ({toy.UNUSED})" in caplog.text
    assert "without a term in BP score 0" in caplog.text


def test_a_gene_matrix_keeps_the_order_given_and_names_its_sources(graph):
    table = api.gene_similarity(graph, ["G11", "p00001", gene(1)], aspect="BP")
    assert table.index.tolist() == table.columns.tolist() == [gene(11), gene(1)]
    assert table.iloc[0, 1] == pytest.approx(2 * score(graph, SUGAR, STEROL) / 3, abs=1e-6)
    assert "2020-01-01" in table.attrs["ontology"]
    assert table.attrs["combine"] == "bma"


@pytest.mark.parametrize("combine", ["bma", "simgic", "reciprocal"])
def test_pairs_and_neighbours_agree_with_the_matrix(graph, combine):
    matrix = api.gene_similarity(graph, combine=combine)
    listed = pd.DataFrame([("G21", "G2"), ("G1", "G30"), ("G21", "G2"), ("P00039", "P00039")])
    for first, second, value in api.gene_similarity(graph, pairs=listed, combine=combine).values:
        assert value == pytest.approx(matrix.loc[first, second], abs=1e-6)
    neighbours = api.similar_genes(graph, "G9", top=3, combine=combine)
    others = matrix[gene(9)].drop(gene(9)).sort_values(ascending=False, kind="stable")
    assert neighbours.neighbour.tolist() == others.index[:3].tolist()
    assert neighbours["rank"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("combine", ["bma", "simgic", "reciprocal"])
def test_scattered_pairs_are_scored_without_their_matrix(graph, combine, monkeypatch):
    matrix = api.gene_similarity(graph, combine=combine)
    pairs = [*zip(matrix.index[::-1], np.roll(matrix.index, 7), strict=True), (gene(39), gene(39))]
    cells, block_scores = [], blocks._block_scores

    def counting(comparison, block):
        cells.append((scores := block_scores(comparison, block)).size)
        return scores

    for name, value in ("_CELLS_A_PAIR", 4), ("_PAIRS_AT_ONCE", 4), ("_block_scores", counting):
        monkeypatch.setattr(blocks, name, value)
    scores = api.gene_similarity(graph, pairs=pairs, combine=combine).similarity
    assert scores.tolist() == pytest.approx([matrix.loc[pair] for pair in pairs], abs=1e-6)
    assert sum(cells) <= 4 * len(pairs)


def test_neighbours_can_be_limited_to_a_list(graph):
    genes = api.similar_genes(graph, "G2", top=1000, against=["G2", "G11", "G9", "G30"])
    assert genes.neighbour_symbol.tolist() == ["G9", "G11"]
    assert api.similar_terms(graph, STEROL, top=1).neighbour_label.item() == "lipid metabolism"


def test_a_gene_set_is_its_pooled_terms(graph, tmp_path):
    (tmp_path / "sets.gmt").write_text("both\t\tG2\tG30\nsugar\tabout\tG11\tG12\t\n")
    (tmp_path / "one.txt").write_text("G1\n")
    table = api.gene_set_similarity(
        graph, [tmp_path / "sets.gmt", tmp_path / "one.txt"], aspect="P"
    )
    assert table.index.tolist() == ["both", "sugar", "one"]
    assert table.loc["both", "one"] == 1
    terms = api.gene_set_similarity(graph, {"a": [STEROL, ION], "b": [SUGAR]}, of_terms=True)
    assert terms.loc["a", "b"] == table.loc["both", "sugar"]


def test_unknown_names_are_errors_if_they_are_most(graph, caplog):
    with pytest.raises(kg.NotFoundError, match="GO:0009999"):
        score(graph, STEROL, "GO:0009999")
    with pytest.raises(kg.NotFoundError, match=r"NOPE.*--skip-unknown"):
        api.gene_similarity(graph, ["G1", "NOPE", "NIX"])
    with caplog.at_level(logging.WARNING):
        kept = api.gene_similarity(graph, ["G1", "NOPE"])
    assert kept.shape == (1, 1)
    assert "(NOPE)" in caplog.text
    pairs = api.gene_similarity(graph, pairs=[("G1", "NOPE"), ("G2", "G3")])
    assert pairs.values.tolist() == [[gene(2), gene(3), 1]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"aspect": "CC"}, "no aspect CC. Use one of BP, MF"),
        ({"threshold": 0.5}, "--combine reciprocal"),
        ({"threshold": 7, "combine": "reciprocal"}, "from 0 to 1"),
        ({"weights": {"is_a": 0.5}}, "--measure wang"),
        ({"ic": "papers"}, "annotations or descendants"),
        ({"plot": "map.bmp"}, "Cannot draw map.bmp"),
        ({"pairs": [("G1", "G2")]}, "on their own"),
    ],
)
def test_settings_that_cannot_apply_are_refused(graph, settings, message):
    with pytest.raises(kg.InputError, match=message):
        api.gene_similarity(graph, ["G1", "G2"], **settings)


def test_another_ontology_needs_no_annotations_and_shares_no_state(graph, tmp_path):
    before = score(graph, STEROL, SUGAR, ic="descendants")
    text = "".join(
        f"[Term]\nid: X:{term}\nname: x{term}\n" + (f"is_a: X:{parent}\n" if parent else "") + "\n"
        for term, parent in [(1, 0), (2, 1), (3, 2), (4, 2)]
    )
    (tmp_path / "x.obo").write_text(f"format-version: 1.2\nontology: x\n\n{text}")
    other = kg.KnowledgeGraph()
    other.load(tmp_path / "x.obo")
    assert score(other, "X:3", "X:4", measure="jaccard") == 0.5
    assert score(other, "X:3", "X:4", ic="descendants") == round(log(4 / 3) / log(4), 6)
    with pytest.raises(kg.NotFoundError, match="--ic descendants"):
        score(other, "X:3", "X:4")
    assert score(graph, STEROL, SUGAR, ic="descendants") == before


@pytest.mark.parametrize("against", [None, [ION]])
def test_a_heat_map_shows_labels_as_text(graph, tmp_path, against):
    api.term_similarity(graph, [STEROL, SUGAR, LIPID], against=against, plot=tmp_path / "map.svg")
    assert "sterol metabolism" in (tmp_path / "map.svg").read_text()


def test_lin_and_resnik_equal_goatools(graph):
    from goatools.obo_parser import GODag
    from goatools.semantic import TermCounts, lin_sim, resnik_sim

    dag = GODag(str(graph.location.parent / "go.obo"), prt=None)
    genes = {}
    for number, qualifier, term, evidence in toy.ROWS:
        if not qualifier and evidence != "ND":
            genes.setdefault(number, set()).add(term.replace(toy.OBSOLETE, SUGAR))
    counts = TermCounts(dag, genes)
    terms = [toy.PROCESS, toy.METABOLISM, LIPID, STEROL, SUGAR, LIPID_TRANSPORT, ION]
    for measure, peer in ("lin", lin_sim), ("resnik", resnik_sim):
        expected = [[peer(a, b, dag, counts) for b in terms] for a in terms]
        ours = api.term_similarity(graph, terms, measure=measure, relations="is_a")
        np.testing.assert_allclose(ours, expected, atol=1e-6)


def test_a_list_may_be_the_name_of_a_file_or_another_functions_table(graph, tmp_path):
    (tmp_path / "genes.txt").write_text("G1\nG2\n")
    (tmp_path / "pairs.tsv").write_text(f"{STEROL}\t{STEROL}\n")
    assert api.gene_similarity(graph, str(tmp_path / "genes.txt")).shape == (2, 2)
    assert api.gene_similarity(graph, graph.genes(STEROL)).shape == (8, 8)
    assert api.term_similarity(graph, graph.descendants(LIPID)).shape == (2, 2)
    assert api.term_similarity(graph, f"{STEROL}, {ION}").index.tolist() == [STEROL, ION]
    assert api.term_similarity(graph, pairs=str(tmp_path / "pairs.tsv")).similarity.item() == 1
    with pytest.raises(kg.InputError, match="Cannot read absent.txt"):
        api.gene_similarity(graph, "absent.txt")
    with pytest.raises(kg.InputError, match="no column gene"):
        api.gene_similarity(graph, graph.descendants(LIPID))


def test_a_function_shows_its_options_and_refuses_others(graph):
    assert all(f"`{name}`" in api.gene_similarity.__doc__ for name in Settings.__optional_keys__)
    with pytest.raises(TypeError, match="'mesure'"):
        api.gene_similarity(graph, mesure="lin")
    with pytest.raises(TypeError, match=r"term_similarity\(\) .* 'combine'"):
        api.term_similarity(graph, [STEROL], combine="max")
