"""Protein annotation on a 2014 to 2019 time split, against DIAMOND and its bit-score vote."""

import io
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import cpu_count
from scipy import sparse

from benchmarks.harness import KG, Figure, data, run, store_with
from kg.formats.report import Report
from kg.formats.sequences.fasta import read_fasta, write_fasta
from kg.formats.sequences.protein import Protein
from kg.graph.annotations.matrix import resolved
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.learning.metrics.cafa import information_accretion
from kg.learning.metrics.scored_terms import keep, rows_of
from kg.proteins.localisation import Localiser
from kg.proteins.search.aligners import ALIGNERS
from kg.proteins.search.batches import Search, searchable
from kg.proteins.search.hits import COLUMNS as HIT_COLUMNS
from kg.vocab import PROTEIN_BINDING

ONTOLOGY, FOLDER = "go/ontology/go_2014-10-27.obo.gz", "go/proteins/"
ASPECTS = ("MF", "BP", "CC")
PAPER_ACCURACY = {"CC": 0.65, "MF": 0.79, "BP": 0.76}
SCORED = "score.py's Fmax, MF / BP / CC, on 2,377 proteins first studied after 2014"
WORTH_TARGET = "a quarter over 0.2.0's 6.16 bits, at its 0.359"
WORTH = (
    "The information accretion of correct calls and their ancestors, each counted once, on the "
    "same 2,377 proteins. Calls count in the aspects that were studied"
)
BACTERIUM = "studies/mycoplasma_genitalium.faa.gz"
ACIDS = {
    "asparagin": "asparagine", "aspart": "aspartate", "cystein": "cysteine",
    "glutam": "glutamate", "tryptophan": "tryptophan",
}  # fmt: skip
# Nucleus, mitochondrion, plastid, endomembrane system, membrane-bounded organelle, and
# multicellular organismal process.
NOT_BACTERIAL = "GO:0005634", "GO:0005739", "GO:0009536", "GO:0012505", "GO:0043227", "GO:0032501"


def proteins(path: str) -> list[Protein]:
    return list(read_fasta(data(path), Report()))


def fmax(predictions: Path) -> str:
    scorer, truth = data("../tools/score.py"), data(FOLDER + "targets_2019.gaf.gz")
    scores = json.loads(
        run(sys.executable, scorer, "proteins", data(ONTOLOGY), truth, predictions).output
    )
    return " / ".join(f"{scores[aspect]:.3f}" for aspect in ASPECTS)


def prepared_store(scratch: Path) -> Path:
    """Nothing in it is dated after 2014: no mapping, and only the papers that GOA cited then."""
    store = store_with(
        scratch,
        go=ONTOLOGY,
        known=FOLDER + "reference_2014.gaf.gz",
        ref=FOLDER + "reference.fasta.gz",
        xrefs=FOLDER + "reference_xrefs.tsv.gz",
        papers="go/text/abstracts.medline.txt.gz",
    )
    links = pd.read_csv(data("go/text/protein_to_pmid.tsv.gz"), sep="\t")
    links[links.linked_by.str.contains("goa2014")].to_csv(
        scratch / "cited.tsv", sep="\t", index=False
    )
    run(*KG, "--store", store, "load", scratch / "cited.tsv")
    return store


def forget_hits(store: Path) -> None:
    """So that a timed run searches again. The index stays, as the bare search's does."""
    for file in store.rglob("hits-*.npz"):
        file.unlink()


def bare_search(
    work: Path, targets: list[Protein], subjects: list[Protein]
) -> tuple[float, float, pd.DataFrame]:
    """Wall and CPU seconds of the very DIAMOND command that `kg annotate` runs, and its hits."""
    diamond = ALIGNERS["diamond"]
    diamond.index([searchable(protein.sequence) for protein in subjects], work)
    write_fasta(
        (Protein(str(n), searchable(p.sequence)) for n, p in enumerate(targets)),
        work / "queries.fasta",
    )
    words = [word.format(work=work, threads=cpu_count()) for word in diamond.search_command]
    cost = run(*(work / "index" if word == "index" else word for word in words))
    hits = pd.read_csv(work / "hits.tsv", sep="\t", names=list(HIT_COLUMNS))
    hits["protein"] = [targets[place].id for place in hits["query"]]
    hits["homolog"] = [subjects[place].id for place in hits.subject]
    return cost.wall, cost.cpu, hits


