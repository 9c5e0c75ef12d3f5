"""Growing the microRNA backbone, its overlap with OMIT, and updating an import from GO."""

import csv
import gzip
import io
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import kg
from benchmarks.harness import KG, Figure, data, python, run
from kg.backbone.inputs import read_side
from kg.matching.lexical.tokens import words
from kg.matching.terminology import CLASS, DATA_PROPERTY, OBJECT_PROPERTY, Terminology
from kg.resources import resource
from kg.vocab import OBO

BACKBONE = resource("ontologies", "microrna.ttl")
GROW = "`kg grow --sources $KG_DATA -o DIR`"
READ_GO = "import pronto, sys; pronto.Ontology(sys.argv[1], threads=1)"
READ_RELEASE = "import pronto, sys; print(len(pronto.Ontology(sys.argv[1], threads=1).terms()))"


def figures(scratch: Path) -> Iterator[Figure]:
    folder = scratch / "microrna"
    cost = run(*KG, "grow", "--sources", data(""), "-o", folder, "--replace")
    release = source_of(folder / "microrna.owl")
    sizes = Counter(entity.kind for entity in release.entities)
    shown = f"{sizes[CLASS]:,} / {sizes[DATA_PROPERTY]} / {sizes[OBJECT_PROPERTY]}"
    yield Figure(
        "Grown backbone: concepts / properties / relations",
        shown,
        "over 2,000 concepts",
        f"{GROW}, from 53 / 12 / 17; the paper reached 2,338 / 39 / 87",
    )
    added = ", ".join(
        f"{row['source']} {row['concepts']}" for row in rows(cost.output) if int(row["concepts"])
    )
    yield Figure("Concepts by source", added, "", "The same run")
    top = release.index[OBO.BFO_0000001]
    astray = sum(
        entity.kind == CLASS and top not in (place, *release.ancestors(place))
        for place, entity in enumerate(release.entities)
    )
    yield Figure("Concepts that are not under BFO", str(astray), "0", "The same release")
    spent = f"{cost.cpu:.0f} CPU s, {cost.megabytes:.0f} MB"
    yield Figure("Growing the backbone", spent, "", f"{GROW}: 14 sources, whole process")
    yield from soundness(folder)
    yield from overlap(release)
    yield from updating(scratch)


def source_of(file: Path) -> Terminology:
    return read_side(kg.KnowledgeGraph(), file).terminology


def rows(output: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(output), delimiter="\t"))


def soundness(folder: Path) -> Iterator[Figure]:
    for name, reason in ("microrna.owl", bool(shutil.which("java"))), ("microrna.obo", False):
        report = kg.validate(kg.KnowledgeGraph(), folder / name, reason=reason)
        errors = sum(finding.level == "ERROR" for finding in report.findings)
        method = "`kg validate --reason`: SHACL, and HermiT" if reason else "`kg validate`"
        yield Figure(f"Errors in {name}", str(errors), "0", method)
    terms = int(python(READ_RELEASE, folder / "microrna.obo").output)
    yield Figure("Terms that pronto reads in microrna.obo", f"{terms:,}", "all", "pronto")


def overlap(release: Terminology) -> Iterator[Figure]:
    """Most of that OMIT is single miRNAs, in NCRO's id space, which no source here has."""
    omit = source_of(data("align/ontologies/omit-2015-06-08.obo.gz"))
    ours = [entity for entity in release.entities if entity.kind == CLASS]
    names = {
        words(name.text)
        for e in ours
        for name in e.names
        if name.scope in ("label", "exact synonym")
    }
    theirs = [entity for entity in omit.entities if entity.kind == CLASS]
    others = [entity for entity in theirs if "ncro" not in entity.iri.lower()]
    for title, group in ("all its concepts", theirs), ("its concepts outside NCRO", others):
        by_id = sum(entity.iri in release.index for entity in group)
        found = sum(e.iri in release.index or words(e.label) in names for e in group)
        yield Figure(
            f"Overlap with OMIT of 2015, {title}",
            f"{found:,} of {len(group):,} ({found / len(group):.0%}), {by_id:,} by id",
            "",
            "The release has the same id, or the label as a label or exact synonym",
        )


def updating(scratch: Path) -> Iterator[Figure]:
    old, new = (data(f"go/ontology/go_{day}.obo.gz") for day in ("2014-10-27", "2019-01-27"))
    grown, newer = scratch / "grown.ttl", scratch / "newer.ttl"
    command = *KG, "--store", scratch / "no-store", "augment"
    run(*command, BACKBONE, old, "--branch", "GO:0010468,GO:0008219", "-o", grown)
    cost = run(*command, grown, new, "-o", newer)
    counts = Counter(row["change"] for row in rows(cost.output))
    yield Figure(
        "Updating two branches of GO, 2014 to 2019",
        ", ".join(f"{count:,} {change}" for change, count in counts.items()),
        "",
        "`kg augment`: regulation of gene expression, and cell death",
    )
    again = len(rows(run(*command, newer, new).output))
    yield Figure("Changes in a second run", str(again), "0", "The same command again")
    (plain := scratch / "go.obo").write_bytes(gzip.decompress(new.read_bytes()))
    peer = python(READ_GO, plain)
    yield Figure(
        "That update, against pronto's reading of GO",
        f"{cost.cpu / peer.cpu:.2f} of its CPU time ({cost.cpu:.1f} s, {cost.megabytes:.0f} MB)",
        "",
        "Whole processes; pronto only loads the 2019 file",
    )
