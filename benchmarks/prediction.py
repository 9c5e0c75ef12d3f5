"""Annotation prediction: rollbacks by an independent scorer, short lists, cost, and CAFA's Fmax."""

import gzip
import random
import runpy
from collections.abc import Iterator
from functools import cache
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

import kg
from benchmarks.harness import KG, Comparison, Cost, Figure, data, python, run, store_with
from kg.graph.ontology.hierarchy import binary, ones
from kg.learning.metrics.cafa import information_accretion
from kg.learning.metrics.scored_terms import (
    keep,
    most_specific,
    roots,
    rows_of,
    score_matrix,
    too_general,
    without,
)
from kg.prediction.baselines import cooccurrence_scores

METHOD = """
A rollback predicts from one year's GO and human annotations, and an independent scorer checks the
predictions against a later year. Its three figures are Fmax, AUPR and the precision of the best
2,704 specific predictions, as [Evaluating](reference/prediction.md#rollback) defines them.
"""

ONTOLOGIES = {2014: "go/ontology/go_2014-10-27.obo.gz", 2019: "go/ontology/go_2019-01-27.obo.gz"}
ANNOTATIONS = {
    2014: "go/annotations/goa_human_2014-09-29.gaf.gz",
    2019: "go/annotations/goa_human_2019-01-14.gaf.gz",
    2022: "go/annotations/human_2022-09-12_converted.gaf.gz",
}
EVIDENCE = {
    "mouse": ["go/evidence/goa_mouse_2014.gaf.gz"],
    "rat": ["go/evidence/goa_rat_2014.gaf.gz"],
    "irefindex": ["go/evidence/irefindex_human_2013-08-12.tsv.gz", "--format", "interactions"],
}
EXPERIMENTAL = ["EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP"]
CAFA_EVALUATOR = """
import sys
from cafaeval.evaluation import cafa_eval
print(*cafa_eval(*sys.argv[1:], no_orphans=True)[0].groupby("ns").f.max())
"""


def figures(scratch: Path) -> Iterator[Comparison | Figure]:
    old, new = (_Year(scratch, year) for year in ONTOLOGIES)
    yield from _rollback(old, 2019, "at least 0.168, 0.060, 0.317")
    yield from _short_lists(old)
    yield from _with_evidence(old)
    yield from _rollback(new, 2022, "")
    yield from _cafa(old)
    yield from _cross_validation(new)


@cache
def _scorer() -> dict:
    """The independent scorer's names. It reads each ontology and each GAF only once."""
    names = runpy.run_path(str(data("../tools/score.py")))["rollback"].__globals__
    read_gaf = cache(names["read_gaf"])

    def answers(source):
        """A path, or a path and the evidence codes to keep."""
        path, codes = source if isinstance(source, tuple) else (source, None)
        rows = read_gaf(path)
        return rows[rows.evidence.isin(codes)] if codes else rows

    names.update(Ontology=cache(names["Ontology"]), read_gaf=answers)
    return names


class _Year:
    """A store of one year's GO and human annotations, and the files of predictions made from it."""

    def __init__(self, scratch: Path, year: int) -> None:
        self.scratch, self.year = scratch, year

    @property
    def store(self) -> Path:
        return store_with(self.scratch, go=ONTOLOGIES[self.year], human=ANNOTATIONS[self.year])

    def file(self, name: str) -> Path:
        return self.scratch / f"{name}-{self.year}.tsv"

    def predict(self, name: str, *options: str, store: Path | None = None) -> Cost:
        command = "predict", "--annotations", "human", *options, "-o", self.file(name)
        return run(*KG, "--store", store or self.store, *command)

    def inputs(self):
        view = kg.KnowledgeGraph(self.store).view()
        return view.ontology(), view.annotations("human").matrix(view.ontology().hierarchy())

    def write_cooccurrence(self, later: int) -> None:
        _, matrix = self.inputs()
        genes, terms = np.array(matrix.genes, object), np.array(matrix.hierarchy.terms, object)
        judged = "UniProtKB:" + _scorer()["read_gaf"](data(ANNOTATIONS[later])).gene.unique()
        asked = np.flatnonzero(pd.Index(genes).isin(judged))
        found = cooccurrence_scores(matrix.direct, matrix.propagated, asked).tocoo()
        table = {"gene": genes[found.row], "term": terms[found.col], "score": found.data.round(5)}
        pd.DataFrame(table).to_csv(self.file("cooccurrence"), sep="\t", index=False)

    def scored(self, name: str, later: int, codes: list[str] | None = None) -> str:
        files = data(ONTOLOGIES[self.year]), data(ANNOTATIONS[self.year])
        scores = _scorer()["rollback"](*files, (data(ANNOTATIONS[later]), codes), self.file(name))
        return ", ".join(f"{value:.3f}" for value in scores.values())


