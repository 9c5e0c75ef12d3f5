"""Tables as the tools save them give the lists that were meant."""

import numpy as np
import pandas as pd
import pytest

import kg
from kg.formats.tables.reader import read_list

GENES = [f"G{number}" for number in range(120)]
SETS = {f"S{number}": GENES[10 * number : 10 * number + 10] for number in range(12)}
# S0 is up, S1 is down, and the last set's genes were not tested.
CHANGE = np.r_[np.linspace(3, 2, 10), np.linspace(-2, -3, 10), np.sin(np.arange(100)) / 2]
P = np.r_[[1e-6] * 20, np.linspace(0.2, 1, 90), [np.nan] * 10]
TOOLS = {
    "DESeq2": {"log2FoldChange": CHANGE, "stat": CHANGE, "pvalue": P, "padj": P},
    "edgeR": {"logFC": CHANGE, "F": CHANGE**2, "PValue": P, "FDR": P},
    "limma": {"logFC": CHANGE, "t": CHANGE, "P.Value": P, "adj.P.Val": P, "B": CHANGE},
    "Seurat": {"p_val": P, "avg_log2FC": CHANGE, "pct.1": 0.5, "p_val_adj": P},
    "sleuth": {"pval": P, "qval": P, "b": CHANGE, "se_b": 1.0},
    "Perseus": {
        "N: Q-value": 0.0,
        "N: Score": 50.0,
        "T: Majority protein IDs": "?",
        "N: -Log Student's T-test p-value KO_WT": -np.log10(P),
        "N: Student's T-test Difference KO_WT": CHANGE,
    },
    "Proteome Discoverer": {
        "Exp. q-value: Combined": 0.0,
        "Abundance Ratio (log2): (KO) / (WT)": CHANGE,
        "Abundance Ratio Adj. P-Value: (KO) / (WT)": P,
    },
    "labelled": {"log2FoldChange_KO": CHANGE, "padj_KO": P},
    "volcano": {"logFC": CHANGE, "FDR": P, "group": ["Up"] * 10 + ["Down"] * 10 + ["NS"] * 100},
    "unadjusted": {"logFC": CHANGE, "PValue": P},
}
SAVES = {
    "write.csv": lambda t, path: t.to_csv(path, na_rep="NA", quoting=2),
    "write.csv2": lambda t, path: t.to_csv(path, sep=";", decimal=",", na_rep="NA"),
    "write.table": lambda t, path: t.to_csv(path, sep=" ", index_label=False, quoting=2),
    "unquoted": lambda t, path: t.to_csv(path, sep=" ", index_label=False, na_rep="NA"),
    "tabs": lambda t, path: t.to_csv(path, sep="\t", index_label=False, na_rep="NA"),
    "row numbers": lambda t, path: t.reset_index(names="gene").iloc[::-1].to_csv(path),
    "Galaxy": lambda t, path: (
        t.assign(baseMean=9, lfcSE=1)
        .iloc[:, [4, 0, 5, 1, 2, 3]]
        .to_csv(path, sep="\t", header=False, na_rep="NA")
    ),
    "title": lambda t, path: path.write_text("\ufeffTable S1\r\n\r\n" + t.to_csv()),
}


def found(genes, **options):
    table = kg.enrich(None, genes, sets=SETS, **options)
    return table[["list", "term", "study_size", "background_size"]].values.tolist()


@pytest.fixture
def result():
    return pd.DataFrame(TOOLS["DESeq2"], GENES)


UP_AND_DOWN = [["up", "S0", 10, 110], ["down", "S1", 10, 110]]


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tools_table_gives_up_and_down_against_the_tested(tool):
    table = pd.DataFrame(TOOLS[tool], GENES)
    assert found(table) == UP_AND_DOWN
    ranked = kg.enrich(None, table, sets=SETS, ranked=True).set_index("term")
    assert ranked.es["S0"] > 0.9 > -0.9 > ranked.es["S1"]


@pytest.mark.parametrize("save", SAVES)
def test_however_it_was_saved(save, result, tmp_path):
    SAVES[save](result, tmp_path / "result")
    assert found(tmp_path / "result") == UP_AND_DOWN


