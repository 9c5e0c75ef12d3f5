import math
import random

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from Bio.SeqUtils.IsoelectricPoint import IsoelectricPoint
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import kg
from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import ones
from kg.learning.calibration import Calibration
from kg.proteins.go_engine.identity import global_identities
from kg.proteins.go_engine.levels import BANDS, TEXT, bands_of, level_name, levels_of
from kg.proteins.go_engine.linkage import UNANNOTATED, Links, progressive_linkage
from kg.proteins.go_engine.word_odds import WordOdds, stems
from kg.proteins.localisation import Localiser
from kg.proteins.sequence_features import isoelectric_points, sequence_features
from tests.proteins.conftest import mutate

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"


def test_global_identity_agrees_with_biopythons_alignments():
    rng, blosum = random.Random(0), substitution_matrices.load("BLOSUM62")
    aligner = PairwiseAligner(
        mode="global", substitution_matrix=blosum, open_gap_score=-11, extend_gap_score=-1
    )
    first = "".join(rng.choices(RESIDUES, k=150))
    others = [
        "".join(
            rng.choices([r, rng.choice(RESIDUES), "", r + "GS"], [10, change, 1, 0.5])[0]
            for r in first
        )
        for change in range(12)
    ]
    found = global_identities([first, *others], np.zeros(12, int), np.arange(1, 13))
    for other, identity in zip(others, found, strict=True):
        best = [list(zip(*rows, strict=True)) for rows in aligner.align(first, other)]
        similar = max(sum("-" not in p and blosum[p] >= 0 for p in columns) for columns in best)
        assert identity == 100 * similar // min(map(len, best))


def test_pairs_keep_their_identity_in_any_order_and_block(monkeypatch):
    monkeypatch.setattr("kg.proteins.go_engine.identity.PAIRS_A_BLOCK", 1)
    sequences = ["WWCCHHKKLL", "WWCCH", "WWUUHHKK"]
    found = global_identities(sequences, np.array([0, 2, 1, 0]), np.array([1, 0, 0, 0]))
    assert found.tolist() == [50, 80, 50, 100]


def test_identity_counts_conservative_changes_and_end_gaps():
    sequences = ["WWCCHHKKLL", "WWCCHHRRII", "WWCCH", "W"]
    found = global_identities(sequences, np.zeros(3, int), np.arange(1, 4), floor=35)
    assert found.tolist() == [100, 50, 0]


def test_links_that_are_spared_an_alignment_change_no_call(world, monkeypatch):
    rng = random.Random(0)
    queries = {f"q{n}": mutate(world.relatives[n % 4], n / 40, rng)[: 110 - n] for n in range(24)}
    queries |= {f"{name}b": mutate(sequence, 0.05, rng) for name, sequence in queries.items()}

    def calls():
        return kg.annotate(world.graph, queries, method="go-engine", search="pyhmmer").table

    spared = calls()
    monkeypatch.setattr(
        "kg.proteins.go_engine.method._in_every_aspect",
        lambda terms, hierarchy: np.zeros(terms.shape[0], bool),
    )
    assert spared.level.nunique() > 5 and spared.equals(calls())


def test_levels_step_by_one_percent_and_then_tenfold():
    levels = levels_of(
        np.array([100, 98.9, 35, 34.9, 0, 0, 0]), np.array([0, 0, 1e-3, 0, 1e-50, 2e-50, 0.01])
    )
    assert list(map(level_name, levels)) == [
        "identity 99%", "identity 98%", "identity 35%", "E 1e-180", "E 1e-50", "E 1e-49", "E 1e-2",
    ]  # fmt: skip
    assert [list(BANDS)[band] for band in bands_of(levels[[0, 2, 4, 5, 6]])] == [
        "identity 90-99%", "identity 35-75%", "E 0 to 1e-50", "E 1e-50 to 1e-10", "E 1e-10 to 1e-2",
    ]  # fmt: skip


def cluster(links, inputs, text=None, level_error=0.0, count=8):
    """Links are (protein, protein, level), and the rest {(protein, term): error}."""

    def strengths(errors):
        rows, terms = np.reshape(list(errors), (-1, 2)).astype(int).T
        return sparse.csr_array((-np.log(list(errors.values())), (rows, terms)), (count, 20))

    first, second, levels = np.reshape(links, (-1, 3)).astype(np.int16).T
    errors = np.full(TEXT, level_error)
    found = progressive_linkage(
        Links.of(first, second, levels), strengths(inputs), strengths(text or {}), errors
    )
    terms = [
        {
            term: round(math.exp(-strength), 6)
            for term, strength in zip(*row, strict=True)
            if strength
        }
        for row in zip(found.terms, found.strengths, strict=True)
    ]
    return terms, found


def test_the_closest_level_decides_and_links_are_then_broken():
    terms, found = cluster([(0, 2, 5), (1, 2, 30), (2, 3, 40)], {(0, 1): 0.1, (1, 2): 0.01})
    assert terms[2] == terms[3] == {1: 0.1}
    assert found.levels[:5].tolist() == [-1, -1, 5, 40, UNANNOTATED]
    assert found.origins[3, 0] == 0


def test_errors_multiply_in_a_cluster_and_are_inherited():
    inputs = {(0, 1): 0.5, (1, 1): 0.2, (1, 2): 0.3}
    terms, _ = cluster([(0, 2, 5), (1, 2, 5), (2, 3, 9)], inputs, level_error=0.5)
    assert terms[2] == {1: 0.55, 2: 0.65}
    assert terms[3] == {1: 0.775, 2: 0.825}