def _spent(cost: Cost) -> str:
    return f"{cost.cpu:.0f} CPU s, {cost.megabytes / 1024:.1f} GB"


def _table(cost: Cost) -> pd.DataFrame:
    return pd.read_csv(StringIO(cost.output), sep="\t")


def _rollback(old: _Year, later: int, target: str) -> Iterator[Comparison | Figure]:
    cost, ours = old.predict("default", "--all"), old.scored("default", later)
    yield Figure(f"{old.year} to {later}", f"{ours}; {_spent(cost)}", target, "With fitting")
    itss = old.predict("itss", "--all", "--method", "itss")
    old.write_cooccurrence(later)
    yield Comparison(
        f"Rollback from {old.year} to {later}",
        ours,
        f"ITSS {old.scored('itss', later)}; co-occurrence {old.scored('cooccurrence', later)}",
        f"`kg predict --all`. For all genes, with fitting, it takes {_spent(cost)}, and ITSS "
        f"takes {_spent(itss)}",
    )


def _with_evidence(old: _Year) -> Iterator[Comparison | Figure]:
    store = old.scratch / "prediction-evidence"
    if not store.exists():
        files = {"go": [ONTOLOGIES[2014]], "human": [ANNOTATIONS[2014]], **EVIDENCE}
        for name, (file, *options) in files.items():
            run(*KG, "--store", store, "load", data(file), "--name", name, *options)
    options = "--all", *(f"--also={name}" for name in EVIDENCE)
    cost, ours = old.predict("evidence", *options, store=store), old.scored("evidence", 2019)
    target = "at least 0.200, 0.085, 0.45; under 300 s and 6 GB"
    yield Figure("With evidence", f"{ours}; {_spent(cost)}", target, "With gathering and fitting")
    yield Comparison(
        "Rollback from 2014 to 2019, with mouse, rat and iRefIndex",
        ours,
        "The peers take no further evidence, and score as above",
        f"`kg predict --all` with `--also` for each file, none newer than 2014; {_spent(cost)}",
    )
    helped, alone, itss, cooccurrence = (
        old.scored(name, 2019, EXPERIMENTAL)
        for name in ("evidence", "default", "itss", "cooccurrence")
    )
    yield Comparison(
        "The same, with only experiments as the answers",
        f"{helped}; without the evidence {alone}",
        f"ITSS {itss}; co-occurrence {cooccurrence}",
        "Most of what orthologues foresee is what GO's own pipelines later copy from them",
    )


def _by_score(scores, hierarchy, known, subsets):
    """An aspect's three best of the most specific terms with 0.1 and half of its best score."""
    rare = known.sum(axis=0) <= np.count_nonzero(np.diff(known.indptr)) / 4
    wanted = rare & ~too_general(hierarchy, subsets) & ~roots(hierarchy)
    scores = keep(scores, wanted[scores.indices])
    aspects = np.unique(hierarchy.aspects, return_inverse=True)[1]
    groups = rows_of(scores) * 3 + aspects[scores.indices]
    best = np.zeros(scores.shape[0] * 3)
    np.maximum.at(best, groups, scores.data)
    scores = keep(scores, scores.data >= best[groups] / 2)
    return most_specific(scores, hierarchy, threshold=0.1, limit=3)


