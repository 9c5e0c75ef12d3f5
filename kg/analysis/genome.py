"""Annotated genes in the order in which they lie on the chromosomes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kg.errors import InputError
from kg.formats.report import Report
from kg.formats.tables.positions import Locus
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.learning.term_sets import Places, sizes


@dataclass(frozen=True)
class Genome:
    """`genes` are rows of the annotation matrix, and `chromosomes` places in `names`.

    `starts` and `ends` count from 1, and are 0 where only the chromosome is known.
    """

    names: list[str]
    genes: Places
    chromosomes: Places
    starts: Places
    ends: Places


def chromosome_order(name: str) -> tuple[object, ...]:
    """2 before 10, then X and Y, and scaffolds last."""
    parts = re.split(r"(\d{1,9})", name)
    natural = [int(part) if place % 2 else part for place, part in enumerate(parts)]
    return len(name) > 4, name in ("M", "MT"), natural


def place_genes(loci: Iterable[Locus], annotations: AnnotationMatrix, report: Report) -> Genome:
    """Each annotated gene once, on the first of its chromosomes, spanning its loci there."""
    spans: dict[int, dict[str, tuple[int, int]]] = {}
    example = ""
    for locus in loci:
        example = example or locus.names[0]
        candidates = [annotations.index.matches(name) for name in locus.names]
        rows = next((rows for rows in candidates if len(rows) == 1), None)
        if rows is None:
            cause = "names several genes" if any(candidates) else "is not in the annotations"
            report.warn(f"skipped, the name {cause}", locus.names[0])
            continue
        own = spans.setdefault(rows[0], {})
        start, end = own.get(locus.chromosome, (locus.start, locus.end))
        own[locus.chromosome] = min(start, locus.start), max(end, locus.end)
    annotated = sizes(annotations.direct) > 0
    spans = {gene: own for gene, own in spans.items() if annotated[gene]}
    if not spans:
        raise InputError(
            f"No gene of {report.file} has annotations. It names genes like {example}; "
            f"use ids like {annotations.genes[0]}, accessions or symbols."
        )
    placed = []
    for gene, own in spans.items():
        chromosome = min(own, key=chromosome_order)
        if len(own) > 1:
            report.warn("on several chromosomes, counted on the first", annotations.genes[gene])
        placed.append((chromosome, *own[chromosome], gene))
    names = sorted({chromosome for chromosome, *_ in placed}, key=chromosome_order)
    numbers = {name: number for number, name in enumerate(names)}
    ordered = np.array(sorted((numbers[name], *rest) for name, *rest in placed))
    chromosomes, starts, ends, genes = ordered.T
    return Genome(names, genes, chromosomes, starts, ends)
