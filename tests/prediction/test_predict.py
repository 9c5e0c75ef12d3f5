import re

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import kg
from kg.learning.study import Study
from kg.prediction import stacking
from kg.prediction.records import Records
from kg.prediction.training import Training
from tests.prediction import world

ROWS = world.rows(12, 15, 0.7)
METHODS = ["default", "itss"]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return world.load(tmp_path_factory.mktemp("world"), world.obo(12), human=ROWS)


def pairs(table):
    return set(zip(table.gene, table.term, strict=True))


def own_pathway(table):
    return table.gene.map(world.pathway_of) == table.term.map(world.pathway_of)


@pytest.mark.parametrize("method", METHODS)
def test_finds_the_missing_terms_of_a_genes_pathway(graph, method):
    table = kg.predict(graph, method=method).table
    assert list(table.columns[:6]) == ["gene", "term", "label", "aspect", "score", "evidence"]
    assert len(table) > 40
    assert own_pathway(table).all()
    assert table.score.between(0, 1, inclusive="right").all()
    assert table.run.str.contains("2020-01-01").all()


@pytest.mark.parametrize("method", METHODS)
def test_never_repeats_what_is_known_or_implied(graph, method):
    known = {(f"UniProtKB:{row.split()[1]}", row.split("\t")[4]) for row in ROWS}
    known |= {(gene, term[:-1] + "0") for gene, term in known}
    assert not known & pairs(kg.predict(graph, method=method, all_terms=True).table)


@pytest.mark.parametrize("method", METHODS)
def test_a_not_blocks_its_term_and_those_below(tmp_path, method):
    bare, blocked = world.gene(0, 90), world.gene(0, 91)
    lines = world.rows(3, 6, 0.9)
    lines += [world.row(gene, world.term(0, 1, n)) for gene in (bare, blocked) for n in (1, 2, 3)]
    lines.append(world.row(blocked, world.term(0, 0), qualifier="not|involved_in"))
    graph = world.load(tmp_path, world.obo(3), human=lines)
    found = pairs(kg.predict(graph, method=method, all_terms=True).table)
    assert (bare, world.term(0, 0, 1)) in found
    assert not {(blocked, world.term(0, 0, leaf)) for leaf in range(4)} & found


@pytest.mark.parametrize("method", METHODS)
def test_the_short_list_omits_what_go_calls_too_general(graph, tmp_path, method):
    term = kg.predict(graph, method=method).table.term[0]
    marked = world.load(tmp_path, world.obo(12, {term: "subset: gocheck_do_not_annotate"}), a=ROWS)
    assert term not in set(kg.predict(marked, method=method).table.term)
    assert term in set(kg.predict(marked, method=method, all_terms=True).table.term)


def test_a_reference_that_every_gene_cites_is_no_further_reason(tmp_path):
    lines = [re.sub(r"PMID:\d+", "GO_REF:1", row) for row in world.rows(3, 12, 0.7)]
    table = kg.predict(world.load(tmp_path, world.obo(3), human=lines)).table
    assert len(table) > 10
    assert not table.evidence.str.contains("GO_REF").any()


def test_genes_come_from_a_file_and_unknown_ones_can_be_skipped(graph, tmp_path):
    (listing := tmp_path / "genes.txt").write_text(f"{world.gene(0, 1)}\nnobody\nnothing\n")
    with pytest.raises(kg.KgError, match="--skip-unknown"):
        kg.predict(graph, listing)
    assert set(kg.predict(graph, str(listing), skip_unknown=True).table.gene) == {world.gene(0, 1)}


def test_an_unrelated_ontology_in_the_store_needs_no_naming(tmp_path):
    graph = world.load(tmp_path, world.obo(3), human=world.rows(3, 6, 0.8))
    (tmp_path / "other.obo").write_text("ontology: other\n\n[Term]\nid: X:1\nname: x\n")
    graph.load(tmp_path / "other.obo")
    assert kg.predict(graph, method="itss").provenance.inputs[0].name == "go"


