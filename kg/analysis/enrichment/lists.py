"""From an experiment's table to the lists or rankings that are tested, and their background."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kg.analysis.enrichment.options import Choices, Options
from kg.analysis.enrichment.running_sum import Floats
from kg.analysis.statistics import false_discovery_rate
from kg.errors import InputError
from kg.formats.files import extension
from kg.formats.tables.experiments import Experiment, experiment, read_experiment
from kg.formats.tables.reader import MISSING, header_key
from kg.formats.tables.result_layouts import CONTRAST_COLUMN, MOST_LISTS
from kg.graph.annotations.gene_ids import GeneIndex
from kg.learning.names import Names, examples, is_file
from kg.progress import counted, log

# As `Names`; or a Series of scores; or a dict of scores, or of named lists.
Genes = Names | Mapping[str, Any]
Texts = NDArray[np.object_]
Mask = NDArray[np.bool_]

# A table of all tested genes has p-values up to 1.
_LARGEST_P_IF_CUT = 0.1


class Lists(NamedTuple):
    """The genes of each list, and all that its comparison tested if the table has them."""

    members: dict[str, Texts]
    tested: dict[str, frozenset[str]] | None = None


def table_of(genes: Genes, options: Options) -> tuple[Experiment, bool]:
    """Whatever was given as a table, and whether it is to be ranked."""
    if isinstance(genes, str | os.PathLike) and is_file(genes):
        table = read_experiment(genes, options.columns, options.sheet)
        has_scores = extension(genes) == ".rnk"
    else:
        frame, has_scores = _frame(genes)
        header = [str(name) for name in frame.columns]
        cells = zip(*(_cells(column) for _, column in frame.items()), strict=True)
        source = "The table" if isinstance(genes, pd.DataFrame) else "The list"
        table = experiment(source, header, list(map(list, cells)), options.columns)
    return table, has_scores if options.ranked is None else options.ranked


def _frame(genes: Any) -> tuple[pd.DataFrame, bool]:
    if isinstance(genes, pd.DataFrame):
        names = [name or "" for name in genes.index.names]
        return genes.reset_index(names=names, allow_duplicates=True), False
    if isinstance(genes, Mapping):
        if not all(map(pd.api.types.is_number, genes.values())):
            rows = [(gene, name) for name, own in genes.items() for gene in _names(own)]
            return pd.DataFrame(rows, columns=["gene", "list"]), False
        genes = pd.Series(genes, dtype=float)
    if isinstance(genes, pd.Series) and pd.api.types.is_numeric_dtype(genes):
        # A column of Entrez ids is numbers too, but whole, and under row numbers.
        are_ids = ((genes.dropna() % 1 == 0) & (genes.dropna() > 0)).all()
        if not (are_ids and pd.api.types.is_numeric_dtype(genes.index)):
            return pd.DataFrame({"gene": genes.index, "score": genes.to_numpy()}), True
    return pd.DataFrame({"gene": pd.Series(_names(genes), dtype=object)}), False


def _names(genes: Any) -> list[Any]:
    if is_file(genes):
        table = read_experiment(genes)
        return list(table.columns[table.genes[0]])
    return [genes] if isinstance(genes, str) else list(genes)


def _cells(column: pd.Series) -> list[str]:
    """A missing value makes floats of a column of whole numbers."""
    return [
        "" if gone else str(cell).removesuffix(".0" * isinstance(cell, float)).strip()
        for cell, gone in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]


def gene_names(table: Experiment, index: GeneIndex, choices: Choices | None = None) -> Texts:
    """Empty where a row has none."""
    place = table.gene_column(index.has)
    if choices is not None and len(table.header) > 1 and table.source != "The list":
        choices.tell("genes", f"column {table.header[place] or place + 1} (--column gene=NAME)")
    return np.array(["" if name in MISSING else name for name in table.columns[place]], object)


def measured_genes(background: Names, index: GeneIndex) -> frozenset[str]:
    """A background that is itself a table of results gives the genes that were tested."""
    table, _ = table_of(background, Options())
    names = gene_names(table, index)
    if (role := next((role for role in ("padj", "p") if role in table.roles), None)) is not None:
        names = names[~np.isnan(table.numbers(role))]
    return frozenset(names[names != ""])


def significant_genes(genes: Names, index: GeneIndex) -> list[str]:
    """A list's genes. Of a table of results, those that are significant in any comparison."""
    table, is_ranking = table_of(genes, options := Options())
    if is_ranking:
        raise InputError(f"{table.source} ranks all genes. Give a list, or use `kg enrich --slim`.")
    names = gene_names(table, index)
    if table.roles.keys() & {"padj", "p"}:
        adjusted, heading, _ = _adjusted(table, _groups(table), options.cutoff)
        rule = f"{heading} under {options.cutoff:g}"
        if not len(names := names[adjusted < options.cutoff]):
            raise InputError(f"{table.source} has no gene with {rule}.")
        log.info("Genes: those with %s. To count others, give them as a list.", rule)
    return names[names != ""].tolist()


