"""Enrichment: a real table, random lists, planted terms, and rankings against GSEApy and blitzgsea.

PEER_PYTHON may name a Python that has those two, if this one does not.
"""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import kg
from benchmarks.harness import KG, Comparison, Figure, Row, data, race, run, store_with
from kg.analysis.statistics import fisher
from kg.graph.ontology.hierarchy import row_of
from kg.learning.study import Study

SEED = 2027
LISTS, PLANTED = 200, 100
HUMAN = "GO and human 2019"

TIMED = """
import os, sys
import pandas as pd
tool, ranking, gmt, output = sys.argv[1:]
module = __import__(tool)
scores = pd.read_csv(ranking, sep="\\t", header=None, keep_default_na=False)
sets = {name: genes for name, _, *genes in (line.rstrip().split("\\t") for line in open(gmt))}
call = getattr(module, {"kg": "enrich", "gseapy": "prerank", "blitzgsea": "gsea"}[tool])
start = sum(os.times()[:4])
if tool == "kg":
    es = call(None, scores.set_index(0)[1], sets=sets, all_terms=True).set_index("term").es
elif tool == "gseapy":
    es = call(scores, sets, min_size=10, max_size=500, threads=1).res2d.set_index("Term").ES
else:
    es = call(scores, sets, min_size=10, max_size=500, processes=2).es
print(sum(os.times()[:4]) - start)
es.to_csv(output, header=False)
"""


def figures(scratch: Path) -> Iterator[Row]:
    logging.getLogger("kg").setLevel(logging.ERROR)
    store = store_with(
        scratch,
        go="go/ontology/go_2019-01-27.obo.gz",
        human="go/annotations/goa_human_2019-01-14.gaf.gz",
        ids="studies/Homo_sapiens.gene_info.gz",
    )
    graph, tested = kg.KnowledgeGraph(store), tested_genes()
    yield from real_table(store, graph, tested, scratch)
    yield from random_lists(graph, tested, SEED)
    yield from planted_terms(graph, tested, SEED)
    yield from hallmarks(scratch)
    yield from processes(graph, scratch)


def tested_genes() -> pd.DataFrame:
    """The DESeq2 table's tested genes, with NCBI's symbol and type where it has them."""
    table = pd.read_csv(data("studies/deseq2_results.csv.gz"), index_col=0).dropna(subset="padj")
    info = pd.read_csv(data("studies/Homo_sapiens.gene_info.gz"), sep="\t", keep_default_na=False)
    ids = info.dbXrefs.str.extractall(r"(ENSG\d+)")[0].droplevel(1).drop_duplicates()
    known = info.loc[ids.index].set_index(ids).reindex(table.index.str.split(".").str[0])
    return table.assign(
        symbol=np.where(known.Symbol.isna(), table.index, known.Symbol),
        coding=(known.type_of_gene == "protein-coding").to_numpy(),
    )


def real_table(
    store: Path, graph: kg.KnowledgeGraph, tested: pd.DataFrame, scratch: Path
) -> Iterator[Row]:
    index = Study(graph.view()).annotations.index
    listed = tested.index[tested.coding & (tested.padj < 0.05)]
    share = np.mean([index.resolve(name).place is not None for name in listed])
    method = f"{len(listed):,} significant genes that NCBI calls protein-coding; {HUMAN}, gene_info"
    yield Figure("DESeq2's genes that resolve to an annotated gene", f"{share:.1%}", "95%", method)
    table = data("studies/deseq2_results.csv.gz")
    cost = run(*KG, "--store", store, "enrich", table, "--plot", scratch / "f.svg", repeat=3)
    floor = run(sys.executable, "-c", "import pandas, scipy.sparse, matplotlib.figure", repeat=2)
    yield race(
        "A DESeq2 table to a figure",
        cost.cpu,
        "Importing pandas, SciPy and matplotlib, as the floor",
        floor.cpu,
        f"CPU time of `kg enrich deseq2_results.csv.gz --plot f.svg`, warm; {HUMAN}",
        "2 s",
    )


def random_lists(graph: kg.KnowledgeGraph, tested: pd.DataFrame, seed: int) -> Iterator[Figure]:
    draw, genes = np.random.default_rng(seed), tested.symbol.to_numpy()
    bins = pd.qcut(tested.baseMean, 20, labels=False).to_numpy()
    real = np.bincount(bins[tested.padj < 0.05])
    chances = {"protein-coding": tested.coding.to_numpy(float), "expression-matched": real[bins]}
    for kind, chance in chances.items():
        lists = {
            str(n): draw.choice(genes, 600, replace=False, p=chance / chance.sum())
            for n in range(LISTS)
        }
        found = kg.enrich(graph, lists, background=genes)["list"].nunique()
        yield Figure(
            f"Random {kind} lists with a significant term",
            f"{found} of {LISTS}",
            "at most 10",
            f"600 of the DESeq2 table's tested genes, which are the background; {HUMAN}"
            + "; drawn as its significant genes lie in 20 bins of baseMean" * (kind[0] == "e"),
        )


def planted_lists(
    graph: kg.KnowledgeGraph, tested: pd.DataFrame, seed: int, share: float, noise: int
) -> dict[str, list[str]]:
    """By the term that was planted."""
    draw, annotations = np.random.default_rng(seed), Study(graph.view()).annotations
    coding = tested.symbol[tested.coding].to_numpy()
    places = [annotations.index.resolve(name).place for name in coding]
    known = coding[[place is not None for place in places]]
    members = annotations.propagated[[place for place in places if place is not None]].T.tocsr()
    counts, hierarchy = np.diff(members.indptr), annotations.hierarchy
    terms = np.flatnonzero((hierarchy.aspects == "BP") & (counts >= 20) & (counts <= 200))
    return {
        hierarchy.terms[term]: [
            *draw.choice(known[row_of(members, term)], round(share * counts[term]), replace=False),
            *draw.choice(coding, noise, replace=False),
        ]
        for term in draw.choice(terms, PLANTED, replace=False)
    }