def test_an_evidence_filter_does_not_make_known_terms_new(tmp_path):
    gene, term = world.gene(0, 90), world.term(0, 0, 1)
    lines = [*world.rows(3, 6, 0.9), world.row(gene, world.term(0, 1, 1))]
    graph = world.load(
        tmp_path, world.obo(3), human=[*lines, world.row(gene, term, evidence="IEA")]
    )
    terms = set(kg.predict(graph, gene, evidence="experimental", all_terms=True).table.term)
    assert world.term(0, 0, 2) in terms
    assert term not in terms


def test_the_counts_in_an_explanation_are_true(graph):
    genes = {}
    for cells in (row.split("\t") for row in ROWS):
        for key in (cells[4], cells[4][:-1] + "0", cells[5]):
            genes.setdefault(key, set()).add(f"UniProtKB:{cells[1]}")
    checked = 0
    for call in kg.predict(graph).table.itertuples():
        claims = re.findall(r"(\d+) of (\d+) other genes [^;]*?((?:GO|PMID):\d+)", call.evidence)
        for count, size, cue in claims:
            others = genes[cue] - {call.gene}
            assert call.gene in genes[cue]
            assert (int(count), int(size)) == (len(others & genes[call.term]), len(others))
            checked += 1
            assert int(count) / int(size) <= call.score + 0.301
    assert checked > 20


def test_a_reason_is_given_only_if_it_moved_the_score(graph):
    class TermsAlone(DecisionTreeClassifier):
        def predict_proba(self, features):
            return np.column_stack([1 - np.exp(features[:, 0]), np.exp(features[:, 0])])

    told = kg.predict(graph, estimator=TermsAlone(max_depth=1)).table.evidence
    assert told.str.contains("genes with step").any()
    assert not told.str.contains("citing|similar|named").any()


def test_a_word_that_names_a_genes_target_is_not_shared_with_the_target():
    names = ["Protein decapentaplegic", "Mothers against decapentaplegic", "Insulin"]
    names += ["Insulin receptor", "Insulin receptor substrate"]
    rows = pd.DataFrame({"gene": range(5), "term": 0, "name": names})
    words = Records.from_table(rows, [""] * 5).words.matrix
    assert np.argwhere(np.triu((words @ words.T).toarray(), 1)).tolist() == [[3, 4]]


def test_a_link_across_aspects_is_a_reason(tmp_path):
    function, process = world.term(0, 1, 1), world.term(2, 0, 1)
    links = {
        world.term(n, 1, 1): f"relationship: part_of {world.term(n + 2, 0, 1)}" for n in range(120)
    }
    lines = [world.row(world.gene(n, 0), own, paper=n) for n, own in enumerate(links)]
    lines += [world.row(world.gene(n, 0), world.term(n + 2, 0, 1)) for n in range(1, 120)]
    graph = world.load(tmp_path, world.obo(122, links), human=lines)
    table = kg.predict(graph, world.gene(0, 0), all_terms=True, min_score=0).table
    assert f"links its step 1000011 ({function})" in table.set_index("term").evidence[process]