def vote(store: Path, hits: pd.DataFrame, targets: list[Protein], output: Path) -> Path:
    """The usual baseline: each term's share of the bit scores of the 25 best hits."""
    view = KnowledgeGraph(store).view()
    hierarchy = view.ontology().hierarchy()
    rows = view.annotations().table(["gene", "term", "negated"], evidence="curated,no-ND")
    rows = rows[~rows.negated & (rows.term != PROTEIN_BINDING)]
    hits = hits[hits.evalue <= 0.001].groupby("query").head(25)
    subject, homologs = pd.factorize(hits.homolog)
    pairs = zip(rows.gene, rows.term, strict=True)
    direct = resolved(
        pairs, {name: place for place, name in enumerate(homologs)}, hierarchy, Report()
    )
    terms = binary(direct @ hierarchy.ancestors)
    bits = sparse.csr_array((hits.bits, (hits["query"], subject)), (len(targets), len(homologs)))
    votes, names = (bits @ terms).tocoo(), np.array(sorted(ASPECTS))
    turnout = bits @ (terms @ (hierarchy.aspects[:, None] == names) > 0)
    table = {
        "protein": np.array([protein.id for protein in targets])[votes.row],
        "term": np.array(hierarchy.terms)[votes.col],
        "score": votes.data
        / turnout[votes.row, np.searchsorted(names, hierarchy.aspects)[votes.col]],
    }
    pd.DataFrame(table).to_csv(output, sep="\t", index=False)
    return output


def annotated(hierarchy: Hierarchy, pairs: pd.DataFrame, names: list[str]) -> sparse.csr_array:
    places = {name: place for place, name in enumerate(names)}
    return resolved(pairs.itertuples(index=False), places, hierarchy, Report())


def gaf_pairs(name: str) -> pd.DataFrame:
    rows = pd.read_csv(
        data(FOLDER + name), sep="\t", comment="!", header=None, usecols=[1, 3, 4], dtype=str
    )
    rows = rows[~rows[3].str.contains("NOT", na=False) & (rows[4] != PROTEIN_BINDING)]
    return pd.DataFrame({"protein": "UniProtKB:" + rows[1], "term": rows[4]})


def short_list_worth(hierarchy: Hierarchy, calls: pd.DataFrame) -> str:
    known, truth = gaf_pairs("reference_2014.gaf.gz"), gaf_pairs("targets_2019.gaf.gz")
    direct = annotated(hierarchy, known, list(known.protein.unique()))
    bits = information_accretion(binary(direct @ hierarchy.ancestors), hierarchy)
    names, aspects = (
        list(truth.protein.unique()),
        np.unique(hierarchy.aspects, return_inverse=True)[1],
    )
    true = binary(annotated(hierarchy, truth, names) @ hierarchy.ancestors)
    made = annotated(hierarchy, calls[["protein", "term"]], names)
    made = keep(made, (true @ np.eye(3)[aspects])[rows_of(made), aspects[made.indices]] > 0)
    right = binary(made.multiply(true))
    told = (binary(right @ hierarchy.ancestors) @ bits).mean()
    return (
        f"{told:.2f} bits, precision {right.nnz / made.nnz:.3f}, {made.nnz / len(names):.1f} calls"
    )


def impossible(hierarchy: Hierarchy, calls: pd.DataFrame) -> int:
    below = hierarchy.descendants[[hierarchy.index[term] for term in NOT_BACTERIAL]].indices
    return calls.protein[calls.term.isin(np.array(hierarchy.terms)[below])].nunique()


def ligases(calls: pd.DataFrame) -> str:
    """How many chains of tRNA ligases have the activity for their own amino acid."""
    listed = set(zip(calls.protein, calls.label, strict=True))
    own = [
        (protein.id, f"{ACIDS.get(name[1], name[1] + 'ine')}-tRNA ligase activity")
        for protein in proteins(BACTERIUM)
        if (name := re.match(r"(\w+)yl-tRNA synthetase", protein.description))
    ]
    return f"{len(listed.intersection(own))} of {len(own)}"


def bacterium(store: Path, work: Path) -> Iterator[Figure]:
    hierarchy, bare = KnowledgeGraph(store).view().ontology().hierarchy(), work / "bacterium.fasta"
    write_fasta((Protein(protein.id, protein.sequence) for protein in proteins(BACTERIUM)), bare)
    tables = [
        pd.read_csv(io.StringIO(run(*KG, "--store", store, "annotate", *words).output), sep="\t")
        for words in ([data(BACTERIUM), "--taxon", "243273"], [data(BACTERIUM)], [bare])
    ]
    yield Figure(
        "Mycoplasma proteins with a eukaryote's term",
        " / ".join(str(impossible(hierarchy, table)) for table in tables),
        "0",
        "Short lists of 476 proteins with `--taxon`, without it, and from bare sequences. The "
        "terms are at or below nucleus, mitochondrion, plastid, endomembrane system, "
        "membrane-bounded organelle or multicellular organismal process",
    )
    method = "Chains in the mycoplasma, by their short lists from bare sequences"
    yield Figure("tRNA ligases with their own activity", ligases(tables[-1]), "85%", method)


