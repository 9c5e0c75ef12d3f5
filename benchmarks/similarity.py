"""Similarity against go3 and goatools, enrichment against goatools, and the chromosome tests."""

import random
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import kg
from benchmarks.harness import (
    KG,
    Comparison,
    Figure,
    Row,
    data,
    python,
    race,
    run,
    store_with,
    unzipped,
)

ONTOLOGY = "go/ontology/go_2019-01-27.obo.gz"
ANNOTATIONS = "go/annotations/goa_human_2019-01-14.gaf.gz"
CHROMOSOMES = "go/annotations/uniprot_to_chromosome.tsv.gz"
HUMAN = "human 2019, GO 2019"

GO3 = """
import sys, time, go3
go3.set_num_threads(1)
go3.load_go_terms(sys.argv[1])
annotations = go3.load_gaf(sys.argv[2])
counter = go3.build_term_counter(annotations)
genes = open(sys.argv[3]).read().split()
start = time.process_time()
order, matrix = go3.gene_distance_matrix(genes, "BP", "lin", "bma", counter)
print(time.process_time() - start)
assert len(matrix) == len(genes)
"""
# The first call reads the cached matrices. The second computes everything else again.
CALCULATION = """
import sys, time, kg
graph, genes = kg.KnowledgeGraph(sys.argv[1]), open(sys.argv[2]).read().split()
kg.gene_similarity(graph, genes[:2], aspect="BP")
start = time.process_time()
kg.gene_similarity(graph, genes, aspect="BP")
print(time.process_time() - start)
"""


def figures(scratch: Path) -> Iterator[Row]:
    store = store_with(scratch, go=ONTOLOGY, human=ANNOTATIONS)
    obo, gaf = (unzipped(data(name), scratch) for name in (ONTOLOGY, ANNOTATIONS))
    # Processes come first: a child's peak memory starts from its parent's.
    yield from _against_go3(scratch, store, obo, gaf)
    yield from _whole_genome(scratch, store)
    graph = kg.KnowledgeGraph(store)
    yield from _against_goatools(graph, obo, gaf)
    yield _neighbours_against_plain_search(graph)
    yield from _chromosomes(graph)


def _positive_rows(gaf: Path) -> Iterator[list[str]]:
    with gaf.open() as lines:
        rows = (line.split("\t") for line in lines if not line.startswith("!"))
        yield from (row for row in rows if "NOT" not in row[3] and row[6] != "ND")


def _against_go3(scratch: Path, store: Path, obo: Path, gaf: Path) -> Iterator[Row]:
    """go3 knows genes by symbol, so the sample is of symbols that name one gene."""
    accessions, with_process = (
        defaultdict(set),
        {row[2] for row in _positive_rows(gaf) if row[8] == "P"},
    )
    with gaf.open() as lines:
        for row in (line.split("\t") for line in lines if not line.startswith("!")):
            accessions[row[2]].add(row[1])
    symbols = sorted(symbol for symbol in with_process if len(accessions[symbol]) == 1)
    genes = scratch / "genes.txt"
    genes.write_text("\n".join(random.Random(0).sample(symbols, 2000)))

    command = *KG, "--store", store, "similarity", "genes", "--genes", genes, "--aspect", "BP"
    fresh = shutil.copytree(store, scratch / "fresh", ignore=shutil.ignore_patterns("cache"))
    first = run(*command[:2], fresh, *command[3:], "-o", scratch / "matrix.tsv")
    whole = run(*command, "-o", scratch / "matrix.tsv", repeat=3)
    ours = float(python(CALCULATION, store, genes, repeat=3).output)
    peer = python(GO3, obo, gaf, genes)
    theirs = float(peer.output.split()[-1])
    yield Figure(
        "Lin + BMA for 2,000 genes, the calculation",
        f"{theirs / ours:.0f} times go3 ({ours:.2f} s against {theirs:.0f} s)",
        "100 times",
        f"CPU time of `kg.gene_similarity` and of go3 2.0's `gene_distance_matrix`; BP, {HUMAN}",
    )
    yield race(
        "All pairs of 2,000 genes, by Lin and best-match average",
        whole.cpu,
        "go3",
        peer.cpu,
        "CPU time of `kg similarity genes -o matrix.tsv` on a loaded store, and of go3 reading its "
        f"files and writing nothing. With an empty cache the command takes {first.cpu:.1f} s",
        "50 times",
    )


def _whole_genome(scratch: Path, store: Path) -> Iterator[Figure]:
    genes = *KG, "--store", store, "similarity", "genes"
    matrix = run(*genes, "--aspect", "BP", "-o", scratch / "all.npy")
    count = len(np.load(scratch / "all.npy", mmap_mode="r"))
    (scratch / "all.npy").unlink()
    yield Figure(
        f"Lin + BMA for all {count:,} genes with a process",
        f"{matrix.megabytes / 1024:.1f} GB, {matrix.cpu:.0f} CPU s",
        "under 4 GB",
        f"Peak memory of `kg similarity genes --aspect BP -o all.npy`; {HUMAN}",
    )
    one, two = (run(*genes, "--top", 10, "--jobs", jobs) for jobs in (1, 2))
    assert one.output == two.output
    yield Figure(
        "Ten neighbours of every gene, two workers against one",
        f"{one.wall / two.wall:.2f} times ({two.wall:.0f} s against {one.wall:.0f} s)",
        "1.6 times",
        "Wall time of `kg similarity genes --top 10 --jobs N`, whose outputs are identical",
    )
    paper = "--combine", "reciprocal", "--ic", "descendants", "--relations", "is_a", "--top", 4
    itss = run(*genes, *paper, repeat=2)
    yield Figure(
        "Four neighbours of every gene by reciprocal pairs",
        f"{itss.cpu:.1f} CPU s, {itss.megabytes / 1024:.1f} GB",
        "under 25 s and 4 GB",
        f"`kg similarity genes {' '.join(map(str, paper))}`; all aspects, {HUMAN}",
    )


