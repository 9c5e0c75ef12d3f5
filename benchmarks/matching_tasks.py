"""The public alignment tasks, and the scorer that is independent of the product."""

import runpy
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import kg
from benchmarks.harness import data
from kg.matching.inputs import MatchInput, read_input

CONFERENCES = "cmt", "conference", "confof", "edas", "ekaw", "iasted", "sigkdd"
UBERON_NAMES, UBERON_2010 = "background/uberon-2026-names.ttl.gz", "background/uberon-2010.obo.gz"
ANCHORED = "species-anatomy/anchored.txt.gz"


class Task(NamedTuple):
    source: str
    target: str
    reference: str
    anchored: bool = False


ANATOMY = Task("anatomy/mouse.owl.gz", "anatomy/human.owl.gz", "anatomy/reference.rdf.gz")
DISEASES = Task("ncit-doid/ncit.ttl.gz", "ncit-doid/doid.ttl.gz", "ncit-doid/reference.tsv.gz")
ENVIRONMENT = Task(
    "envo-sweet/envo.obo.gz", "envo-sweet/sweet.owl.gz", "envo-sweet/reference.rdf.gz"
)
FROG, MOUSE = (
    Task(
        "species-anatomy/zfa.owl.gz",
        f"species-anatomy/{other}.owl.gz",
        f"species-anatomy/reference.zfa-{other}.tsv",
        anchored=True,
    )
    for other in ("xao", "ma")
)
CONFERENCE = [
    Task(f"conference/{a}.owl", f"conference/{b}.owl", f"conference/ra1/{a}-{b}.rdf")
    for a, b in combinations(CONFERENCES, 2)
]


def align_file(name: str) -> Path:
    return data("align/" + name)


@cache
def scorer() -> dict[str, Any]:
    return runpy.run_path(str(data("../tools/score.py")))


def equivalences(path: Path) -> list[tuple[str, str]]:
    found = scorer()["read_alignment"](path)
    return sorted(pair for pair, relation in found.items() if relation == "=")


@cache
def matcher_input(name: str) -> MatchInput:
    return read_input(kg.KnowledgeGraph().view(), align_file(name))
