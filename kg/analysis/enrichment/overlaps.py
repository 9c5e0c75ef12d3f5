"""Which terms a list of genes has more, or less, often than its background."""

from collections.abc import Mapping
from itertools import compress

import numpy as np
import pandas as pd

from kg.analysis.enrichment.folding import Overlaps, heads_by_overlap
from kg.analysis.enrichment.gene_sets import FEWEST_FOR_LIST, Aspect, GeneSets
from kg.analysis.enrichment.lists import Lists, measured_genes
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

# The names that could have been listed. None stands for all annotated genes.
Background = frozenset[str] | None


def list_tables(sets: GeneSets, lists: Lists, choices: Choices) -> dict[str, pd.DataFrame]:
    """For each list, every term that was tested: enriched ones first, then by p."""
    options, index = sets.options, sets.annotations.index
    named = list(dict.fromkeys(name for own in lists.members.values() for name in own))
    backgrounds, origin = _backgrounds(sets, lists)
    whole = options.unannotated
    if whole is None:
        whole = not sets.are_terms and len(sets.terms) < _FEW_SETS
    whole = whole and None not in backgrounds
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
    tables, studies, outside = {}, {}, dict[str, None]()
    most_genes = most_terms = aspect_count = 0
    for measured, list_names in backgrounds.items():
        population, unknown = _population(sets, measured, whole)
        population = population[alike[population]]
        genes = np.r_[population, np.full(len(unknown), -1)]
        counts_all = whole or bool(options.unannotated)
        aspects = list(sets.aspects(genes, FEWEST_FOR_LIST, whole=counts_all))
        for name in list_names:
            places = sets.places((members := lists.members[name]).tolist())
            others = {gene.casefold() for gene in members[places < 0]}
            strays = (places >= 0) & alike[places] & ~np.isin(places, population)
            outside |= dict.fromkeys(members[strays])
            is_other = np.array([gene in others for gene in unknown], bool)
            studies[name] = np.r_[np.isin(population, places), is_other]
            tables[name] = _test(sets, aspects, genes, studies[name])
        most_genes = max(most_genes, *[len(aspect.genes) for aspect in aspects] or [len(genes)])
        most_terms = max(most_terms, sum(len(aspect.terms) for aspect in aspects))
        aspect_count += len(aspects)
    _check_studies(studies, list(outside), is_given=None not in backgrounds)
    held = "with or without annotations" if whole else "that are in a set"
    held = "annotated in the term's aspect" if sets.are_terms and not options.unannotated else held
    size = "up to " * (aspect_count > 1) + counted(most_genes, "gene")
    choices.tell("background", f"{origin}; {size} {held}")
    sets.tell_sizes(most_terms, FEWEST_FOR_LIST, choices)
    return {name: tables[name] for name in lists.members}


def _backgrounds(sets: GeneSets, lists: Lists) -> tuple[dict[Background, list[str]], str]:
    """The lists that share each background, and where the backgrounds come from."""
    given, sharing = sets.options.background, dict[Background, list[str]]()
    if given is None and lists.tested is not None:
        for name, tested in lists.tested.items():
            sharing.setdefault(tested, []).append(name)
        if len(sharing) > 1:
            return sharing, "the genes that each list's comparison tested (--background)"
        return sharing, f"the table's {len(tested):,} tested genes (--background)"
    if given is None or (isinstance(given, str) and given == "all"):
        return {None: list(lists.members)}, "all genes (--background)"
    names = measured_genes(given, sets.annotations.index)
    return {names: list(lists.members)}, f"the {len(names):,} genes given"


def _population(sets: GeneSets, measured: Background, whole: bool) -> tuple[Places, list[str]]:
    """The background's annotated genes, and if it counts `whole`, its other names."""
    if measured is None:
        return np.flatnonzero(sizes(sets.annotations.direct)), []
    places = sets.places(names := sorted(measured))
    if (places < 0).all():
        raise InputError(
            f"The {sets.noun}s have no gene of the background ({examples(names)}). "
            + sets.annotations.index.advice(names[0] if names else "")
        )
    unknown = {name.casefold() for name in compress(names, places < 0)} if whole else set()
    return np.unique(places[places >= 0]), sorted(unknown)


def _check_studies(studies: Mapping[str, "np.ndarray"], outside: list[str], is_given: bool) -> None:
    """`studies` mark each list's genes in its background, and `outside` are the other names."""
    cause = "are not in the background" if is_given else "have no annotation"
    if not any(study.any() for study in studies.values()):
        raise InputError(f"The listed genes {cause} ({examples(outside)}). Nothing can be tested.")
    if outside:
        log.warning("Left out: genes that %s (%s).", cause, examples(outside))
    if full := [name or "the list" for name, own in studies.items() if own.sum() > 0.75 * len(own)]:
        log.warning(
            "Most of the background is in %s, so little can stand out. "
            "Give the genes that changed, or a wider --background.",
            examples(full),
        )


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
