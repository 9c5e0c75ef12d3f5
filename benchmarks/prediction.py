"""Annotation prediction: rollbacks by an independent scorer, cost, and cross-validation."""

import gzip
import json
import random
import shutil
import sys
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

import pandas as pd

from benchmarks.harness import KG, Cost, Figure, data, python, run, store_with

ONTOLOGIES = {2014: "go/ontology/go_2014-10-27.obo.gz", 2019: "go/ontology/go_2019-01-27.obo.gz"}
ANNOTATIONS = {
    2014: "go/annotations/goa_human_2014-09-29.gaf.gz",
    2019: "go/annotations/goa_human_2019-01-14.gaf.gz",
    2022: "go/annotations/human_2022-09-12_converted.gaf.gz",
}
TARGETS = {
    (2014, "itss"): "near 0.092, 0.012, 0.15",
    (2014, "default"): "at least 0.168, 0.060, 0.317",
}
EVIDENCE = {
    "mouse": ["go/evidence/goa_mouse_2014.gaf.gz"],
    "rat": ["go/evidence/goa_rat_2014.gaf.gz"],
    "irefindex": ["go/evidence/irefindex_human_2013-08-12.tsv.gz", "--format", "interactions"],
}
EXPERIMENTAL = {"EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP"}
COST_TARGETS = {"itss": "under 30 s and 4 GB", "default": "under 180 s and 6 GB"}
NAMES = {"itss": "ITSS", "default": "Default predictor"}

WARM = """
import statistics, sys, time, kg
graph = kg.KnowledgeGraph(sys.argv[1])
genes = graph.view().annotations().all_genes().column("gene")[::400]
times = []
for gene in genes:
    start = time.process_time()
    kg.predict(graph, gene)
    times.append(time.process_time() - start)
print(statistics.median(times))
"""
CAFA_EVALUATOR = """
import sys
from cafaeval.evaluation import cafa_eval
print(*cafa_eval(*sys.argv[1:], no_orphans=True)[0].groupby("ns").f.max())
"""


def figures(scratch: Path) -> Iterator[Figure]:
    stores = {year: _uncached_store(scratch, year) for year in ONTOLOGIES}
    for old, new in ((2014, 2019), (2019, 2022)):
        for method in NAMES:
            yield from _rollback(scratch, stores[old], old, new, method)
    yield from _with_evidence(scratch)
    yield from _one_gene(stores[2019])
    yield from _cross_validation(stores[2019])
    yield from _baselines(stores[2014])
    yield from _cafa(scratch, stores[2014])


def _uncached_store(scratch: Path, year: int) -> Path:
    store = store_with(scratch, go=ONTOLOGIES[year], human=ANNOTATIONS[year])
    copy = scratch / f"prediction-{year}"
    return shutil.copytree(store, copy, ignore=shutil.ignore_patterns("cache"))


def _table(cost: Cost) -> pd.DataFrame:
    return pd.read_csv(StringIO(cost.output), sep="\t")


def _three(scores) -> str:
    return f"{scores['fmax']:.3f}, {scores['aupr']:.3f}, {scores['top_precision']:.3f}"


def _scored(calls: Path, old: int, answers: Path) -> str:
    files = data(ONTOLOGIES[old]), data(ANNOTATIONS[old]), answers, calls
    scored = run(sys.executable, data("../tools/score.py"), "rollback", *files)
    return _three(json.loads(scored.output))


def _with_evidence(scratch: Path) -> Iterator[Figure]:
    store = scratch / "prediction-evidence"
    shutil.copytree(store_with(scratch, go=ONTOLOGIES[2014], human=ANNOTATIONS[2014]), store)
    for name, (file, *options) in EVIDENCE.items():
        run(*KG, "--store", store, "load", data(file), "--name", name, *options)
    calls, tested = scratch / "evidence-2014.tsv", scratch / "experimental-2019.gaf"
    command = "predict --annotations human --all" + "".join(f" --also {n}" for n in EVIDENCE)
    cost = run(*KG, "--store", store, *command.split(), "-o", calls)
    with gzip.open(data(ANNOTATIONS[2019]), "rt") as lines:
        rows = (line for line in lines if line[0] != "!")
        tested.write_text("".join(row for row in rows if row.split("\t")[6] in EXPERIMENTAL))
    title = "With mouse, rat and iRefIndex"
    yield Figure(
        f"{title}, 2014 to 2019: Fmax, AUPR, top precision",
        _scored(calls, 2014, data(ANNOTATIONS[2019])),
        "at least 0.200, 0.085, 0.45",
        f"`kg {command}` on files of 2014 or older, judged by an independent scorer",
    )
    yield Figure(
        f"{title}, only experiments as the answers",
        f"{_scored(calls, 2014, tested)}; "
        f"alone {_scored(scratch / 'default-2014.tsv', 2014, tested)}",
        "",
        "The same predictions, against the rows of 2019 with experimental evidence",
    )
    yield Figure(
        f"{title}, all human genes of 2014",
        f"{cost.cpu:.0f} CPU s, {cost.megabytes / 1024:.1f} GB",
        "under 300 s and 6 GB",
        "The whole process, with gathering and fitting, in a store as it was loaded",
    )