def test_a_table_of_significant_genes_is_not_its_own_background(result):
    assert found(result.head(20)) == [["up", "S0", 10, 120], ["down", "S1", 10, 120]]
    assert found(result.head(20), background=result) == UP_AND_DOWN


def test_each_choice_is_said_and_can_be_changed(result):
    choices = kg.enrich(None, result, sets=SETS).attrs["choices"]
    assert "padj under 0.05" in choices["lists"]
    assert "110 tested genes" in choices["background"]
    assert found(result, direction="down", background="all") == [["down", "S1", 10, 120]]
    assert found(result, min_change=2.5)[0][2] == 5
    assert "list" not in kg.enrich(None, result, sets=SETS, direction="either")
    renamed = result.set_axis(list("abcd"), axis=1)
    assert found(renamed, columns={"padj": "d", "change": "a"}) == UP_AND_DOWN
    with pytest.raises(kg.InputError, match="Raise --cutoff"):
        found(result, cutoff=1e-9)
    with pytest.raises(kg.InputError, match="holds 'high', which is not a number"):
        found(result.assign(padj="high"))


def test_clusters_are_lists_of_their_markers(tmp_path):
    blocks = {
        cluster: pd.DataFrame({"names": GENES, "logfoldchanges": sign * CHANGE, "pvals_adj": P})
        for cluster, sign in (("T_cell", 1), ("B", -1))
    }
    expected = [["T_cell", "S0", 10, 110], ["B", "S1", 10, 110]]
    long = pd.concat(block.assign(group=name) for name, block in blocks.items())
    assert found(long) == expected
    wide = pd.concat([block.add_prefix(f"{name}_") for name, block in blocks.items()], axis=1)
    wide.to_csv(tmp_path / "wide.csv")
    assert found(tmp_path / "wide.csv") == expected
    seurat = long[long.pvals_adj < 0.05].set_axis(
        ["gene", "avg_log2FC", "p_val_adj", "cluster"], axis=1
    )
    seurat.set_index(seurat.gene + ".1").rename_axis(None).to_csv(tmp_path / "markers.csv")
    assert found(tmp_path / "markers.csv") == [[*row[:3], 120] for row in expected]
    assert found({"a": SETS["S3"], "b": SETS["S4"]}) == [["a", "S3", 10, 120], ["b", "S4", 10, 120]]


def two_comparisons(first, second):
    return [
        [f"{first} up", "S0", 10, 110],
        [f"{first} down", "S1", 10, 110],
        [f"{second} up", "S1", 10, 110],
        [f"{second} down", "S0", 10, 110],
    ]


def test_comparisons_side_by_side_are_each_tested(tmp_path):
    wide = {"name": GENES, "KO.logFC": CHANGE, "KO.FDR": P, "OE.logFC": -CHANGE, "OE.FDR": P}
    pd.DataFrame(wide).to_csv(path := tmp_path / "wide.csv", index=False)
    assert found(path) == two_comparisons("KO", "OE")
    assert found(path, columns={"padj": "KO.FDR"}) == UP_AND_DOWN


def test_cuffdiff_has_several_comparisons_and_untested_genes():
    own = {"test_id": "XLOC", "gene": GENES, "sample_1": "wt", "q_value": np.nan_to_num(P, nan=1)}
    own["status"] = np.where(np.isnan(P), "NOTEST", "OK")
    ko = pd.DataFrame({**own, "sample_2": "ko", "log2(fold_change)": CHANGE})
    oe = pd.DataFrame({**own, "sample_2": "oe", "log2(fold_change)": -CHANGE})
    assert found(ko) == UP_AND_DOWN
    assert found(pd.concat([ko, oe])) == two_comparisons("ko vs wt", "oe vs wt")


def test_a_clusters_contrasts_are_kept_apart(result):
    other = result.assign(log2FoldChange=-CHANGE, contrast="b")
    both = pd.concat([result.assign(contrast="a"), other]).assign(cluster_id="T")
    assert found(both) == two_comparisons("T a", "T b")