def figures(scratch: Path) -> Iterator[Figure]:
    store, work = prepared_store(scratch), scratch / "proteins"
    work.mkdir(exist_ok=True)
    fasta, xrefs = data(FOLDER + "targets.fasta.gz"), data(FOLDER + "targets_xrefs.tsv.gz")
    targets, subjects = (
        proteins(FOLDER + "targets.fasta.gz"),
        proteins(FOLDER + "reference.fasta.gz"),
    )
    annotate, out = [*KG, "--store", store, "annotate"], work / "calls.tsv"

    write_fasta(targets[:1], work / "one.fasta")
    fit = run(*annotate, work / "one.fasta")
    method = f"The first run on 35,196 proteins; {fit.cpu:.0f} CPU s, {fit.megabytes:,.0f} MB"
    yield Figure("Fitting the default method", f"{fit.wall:.0f} s", "under 600 s", method)

    wall, cpu, hits = bare_search(work, targets, subjects)
    for name, options in (("short lists", []), ("--all", ["--all"])):
        forget_hits(store)
        cost = run(*annotate, fasta, "--xrefs", xrefs, "-o", out, *options)
        method = f"{cost.wall:.1f} s against {wall:.1f} s; CPU {cost.cpu / cpu:.2f} times"
        yield Figure(
            f"`kg annotate` over bare DIAMOND, {name}",
            f"{cost.wall / wall:.2f}",
            "at most 1.3",
            method,
        )
        if not options:
            hierarchy = KnowledgeGraph(store).view().ontology().hierarchy()
            worth = short_list_worth(hierarchy, pd.read_csv(out, sep="\t"))
            yield Figure("Correct short-list calls, for each protein", worth, WORTH_TARGET, WORTH)
    yield from bacterium(store, work)
    yield Figure("Fmax, default", fmax(out), "0.590 / 0.385 / 0.635", SCORED)
    yield Figure(
        "Fmax, DIAMOND vote", fmax(vote(store, hits, targets, out)), "", "The baseline, in this run"
    )

    write_fasta((Protein(protein.id, protein.sequence) for protein in targets), work / "bare.fasta")
    run(*annotate, work / "bare.fasta", "--all", "-o", out)
    method = "Only accessions and sequences: no description, symbol, species or cross-reference"
    yield Figure(
        "Fmax, default on bare sequences", fmax(out), "above 0.547 / 0.325 / 0.586", method
    )

    engine = ["--method", "go-engine"]
    run(*annotate, fasta, "--xrefs", xrefs, "--all", "-o", out, *engine)
    yield Figure("Fmax, GO Engine", fmax(out), "", "Its five terms an aspect, scored as above")
    table = run(*KG, "--store", store, "evaluate", "proteins", *engine).output
    for row in pd.read_csv(io.StringIO(table), sep="\t").itertuples():
        yield Figure(
            f"GO Engine's Table 4C, {row.aspect}",
            f"accuracy {row.accuracy:.2f}, coverage {row.coverage:.1%}",
            f"the paper: {PAPER_ACCURACY[row.aspect]}, over 96%",
            f"A fifth of the reference withheld: {row.accurate:,} of {row.predicted:,} best terms",
        )
    yield embedded_search(work, targets, subjects, hits)
    yield localisation()


def embedded_search(
    work: Path, targets: list[Protein], subjects: list[Protein], hits: pd.DataFrame
) -> Figure:
    best = hits.drop_duplicates("query").iloc[::25]
    queries = [targets[place].sequence for place in best["query"]]
    found = Search("pyhmmer", work)(queries, [protein.sequence for protein in subjects])
    pairs = set(zip(found["query"], found.subject, strict=True))
    share = np.mean([pair in pairs for pair in enumerate(best.subject)])
    return Figure(
        "DIAMOND's best hits that the embedded search finds",
        f"{share:.0%}",
        "",
        f"{len(best)} of the proteins",
    )


def localisation() -> Figure:
    training, test = (
        proteins(f"go/localisation/deeploc_{part}_set.fasta.gz") for part in ("our_val", "test")
    )
    test = [protein for protein in test if protein.sequence.startswith("M")]
    places, names = pd.factorize(
        np.array([p.description.rpartition("-")[0] for p in training + test])
    )
    known, true = places[: len(training)], places[len(training) :]
    model = Localiser.fit(training, ones(range(len(known)), known, (len(known), len(names))))
    right = np.mean(model(test).toarray().argmax(axis=1) == true)
    method = (
        f"Ten places; fitted on {len(training):,} DeepLoc proteins, tested on {len(test):,} "
        f"others, where always naming the commonest gives {np.bincount(true).max() / len(true):.2f}"
    )
    return Figure("Localisation accuracy", f"{right:.2f}", "", method)