def _against_goatools(graph: kg.KnowledgeGraph, obo: Path, gaf: Path) -> Iterator[Row]:
    from goatools.go_enrichment import GOEnrichmentStudy
    from goatools.obo_parser import GODag
    from goatools.semantic import TermCounts, lin_sim, resnik_sim

    dag, genes, draw = GODag(str(obo), prt=None), defaultdict(set), random.Random(0)
    for row in _positive_rows(gaf):
        genes[row[1]].add(row[4])
    counts, used = TermCounts(dag, dict(genes)), sorted(set().union(*genes.values()))
    # Two terms of one gene are often close, and two random ones seldom are.
    pools = [used] * 5000 + [sorted(terms) for terms in genes.values() if len(terms) > 1]
    pairs = [draw.sample(pool, 2) for pool in pools]
    pairs = [(a, b) for a, b in pairs if dag[a].namespace == dag[b].namespace]
    for measure, peer in ("lin", lin_sim), ("resnik", resnik_sim):
        ours = kg.term_similarity(graph, pairs=pairs, measure=measure, relations="is_a").similarity
        difference = np.abs(ours - [peer(a, b, dag, counts) for a, b in pairs]).max(skipna=False)
        yield Comparison(
            f"{measure.capitalize()} similarity of terms",
            f"Differs by at most {difference:.0e}",
            "goatools",
            f"{len(pairs):,} pairs of annotated terms over is_a; {HUMAN}",
            "1e-5",
        )
    example = kg.term_similarity(graph, ["GO:0015886", "GO:0043132"], relations="is_a").iloc[0, 1]
    yield Figure(
        "Lin(GO:0015886, GO:0043132)",
        f"{example:.3f}",
        "0.709",
        "A pair whose most informative common ancestor is not its deepest; is_a",
    )

    study = draw.sample(sorted(counts.go2genes["GO:0006281"]), 100) + draw.sample([*genes], 200)
    start = time.process_time()
    every = {"unannotated": True, "min_size": 1, "max_size": 0, "all_terms": True}
    table = kg.enrich(graph, study, relations="is_a", **every).set_index("term")
    middle = time.process_time()
    results = GOEnrichmentStudy([*genes], genes, dag, methods=["fdr_bh"], log=None).run_study(study)
    end = time.process_time()
    assert {result.GO for result in results} == set(table.index)
    expected = np.array([(result.p_uncorrected, result.p_fdr_bh) for result in results])
    found = table.loc[[result.GO for result in results], ["p", "fdr"]].to_numpy()
    yield Comparison(
        "Enrichment's p and FDR",
        f"Differ by at most {np.abs(found / expected - 1).max():.0e} of their value",
        "goatools",
        f"All {len(results):,} terms for 100 DNA repair genes and 200 random ones; is_a, {HUMAN}",
        "equal",
    )
    yield race(
        "That enrichment",
        middle - start,
        "goatools",
        end - middle,
        "CPU time of `kg.enrich` and of `GOEnrichmentStudy`, with the data in memory",
        "2 times",
    )


def _neighbours_against_plain_search(graph: kg.KnowledgeGraph) -> Figure:
    from kg.graph.ontology.hierarchy import row_of
    from kg.similarity.comparer import Comparer
    from tests.similarity.plain import best_first, reciprocal_score

    settings = {"combine": "reciprocal", "ic": "descendants", "relations": "is_a"}
    comparer = Comparer(graph, **settings)
    genes = comparer.genes(None)
    sets = [row_of(genes.terms, gene).tolist() for gene in range(len(genes.ids))]
    sample, equal = random.Random(0).sample(range(len(sets)), 25), 0
    for query in sample:
        own = sets[query]
        rows = comparer.similarity.table(own, np.arange(genes.terms.shape[1]))
        scores = [reciprocal_score(rows[:, other], own, other, 0.7) for other in sets]
        found = kg.similar_genes(graph, genes.ids[query], top=10, **settings).neighbour.tolist()
        equal += found == [genes.ids[gene] for gene in best_first(scores, 10, {query})]
    return Figure(
        "Reciprocal-pair neighbours against a plain search",
        f"{equal} of {len(sample)} lists identical",
        "all",
        f"Ten neighbours of random genes among all, in order, ties included; {HUMAN}",
    )


def _chromosomes(graph: kg.KnowledgeGraph) -> Iterator[Figure]:
    table = kg.chromosomes(graph, data(CHROMOSOMES)).set_index("term")
    for term, chromosome in ("GO:0004984", "11"), ("GO:0003700", "19"):
        row = table.loc[term]
        yield Figure(
            f"Where {row.label} clusters",
            f"chromosome {row.chromosome}: {row.observed} genes for {row.expected:.0f} expected, "
            f"FDR {row.fdr:.0e}",
            f"chromosome {chromosome}",
            f"`kg chromosomes` over {len(table):,} terms; {HUMAN}, NCBI Gene's chromosomes of 2022",
        )
