"""The EL reasoner's answers and cost beside ELK's. $ROBOT_JAR names ROBOT, which holds ELK."""

import gzip
import os
from collections.abc import Iterator
from pathlib import Path

import kg
from benchmarks.harness import KG, Comparison, Figure, Row, agreement, data, race, run
from kg.formats.identifiers import Prefixes

METHOD = (
    "\nThe ontologies hold logical axioms only, without the asserted is_a of defined classes.\n"
)


def _file(name: str) -> Path:
    return data(f"editing/reasoning/{name}")


def _recorded(name: str) -> list[list[str]]:
    with gzip.open(_file(f"{name}.elk.tsv.gz"), "rt") as lines:
        return [line.split() for line in lines]


def _compared(name: str, ours: set[tuple[str, str]], elk: set[tuple[str, str]]) -> Comparison:
    contract = Prefixes().contract
    theirs = {(contract(f"<{term}>"), contract(f"<{parent}>")) for term, parent in elk}
    return agreement(name, ours, "ELK", theirs, "The recorded answer of ELK 0.6.0")


def _answers(name: str) -> Iterator[Row]:
    relations = "part_of" if name == "cl" else None
    file = _file(f"{name}.ofn.gz")
    rows = kg.reason(kg.KnowledgeGraph(), file, all_parents=True, relations=relations).rows
    edges = {(row[0], row[2]) for row in rows if row[-1] == "part_of" and relations}
    parents = {(row[0], row[2]) for row in rows if not relations or row[-1] == "is_a"}
    nothing = "http://www.w3.org/2002/07/owl#Nothing"
    elk = {(r[1], r[2] if r[0] == "D" else nothing) for r in _recorded(name) if r[0] in "DU"}
    yield _compared(f"Direct parents and unsatisfiable classes of {name.upper()}", parents, elk)
    if relations:
        entailed = {(term, whole) for term, whole in _recorded("cl.part-of")}
        yield _compared("Entailed part_of edges of CL", edges, entailed)


def _cost(scratch: Path, jar: str) -> Comparison:
    (file := scratch / "go.ofn").write_bytes(gzip.decompress(_file("go.ofn.gz").read_bytes()))
    ours = run(*KG, "--store", scratch / "none", "reason", file, "-o", scratch / "go.tsv")
    elk = run("java", "-jar", jar, "reason", "-r", "ELK", "-i", file, "-o", scratch / "elk.ofn")
    return race(
        "Classifying GO",
        ours.cpu,
        "ROBOT with ELK",
        elk.cpu,
        "CPU time, file to file, of `kg reason` and `robot reason -r ELK`. "
        f"They peak at {ours.megabytes:,.0f} and {elk.megabytes:,.0f} MB",
        "3 times",
    )


def figures(scratch: Path) -> Iterator[Row]:
    for name in ("envo", "go", "cl"):
        yield from _answers(name)
    empty = kg.reason(kg.KnowledgeGraph(), _file("range-and-chain.ofn")).unsatisfiable
    yield Figure(
        "Unsatisfiable classes, range-and-chain.ofn", str(len(empty)), "0", "As ELK and HermiT"
    )
    if jar := os.environ.get("ROBOT_JAR"):
        yield _cost(scratch, jar)
