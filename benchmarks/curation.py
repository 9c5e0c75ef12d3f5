"""Reading saved, the stopping interval, speed, and a migration across six years of GO."""

import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import kg
from benchmarks.harness import KG, Comparison, Figure, Row, data, run, store_with
from kg.curation.ledger.inheritance import YES, settle
from kg.curation.setups import read_keywords
from kg.curation.sheets import read_key
from kg.curation.simulation.curator import paper_start
from kg.resources import resource

OLD = {"ontology": "go2013", "annotations": "human2014"}
NEW = {"ontology": "go", "annotations": "human"}
LIPID_KEY = "go/term_sets/lipid_2013-07-13.tsv.gz"
SUGAR_KEY = "go/term_sets/carbohydrate_2019-01-27.tsv.gz"
SUGARS = "sacchar sugar gluc glyc galact mann fruct xyl carbohydrate starch"
METHOD = (
    "A simulated curator reads batches of 100 until 90 % of a topic's terms are found. A row has "
    "the median and the range of five seeds."
)
FROM_CHEBI = "key derived from GO's links to ChEBI, not the paper's labels"

# Keys in which every term has an answer: these branches and their regulators are the yeses.
# The ranker's settings were chosen on other keys.
BRANCHES = {
    "cytoskeleton": (
        "0007010 0007017 0030029 0008092 0003774 0044430 0005856",
        "cytoskelet actin microtubul tubulin myosin",
    ),
    "senses": (
        "0007600 0007423 0007602 0009881 0004984 0008527 0050906",
        "sensory percept photorecept olfact taste",
    ),
    "genome-maintenance": (
        "0006281 0000723 0006310 0031570 1990391 0003684 0019104",
        "repair telomer recombin damage",
    ),
}

# ASReview needs an older pandas, so it runs in an environment of its own.
ASREVIEW = [
    "uv",
    "run",
    "--quiet",
    "--no-project",
    "--isolated",
    "--with",
    "asreview==3.0.8",
    "python",
    "-c",
]
ASREVIEW_PROGRAM = """
import sys, asreview, numpy, pandas
from asreview.models.models import get_ai_config
table = pandas.read_csv(sys.argv[1], keep_default_na=False)
for column in table.columns[3:]:
    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config()["value"])
    cycle.n_query = 100
    simulation = asreview.Simulate(table, table.answer, cycle, print_progress=False)
    simulation.label(numpy.flatnonzero(table[column]))
    simulation.review()
    found = simulation._results.label.to_numpy(int)[table[column].sum():].cumsum()
    print(numpy.searchsorted(found, 0.9 * found[-1]) + 1)
"""


def _store(scratch: Path) -> Path:
    recent = store_with(
        scratch,
        go="go/ontology/go_2019-01-27.obo.gz",
        human="go/annotations/goa_human_2019-01-14.gaf.gz",
    )
    store = scratch / "curation"
    if not store.exists():
        graph = kg.KnowledgeGraph(shutil.copytree(recent, store))
        graph.load(data("go/ontology/go_2013-07-13.obo.gz"), name="go2013")
        graph.load(data("go/annotations/goa_human_2014-09-29.gaf.gz"), name="human2014")
    return store


def _reading(topic: kg.Topic, key: object, start: object) -> tuple[float, float, str]:
    table = topic.simulator(key).effort(methods=["default", "svm"], starts=[start])
    default, svm = (table.read[table.method == method] for method in ("default", "svm"))
    spread = f"{default.median():,.0f} ({default.min():,} to {default.max():,})"
    return default.median(), svm.median(), spread


def _asreview(graph: kg.KnowledgeGraph, ontology: str, key: Path, scratch: Path) -> float:
    """ASReview knows no unanswered terms, so it gets only those that the key answers."""
    source = graph.view().ontology(ontology)
    hierarchy, texts = source.hierarchy("is_a"), source.texts()
    labels = read_key(key, hierarchy)
    table = pd.DataFrame({"title": texts.labels, "abstract": texts.definitions})
    table["answer"] = (labels == YES).astype(int)
    for seed in range(3):
        table[f"known{seed}"] = settle(hierarchy, paper_start(hierarchy, labels, 2, seed)) != 0
    table[labels != 0].to_csv(file := scratch / "asreview.csv", index=False)
    return median(map(int, run(*ASREVIEW, ASREVIEW_PROGRAM, file).output.split()))


def branch_key(graph: kg.KnowledgeGraph, roots: str) -> pd.DataFrame:
    ontology = graph.view().ontology("go")
    hierarchy, links = ontology.hierarchy("is_a"), ontology.links().frame()
    terms = pd.Series(hierarchy.terms)

    def with_descendants(chosen: object) -> np.ndarray:
        return hierarchy.ancestors @ terms.isin(chosen).to_numpy() > 0

    branches = terms[with_descendants([f"GO:{number}" for number in roots.split()])]
    regulators = links.term[links.relation.str.endswith("regulates") & links.target.isin(branches)]
    yes = with_descendants([*branches, *regulators])
    return pd.DataFrame({"term": terms, "answer": np.where(yes, "yes", "no")})


