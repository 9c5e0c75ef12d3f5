"""Completing and rewriting the text of a query: its prefixes, graphs, inputs and relations."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from kg.errors import InputError
from kg.store.sparql.parser import parse
from kg.store.sparql.tree import Edit, Node, Tree

Binding = str | Sequence[str]

# Queries are written with this path, and so run as they stand.
DEFAULT_PATH = "(ol:is_a|BFO:0000050)"

_IRI = r'<[^\x00-\x20<>"{}|^`]*>'
_TERM = re.compile(rf'{_IRI}|"(?:[^"\\\n\r]|\\.)*"(?:@[A-Za-z0-9-]+|\^\^{_IRI})?')


def completed(text: str, namespace: Callable[[str], str | None]) -> str:
    """The text with the prefixes that it lacks, and respelt where Oxigraph departs from SPARQL.

    The declarations share the first line, and their tabs tell them from the writer's own.
    """
    tree, edits = parse(text), []
    added = {prefix: base for prefix in tree.undeclared if (base := namespace(prefix))}
    for node in tree.root.walk("iri", "literal"):
        source = tree.source(node)
        if node.kind == "literal":
            if source[0] in "TFtf" and not source.islower():
                edits.append((node.start, node.end, source.lower()))
        elif source[0] != "<" and source.count(".") > 1:  # As in EC:2.7.11.1
            start = node.start + source.index(":")
            edits.append((start, node.end, re.sub(r"\\?\.", r"\\.", text[start : node.end])))
    header = "".join(f"PREFIX\t{prefix}:\t<{base}>\t" for prefix, base in added.items())
    return header + tree.edited(edits)


def as_written(text: str) -> str:
    """Without the declarations that `completed` added."""
    return re.sub(r"\A(?:PREFIX\t\S+\t\S+\t)+", "", text)


def _form(tree: Tree) -> Node:
    if not tree.form:
        raise InputError("A query is one of SELECT, CONSTRUCT, ASK and DESCRIBE.")
    return tree.form


def from_clauses(text: str) -> tuple[list[str], list[str]]:
    """The IRI terms after FROM, and those after FROM NAMED."""
    default, named = list[str](), list[str]()
    if "from" in text.lower():
        for clause in _form(parse(text)).parts("from"):
            (named if clause.value else default).append(clause.children[0].value)
    return default, named


def with_graphs(text: str, addresses: Mapping[str, str]) -> str:
    """The query without its FROM clauses, and with other names after GRAPH."""
    tree, edits = parse(text), []
    for node in tree.root.walk("from", "graph"):
        if node.kind == "from":
            edits.append((node.start, node.end, ""))
        elif (name := node.children[0]).value in addresses:
            edits.append((name.start, name.end, addresses[name.value]))
    return tree.edited(edits)


def split_form(text: str) -> tuple[str, str, str]:
    """A query's prologue, its form in capitals, and the rest from that word on."""
    form = _form(parse(text))
    return text[: form.start], form.kind.upper(), text[form.start :]


def split_construct(body: str) -> tuple[str, str]:
    """The template of a CONSTRUCT, and the pattern with its modifiers."""
    form = _form(tree := parse(body))
    [pattern] = form.parts("group")
    return tree.source(form.part("template") or pattern), body[pattern.start :]


def inputs(text: str) -> list[str]:
    """The variables that are written with `$` alone, and that the query does not set itself."""
    root = parse(text).root
    own = {node.value for node in root.walk("variable") if text[node.start] == "?"}
    own.update(node.children[1].value for node in root.walk("as", "bind"))
    own.update(name.value for node in root.walk("values") for name in node.parts("variable"))
    return list(dict.fromkeys(v.value for v in root.walk("variable") if v.value not in own))


def follow(text: str, relations: Sequence[str]) -> str:
    return text.replace(DEFAULT_PATH, f"({'|'.join(map(_checked, relations))})")


def bind(text: str, bindings: Mapping[str, Binding]) -> str:
    """Give variables their values, which are N-Triples terms.

    One value takes the place of a `$name` that stands only inside the pattern, which lets every
    engine start a path from it. Anything else becomes a VALUES block that opens the pattern.
    """
    if not bindings:
        return text
    form = _form(tree := parse(text))
    pattern, edits, blocks = form.part("group"), list[Edit](), ""
    for name, value in bindings.items():
        uses = [node for node in form.walk("variable") if node.value == name]
        if not uses:
            raise InputError(f"The query has no variable ?{name}.")
        if (
            isinstance(value, str)
            and pattern
            and all(text[use.start] == "$" for use in uses)
            and _replaceable(pattern, value).issuperset(uses)
        ):
            edits += ((use.start, use.end, f" {_checked(value)} ") for use in uses)
        else:
            values = " ".join(map(_checked, [value] if isinstance(value, str) else value))
            blocks = f" VALUES ?{name} {{ {values} }} {blocks}"
    if not blocks:
        return tree.edited(edits)
    if edits:
        form = _form(tree := parse(tree.edited(edits)))
    return tree.edited(_opened_with(blocks, tree, form))


def _replaceable(pattern: Node, value: str) -> set[Node]:
    """The variables in whose place the grammar allows that value."""
    found = set(pattern.walk("variable"))
    for node in pattern.walk():
        if node.kind in ("projection", "group_by", "order_by", "values") or node.value == "BOUND":
            found.difference_update(node.children)
        elif node.kind in ("as", "bind"):
            found.discard(node.children[1])
        elif node.kind in ("property", "graph", "service") and not value.startswith("<"):
            found.discard(node.children[0])
    return found


def _opened_with(blocks: str, tree: Tree, form: Node) -> Iterator[Edit]:
    if not (pattern := form.part("group")):
        end = form.parts("projection", "from")[-1].end
        yield end, end, f" {{{blocks}}} "
        return
    if form.kind == "construct" and not form.part("template"):
        end = form.start + len("CONSTRUCT")
        yield end, end, f" {tree.source(pattern)} "
    if pattern.part("select"):
        yield pattern.start, pattern.end, f"{{{blocks}{tree.source(pattern)} }}"
    else:
        yield pattern.start + 1, pattern.start + 1, blocks


def batches(bindings: Mapping[str, Binding], most: int | None) -> Iterator[Mapping[str, Binding]]:
    """The bindings in parts, none of which has a list of more than `most` values."""
    for name, values in bindings.items():
        if most and not isinstance(values, str) and len(values) > most:
            for start in range(0, len(values), most):
                yield from batches({**bindings, name: values[start : start + most]}, most)
            return
    yield bindings


def _checked(term: str) -> str:
    if not _TERM.fullmatch(term):
        raise InputError(f"{term!r} is not an IRI or a literal.")
    return term
