"""What SELECT, ASK, CONSTRUCT and DESCRIBE ask of their pattern, and grouping before joining."""

import re
from collections.abc import Callable
from math import prod

from kg.store.sparql.planning import algebra
from kg.store.sparql.planning.algebra import NONE, Bound, Group, Step, Variables
from kg.store.sparql.planning.chains import Chain, Wanted, select
from kg.store.sparql.planning.links import Way
from kg.store.sparql.planning.reading import (
    Reader,
    UnplannableError,
    aggregates_of,
    is_grouped,
    mentioned_in,
    outside_pattern,
)
from kg.store.sparql.tree import Edit, Node, Tree

Planner = Callable[[Group, Bound, Wanted], Chain]

_DISTINCT = re.compile(r"\w+\s*\(\s*DISTINCT\b", re.IGNORECASE)


def rewrite(reader: Reader, form: Node, body: Group, outer: Bound, plan: Planner) -> Way:
    tree, where, aggregates = reader.tree, form.part("group"), aggregates_of(form)
    assert where
    is_star = form.kind in ("select", "describe") and not form.children[0].children
    used = mentioned_in(*outside_pattern(form))
    # COUNT(DISTINCT *) must see the query's own variables, and none of the plan's.
    is_star |= any(not found.children and _ignores_repeats(tree, found) for found in aggregates)
    if is_star or (form.kind == "construct" and not form.part("template")):
        used |= reader.own(body.possible)
    if is_star and not reader.own(body.possible):
        raise UnplannableError("it has no variables")
    limit = next((int(part.value) for part in form.parts("limit") if len(part.value) < 12), None)
    first = 1 if form.kind == "ask" else limit
    if form.part("order_by", "offset") or is_grouped(form):
        first = None
    repeats = "kept" if is_star and aggregates else _repeats(tree, form, body, outer)
    counts = [found for found in aggregates if not _ignores_repeats(tree, found)]
    if repeats == "counted":
        rest = [v for part in outside_pattern(form) for v in part.walk("variable")]
        counted = {argument for found in counts for argument in found.children}
        used = mentioned_in(*(variable for variable in rest if variable not in counted))
    edits: list[Edit] = []
    if aggregates and repeats == "ignored" and not outer.maybe:
        body = _grouped_first(reader, form, body, plan, edits)
        used |= reader.own(body.possible) if edits else NONE
    chain = plan(body, outer, Wanted(used | _results(edits), repeats, first))
    if chain.tally:
        edits += ((found.start, found.end, f"SUM({chain.tally})") for found in counts)
    pattern = chain.text
    # Oxigraph would carry a VALUES that follows into OPTIONALs that must not see them.
    if is_star or form.part("values"):
        kept = reader.own(body.possible) if is_star else chain.possible
        pattern = select(kept | algebra.variables_of([chain.tally]), pattern)
    template = f"{tree.source(where)} WHERE" if form.kind == "construct" else ""
    if template and not form.part("template"):
        # The short form's pattern is also its template, and its FROM is in the plan's graphs.
        edits.append((form.start, where.start, f"CONSTRUCT {template} "))
    edits.append((where.start, where.end, f"{{\n{pattern}\n}}"))
    text = tree.edited([(0, form.start, ""), *edits, (form.end, len(tree.text), "")])
    rows = chain.rows
    if is_grouped(form) or form.value:
        keys = mentioned_in(*form.parts("group_by" if is_grouped(form) else "projection"))
        rows = min(rows, prod(chain.values.get(name, rows) for name in keys - outer.likely))
    return Way(text, rows if limit is None else min(rows, limit), chain.cost, chain.values)


def _results(edits: list[Edit]) -> Variables:
    return frozenset(text.removeprefix("SAMPLE(")[:-1] for _, _, text in edits)


def _ignores_repeats(tree: Tree, aggregate: Node) -> bool:
    is_choice = aggregate.value in ("MIN", "MAX", "SAMPLE")
    return is_choice or bool(_DISTINCT.match(tree.source(aggregate)))


def _repeats(tree: Tree, form: Node, body: Group, outer: Bound) -> str:
    """What may become of rows that agree in every variable that the query goes on to use."""
    parts = outside_pattern(form)
    if any(
        call.value in ("RAND", "UUID", "STRUUID", "BNODE") for p in parts for call in p.walk("call")
    ):
        return "kept"
    if is_grouped(form):
        others = [found for found in aggregates_of(form) if not _ignores_repeats(tree, found)]
        if not others:
            return "ignored"
        are_counts = all(
            found.value == "COUNT"
            and all(c.kind == "variable" and f"?{c.value}" in body.certain for c in found.children)
            for found in others
        )
        return "counted" if are_counts and not outer.maybe else "kept"
    if form.kind == "select":
        return "ignored" if form.value == "DISTINCT" else "kept"
    template = form.part("template") or form
    makes_nodes = any(template.walk("blank", "blank_list", "collection", "reified", "annotation"))
    is_cut = form.part("limit", "offset")
    return "kept" if is_cut or (form.kind == "construct" and makes_nodes) else "ignored"


def _grouped_first(
    reader: Reader, form: Node, body: Group, plan: Planner, edits: list[Edit]
) -> Group:
    """The pattern with its labels joined after grouping, and the edits that then pass results on.

    A label is a step that only adds keys to a key, which nothing else mentions.
    """
    grouping, aggregates = form.part("group_by"), aggregates_of(form)
    if not grouping or any(key.kind != "variable" for key in grouping.children):
        return body
    keys, measured = mentioned_in(grouping), mentioned_in(*aggregates)
    core, labels = list(body.steps), list[Step]()
    for step in body.steps:
        link = step
        if isinstance(step, algebra.Optional) and len(step.body.steps) == 1:
            link = step.body.steps[0]
        if (
            not isinstance(link, algebra.Link)
            or link.path.kind != "iri"
            or not link.mentioned <= keys
        ):
            continue
        others = [other for other in core if other is not step]
        certain = (
            step.needs
            if isinstance(step, algebra.Optional)
            else NONE.union(*(other.certain for other in others))
        )
        is_private = link.object in keys - measured.union(*(other.mentioned for other in others))
        # Without it, no other step may find less bound than it did.
        is_first = not isinstance(step, algebra.Optional) and any(
            isinstance(other, algebra.RowStep)
            and link.subject in other.needs
            and not algebra.is_filter(other)
            for other in others
        )
        if is_private and link.subject in certain and not is_first:
            core, labels = others, [*labels, step]
    if not labels:
        return body
    inner = algebra.group_of(core)
    keys &= inner.possible
    chain = plan(inner, Bound(), Wanted(keys | measured, "ignored"))
    results = {found: reader.new_variable() for found in aggregates}
    edits += ((found.start, found.end, f"SAMPLE({name})") for found, name in results.items())
    columns = "".join(
        f"({reader.tree.source(found)} AS {name}) " for found, name in results.items()
    )
    text = select(keys, chain.text, columns, f" GROUP BY {' '.join(sorted(keys))}")
    every, rows = keys.union(results.values()), prod(chain.values.get(k, chain.rows) for k in keys)
    groups = algebra.Table(every, keys & inner.certain, every, text, int(min(rows, chain.rows)))
    return algebra.group_of([groups, *labels])
