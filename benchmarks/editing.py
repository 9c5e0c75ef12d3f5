"""Modules and templates against what ROBOT made of the same inputs.

With ROBOT_JAR set, ROBOT also runs, for the other kinds of module and for the cost.
"""

import gzip
import os
import tarfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import KG, Row, agreement, data, race, run
from kg.formats import ontologies
from kg.formats.owl.model import OwlGraph
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.vocab import OWL, RDF

TEMPLATES = {
    "eco/src/ontology/templates/obi_logic.csv": "eco/src/ontology/modules/obi_logic.owl",
    **{
        f"plana/src/templates/{name}.tsv": f"plana/src/templates/{name}.owl"
        for name in ("obsolete", "replaced")
    },
}
UNORDERED = {OWL.intersectionOf, OWL.unionOf, OWL.oneOf, OWL.members, OWL.distinctMembers}
MUTUAL = {OWL.equivalentClass, OWL.disjointWith, OWL.inverseOf, OWL.equivalentProperty}


def figures(scratch: Path) -> Iterator[Row]:
    yield from _modules(scratch)
    for name in ("eco", "plana"):
        with tarfile.open(data(f"editing/{name}.tar.gz")) as archive:
            archive.extractall(scratch, filter="data")
    for sheet, made in TEMPLATES.items():
        name, ours = sheet.partition("/")[0], scratch / "terms.owl"
        edit_file = scratch / name / "src" / "ontology" / f"{name}-edit.owl"
        run(*KG, "template", sheet, "--ontology", edit_file, "-o", ours, folder=scratch)
        yield agreement(
            f"Axioms from {name.upper()}'s template {Path(sheet).name}",
            _axioms(ours),
            "ROBOT",
            _axioms(scratch / made),
            "`kg template`, against the OWL in the ontology's repository. "
            "A cell's outer spaces, which ROBOT keeps and kg trims, count as a difference",
        )


def _modules(scratch: Path) -> Iterator[Row]:
    source, seeds = scratch / "cl.ofn", data("editing/reasoning/cl-seed.txt")
    source.write_bytes(gzip.decompress(data("editing/reasoning/cl.ofn.gz").read_bytes()))
    jar = os.environ.get("ROBOT_JAR")
    how = "`kg extract` and `robot extract`, for four classes and two relations"
    for method in ("bot", "star") if jar else ("bot",):
        ours, theirs = scratch / "ours.ofn", data("editing/reasoning/cl-bot.ofn.gz")
        options, module = ("extract", "--method", method), f"the {method.upper()} module of CL"
        we = run(*KG, *options, seeds, "--ontology", source, "-o", ours, folder=scratch)
        if jar:
            theirs = scratch / "theirs.ofn"
            robot = run("java", "-jar", jar, *options, "-T", seeds, "-i", source, "-o", theirs)
            if method == "bot":
                yield race(
                    f"Extracting {module}",
                    we.cpu,
                    "ROBOT",
                    robot.cpu,
                    f"CPU time of {how}",
                    "2 times",
                )
        yield agreement(f"Axioms of {module}", _axioms(ours), "ROBOT", _axioms(theirs), how)


def _axioms(file: Path) -> set[object]:
    """All but the header and the declarations of annotation properties."""
    graph = OwlGraph(ontologies.read(file, detect(file).name, Report()))

    def shape(node: str, predicate: str = "") -> object:
        if node[0] != "_":
            return node
        if members := graph.members(node):
            return (frozenset if predicate in UNORDERED else tuple)(map(shape, members))
        said = graph.parts(node).items() or graph.statements.get(node, ())
        return frozenset((p.replace("distinctM", "m"), shape(o, p)) for p, o in said)

    axioms = set[object]()
    for subject in graph.statements.keys() - {graph.ontology()}:
        is_group = subject[0] == "_" and not graph.parts(subject)
        for _, predicate, value, notes in graph.axioms(subject):
            if (predicate, value) != (RDF.type, OWL.AnnotationProperty) and not (
                is_group and predicate != RDF.type
            ):
                ends = shape(subject), shape(value, predicate)
                axioms.add((predicate, frozenset(ends) if predicate in MUTUAL else ends, notes))
    return axioms
