import numpy as np
import pytest

import kg
from kg import enrich
from kg.analysis.enrichment.folding import Overlaps, heads_by_overlap
from tests.similarity import toy
from tests.similarity.plain import World
from tests.similarity.toy import LIPID, METABOLISM, STEROL, SUGAR, TRANSPORT, symbols

EVERY_TERM = {"min_size": 1, "max_size": 0}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return toy.load(tmp_path_factory.mktemp("toy"))


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_p_and_fdr_equal_goatools_when_unannotated_genes_count(graph, alternative):
    from goatools.go_enrichment import GOEnrichmentStudy
    from goatools.obo_parser import GODag

    genes = {}
    for number, qualifier, term, evidence in toy.ROWS:
        if not qualifier and evidence != "ND":
            term = {toy.OBSOLETE: SUGAR, toy.MERGED: LIPID}.get(term, term)
            genes.setdefault(f"G{number}", set()).add(term)
    study, background = [*symbols(1, 7), "G12", "G36", "NEW1"], [*symbols(1, 33), "NEW1", "NEW2"]
    dag = GODag(str(graph.location.parent / "go.obo"), prt=None)
    peer = GOEnrichmentStudy(
        background, genes, dag, methods=["fdr_bh"], alternative=alternative, log=None
    )
    expected = {r.GO: pytest.approx((r.p_uncorrected, r.p_fdr_bh)) for r in peer.run_study(study)}
    options = {"relations": "is_a", "alternative": alternative, "unannotated": True, **EVERY_TERM}
    table = enrich(graph, study, background=background, all_terms=True, **options)
    assert {row.term: (row.p, row.fdr) for row in table.itertuples()} == expected


def test_unannotated_genes_in_the_background_make_nothing_significant(graph):
    background = [*symbols(1, 38), *(f"NEW{number}" for number in range(500))]
    listed = symbols(1, 38)[::2]
    assert enrich(graph, listed, background=background, **EVERY_TERM).empty
    assert enrich(graph, listed, background=background, all_terms=True).background_size[0] == 38
    inflated = enrich(graph, listed, background=background, unannotated=True, **EVERY_TERM)
    assert inflated.term[0] == METABOLISM
    assert toy.PROCESS not in {*inflated.term}


def test_each_aspect_has_its_own_background(graph):
    table = enrich(graph, [*symbols(1, 8), "G38"], all_terms=True, **EVERY_TERM)
    assert {*table[table.aspect == "BP"].background_size} == {38}
    assert {*table[table.aspect == "MF"].background_size} <= {3}


def test_complexes_and_rnas_are_no_background_for_proteins(tmp_path):
    graph = toy.load(tmp_path)
    rows = [("UniProtKB", "protein", n, STEROL if n < 6 else TRANSPORT) for n in range(20)]
    rows += [("ComplexPortal", "protein_complex", n, SUGAR) for n in range(20, 60)]
    line = "{0}\tX{2}\tS{2}\t\t{3}\tPMID:1\tIDA\t\tP\t\t\t{1}\ttaxon:9606\t20200101\tX\t\t\n"
    (tmp_path / "mixed.gaf").write_text(
        "!gaf-version: 2.1\n" + "".join(line.format(*r) for r in rows)
    )
    graph.load(tmp_path / "mixed.gaf", name="mixed")
    table = enrich(graph, ["S0", "S1", "S2", "S3", "S4", "S30"], annotations="mixed")
    assert table.loc[0, ["term", "study_size", "background_size"]].tolist() == [STEROL, 5, 20]


def test_another_organism_is_no_background(tmp_path):
    graph = toy.load(tmp_path)
    line = "MGI\tX{0}\tS{0}\t\t{1}\tPMID:1\tIDA\t\tP\t\t\tprotein\ttaxon:{2}\t20200101\tX\t\t\n"
    rows = [line.format(n, STEROL if n < 6 else SUGAR, 9606 + (n > 19)) for n in range(60)]
    (tmp_path / "two.gaf").write_text("!gaf-version: 2.1\n" + "".join(rows))
    graph.load(tmp_path / "two.gaf", name="two")
    assert enrich(graph, [f"S{n}" for n in range(5)], annotations="two").background_size[0] == 20


def test_terms_are_limited_in_size(graph):
    def sizes(**limits):
        return enrich(graph, symbols(1, 8), aspect="BP", all_terms=True, **limits).background

    assert sizes().between(5, 19).all()
    assert sizes(max_size=0).max() == 38
    assert sizes(min_size=9, max_size=30).between(9, 30).all()
    assert sizes(min_size=100).empty