def test_a_cluster_with_only_text_waits_for_an_annotated_member():
    terms, found = cluster(
        [(1, 2, 0), (0, 2, 200), (3, 4, 0)], {(0, 1): 0.5}, {(1, 7): 0.1, (3, 8): 0.1}
    )
    assert terms[1] == terms[2] == {1: 0.5}
    assert terms[3] == terms[4] == {8: 0.1}
    assert found.levels[1:5].tolist() == [200, 200, TEXT, TEXT]


def test_own_text_outranks_the_clusters_and_five_terms_are_kept():
    inputs = {(0, term): 0.1 * term for term in range(1, 8)}
    terms, _ = cluster([(0, 1, 0), (0, 2, 0), (0, 3, 0)], inputs, {(1, 7): 0.01, (2, 6): 0.01})
    assert terms[1] == {7: 0.007, 1: 0.1, 2: 0.2, 3: 0.3, 4: 0.4}
    assert set(terms[2]) == {6, 1, 2, 3, 4}
    assert terms[3] == {6: 0.06, 7: 0.07, 1: 0.1, 2: 0.2, 3: 0.3}


@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.integers(0, 4)), max_size=14),
    st.sets(st.integers(0, 7), min_size=1, max_size=3),
)
def test_linkage_agrees_with_clustering_afresh_at_every_level(links, seeds):
    known, levels = {seed: {seed} for seed in seeds}, {}
    for level in range(5):
        groups = {protein: {protein} for protein in range(8)}
        for a, b, at in links:
            waiting = (a not in known) + (b not in known)
            if (at == level and waiting) or (at < level and waiting == 2):
                groups.update(dict.fromkeys(merged := groups[a] | groups[b], merged))
        pooled = {p: set().union(*(known.get(m, ()) for m in groups[p])) for p in groups}
        new = {p: terms for p, terms in pooled.items() if terms and p not in known}
        known |= new
        levels |= dict.fromkeys(new, level)
    terms, found = cluster(links, {(seed, seed): 0.5 for seed in seeds})
    assert {p: (set(terms[p]), found.levels[p]) for p in range(8) if terms[p]} == {
        p: (known[p], level) for p, level in levels.items()
    }


def test_negated_sentences_are_dropped_and_words_stemmed():
    text = "Kinases bind. It is not a ligase. A role in mitosis is unlikely. It doesn't fold."
    assert stems(text) == ("kinas", "bind")


def test_lod_is_summed_over_words_and_bounded():
    bags = [["kinase", "atp"]] * 5 + [["other"]] * 90 + [["rare"]] * 4
    model = WordOdds.fit(bags, ones(range(99), [0] * 5 + [1] * 90 + [2] * 4, (99, 3)))
    # 100 pairs of a word and a term, 100 words and 95 terms; the rare word is dropped.
    one = math.log((5 / 100) / ((5 / 100) * (5 / 95)))
    found = model([["kinase"], ["kinase", "atp"], ["other"], ["rare"]], np.array(["MF"] * 3))
    assert found.toarray() == pytest.approx(
        np.array([[one, 0, 0], [2 * one, 0, 0], [0] * 3, [0] * 3])
    )
    assert model.bounded(10, 1.0)([["kinase"]], np.array(["MF"] * 3)).nnz == 0
    many = [f"word{number}" for number in range(60)]
    model = WordOdds.fit(
        [many] * 5 + [["other"]] * 90, ones(range(95), [0] * 5 + [1] * 90, (95, 2))
    )
    assert model([many], np.array(["MF"] * 2))[0, 0] == 99


def test_a_score_that_is_right_nine_times_in_ten_has_error_a_tenth():
    curve = Calibration.fit(np.full(1000, math.log(29)), np.arange(1000) % 10 > 0)
    assert 1 - curve(np.log([29])) == pytest.approx(0.1, abs=0.01)


def test_isoelectric_points_are_near_biopythons():
    sequences = ["MDEEDDSEAAGK", "MKKRRKAAGSDL", "MKDEHRAGSTYCK"]
    expected = [IsoelectricPoint(sequence).pi() for sequence in sequences]
    assert isoelectric_points(sequences) == pytest.approx(expected, abs=0.8)


@given(st.lists(st.text(RESIDUES + "XUB", min_size=1, max_size=80), min_size=2, max_size=4))
def test_a_sequences_features_do_not_depend_on_its_neighbours(sequences):
    together = sequence_features(sequences)
    assert np.isfinite(together).all()
    assert (together[1] == sequence_features(sequences[1:2])[0]).all()


def test_the_localiser_learns_signals_and_needs_a_first_methionine():
    rng = random.Random(0)

    def protein(place):
        body = "".join(rng.choices(RESIDUES, k=100))
        return Protein("x", ["M" + body, "MKLLLVLLALLAVA" + body, "M" + body + "SKL"][place])

    places = [0, 1, 2] * 100
    model = Localiser.fit([protein(place) for place in places], ones(range(300), places, (300, 3)))
    found = model([*map(protein, places[:30]), Protein("fragment", "KLLLVLLALLAVA")]).toarray()
    assert np.mean(found[:30].argmax(axis=1) == places[:30]) > 0.9
    assert not found[30].any()