def _groups(table: Experiment) -> dict[str, Mask]:
    if "list" not in table.roles:
        return {"": np.ones(len(table.columns[0]), bool)}
    codes, names = pd.factorize(np.array(table.columns[table.roles["list"]], object))
    if len(names) > MOST_LISTS:
        raise InputError(
            f"{table.source}: {table.heading('list')} names {len(names):,} lists, and the most is "
            f"{MOST_LISTS}. If it names no clusters, give --column list=none."
        )
    return {name or "unnamed": codes == code for code, name in enumerate(names)}


def choose_lists(table: Experiment, names: Texts, options: Options, choices: Choices) -> Lists:
    groups, roles = _groups(table), table.roles
    contrasts = map(header_key, (*CONTRAST_COLUMN, "label"))
    are_markers = "list" in roles and header_key(table.heading("list")) not in contrasts
    chosen, tested, rules = names != "", dict[str, frozenset[str]](), []
    if has_p := "padj" in roles or "p" in roles:
        adjusted, heading, is_whole = _adjusted(table, groups, options.cutoff)
        if is_whole:
            has_test = chosen & ~np.isnan(adjusted)
            tested = {group: frozenset(names[rows & has_test]) for group, rows in groups.items()}
            if are_markers:  # A cluster's rows are often only the genes that are up in it.
                tested = dict.fromkeys(groups, frozenset(names[has_test]))
        chosen &= adjusted < options.cutoff
        rules.append(f"{heading} under {options.cutoff:g} (--cutoff)")
    signed = next((role for role in ("change", "score") if role in roles), None)
    if options.min_change:
        if "change" not in roles:
            raise InputError(f"{table.source} has no fold change. Give --column change=NAME.")
        chosen &= abs(table.numbers("change")) >= options.min_change
        rules.append(f"{table.heading('change')} beyond ±{options.min_change:g} (--min-change)")
    usual = "either" if not (has_p and signed) else "up" if are_markers else "both"
    sides = {"": chosen}
    if (direction := options.direction or usual) != "either":
        if signed is None:
            raise InputError(f"{table.source} has no fold change. Give --column change=NAME.")
        change = table.numbers(signed)
        # A score that is never negative, as of a likelihood ratio test, has no direction.
        if signed == "change" or options.direction or (change < 0).any():
            sides = {"up": chosen & (change > 0), "down": chosen & (change < 0)}
            if direction != "both":
                sides = {"" if "list" in roles else direction: sides[direction]}
            which = "up and down" if direction == "both" else f"only {direction}"
            rules.append(f"{which} by {table.heading(signed)} (--direction)")
    if "list" in roles:
        rules.append(f"for each {table.heading('list')} (--column list=NAME)")
    parts = {f"{group} {side}".strip(): (group, side) for group in groups for side in sides}
    members = {name: names[groups[group] & sides[side]] for name, (group, side) in parts.items()}
    if rules:
        choices.tell("lists", ", ".join(rules))
    elif len(table.header) > 1:
        choices.tell("lists", "all rows, as no column has p-values (--column p=NAME, or --ranked)")
    if not any(map(len, members.values())):
        advice = " Raise --cutoff, or test the whole ranking with --ranked." if has_p else ""
        rule = f" with {', '.join(rules)}" if rules else ""
        raise InputError(f"{table.source} has no gene{rule}.{advice}")
    if empty := [name for name, own in members.items() if not len(own)]:
        log.info("No gene is in %s.", examples(empty))
    members = {name: own for name, own in members.items() if len(own)}
    return Lists(members, {name: tested[parts[name][0]] for name in members} if tested else None)


