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

from benchmarks.harness import KG, Comparison, Figure, Row, data, run, store_with
from kg.formats.report import Report
from kg.formats.sequences.fasta import read_fasta, write_fasta
from kg.formats.sequences.protein import Protein
from kg.graph.annotations.matrix import resolved
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.learning.metrics.cafa import information_accretion
from kg.learning.metrics.scored_terms import keep, most_specific, rows_of, score_matrix
from kg.proteins.localisation import Localiser
from kg.proteins.search.aligners import ALIGNERS
from kg.proteins.search.batches import Search, searchable
from kg.proteins.search.hits import COLUMNS as HIT_COLUMNS
from kg.vocab import PROTEIN_BINDING

ONTOLOGY, FOLDER = "go/ontology/go_2014-10-27.obo.gz", "go/proteins/"
ASPECTS = ("MF", "BP", "CC")
PAPER_ACCURACY = {"CC": 0.65, "MF": 0.79, "BP": 0.76}
METHOD = """The reference has 35,196 proteins of seven
species with their annotations of 2014. The 2,377 test proteins were first studied by experiment
after that, and the results up to 2019 are the answers. Fmax is CAFA's measure, for MF / BP / CC.
The vote gives each term its share of the bit scores of DIAMOND's 25 best hits."""
WORTH = (
    "For each protein, the information accretion of its correct calls and their ancestors, in the "
    "aspects that were studied. The peer lists its five most specific terms an aspect from 0.3"
)
VOTE_FLOOR, WITHHELD = 0.3, 500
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
    if not (cited := scratch / "cited.tsv").exists():
        links = pd.read_csv(data("go/text/protein_to_pmid.tsv.gz"), sep="\t")
        links[links.linked_by.str.contains("goa2014")].to_csv(cited, sep="\t", index=False)
        run(*KG, "--store", store, "load", cited)
    return store


def bare_search(
    work: Path, targets: list[Protein], subjects: list[Protein]
) -> tuple[float, pd.DataFrame]:
    """The CPU seconds of the very DIAMOND command that `kg annotate` runs, and its hits."""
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
    return cost.cpu, hits


def vote(store: Path, hits: pd.DataFrame, targets: list[Protein]) -> pd.DataFrame:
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
    return pd.DataFrame(table)


def vote_short_list(hierarchy: Hierarchy, votes: pd.DataFrame) -> pd.DataFrame:
    rows, names = pd.factorize(votes.protein)
    shape = len(names), len(hierarchy)
    scores = score_matrix(rows, votes.term.map(hierarchy.index), votes.score, shape)
    listed = most_specific(scores, hierarchy, threshold=VOTE_FLOOR).tocoo()
    return pd.DataFrame(
        {"protein": names[listed.row], "term": np.array(hierarchy.terms)[listed.col]}
    )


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
    return f"{told:.2f} bits, at a precision of {right.nnz / made.nnz:.3f}"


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
    inputs = {"taxon": [data(BACTERIUM), "--taxon", "243273"], "named": [data(BACTERIUM)]}
    tables = []
    for name, words in (inputs | {"bare": [bare]}).items():
        run(*KG, "--store", store, "annotate", *words, "-o", work / f"bacterium-{name}.tsv")
        tables.append(pd.read_csv(work / f"bacterium-{name}.tsv", sep="\t"))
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


def figures(scratch: Path) -> Iterator[Row]:
    store, work = prepared_store(scratch), scratch / "proteins"
    work.mkdir(exist_ok=True)
    fasta, xrefs = data(FOLDER + "targets.fasta.gz"), data(FOLDER + "targets_xrefs.tsv.gz")
    targets, subjects = (proteins(f"{FOLDER}{name}.fasta.gz") for name in ("targets", "reference"))
    annotate, out = [*KG, "--store", store, "annotate"], work / "calls.tsv"

    write_fasta(targets[:1], work / "one.fasta")
    fit = run(*annotate, work / "one.fasta")
    cost = f"{fit.cpu:.0f} CPU s, {fit.megabytes:,.0f} MB"
    yield Figure("Fitting the default method", cost, "under 600 s", "The first run")
    yield from bacterium(store, work)

    # Later runs find this one's search in the cache.
    ours = run(*annotate, fasta, "--xrefs", xrefs, "-o", out).cpu
    theirs, hits = bare_search(work, targets, subjects)
    hierarchy, votes = (
        KnowledgeGraph(store).view().ontology().hierarchy(),
        vote(store, hits, targets),
    )
    yield Comparison(
        "Information in correct short-list calls",
        short_list_worth(hierarchy, pd.read_csv(out, sep="\t")),
        f"DIAMOND vote: {short_list_worth(hierarchy, vote_short_list(hierarchy, votes))}",
        WORTH,
        "a quarter over 0.2.0's 6.16 bits, at its 0.359",
    )
    yield Comparison(
        "CPU time to annotate the test proteins",
        f"{ours:.0f} s, {ours / theirs:.2f} times the search",
        f"DIAMOND alone: {theirs:.0f} s",
        "Whole processes, with the model fitted and the reference indexed",
        "at most 1.3",
    )
    votes.to_csv(out, sep="\t", index=False)
    peer = f"DIAMOND vote: {fmax(out)}"
    run(*annotate, fasta, "--xrefs", xrefs, "--all", "-o", out)
    method = "`kg annotate --all`, with UniProt's definition lines, domains and keywords"
    yield Comparison("Fmax", fmax(out), peer, method, "0.60 / 0.39 / 0.65")

    write_fasta((Protein(protein.id, protein.sequence) for protein in targets), work / "bare.fasta")
    run(*annotate, work / "bare.fasta", "--all", "-o", out)
    method = "The same without names, species or cross-references"
    yield Comparison("Fmax from bare sequences", fmax(out), peer, method)

    engine = ["--method", "go-engine"]
    run(*annotate, fasta, "--xrefs", xrefs, "--all", "-o", out, *engine)
    method = "`--method go-engine`, which gives five terms an aspect"
    yield Comparison("Fmax of GO Engine", fmax(out), peer, method)
    printed = run(*KG, "--store", store, "evaluate", "proteins", "--sample", WITHHELD, *engine)
    accuracy = pd.read_csv(io.StringIO(printed.output), sep="\t").set_index("aspect").accuracy
    yield Comparison(
        "Accuracy of GO Engine's best term",
        " / ".join(f"{accuracy[aspect]:.2f}" for aspect in ASPECTS),
        "Xie et al. (2002): " + " / ".join(f"{PAPER_ACCURACY[aspect]:.2f}" for aspect in ASPECTS),
        f"`kg evaluate proteins` on {WITHHELD} withheld proteins. The paper used other data",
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
