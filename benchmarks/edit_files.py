"""Releases and conversions of three real edit files, against ROBOT's and the published ones.

ROBOT is timed if $ROBOT_JAR names its jar.
"""

import difflib
import os
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

import kg
from benchmarks.harness import KG, Figure, Row, agreement, data, race, run

NAMES = "eco", "plana", "bspo"
ROBOT_STEPS = (
    "reason -r ELK --exclude-tautologies structural relax reduce -r ELK convert --check false"
)
METHOD = (
    "We run `kg release --formats obo --no-variants --fail-on none`, which also validates the "
    f"release and reads it back. The peer is `robot merge {ROBOT_STEPS}`."
)
LOGIC = "is_a", "relationship", "intersection_of"


def figures(scratch: Path) -> Iterator[Row]:
    our_links, robots_links, changed = set(), set(), []
    for name in NAMES:
        with tarfile.open(data(f"editing/{name}.tar.gz")) as archive:
            archive.extractall(scratch, filter="data")
        home = scratch / name
        edit = home / f"src/ontology/{name}-edit.owl"
        release = *KG, "--store", scratch / "none", "release", edit, "--fail-on", "none"
        ours = run(*release, "-o", home / "obo", "--formats", "obo", "--no-variants")
        our_links |= _clauses(home / f"obo/{name}.obo", name, "is_a")
        robots_links |= _clauses(home / "robot-full.obo", name, "is_a")
        if jar := os.environ.get("ROBOT_JAR"):
            merge = "merge", "--catalog", edit.with_name("catalog-v001.xml"), "-i", edit
            peer = run("java", "-jar", jar, *merge, *ROBOT_STEPS.split(), "-o", home / "peer.obo")
            title = f"{name.upper()}'s edit file to reasoned OBO"
            yield race(title, ours.cpu, "ROBOT", peer.cpu, "CPU time of whole processes", "2 times")
        kg.convert(edit, home / "again.ofn")
        changed.append(f"{name} {_changed_lines(edit, home / 'again.ofn')}")
        if name == "plana":
            run(*release, "-o", home / "all", "--formats", "obo")
            yield from _variants(home)
    title = "is_a links of the three ontologies' own terms"
    yield agreement(title, our_links, "ROBOT", robots_links, "The OBO files of both")
    yield Figure(
        "Lines that change when an edit file is converted to its own format",
        "; ".join(changed),
        "few",
        "`kg convert` to functional syntax; the larger of the lines lost and the lines gained",
    )


def _variants(home: Path) -> Iterator[Row]:
    for variant in "base", "simple":
        files = home / f"all/plana-{variant}.obo", home / f"plana-{variant}.obo"
        agreements = (
            f"{tag} {_agreement(*(_clauses(file, 'plana', tag) for file in files))}"
            for tag in ("id", *LOGIC)
        )
        yield Figure(
            f"Clauses of PLANA's published -{variant} file that ours has",
            "; ".join(agreements),
            "the same",
            "`kg release` of the edit file. The further terms are obsolete; the further "
            "relationships are asserted, and ROBOT's `reduce` loses them in a cycle",
        )


def _clauses(file: Path, name: str, tag: str) -> set[tuple[str, str]]:
    """One tag's values for each of an ontology's own terms, without qualifiers and comments."""
    stanzas = re.findall(
        rf"\[Term\]\n(id: ({name.upper()}:\d+).*?)\n\n", file.read_text() + "\n", re.S
    )
    values = re.compile(rf"^{tag}: ([^{{!\n]+)", re.MULTILINE)
    return {(term, value.strip()) for body, term in stanzas for value in values.findall(body)}


def _agreement(ours: set[tuple[str, str]], theirs: set[tuple[str, str]]) -> str:
    return f"{len(ours & theirs):,} of {len(theirs):,}, and {len(ours - theirs):,} more"


def _changed_lines(before: Path, after: Path) -> str:
    old, new = (file.read_text().splitlines() for file in (before, after))
    blocks = difflib.SequenceMatcher(None, old, new).get_matching_blocks()
    return f"{max(len(old), len(new)) - sum(block.size for block in blocks)} of {len(old):,}"