def test_one_gene_scores_as_it_does_among_all(graph):
    everything = kg.predict(graph, all_terms=True).table
    gene = everything.gene[len(everything) // 2]
    alone = kg.predict(graph, [gene.split(":")[1], gene], all_terms=True).table
    among = everything[everything.gene == gene]
    assert alone.set_index("term").score.to_dict() == pytest.approx(
        among.set_index("term").score.to_dict(), abs=2e-4
    )


def test_duplicate_rows_their_order_and_workers_change_nothing(graph, tmp_path):
    again = world.load(tmp_path, world.obo(12), human=ROWS[::-1] + ROWS[:200])
    with parallel_config(backend="threading", n_jobs=2):
        table = kg.predict(again, all_terms=True).table
    pd.testing.assert_frame_equal(table, kg.predict(graph, all_terms=True).table)


def test_the_model_is_fitted_once(tmp_path, monkeypatch):
    store = tmp_path / "store"
    graph = world.load(tmp_path, world.obo(12), store, human=ROWS)
    assert not Training(Study(graph.view())).is_fitted
    first = kg.predict(graph).table
    assert Training(Study(kg.KnowledgeGraph(store).view())).is_fitted
    monkeypatch.delattr(stacking, "fit")
    pd.testing.assert_frame_equal(kg.predict(kg.KnowledgeGraph(store)).table, first)


def test_calibrates_on_dates_where_there_are_any(graph, tmp_path):
    assert kg.predict(graph, []).provenance.settings["calibrated_on"] == stacking.BY_DATE
    plain = world.load(tmp_path, world.obo(12))
    cells = (row.split("\t") for row in ROWS)
    (tmp_path / "pairs.tsv").write_text(
        "gene\tterm\n" + "".join(f"{c[1]}\t{c[4]}\n" for c in cells)
    )
    plain.load(tmp_path / "pairs.tsv")
    calls = kg.predict(plain)
    assert calls.provenance.settings["calibrated_on"] == stacking.AT_RANDOM
    assert len(calls.table) > 100
    assert own_pathway(calls.table).all()


def test_a_pipelines_date_is_not_taken_for_curation():
    dates = [f"2015-01-{day:02}" for day in range(1, 21)] * 5 + ["2020-01-01"] * 300
    rows = pd.DataFrame({"gene": range(400), "term": 0, "date": dates, "evidence": "TAS"})
    records = Records.from_table(rows, [""] * 400)
    assert records.dated
    assert set(records.day[records.latest(0.1)]) == {20150119, 20150120}


@pytest.mark.parametrize("genes", [1, 2, 5])
@pytest.mark.parametrize("method", METHODS)
def test_tiny_files(tmp_path, genes, method):
    graph = world.load(tmp_path, world.obo(1), human=world.rows(1, genes, 0.6))
    table = kg.predict(graph, method=method, all_terms=True).table
    assert table.empty == (genes == 1)
    assert table.evidence.str.contains("have it|is seen in").all()


def test_a_users_estimator(graph):
    tree = DecisionTreeClassifier(max_depth=3, random_state=0)
    calls = kg.predict(graph, estimator=tree)
    assert own_pathway(calls.table).all()
    assert "max_depth=3" in calls.provenance.settings["estimator"]
    assert not np.array_equal(calls.table.score, kg.predict(graph).table.score)
    assert not hasattr(tree, "tree_")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genes": ["nobody"]}, "no gene nobody"),
        ({"method": "magic"}, "no method magic"),
        ({"k": 3}, "Only ITSS"),
        ({"method": "itss", "k": 0}, "k is 0"),
        ({"method": "itss", "cutoff": 4}, "give 0 to 3"),
        ({"method": "itss", "threshold": 2}, "from 0 to 1"),
        ({"min_score": 7}, "from 0 to 1"),
        ({"aspect": "XX"}, "no aspect XX"),
        ({"estimator": LinearSVC()}, "no predict_proba"),
    ],
)
def test_refuses(graph, options, message):
    with pytest.raises(kg.KgError, match=message):
        kg.predict(graph, **options)


def test_rolling_back_hides_later_annotations_and_later_nots(tmp_path):
    lines = [
        world.row(world.gene(0, 0), world.term(0, aspect, leaf), qualifier=qualifier, date=date)
        for aspect, qualifier in enumerate(["", "NOT"])
        for leaf, date in [(1, "20141231"), (2, "20150101")]
    ]
    graph = world.load(tmp_path, world.obo(1), human=lines)
    past = Training(Study(graph.view()), before="2015-01-01").matrix
    left = [[past.hierarchy.terms[t] for t in held.indices] for held in (past.direct, past.negated)]
    assert left == [[world.term(0, 0, 1)], [world.term(0, 1, 1)]]


