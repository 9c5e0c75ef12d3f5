"""SHACL validation inside the store: a few SPARQL queries a shape, whatever the data's size."""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.triples import value_of
from kg.graph.shacl.conditions import Conditions, Test, constant, named_test, whole_number
from kg.graph.shacl.cycles import narrow_cycle_tests
from kg.graph.shacl.finding import Finding
from kg.graph.shacl.prebinding import for_all_targets
from kg.graph.shacl.shapes import LEVELS, UnsupportedError, local_name, read_shapes
from kg.progress import track
from kg.store.backend import Snapshot, Solutions
from kg.vocab import RDFS, SH

MANY_TARGETS = 40_000

_ORDER = {level: place for place, level in enumerate(LEVELS.values())}
_COUNT = "COUNT(DISTINCT ?value)"


class _Query(NamedTuple):
    """With several `tests`, the column `failed` holds a 1 for each that the row fails."""

    text: str
    shape: str
    tests: Sequence[Test]
    constraint: str = ""


def check(
    snapshot: Snapshot,
    shape_files: Sequence[Path],
    graphs: Sequence[str],
    *,
    context: Sequence[str] = (),
    focus: Sequence[str] | None = None,
    ignore: Container[str] = (),
) -> list[Finding]:
    """What the shapes find, errors first.

    Targets come from `graphs`, and constraints read `context` as well. `focus` narrows the targets
    to those nodes; a query cannot name a blank node, so one of those stands for all. `ignore` names
    rules to leave out.
    """
    validator = _Validator(snapshot, shape_files, graphs, context, focus)
    findings: list[Finding] = []
    left_over: dict[str, list[str]] = {}
    shapes = validator.shapes
    roots = {r: file for r, file in shapes.roots.items() if local_name(r) not in ignore}
    for root in roots if focus is not None else track(roots, "Checking shapes"):
        try:
            findings += list(validator.findings(root))
        except UnsupportedError:
            left_over[root] = validator.target_nodes(root)
        except (SyntaxError, InputError) as error:
            raise InputError(f"{roots[root]}: {local_name(root)} cannot run: {error}") from error
    if left_over:
        from kg.graph.shacl.fallback import check_with_pyshacl

        findings += check_with_pyshacl(snapshot, shapes, left_over, graphs, context, focus)
    kept = {finding for finding in findings if finding.rule not in ignore}
    return sorted(kept, key=lambda finding: (_ORDER[finding.level], finding))