def _rollback(scratch: Path, store: Path, old: int, new: int, method: str) -> Iterator[Figure]:
    calls = scratch / f"{method}-{old}.tsv"
    cost = run(*KG, "--store", store, "predict", "--method", method, "--all", "-o", calls)
    command = f"`kg predict --method {method} --all`"
    yield Figure(
        f"{NAMES[method]}, {old} to {new}: Fmax, AUPR, top precision",
        _scored(calls, old, data(ANNOTATIONS[new])),
        TARGETS.get((old, method), ""),
        f"{command} on human and GO {old} alone, judged by an independent scorer",
    )
    yield Figure(
        f"{NAMES[method]}, all human genes of {old}",
        f"{cost.cpu:.0f} CPU s, {cost.megabytes / 1024:.1f} GB",
        COST_TARGETS[method],
        f"{command}: the whole process, with "
        + ("an empty cache" if method == "itss" else "fitting"),
    )


def _one_gene(store: Path) -> Iterator[Figure]:
    cold = run(*KG, "--store", store, "predict", "BRCA2", repeat=3)
    warm = float(python(WARM, store).output)
    yield Figure(
        "Default predictor, one gene once fitted",
        f"{cold.wall:.1f} s from a cold process, {warm * 1000:.0f} ms in a warm one",
        "under 5 s",
        "`kg predict BRCA2`, and the median of `kg.predict` over 50 genes; human 2019",
    )


def _cross_validation(store: Path) -> Iterator[Figure]:
    command = *KG, "--store", store, "evaluate", "cross-validation", "--sample-genes", 3000
    for name, extra, paper in (
        ("the link hidden", [], "paper: 0.90 at 0.36, and 0.45 at 0.74"),
        ("its relatives hidden too", ["--hide-relatives"], ""),
    ):
        points = _table(run(*command, "--methods", "itss", "--curves", *extra))
        yield Figure(
            f"ITSS cross-validation, {name}: precision at recall, for 4 to 1 votes",
            ", ".join(f"{p.precision:.2f} at {p.recall:.2f}" for p in points.itertuples()),
            paper,
            f"`kg evaluate cross-validation --sample-genes 3000 --curves {' '.join(extra)}".strip()
            + "`; human 2019, k = 4, t = 1",
        )
    options = "--methods all --min-genes 10 --sample-terms 165"
    table = _table(run(*command[:-2], *options.split()))
    yield Figure(
        "Cross-validation of baselines and controls: best F, partial ROC area",
        "; ".join(f"{m.method} {m.f:.2f}, {m.partial_auc:.2f}" for m in table.itertuples()),
        "",
        f"`kg evaluate cross-validation {options}`; human 2019",
    )


def _baselines(store: Path) -> Iterator[Figure]:
    run(*KG, "--store", store, "load", data(ANNOTATIONS[2019]), "--name", "later", "--lean")
    methods = "--methods itss,frequency,cooccurrence"
    table = _table(
        run(*KG, "--store", store, "evaluate", "rollback", "human", "later", *methods.split())
    )
    for _, row in table.iterrows():
        yield Figure(
            f"Baseline {row.method}, 2014 to 2019: Fmax, AUPR, top precision",
            _three(row),
            "",
            f"`kg evaluate rollback OLD NEW --methods {row.method}`",
        )


def _cafa(scratch: Path, store: Path) -> Iterator[Figure]:
    """The default's predictions for 200 genes, against those genes' annotations of 2019."""
    with gzip.open(data(ANNOTATIONS[2019]), "rt") as lines:
        rows = [line.split("\t") for line in lines if line[0] != "!"]
    genes = set(random.Random(0).sample(sorted({row[1] for row in rows}), 200))
    calls = pd.read_csv(scratch / "default-2014.tsv", sep="\t", usecols=["gene", "term", "score"])
    calls = calls[calls.gene.isin({f"UniProtKB:{gene}" for gene in genes})]
    (folder := scratch / "cafa-calls").mkdir()
    calls.to_csv(folder / "calls.tsv", sep="\t", index=False, header=False)
    truth, obo = scratch / "cafa-truth.tsv", scratch / "cafa-go.obo"
    kept = (r for r in rows if r[1] in genes and "NOT" not in r[3] and r[6] != "ND")
    truth.write_text("".join(f"UniProtKB:{row[1]}\t{row[4]}\n" for row in kept))
    obo.write_bytes(gzip.decompress(data(ONTOLOGIES[2014]).read_bytes()))

    run(*KG, "--store", store, "load", truth, "--name", "truth")
    ours = run(
        *KG,
        "--store",
        store,
        "evaluate",
        "cafa",
        folder / "calls.tsv",
        "--truth",
        "truth",
        repeat=2,
    )
    theirs = python(CAFA_EVALUATOR, obo, folder, truth)
    gap = abs(_table(ours).fmax - list(map(float, theirs.output.split()))).max()
    yield Figure(
        "Fmax against CAFA-evaluator",
        f"differs by at most {gap:.0e}, {theirs.cpu / ours.cpu:.0f} times faster",
        "equal",
        "`kg evaluate cafa` and cafaeval on 200 human genes, three aspects, roots left out; "
        "CPU time of whole processes",
    )
