"""Validation and diffs of GO, against ROBOT, pySHACL and pronto. $ROBOT_JAR names ROBOT."""

import csv
import gzip
import os
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import RdfFormat, Store
from pyshacl import validate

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
)
from kg.formats.triples import ntriples
from kg.graph.shacl.fallback import as_rdflib, findings_in
from kg.graph.shacl.finding import Finding
from kg.graph.shacl.shapes import TARGETS, Shapes, read_shapes
from kg.graph.shacl.validation import shapes_for
from kg.vocab import OL, SH

GO = "go/ontology/go_2019-01-27.obo.gz"
OLDER_GO = "go/ontology/go_2014-10-27.obo.gz"
# pySHACL reads every synonym again for each term, which would flatter the comparison.
QUADRATIC = OL["shapes/duplicate_exact_synonym"]
SAMPLED_TERMS = 500
PRONTO_DIFF = """
import sys, warnings, pronto
warnings.simplefilter("ignore")
old, new = ({t.id: (t.name, t.definition, t.obsolete, t.superclasses(1).to_set().ids)
             for t in pronto.Ontology(path, threads=1).terms()} for path in sys.argv[1:])
print(sum(old.get(term) != facts for term, facts in new.items()))
"""


def figures(scratch: Path) -> Iterator[Row]:
    yield _robot()
    store = store_with(scratch, go=GO)
    yield from _pyshacl(store, scratch)
    yield from _diff(scratch)


def _robot() -> Comparison:
    folder = data("formats/obo-owl/robot")
    with (folder / "report.tsv").open() as file:
        _, *rows = csv.reader(file, delimiter="\t")
    report = kg.validate(kg.KnowledgeGraph(), folder / "uberon_fragment.owl.gz")

    def key(level: str, rule: str, term: str, value: str) -> tuple[str, ...]:
        return level, rule, re.split("[:/#]", term)[-1], " ".join(value.split())

    theirs = Counter(key(*row[:3], row[4]) for row in rows)
    ours = Counter(key(*row[:3], row[5]) for row in report.rows)
    return Comparison(
        "Findings on a fragment of UBERON",
        f"{(ours & theirs).total()} of the peer's, and {(ours - theirs).total()} more",
        f"ROBOT: {theirs.total()}",
        "`kg validate` against the recorded `robot report`, by level, rule, term and value",
        "the same",
    )


def _pyshacl(store: Path, scratch: Path) -> Iterator[Row]:
    """pySHACL needs several minutes for GO, so it is stopped once it is far enough behind."""
    ours = run(*KG, "--store", store, "validate", "go", "--fail-on", "none")
    report = kg.KnowledgeGraph(store).validate("go")
    graph = Store()
    graph.bulk_load(b"".join(ntriples(report.view.triples(report.dataset))), RdfFormat.N_TRIPLES)
    shapes = read_shapes(shapes_for("ontology"))

    def found_by(root: str, only: set[str] | None = None) -> set[Finding]:
        rules = [t for t in shapes.triples if t[1] not in TARGETS or t[0] == root]
        if only is not None:
            rules = [t for t in rules if t[1] not in TARGETS]
            rules += [(root, SH.targetNode, node) for node in only]
        results = validate(graph, shacl_graph=as_rdflib(rules))[1]
        return {finding._replace(problem="") for finding in findings_in(results, shapes)}

    expected = {finding._replace(problem="") for finding in report.findings}
    flagged = {finding.focus for finding in expected}
    terms = report.view.ontology("go").terms()["iris"]
    chosen = flagged | set(random.Random(0).sample(terms, SAMPLED_TERMS))
    whole, theirs, spent = [], set(), 0.0
    for root in shapes.roots:
        if spent < 4 * ours.wall and root != QUADRATIC:
            start = time.perf_counter()
            theirs |= found_by(root)
            spent += time.perf_counter() - start
            whole.append(root)
        else:
            theirs |= found_by(root, _targets_among(shapes, root, graph, chosen, flagged))
    yield race(
        "Validating all of GO",
        ours.wall,
        "pySHACL, until it was stopped",
        spent,
        f"By the clock. `kg validate go` reasons and checks {len(shapes.roots)} shapes. pySHACL "
        f"had checked {len(whole)} in its quickest store, with loading not counted",
        "3 times",
    )
    yield Figure(
        "Findings on GO that pySHACL shares",
        f"{len(expected & theirs)} of {len(expected)}, and it has {len(theirs - expected)} more",
        "the same",
        f"Those {len(whole)} shapes on all of GO; the others on every term that has a finding and "
        f"{SAMPLED_TERMS} random terms (duplicate_exact_synonym: on the former only)",
    )


def _targets_among(
    shapes: Shapes, root: str, graph: Store, chosen: set[str], flagged: set[str]
) -> set[str]:
    patterns = [f"?n a {kind}" for kind in shapes.all(root, SH.targetClass)]
    patterns += [f"?n {link} ?o" for link in shapes.all(root, SH.targetSubjectsOf)]
    patterns += [f"?s {link} ?n" for link in shapes.all(root, SH.targetObjectsOf)]
    nodes = {str(row[0]) for p in patterns for row in graph.query(f"SELECT ?n {{ {p} }}")}
    return nodes & (flagged if root == QUADRATIC else chosen) | set(shapes.all(root, SH.targetNode))


def _diff(scratch: Path) -> Iterator[Row]:
    files = [scratch / name for name in ("old.obo", "new.obo")]
    for file, source in zip(files, (OLDER_GO, GO), strict=True):
        file.write_bytes(gzip.decompress(data(source).read_bytes()))
    ours = run(*KG, "--store", scratch / "none", "diff", *files)
    peer = python(PRONTO_DIFF, *files)
    yield race(
        "Comparing GO 2014 with GO 2019",
        ours.cpu,
        "pronto",
        peer.cpu,
        "CPU time. `kg diff` compares every axiom, and a script on pronto only names, definitions, "
        "parents and obsolescence",
        "2 times",
    )
    if jar := os.environ.get("ROBOT_JAR"):
        sides = "--left", files[0], "--right", files[1], "--output", scratch / "diff.txt"
        robot = run("java", "-jar", jar, "diff", *sides)
        method = (
            f"CPU time. `robot diff` compares every axiom too. They peak at {ours.megabytes:,.0f} "
            f"and {robot.megabytes:,.0f} MB"
        )
        yield race("The same comparison", ours.cpu, "ROBOT", robot.cpu, method, "2 times")
