"""Which terms' genes crowd at the top or the bottom of a ranking."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from kg.analysis.enrichment.folding import heads_by_leading_edge
from kg.analysis.enrichment.gene_sets import FEWEST_FOR_RANKING, Aspect, GeneSets
from kg.analysis.enrichment.lists import Texts
from kg.analysis.enrichment.options import Choices
from kg.analysis.enrichment.running_sum import Floats, peaks
from kg.analysis.enrichment.significance import significance
from kg.analysis.enrichment.tables import folded_into, joined_names, tested_table
from kg.errors import InputError
from kg.graph.ontology.hierarchy import row_of
from kg.learning.metrics.scored_terms import keep
from kg.learning.names import examples, find_genes, warn_of_other_species
from kg.learning.term_sets import Places, sizes
from kg.progress import counted, log, track

COLUMNS = "direction", "size", "es", "nes", "p", "leading_size", "leading_edge"


class Ranking(NamedTuple):
    """The scores of the ranked genes, and the part of the ranking that each aspect tests."""

    scores: Floats
    aspects: list[Aspect]

    def of_term(self, term: int) -> tuple[Floats, Places]:
        """The scores that a term was tested on, and the ranks of its genes among them."""
        [aspect] = [aspect for aspect in self.aspects if term in aspect.terms]
        row = int(aspect.terms.searchsorted(term))
        return self.scores[aspect.genes], row_of(aspect.members, row)


def ranking_tables(
    sets: GeneSets, given: dict[str, tuple[Texts, Floats]], choices: Choices
) -> tuple[dict[str, pd.DataFrame], dict[str, Ranking]]:
    """For each ranking, every term that was tested, by p."""
    named = list(dict.fromkeys(name for names, _ in given.values() for name in names))
    places = _places(sets, named)
    alike = sets.alike(places[places >= 0], choices)
    whole = not sets.are_terms if sets.options.unannotated is None else sets.options.unannotated
    tables, rankings = {}, {}
    for name, (names, scores) in track(given.items(), "Testing rankings"):
        genes = sets.places(names.tolist())
        rows = _once_each(sets, names, genes, scores)
        rows = rows[(genes[rows] < 0) | alike[genes[rows]]]
        aspects = list(sets.aspects(genes[rows], FEWEST_FOR_RANKING, whole=whole))
        rankings[name] = Ranking(scores[rows], aspects)
        tables[name] = _test(sets, rankings[name], sets.names[genes[rows]])
    held = "all of them" if whole else "those annotated in the term's aspect"
    fitting = f"{np.count_nonzero(places >= 0):,} of {counted(len(named), 'name')}"
    choices.tell(
        "background",
        f"the ranked genes, {held}; {fitting} are {'annotated' if sets.are_terms else 'in a set'}",
    )
    sets.tell_sizes(max(map(len, tables.values())), FEWEST_FOR_RANKING, choices)
    return tables, rankings


def _places(sets: GeneSets, names: list[str]) -> Places:
    """A whole transcriptome is mostly unannotated, which is no fault if it covers the genes."""
    places, index = sets.places(names), sets.annotations.index
    if (found := np.count_nonzero(places >= 0)) == 0:
        raise InputError(
            f"The {sets.noun}s have no gene of the ranking ({examples(names)}). "
            + index.advice(names[0])
        )
    if sets.are_terms and 4 * found < len(index.genes):
        find_genes(index, names, skip_unknown=sets.options.skip_unknown, source="the ranking")
    elif sets.are_terms:
        some = names[:: 1 + len(names) // 500]
        warn_of_other_species(index, {name: index.resolve(name) for name in some})
    return places


def _once_each(sets: GeneSets, names: Texts, genes: Places, scores: Floats) -> Places:
    """Of a gene's several rows, the most extreme; but a synonym's only if there is no other."""
    keys = pd.Series(np.where(genes >= 0, genes, -1 - pd.factorize(names)[0]))
    if not len(repeated := np.flatnonzero(keys.duplicated(keep=False))):
        return np.arange(len(names))
    is_synonym = np.zeros(len(names), bool)
    resolve = sets.annotations.index.resolve
    is_synonym[repeated] = ["synonym" in resolve(name).how for name in names[repeated]]
    order = np.lexsort((-abs(scores), is_synonym))
    dropped = keys[order].duplicated().to_numpy()
    log.info("Left out: further rows of a gene (%s).", examples(names[order[dropped]].tolist()))
    return np.sort(order[~dropped])


def _test(sets: GeneSets, ranking: Ranking, names: Texts) -> pd.DataFrame:
    parts, edges = [], []
    for aspect in ranking.aspects:
        weights = abs(ranking.scores[aspect.genes])
        # A set of all genes has no running sum.
        fit = np.flatnonzero(sizes(aspect.members) < len(weights))
        if len(fit):
            part, leading = _test_aspect(sets, weights, aspect.members[fit], names[aspect.genes])
            parts.append({"place": aspect.terms[fit], **part})
            edges.append((aspect.terms[fit], leading))
    table, hierarchy = tested_table(sets, parts, COLUMNS), sets.annotations.hierarchy
    heads: dict[int, int] = {}
    for terms, leading in edges if sets.are_terms else ():
        for _, rows in table[table.significant & table.place.isin(terms)].groupby("direction"):
            own, counts = rows.place.to_numpy(), rows["size"].to_numpy()
            heads |= heads_by_leading_edge(hierarchy, own, leading[terms.searchsorted(own)], counts)
    return folded_into(table, heads, hierarchy, before="leading_size")


def _test_aspect(
    sets: GeneSets, weights: Floats, members: sparse.csr_array, names: Texts
) -> tuple[dict[str, Any], sparse.csr_array]:
    counts, starts = sizes(members), members.indptr[:-1]
    scores, peak = np.empty(len(counts)), np.empty(len(counts), np.intp)
    for count in np.unique(counts):
        rows = np.flatnonzero(counts == count)
        ranks = members.indices[starts[rows, None] + np.arange(count)]
        scores[rows], peak[rows] = peaks(weights, ranks)
    normalised, p = significance(weights, counts, scores, sets.options.alternative)
    is_up = scores > 0
    past_peak = np.arange(members.nnz) - (starts + peak).repeat(counts)
    leading = keep(members, np.where(is_up.repeat(counts), past_peak <= 0, past_peak >= 0))
    from_bottom = leading[:, ::-1].sorted_indices()
    listed = zip(joined_names(leading, names), joined_names(from_bottom, names[::-1]), strict=True)
    edges = [down_up[not up] for down_up, up in zip(listed, is_up, strict=True)]
    values = np.where(is_up, "up", "down"), counts, scores, normalised, p, sizes(leading), edges
    return dict(zip(COLUMNS, values, strict=True)), leading