def test_redundant_terms_fold_into_the_best(graph):
    table = enrich(graph, symbols(1, 8), **EVERY_TERM)
    assert table[["term", "folded"]].values.tolist() == [[STEROL, LIPID]]
    assert table.loc[0, ["study", "background", "fold"]].tolist() == [8, 8, 38 / 8]
    assert table.genes[0] == ",".join(symbols(1, 8))
    unfolded = enrich(graph, symbols(1, 8), fold=False, **EVERY_TERM)
    assert unfolded.folded_into.tolist() == ["", STEROL]
    assert "list" not in table


def heads(edges, genes, listed):
    world = World(["BP"] * 3, edges, genes)
    members = world.annotations.propagated.T.tocsr()[[1, 2]]
    overlaps = Overlaps(np.array([1, 2]), members[:, :listed], members)
    return heads_by_overlap(world.annotations.hierarchy, overlaps, True, 0.001)


@pytest.mark.parametrize(("beyond", "head"), [(0, 1), (8, 2)])
def test_an_unrelated_term_is_folded_only_if_it_adds_nothing(beyond, head):
    """Term 2 has the 20 listed genes of term 1, some more, and many that are not listed."""
    genes = [{1, 2}] * 20 + [{2}] * beyond + [{0}] * (20 - beyond) + [{2}] * 40 + [{0}] * 900
    assert heads([(1, "is_a", 0), (2, "is_a", 0)], genes, 40) == {1: 1, 2: head}


@pytest.mark.parametrize(("beyond", "head"), [(3, 2), (15, 1)])
def test_a_term_gives_way_to_the_descendant_that_explains_it(beyond, head):
    genes = [{2}] * 10 + [{1}] * beyond + [{0}] * (30 - beyond) + [{2}] * 5 + [{1}] * 40
    assert heads([(1, "is_a", 0), (2, "is_a", 1)], genes + [{0}] * 900, 40)[1] == head


def test_depleted_terms_come_after_enriched_ones(graph):
    table = enrich(graph, symbols(2, 20), **EVERY_TERM)
    assert table[["term", "direction"]].values.tolist()[-1] == [TRANSPORT, "depleted"]
    assert table.direction[0] == "enriched"


def test_a_slim_limits_what_is_tested_whatever_the_sizes(graph):
    table = enrich(graph, symbols(1, 8), slim="toy_slim", all_terms=True)
    assert table.term.tolist() == [LIPID, METABOLISM, TRANSPORT]
    assert table.fdr[0] == pytest.approx(3 * table.p[0])


def test_names_that_cannot_be_used_are_reported(graph, caplog, tmp_path):
    nothing = enrich(graph, ["G1", "G12", "NOPE"], plot=tmp_path / "none.svg")
    assert nothing.empty
    assert "folded" in nothing
    assert "(NOPE)" in caplog.text
    with pytest.raises(kg.KgError, match="no gene ENSG1"):
        enrich(graph, ["ENSG1"])
    with pytest.raises(kg.InputError, match=r"not in the background \(G1\)"):
        enrich(graph, ["G1"], background=["G2"])


def test_any_ontology_can_be_tested(tmp_path):
    terms = [f"[Term]\nid: HP:{n}\nname: sign {n}\n" + "is_a: HP:1\n" * (n > 1) for n in (1, 2, 3)]
    (tmp_path / "hp.obo").write_text("format-version: 1.2\n\n" + "\n".join(terms))
    rows = "".join(f"G{n}\tHP:{2 + (n > 9)}\n" for n in range(60))
    (tmp_path / "genes.tsv").write_text(f"gene\tterm\n{rows}")
    graph = kg.KnowledgeGraph()
    graph.load(tmp_path / "hp.obo")
    graph.load(tmp_path / "genes.tsv")
    table = enrich(graph, symbols(1, 8), plot=tmp_path / "hp.svg", plot_kind="graph")
    assert table.term.tolist() == ["HP:2"]
    assert "sign 1" in (tmp_path / "hp.svg").read_text()


def test_plain_sets_need_no_store(run_kg, tmp_path):
    sets = [f"SET_{s}\tna\t" + "\t".join(symbols(10 * s, 10 * s + 9)) for s in range(12)]
    (tmp_path / "sets.gmt").write_text("\n".join(sets))
    (tmp_path / "mine.txt").write_text("\n".join([*symbols(20, 27), *(f"X{n}" for n in range(50))]))
    [row] = run_kg("enrich", "mine.txt", "--sets", "sets.gmt").rows
    assert (row["term"], row["study_size"], row["background_size"]) == ("SET_2", "8", "120")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.txt", "sets.gmt"]


def test_a_few_sets_are_tested_against_the_whole_background():
    table = enrich(None, symbols(1, 8), sets={"mine": symbols(1, 10)}, background=symbols(1, 99))
    assert table.loc[0, ["study", "background", "background_size"]].tolist() == [8, 10, 99]
