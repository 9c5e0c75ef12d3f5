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
from benchmarks.harness import KG, Figure, data, run

NAMES = "eco", "plana", "bspo"
ROBOT_STEPS = (
    "reason -r ELK --exclude-tautologies structural relax reduce -r ELK convert --check false"
)
LOGIC = "is_a", "relationship", "intersection_of"


def figures(scratch: Path) -> Iterator[Figure]:
    same, ratios, changed = [], [], []
    for name in NAMES:
        with tarfile.open(data(f"editing/{name}.tar.gz")) as archive:
            archive.extractall(scratch, filter="data")
        home = scratch / name
        edit = home / f"src/ontology/{name}-edit.owl"
        release = *KG, "--store", scratch / "none", "release", edit, "--fail-on", "none"
        ours = run(*release, "-o", home / "obo", "--formats", "obo", "--no-variants")
        files = home / f"obo/{name}.obo", home / "robot-full.obo"
        same.append(f"{name} {_agreement(*(_clauses(file, name, 'is_a') for file in files))}")
        if jar := os.environ.get("ROBOT_JAR"):
            merge = "merge", "--catalog", edit.with_name("catalog-v001.xml"), "-i", edit
            peer = run("java", "-jar", jar, *merge, *ROBOT_STEPS.split(), "-o", home / "peer.obo")
            ratios.append(f"{name} {ours.cpu / peer.cpu:.2f} ({ours.cpu:.1f} s, {peer.cpu:.1f} s)")
        kg.convert(edit, home / "again.ofn")
        changed.append(f"{name} {_changed_lines(edit, home / 'again.ofn')}")
        if name == "plana":
            run(*release, "-o", home / "all", "--formats", "obo")
            yield from _variants(home)
    yield Figure(
        "is_a links of an edit file's own terms that ROBOT's release has",
        "; ".join(same),
        "the same",
        f"`kg release` against `robot merge {ROBOT_STEPS}`",
    )
    if ratios:
        yield Figure(
            "Edit file to reasoned OBO, as a share of ROBOT's CPU time",
            "; ".join(ratios),
            "0.5",
            "Whole processes. `kg release --formats obo --no-variants` also validates and reads "
            "the file back, which ROBOT's command does not",
        )
    yield Figure(
        "Lines that change when an edit file is converted to its own format",
        "; ".join(changed),
        "few",
        "`kg convert` to functional syntax; the larger of the lines lost and the lines gained",
    )


def _variants(home: Path) -> Iterator[Figure]:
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