def _short_lists(old: _Year) -> Iterator[Comparison]:
    ontology, matrix = old.inputs()
    hierarchy, index = matrix.hierarchy, pd.Index(matrix.genes)
    answers = _scorer()["read_gaf"](data(ANNOTATIONS[2019]))
    rows = index.get_indexer("UniProtKB:" + answers.gene)
    terms = answers.term.map({term: hierarchy.live(term) for term in answers.term.unique()})
    pairs = pd.DataFrame({"row": rows, "term": terms}).query("row >= 0").explode("term").dropna()
    later = binary(ones(*pairs.to_numpy(int).T, matrix.direct.shape) @ hierarchy.ancestors)
    genes = np.flatnonzero(np.diff(later.indptr) * np.diff(matrix.direct.indptr))
    (asked := old.scratch / "short-list-genes.txt").write_text("\n".join(index[genes]))
    old.predict("short", str(asked))
    old.predict("short-itss", str(asked), "--method", "itss")
    known, later = matrix.propagated[genes], later[genes]
    bits = information_accretion(known, hierarchy)

    def read(name):
        table = pd.read_csv(old.file(name), sep="\t", usecols=["gene", "term", "score"])
        places = index.get_indexer(pd.Index(table.gene)), table.term.map(hierarchy.index)
        return score_matrix(*places, table.score, matrix.direct.shape)[genes]

    def judged(calls):
        right = binary(calls.multiply(later))
        news = without(binary(right @ hierarchy.ancestors), known) @ bits
        return f"{news.mean():.2f} bits, {right.nnz / calls.nnz:.3f}"

    plain = _by_score(read("default"), hierarchy, known, ontology.subsets())
    yield Comparison(
        "Short lists from 2014: new information in each gene's correct calls, and precision",
        judged(read("short")),
        f"ITSS {judged(read('short-itss'))}; our scores, listed by score alone, {judged(plain)}",
        "`kg predict`, checked against 2019. Bits are information accretion in 2014",
    )


def _cafa(old: _Year) -> Iterator[Comparison]:
    """The default's predictions for 200 genes, against those genes' annotations of 2019."""
    answers = _scorer()["read_gaf"](data(ANNOTATIONS[2019]))
    answers = answers.assign(gene="UniProtKB:" + answers.gene)
    genes = random.Random(0).sample(sorted(set(answers.gene)), 200)
    calls = pd.read_csv(old.file("default"), sep="\t", usecols=["gene", "term", "score"])
    (folder := old.scratch / "cafa-calls").mkdir(exist_ok=True)
    made, truth, obo = folder / "calls.tsv", old.file("cafa-truth"), old.scratch / "cafa-go.obo"
    for table, file in (calls, made), (answers[["gene", "term"]], truth):
        table[table.gene.isin(genes)].to_csv(file, sep="\t", index=False, header=False)
    obo.write_bytes(gzip.decompress(data(ONTOLOGIES[2014]).read_bytes()))

    command = *KG, "--store", old.store
    run(*command, "load", truth, "--name", "truth", "--replace")
    ours = run(*command, "evaluate", "cafa", made, "--truth", "truth", repeat=2)
    run(*command, "drop", "truth")
    theirs = python(CAFA_EVALUATOR, obo, folder, truth)
    gap = abs(_table(ours).fmax - list(map(float, theirs.output.split()))).max()
    yield Comparison(
        "CAFA's Fmax for 200 genes",
        f"{ours.cpu:.1f} CPU s",
        f"CAFA-evaluator {theirs.cpu:.1f} CPU s",
        f"`kg evaluate cafa` on a loaded store, and cafaeval. They differ by at most {gap:.0e}, "
        "because we also follow the links that only a logical definition states",
    )


def _cross_validation(year: _Year) -> Iterator[Comparison]:
    command = "evaluate cross-validation --methods itss --sample-genes 3000 --curves"
    points = _table(run(*KG, "--store", year.store, *command.split()))
    yield Comparison(
        "ITSS in cross-validation: precision at recall",
        ", ".join(f"{p.precision:.2f} at {p.recall:.2f}" for p in points.itertuples()),
        "Tao et al., on annotations of 2005: 0.90 at 0.36, 0.45 at 0.74",
        f"`kg {command}` on human 2019, for four votes down to one",
    )