def test_each_comparison_has_its_own_background(result):
    both = pd.concat([result.assign(contrast="a"), result.head(70).assign(contrast="b")])
    assert [row[3] for row in found(both)] == [110, 110, 70, 70]


def test_maxquants_proteins_are_one_list_without_contaminants():
    marks = {"Q-value": 0.06, "Score": 9.0, "Potential contaminant": [""] * 10 + ["+"] * 10}
    proteins = pd.DataFrame({"Majority protein IDs": GENES[:20], **marks})
    assert kg.enrich(None, proteins, sets=SETS).term.tolist() == ["S0"]


def test_the_column_of_genes_that_fits_is_used(result):
    both = result.reset_index(names="gene_name").assign(gene_id=[f"ENSG{n}" for n in range(120)])
    assert found(both) == UP_AND_DOWN


def test_a_workbooks_sheet_is_chosen_by_name_or_number(result, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "supplement.xlsx") as book:
        pd.DataFrame({"legend": ["Table S1"]}).to_excel(book, sheet_name="Read me")
        result.to_excel(book, sheet_name="Day 2")
    assert found(path, sheet="day 2") == found(path, sheet="2") == UP_AND_DOWN
    with pytest.raises(kg.InputError, match="Its sheets are Read me, Day 2"):
        found(path, sheet="Day 3")


def test_a_series_of_entrez_ids_is_a_list_and_not_a_ranking():
    sets = {name: [gene[1:] for gene in genes] for name, genes in SETS.items()}
    table = kg.enrich(None, pd.Series([*range(20, 28), None]), sets=sets)
    assert table[["term", "study"]].values.tolist() == [["S2", 8]]


@pytest.mark.parametrize(
    "text",
    [
        '"","x"\n"1","672"\n"2","675"\n"3","5888"\n',
        '"","x"\n"17","672"\n"4","675"\n"90","5888"\n',
        '"x"\n"1" "672"\n"2" "675"\n"3" "5888"\n',
        "x\n672\n675\n5888\n",
        "gene\tlogFC\n1\t672\t2.0\n2\t675\t2.0\n3\t5888\t2.0\n",
        "ENTREZID\n7\t672\n3\t675\n5\t5888\n",
        "mine\n1\t672\n2\t675\n3\t5888\n",
        "1\t672\n2\t675\n3\t5888\n",
        ",0\n0,672\n1,675\n2,5888\n",
        ",logFC,count\n672,2.5,10\n675,1.5,20\n5888,3,30\n",
        "logFC\tFDR\n672\t2.5\t0.01\n675\t1.5\t0.01\n5888\t3\t0.01\n",
    ],
)
def test_row_numbers_are_never_genes(text, tmp_path):
    (path := tmp_path / "genes.txt").write_text(text)
    assert read_list(path) == ["672", "675", "5888"]
    sets = {"repair": ["672", "675", "5888"], "first": ["1", "2", "3"]}
    table = kg.enrich(None, path, sets=sets, min_size=1, all_terms=True)
    assert table.set_index("term").study.to_dict() == {"repair": 3, "first": 0}


def test_other_verbs_say_when_they_flatten_a_table(result, tmp_path, caplog):
    result.to_csv(tmp_path / "result.csv")
    assert read_list(tmp_path / "result.csv") == GENES
    assert "all its genes are taken as one list" in caplog.text


def test_a_slim_counts_the_significant_genes_of_a_table(sample_graph, tmp_path):
    table = pd.DataFrame(
        {"log2FoldChange": [2, -2, 1, 1], "padj": [0.001, 0.01, 0.9, np.nan]},
        index=["BRCA1", "BRCA2", "TP53", "ATM"],
    )
    table.to_csv(tmp_path / "result.csv", na_rep="NA")
    for genes in table, tmp_path / "result.csv":
        rows = kg.slim(sample_graph, "GO:0006281", genes=genes, by_gene=True)
        assert sorted(rows.symbol) == ["BRCA1", "BRCA2"]
    with pytest.raises(kg.InputError, match="no gene with padj under"):
        kg.slim(sample_graph, "GO:0006281", genes=table.tail(2))