def _adjusted(
    table: Experiment, groups: dict[str, Mask], cutoff: float
) -> tuple[Floats, str, bool]:
    """The adjusted p-values, what to call them, and whether the table has all tested genes."""
    p = table.numbers("p" if "p" in table.roles else "padj")
    is_whole = all((p[rows] > max(_LARGEST_P_IF_CUT, cutoff)).any() for rows in groups.values())
    if "padj" in table.roles:
        return table.numbers("padj"), table.heading("padj"), is_whole
    if not is_whole:
        return p, table.heading("p"), False
    for rows in groups.values():
        own = rows & ~np.isnan(p)
        p[own] = false_discovery_rate(p[own])
    return p, f"{table.heading('p')}, adjusted by Benjamini and Hochberg's method,", True


def choose_rankings(
    table: Experiment, names: Texts, options: Options, choices: Choices
) -> dict[str, tuple[Texts, Floats]]:
    """Each ranking's genes and their scores, the highest first. Ties keep the table's order."""
    if options.background is not None or options.direction or options.min_change:
        raise InputError(
            "A ranking is tested whole. Leave out --background, --direction and --min-change."
        )
    scores, rule = _scores(table, is_named="score" in (options.columns or {}))
    usable = (names != "") & ~np.isnan(scores)
    if len(np.unique(finite := scores[usable & np.isfinite(scores)])) < 2:
        raise InputError(f"{table.source} cannot be ranked by {rule}: its genes all score alike.")
    scores = scores.clip(finite.min(), finite.max())
    order = np.argsort(-scores, kind="stable")
    rankings = {name: order[(rows & usable)[order]] for name, rows in _groups(table).items()}
    each = f", for each {table.heading('list')}" if "list" in table.roles else ""
    size = counted(int(usable.sum()), "row")
    choices.tell("ranking", f"{size} by {rule}{each} (--column score=NAME)")
    return {name: (names[rows], scores[rows]) for name, rows in rankings.items() if len(rows)}


def _scores(table: Experiment, is_named: bool) -> tuple[Floats, str]:
    roles = table.roles
    signs = np.sign(table.numbers("change")) if "change" in roles else None
    if "score" in roles:
        scores = table.numbers("score")
        if is_named or signs is None or (scores < 0).any():
            return scores, table.heading("score")
        return scores * signs, f"{table.heading('score')} with the sign of the change"
    if role := next((role for role in ("p", "padj") if role in roles), None):
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = -np.log10(table.numbers(role)) * (1 if signs is None else signs)
        signed = "" if signs is None else " with the sign of the change"
        return scores, f"-log10 {table.heading(role)}{signed}"
    if signs is not None:
        return table.numbers("change"), table.heading("change")
    if len(others := table.other_columns()) == 1:
        table = table.with_role("score", others[0])
        return table.numbers("score"), table.heading("score")
    raise InputError(
        f"{table.source} has no scores to rank by. Write a gene and its score on each line, "
        "or give --column score=NAME."
    )