def _seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def reading_figures(graph: kg.KnowledgeGraph, scratch: Path) -> Iterator[Row]:
    lipids = read_keywords(resource("ontologies", "lipid-keywords.txt"))
    for name, keywords, inputs, key, target, releases in [
        ("lipid", lipids, OLD, LIPID_KEY, 750, "GO 2013, human 2014"),
        ("carbohydrate", SUGARS.split(), NEW, SUGAR_KEY, 300, "GO 2019, human 2019"),
    ]:
        topic = kg.Topic.create(graph, name, keywords=keywords, replace=True, **inputs)
        _, svm, value = _reading(topic, data(key), 2)
        peer = _asreview(graph, inputs["ontology"], data(key), scratch)
        yield Comparison(
            f"Terms read to find the {name} terms",
            value,
            f"ASReview: {peer:,.0f}; the paper's SVM: {svm:,.0f}",
            f"{releases}; from start 2; {FROM_CHEBI}. ASReview 3.0.8 has its default "
            "model, no inheritance and the key's terms alone, with three seeds",
            f"at most {target}",
        )


def complete_key_figures(graph: kg.KnowledgeGraph) -> Iterator[Row]:
    intervals = []
    for name, (roots, keywords) in BRANCHES.items():
        topic = kg.Topic.create(graph, name, keywords=keywords.split(), replace=True, **NEW)
        key = branch_key(graph, roots)
        default, svm, value = _reading(topic, key, (5, 20))
        yield Comparison(
            f"Terms read to find the {name} terms",
            value,
            f"The paper's SVM: {svm:,.0f}",
            f"GO 2019, human 2019; {(key.answer == 'yes').sum():,} yeses in seven branches and "
            "their regulators, every other term a no; from 5 yeses, 20 noes and the keywords "
            f"{', '.join(keywords.split())}",
            f"at most 0.5 of the SVM; it is {default / svm:.2f}",
        )
        intervals.append(topic.simulator(key).stopping(start=(5, 20), runs=3, batch=10))
    intervals.append(kg.Topic(graph, "lipid").simulator(data(LIPID_KEY)).stopping(runs=3))
    for name, table in ("complete keys", pd.concat(intervals[:-1])), ("lipid", intervals[-1]):
        yield Figure(
            f"Stopping interval holds the truth, {name}",
            f"{table.covered.mean():.1%} of {len(table)}; median interval {table.low.median():.0f} "
            f"to {table.high.median():.0f} around {table.truth.median():.0f}",
            "at least 90 %",
            "runs stopped after 50, 75 and 90 % recall, three seeds, 20 samples of 200 each",
        )


def speed_figures(graph: kg.KnowledgeGraph, store: Path) -> Iterator[Figure]:
    key = pd.read_csv(data("go/term_sets/lipid_2019-01-27.tsv.gz"), sep="\t")
    answers = dict(zip(key.go_id, np.where(key.label, "yes", "no"), strict=True))
    for count in 200, 5000:
        keywords = read_keywords(resource("ontologies", "lipid-keywords.txt"))
        topic = kg.Topic.create(graph, "timed", keywords=keywords, replace=True, **NEW)
        known = key.sample(count, random_state=0)
        topic.label(yes=known.go_id[known.label == 1], no=known.go_id[known.label == 0])
        recording, ranking = [], []
        for _ in range(20):
            ranking.append(_seconds(topic.queue, 50))
            [term] = topic.queue(1).column("term")
            recording.append(_seconds(topic.label, **{answers.get(term, "unsure"): term}))
        method = f"all of GO 2019 with human 2019, on disk, after {count:,} answers"
        for name, times, target in ("Recording", recording, 0.3), ("Re-ranking", ranking, 1):
            value = f"{median(times):.2f} s; slowest {max(times):.2f} s"
            yield Figure(
                f"{name}, {count:,} answers", value, f"under {target} s", f"{method}; 20 times"
            )
        cold = run(*KG, "--store", store, "curate", "next", "timed", repeat=2)
        value = f"{cold.wall:.1f} s, {cold.cpu:.1f} s of CPU"
        yield Figure(
            f"`kg curate next`, {count:,} answers", value, "under 5 s", f"{method}; a new process"
        )


def migration_figure(graph: kg.KnowledgeGraph) -> Figure:
    key = pd.read_csv(data(LIPID_KEY), sep="\t").sample(3000, random_state=0)
    topic = kg.Topic.create(graph, "moving", replace=True, **OLD)
    topic.label(yes=key.go_id[key.label == 1], no=key.go_id[key.label == 0])
    start = time.perf_counter()
    changes = topic.migrate("go", annotations="human").change.value_counts()
    return Figure(
        "Migration",
        ", ".join(f"{count:,} {change}" for change, count in changes.items())
        + f"; {time.perf_counter() - start:.1f} s",
        "",
        f"3,000 answers from GO 2013 to GO 2019; {FROM_CHEBI}",
    )


def figures(scratch: Path) -> Iterator[Row]:
    graph = kg.KnowledgeGraph(store := _store(scratch))
    yield from reading_figures(graph, scratch)
    yield from complete_key_figures(graph)
    yield from speed_figures(graph, store)
    yield migration_figure(graph)
