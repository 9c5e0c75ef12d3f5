"""Which terms a list of genes has more, or less, often than its background."""

import numpy as np
import pandas as pd

from kg.analysis.enrichment.folding import Overlaps, heads_by_overlap
from kg.analysis.enrichment.gene_sets import FEWEST_FOR_LIST, Aspect, GeneSets
from kg.analysis.enrichment.lists import Lists, Texts, measured_genes
from kg.analysis.enrichment.options import Choices
from kg.analysis.enrichment.tables import folded_into, joined_names, tested_table
from kg.analysis.statistics import fisher
from kg.errors import InputError
from kg.learning.names import examples, find_genes
from kg.learning.term_sets import Places, sizes
from kg.progress import counted, log

COLUMNS = "direction", "study", "study_size", "background", "background_size", "fold", "p"
# The genes of fewer sets than this are too few to stand for all that could have been listed.
_FEW_SETS = 10


def list_tables(sets: GeneSets, lists: Lists, choices: Choices) -> dict[str, pd.DataFrame]:
    """For each list, every term that was tested: enriched ones first, then by p."""
    options, index = sets.options, sets.annotations.index
    named = list(dict.fromkeys(name for own in lists.members.values() for name in own))
    measured, origin = _measured(sets, lists)
    whole = options.unannotated
    if whole is None:
        whole = not sets.are_terms and len(sets.terms) < _FEW_SETS
    whole = whole and measured is not None
    if sets.are_terms:
        fate = "Counted as unannotated" if whole else ""
        skip = options.skip_unknown or whole
        found = find_genes(
            index, named, skip_unknown=skip, source="the list", unannotated=fate
        ).rows
    else:
        found = (places := sets.places(named))[places >= 0]
    if not len(found):
        raise InputError(
            f"The {sets.noun}s have no gene of the list ({examples(named)}). "
            + index.advice(named[0])
        )
    alike = sets.alike(found, choices)
    population, unknown = _population(sets, measured, whole)
    population = population[alike[population]]
    genes = np.r_[population, np.full(len(unknown), -1)]
    studies = _studies(sets, lists, population, unknown, alike)
    aspects = list(sets.aspects(genes, FEWEST_FOR_LIST, whole=whole or bool(options.unannotated)))
    held = "with or without annotations" if whole else "that are in a set"
    held = "annotated in the term's aspect" if sets.are_terms and not options.unannotated else held
    size = counted(max((len(aspect.genes) for aspect in aspects), default=len(genes)), "gene")
    choices.tell("background", f"{origin}; {'up to ' * (len(aspects) > 1)}{size} {held}")
    sets.tell_sizes(sum(len(aspect.terms) for aspect in aspects), FEWEST_FOR_LIST, choices)
    return {name: _test(sets, aspects, genes, study) for name, study in studies.items()}


def _measured(sets: GeneSets, lists: Lists) -> tuple[Texts | None, str]:
    given = sets.options.background
    if given is None and lists.tested is not None:
        return lists.tested, f"the table's {len(lists.tested):,} tested genes (--background)"
    if given is None or (isinstance(given, str) and given == "all"):
        return None, "all genes (--background)"
    names = measured_genes(given, sets.annotations.index)
    return names, f"the {len(names):,} genes given"


def _population(sets: GeneSets, measured: Texts | None, whole: bool) -> tuple[Places, list[str]]:
    """The background's annotated genes, and if it counts `whole`, its other names."""
    if measured is None:
        return np.flatnonzero(sizes(sets.annotations.direct)), []
    places = sets.places(names := measured.tolist())
    if (places < 0).all():
        raise InputError(
            f"The {sets.noun}s have no gene of the background ({examples(names)}). "
            + sets.annotations.index.advice(names[0] if names else "")
        )
    unknown = {name.casefold() for name in measured[places < 0]} if whole else set()
    return np.unique(places[places >= 0]), sorted(unknown)


def _studies(
    sets: GeneSets, lists: Lists, population: Places, unknown: list[str], alike: "np.ndarray"
) -> dict[str, "np.ndarray"]:
    """For each list, which of the population and then of the unknown names it holds."""
    studies, outside = {}, dict[str, None]()
    for name, members in lists.members.items():
        places = sets.places(members.tolist())
        others = {gene.casefold() for gene in members[places < 0]}
        strays = (places >= 0) & alike[places] & ~np.isin(places, population)
        outside |= dict.fromkeys(members[strays])
        studies[name] = np.r_[
            np.isin(population, places), np.array([gene in others for gene in unknown], bool)
        ]
    is_given = lists.tested is not None or sets.options.background is not None
    cause = "are not in the background" if is_given else "have no annotation"
    if not any(study[: len(population)].any() for study in studies.values()):
        raise InputError(
            f"The listed genes {cause} ({examples([*outside])}). Nothing can be tested."
        )
    if outside:
        log.warning("Left out: genes that %s (%s).", cause, examples([*outside]))
    if full := [name or "the list" for name, study in studies.items() if study.mean() > 0.75]:
        log.warning(
            "Most of the background is in %s, so little can stand out. "
            "Give the genes that changed, or a wider --background.",
            examples(full),
        )
    return studies


def _test(
    sets: GeneSets, aspects: list[Aspect], genes: Places, study: "np.ndarray"
) -> pd.DataFrame:
    parts, overlaps = [], []
    for aspect in aspects:
        if not len(listed := np.flatnonzero(study[aspect.genes])):
            continue
        names = sets.names[genes[aspect.genes[listed]]]
        by_name = np.argsort(names)
        in_study = aspect.members[:, listed[by_name]].sorted_indices()
        hits, marked = sizes(in_study).astype(np.int64), sizes(aspect.members).astype(np.int64)
        drawn, total = len(listed), len(aspect.genes)
        excess = np.sign(hits * total - marked * drawn)
        values = (
            np.array(["even", "enriched", "depleted"])[excess],
            *(hits, drawn, marked, total),
            hits * total / (marked * drawn),
            fisher(hits, marked, drawn, total, sets.options.alternative),
        )
        columns = dict(zip(COLUMNS, values, strict=True))
        parts.append(
            {"place": aspect.terms, **columns, "genes": joined_names(in_study, names[by_name])}
        )
        overlaps.append(Overlaps(aspect.terms, in_study, aspect.members))
    table = tested_table(sets, parts, [*COLUMNS, "genes"], last=lambda t: t.direction != "enriched")
    hierarchy, significant = sets.annotations.hierarchy, table[table.significant]
    largest_p = sets.options.alpha * len(significant) / max(1, len(table))
    heads: dict[int, int] = {}
    for own in overlaps if sets.are_terms else ():
        for direction, rows in significant[significant.place.isin(own.terms)].groupby("direction"):
            terms = rows.place.to_numpy()
            heads |= heads_by_overlap(hierarchy, own.of(terms), direction == "enriched", largest_p)
    return folded_into(table, heads, hierarchy, before="genes")