@pytest.mark.parametrize("taxon", [9606, "NCBITaxon:9606", "Homo sapiens", "metazoa", "33208"])
def test_a_taxon_is_a_number_a_name_or_a_clade(tmp_path, taxon):
    lines = world.rows(2, 6, 0.7)
    lines = [row.replace("taxon:9606", "taxon:562") if "P0001" in row else row for row in lines]
    graph = world.load(tmp_path, world.obo(2), mixed=lines)
    table = kg.predict(graph, method="itss", all_terms=True, taxon=taxon).table
    assert set(table.gene.map(world.pathway_of)) == {0}
    with pytest.raises(kg.InputError, match=r"no gene that is known to be of Fungi.*Homo sapiens"):
        kg.predict(graph, taxon="Fungi")


def test_a_table_without_taxa_takes_the_one_that_is_given(tmp_path):
    term = world.term(0, 2, 1)
    graph = world.load(tmp_path, world.obo(1, {term: "relationship: never_in_taxon NCBITaxon:2"}))
    cells = (row.split("\t") for row in world.rows(1, 9, 0.7))
    (tmp_path / "pairs.tsv").write_text("".join(f"{c[1]}\t{c[4]}\n" for c in cells))
    graph.load(tmp_path / "pairs.tsv")
    assert term in set(kg.predict(graph, all_terms=True).table.term)
    bacterial = set(kg.predict(graph, all_terms=True, taxon="Bacteria").table.term)
    assert bacterial and term not in bacterial


def test_accessions_of_one_gene_lose_an_annotation_together():
    rows = pd.DataFrame({"gene": np.repeat([0, 1], 50), "term": np.tile(range(50), 2)})
    records = Records.from_table(rows.assign(with_from="IPR" + rows.term.astype(str)), ["A", "A"])
    for draw in (records.drawn_terms, records.drawn_papers, records.drawn_batches):
        first, second = draw(0.5, 0).reshape(2, 50)
        assert 0 < first.sum() < 50 and np.array_equal(first, second)


def test_a_ligand_does_not_get_its_receptors_activity(tmp_path):
    """Both take part in all of a pathway's processes, and each has one activity."""
    chance, lines = np.random.default_rng(0), []
    for pathway, number in np.ndindex(12, 16):
        own = [world.term(pathway, 0, leaf) for leaf in (1, 2, 3)]
        own += [world.term(pathway + 12 * (number % 2), 1, leaf) for leaf in (1, 2, 3)]
        gene = world.gene(pathway, number)
        lines += [
            world.row(gene, t, paper=chance.integers(1e6)) for t in own if chance.random() < 0.8
        ]
    calls = kg.predict(world.load(tmp_path, world.obo(24), human=lines), aspect="MF").table
    assert len(calls) > 30
    is_receptor = calls.gene.str[-1].astype(int) % 2 == 1
    assert (is_receptor == (calls.term.map(world.pathway_of) >= 12)).mean() > 0.95


def test_a_shared_word_is_no_reason_for_a_common_term(tmp_path, monkeypatch):
    def told():
        lines = [
            row.replace("\t\t\tprotein", f"\tfamily{row[14]}\t\tprotein") for row in ROWS[:500]
        ]
        graph = world.load(tmp_path, world.obo(12), human=lines)
        return kg.predict(graph, estimator=NamesAlone(max_depth=1)).table.evidence

    class NamesAlone(DecisionTreeClassifier):
        def predict_proba(self, features):
            return np.column_stack([1 - np.exp(features[:, 3]), np.exp(features[:, 3])])

    assert told().str.contains("named 'family").any()
    monkeypatch.setattr("kg.prediction.snapshot._RARE_GENES", 0)
    monkeypatch.setattr("kg.prediction.snapshot._RARE_SHARE", 0)
    assert len(common := told()) and not common.str.contains("named").any()