class _Validator:
    def __init__(
        self,
        snapshot: Snapshot,
        shape_files: Sequence[Path],
        graphs: Sequence[str],
        context: Sequence[str],
        focus: Sequence[str] | None,
    ) -> None:
        self.snapshot, self.graphs, self.focus = snapshot, graphs, focus
        self.everything = list(dict.fromkeys([*graphs, *context]))
        self.has_context = len(self.everything) > len(set(graphs))
        self.shapes = read_shapes(shape_files)
        has_subclasses = cache(lambda of: self._exists(f"?class {RDFS.subClassOf} {of}"))
        self.conditions = Conditions(self.shapes, has_subclasses)
        self._has_targets = cache(self._exists)
        self._select_once = cache(self._select)  # Many shapes have the same targets.
        self._has_many = cache(
            lambda targets: focus is None and self._exists(targets, MANY_TARGETS)
        )

    def findings(self, root: str) -> Iterator[Finding]:
        if self.shapes.one(root, SH.target):
            raise UnsupportedError
        targets = self._targets(root)
        if self.focus and all(node[0] != "_" for node in self.focus):
            # Which of the nodes are targets is then asked once, and not in each query.
            nodes = " ".join(self.target_nodes(root))
            targets = nodes and f"{{ VALUES ?this {{ {nodes} }} }}"
        if targets and self._has_targets(targets):
            for query in list(self._queries(root, targets, ())):
                yield from self._run(query)

    def target_nodes(self, root: str) -> list[str]:
        targets = self._targets(root)
        text = f"SELECT DISTINCT ?this WHERE {targets}"
        return [node for (node,) in self._select_once(text).rows] if targets else []

    def _select(self, text: str) -> Solutions:
        solutions = self.snapshot.query(text, self.everything, self.graphs)
        assert isinstance(solutions, Solutions)
        return solutions

    def _exists(self, pattern: str, beyond: int = 0) -> bool:
        return bool(self._select(f"SELECT * WHERE {{ {pattern} }} LIMIT 1 OFFSET {beyond}").rows)

    def _targets(self, shape: str) -> str:
        """A group that binds `?this` to the shape's targets, perhaps more than once each."""
        shapes, other = self.shapes, "?target_link"
        classes = shapes.all(shape, SH.targetClass) + [shape] * shapes.is_class(shape)
        patterns = [self.conditions.instance("?this", of) for of in classes if of[0] == "<"]
        patterns += [f"?this {p} {other}" for p in shapes.all(shape, SH.targetSubjectsOf)]
        patterns += [f"{other} {p} ?this" for p in shapes.all(shape, SH.targetObjectsOf)]
        if self.has_context:
            patterns = [f"GRAPH {g} {{ {pattern} }}" for pattern in patterns for g in self.graphs]
        if nodes := [node for node in shapes.all(shape, SH.targetNode) if node[0] != "_"]:
            patterns.append(f"VALUES ?this {{ {' '.join(nodes)} }}")
        if self.focus is not None:
            named = " ".join(node for node in self.focus if node[0] != "_")
            narrowed = [f"VALUES ?this {{ {named} }} {pattern}" for pattern in patterns if named]
            if any(node[0] == "_" for node in self.focus):
                narrowed += [f"{pattern} FILTER(isBlank(?this))" for pattern in patterns]
            patterns = narrowed
        return "{ { " + " } UNION { ".join(patterns) + " } }" if patterns else ""

    def _queries(self, shape: str, targets: str, within: tuple[str, ...]) -> Iterator[_Query]:
        shapes, conditions = self.shapes, self.conditions
        if shapes.is_set(shape, SH.deactivated):
            return
        declared = shapes.one(shape, SH.path)
        path = conditions.path(declared) if declared else ""
        if shape in within or (path and shapes.one(shape, SH.property)):
            raise UnsupportedError
        # Oxigraph would run a filter before a DISTINCT, and so once for each repeat.
        distinct = f"{{ SELECT ?this WHERE {targets} GROUP BY ?this }}"
        per_value = list(conditions.value_tests(shape, "?this", "?value" if path else "?this"))
        per_focus = list(conditions.focus_tests(shape, "?this"))
        counts = [
            named_test(parameter, limit, f"({_COUNT} {sign} {whole_number(limit)})")
            for parameter, sign in ((SH.minCount, ">="), (SH.maxCount, "<="))
            for limit in shapes.all(shape, parameter)
        ]
        if not path:
            if counts:
                raise UnsupportedError
            per_focus, per_value = per_focus + per_value, []
        groups = f"WHERE {{ {distinct} OPTIONAL {{ ?this {path} ?value }} }} GROUP BY ?this"
        # Most data is sound, and showing that is cheaper than saying what is wrong.
        if (counts or per_value) and declared[0] == "<" and self._has_many(targets):
            if self._scans_clean(shape, path, targets, counts, per_value):
                counts, per_value = [], []
        elif counts and per_value and not self._exists(_faulty(groups, counts, per_value)):
            counts, per_value = [], []
        if counts:
            text = f"SELECT ?this {_flags(counts)} {groups} HAVING({_fails(counts)})"
            yield _Query(text, shape, counts)
        if per_value:
            where = f"{distinct} ?this {path} ?value FILTER({_fails(per_value)})"
            yield _Query(f"SELECT ?this ?value {_flags(per_value)} {{ {where} }}", shape, per_value)
        if per_focus:
            where = f"{distinct} FILTER({_fails(per_focus)})"
            yield _Query(f"SELECT ?this {_flags(per_focus)} {{ {where} }}", shape, per_focus)
        for constraint in shapes.all(shape, SH.sparql):
            if not shapes.is_set(constraint, SH.deactivated):
                yield self._sparql(shape, constraint, path, targets, distinct)
        for inner in shapes.all(shape, SH.property):
            if not shapes.one(inner, SH.path):
                raise UnsupportedError
            yield from self._queries(inner, targets, (*within, shape))

    def _scans_clean(
        self, shape: str, path: str, targets: str, counts: list[Test], per_value: list[Test]
    ) -> bool:
        """Reading a whole property in order is ten times quicker than a lookup for each target."""
        values = f"{{ ?this {path} ?value }}"
        least = max(map(whole_number, self.shapes.all(shape, SH.minCount)), default=0)
        if least and self._exists(f"{targets} MINUS {values}"):
            return False
        if least < 2 and not per_value and not self.shapes.one(shape, SH.maxCount):
            return True
        faulty = _faulty(f"WHERE {values} GROUP BY ?this", counts, per_value)
        return not self._exists(f"{faulty} FILTER EXISTS {targets}")

    def _sparql(self, shape: str, constraint: str, path: str, targets: str, once: str) -> _Query:
        select = value_of(constant(self.shapes.one(constraint, SH.select) or "_"))
        few = self.focus is not None
        text = for_all_targets(select, path, targets, once, targets_first=few)
        prologue = self.shapes.prologue(constraint)
        if not few:
            text = narrow_cycle_tests(
                text, lambda link: self._select(f"{prologue}SELECT ?a ?b {{ ?a {link} ?b }}").rows
            )
        test = Test(SH.SPARQLConstraintComponent, "", "Does not meet a SPARQL constraint.")
        return _Query(prologue + text, shape, [test], constraint)

    def _run(self, query: _Query) -> Iterator[Finding]:
        solutions = self._select(query.text)
        if "this" not in solutions.variables and solutions.rows:
            raise UnsupportedError
        path = self.shapes.one(query.shape, SH.path)
        for row in solutions.rows:
            bound = {
                name: term for name, term in zip(solutions.variables, row, strict=True) if term
            }
            if path.startswith("<"):
                bound.setdefault("path", path)
            failed = value_of(bound["failed"]) if len(query.tests) > 1 else "1"
            for test, flag in zip(query.tests, failed, strict=True):
                if flag == "1":
                    is_own_value = not path and test.component != SH.HasValueConstraintComponent
                    terms = {"value": bound["this"], **bound} if is_own_value else bound
                    yield self.shapes.finding(
                        query.shape, test.component, query.constraint, terms, test.default_message
                    )


def _fails(tests: Sequence[Test]) -> str:
    return f"!({' && '.join(test.passes for test in tests) or 'true'})"


def _faulty(groups: str, counts: Sequence[Test], per_value: Sequence[Test]) -> str:
    """A pattern for the focus nodes that fail any test, given their values in groups."""
    faults = f"SUM(IF(BOUND(?value), IF({_fails(per_value)}, 1, 0), 0))"
    return f"{{ SELECT ?this {groups} HAVING({_fails(counts)} || {faults} > 0) }}"


def _flags(tests: Sequence[Test]) -> str:
    flags = ", ".join(f'IF({test.passes}, "0", "1")' for test in tests)
    return f"(CONCAT({flags}) AS ?failed)" if len(tests) > 1 else ""