def first_by_fisher(
    graph: kg.KnowledgeGraph, lists: dict[str, list[str]], background: pd.Series
) -> int:
    """As goatools tests: over is_a, all processes, and every gene of the background."""
    annotations = Study(graph.view(), relations="is_a").annotations
    places = {name: annotations.index.resolve(name).place for name in background}
    terms = np.flatnonzero(annotations.hierarchy.aspects == "BP")

    def counts(names: Iterable[str]) -> tuple[np.ndarray, int]:
        genes = {name if places[name] is None else places[name] for name in names}
        held = annotations.propagated[[gene for gene in genes if not isinstance(gene, str)]]
        return np.bincount(held.indices, minlength=held.shape[1])[terms], len(genes)

    (marked, total), found = counts(background), 0
    for planted, names in lists.items():
        hits, drawn = counts(names)
        enriched = np.flatnonzero(hits * total > marked * drawn)
        p = fisher(hits[enriched], marked[enriched], drawn, total)
        found += annotations.hierarchy.terms[terms[enriched[p.argmin()]]] == planted
    return found


def planted_terms(graph: kg.KnowledgeGraph, tested: pd.DataFrame, seed: int) -> Iterator[Row]:
    lists = planted_lists(graph, tested, seed, share := 0.3, noise := 600)
    for is_measured in True, False:
        background = tested.symbol if is_measured else tested.symbol[tested.coding]
        table = kg.enrich(graph, lists, background=background, aspect="BP")
        best = table[table.direction == "enriched"].groupby("list").head(1)
        ours, theirs = (best["list"] == best.term).sum(), first_by_fisher(graph, lists, background)
        yield Comparison(
            "A planted term comes first, with "
            f"{'all' if is_measured else 'the protein-coding'} tested genes as the background",
            f"{ours} of {PLANTED}",
            f"A plain Fisher test: {theirs}",
            f"{share:.0%} of the genes of a process that has 20 to 200, among {noise} random "
            "protein-coding genes of a DESeq2 table. The peer is our code, set up as goatools is",
            "twice as often",
        )


def ranking(scratch: Path) -> pd.Series:
    """Without repeats, ties and dates, which each tool treats in its own way."""
    table = pd.read_csv(data("studies/mds.rnk.gz"), sep="\t", header=None).dropna()
    table = table[~table[0].str.match(r"\d")].assign(name=table[0].str.upper())
    scores = table.drop_duplicates("name").drop_duplicates(1).set_index("name")[1]
    scores.to_csv(scratch / "genes.rnk", sep="\t", header=False)
    return scores


def timed(tool: str, sets: Path, scratch: Path) -> tuple[float, pd.Series]:
    python = sys.executable if tool == "kg" else os.environ.get("PEER_PYTHON", sys.executable)
    cost = run(python, "-c", TIMED, tool, scratch / "genes.rnk", sets, scratch / f"{tool}.csv")
    scores = pd.read_csv(scratch / f"{tool}.csv", header=None, index_col=0)[1]
    return float(cost.output.split()[-1]), scores


def hallmarks(scratch: Path) -> Iterator[Row]:
    scores, sets = ranking(scratch), data("studies/h.all.v7.0.symbols.gmt")
    ours, theirs = (timed(tool, sets, scratch)[1] for tool in ("kg", "gseapy"))
    yield Comparison(
        "Enrichment scores of a ranking",
        f"Differ by at most {(ours - theirs).abs().max(skipna=False):.0e}",
        "GSEApy",
        f"{len(ours)} hallmark sets on `mds.rnk`, without its repeats, ties and dates",
        "equal",
    )
    draw, genes = np.random.default_rng(SEED), scores.index.to_numpy()
    sizes = np.geomspace(10, 500, 5_000).astype(int)
    random = {str(n): draw.choice(genes, size, replace=False) for n, size in enumerate(sizes)}
    p = kg.enrich(None, scores, sets=random, all_terms=True).p
    below = ", ".join(f"{(p < level).mean():.2%} under {level}" for level in (0.05, 0.01, 0.001))
    yield Figure(
        "Ranked p-values under the null",
        f"{below}; Kolmogorov-Smirnov p {stats.kstest(p, 'uniform').pvalue:.2f}",
        "uniform",
        "5,000 random sets of 10 to 500 genes on that ranking",
    )


def processes(graph: kg.KnowledgeGraph, scratch: Path) -> Iterator[Row]:
    annotations, ranked = Study(graph.view()).annotations, set(ranking(scratch).index)
    members, lines = annotations.propagated.T.tocsr(), []
    for term in np.flatnonzero(annotations.hierarchy.aspects == "BP"):
        genes = {annotations.symbols[gene] for gene in row_of(members, term)} & ranked
        if 10 <= len(genes) <= 500:
            lines.append("\t".join([annotations.hierarchy.terms[term], "na", *sorted(genes)]))
    (sets := scratch / "processes.gmt").write_text("\n".join(lines))
    ours, blitz = (timed(tool, sets, scratch)[0] for tool in ("kg", "blitzgsea"))
    yield race(
        "A ranking on all of GO's processes",
        ours,
        "blitzgsea",
        blitz,
        f"CPU time of the call, with {len(lines):,} sets of 10 to 500 genes in memory. blitzgsea "
        "makes its 1,000 permutations",
        "5 times",
    )
