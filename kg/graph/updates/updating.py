"""SPARQL Update on the datasets.

The engine never writes to the store. It finds a pattern's solutions there, and fills the
templates in a scratch store; the resulting triples then go the way of every other write.
"""

import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import pyoxigraph as ox

from kg.errors import InputError
from kg.formats.triples import Triple, split_lines
from kg.graph.updates.confinement import (
    check_with_engine,
    for_server,
    refuse_other_addresses,
    request,
)
from kg.graph.updates.editable import Editable
from kg.graph.updates.graph_edits import DEFAULT, GraphEdits, editing
from kg.graph.updates.update_text import Operation, operations
from kg.store.backend import Solutions
from kg.store.local.oxigraph import N_TRIPLES
from kg.store.remote.renamed import Renamed
from kg.store.remote.solution_blocks import blank_again, values_blocks
from kg.vocab import OL

# What rdflib calls the default graph of a `Dataset`.
RDFLIB_DEFAULT = "<urn:x-rdflib:default>"
MAX_SOLUTIONS = 1_000_000

Timer = Callable[[], AbstractContextManager[object]]


def update(
    graph: Editable,
    text: str,
    *,
    using: Sequence[str] = (),
    using_named: Sequence[str] = (),
    base: str = OL.base,
    timed: Timer = nullcontext,
) -> None:
    """Run an update as one commit. `timed` surrounds each step that a query could keep busy."""
    with timed():
        steps = _checked(graph.view().complete(text), base)
    if using or using_named:
        if any(step.within or step.using or step.using_named for step in steps):
            raise InputError("Name the graphs with WITH and USING, or with parameters; not both.")
        for step in steps:
            step.using, step.using_named = list(using), list(using_named)
    with editing(graph, "update by SPARQL") as edits:
        for step in steps:
            if step.verb == "MODIFY":
                _Modification(edits, step, base, timed).apply()
            else:
                _manage(edits, step)


def _checked(text: str, base: str) -> list[Operation]:
    """One at a time, because Oxigraph takes no PREFIX after the first operation."""
    refuse_other_addresses(tree := request(text, base, update=True))
    steps = operations(tree, base)
    try:
        for step in steps:
            check_with_engine(step.prologue + step.text, base, update=True)
    except InputError:
        check_with_engine(text, base, update=True)  # Its error knows the line.
        raise
    return steps


def _graph(name: str) -> str:
    return DEFAULT if name in ("DEFAULT", RDFLIB_DEFAULT) else name


def _has_blanks(solutions: Solutions) -> bool:
    return any(term[:1] == "_" for row in solutions.rows for term in row)


def _manage(edits: GraphEdits, step: Operation) -> None:
    """Empty graphs are not recorded, so CREATE does nothing and CLEAR is DROP."""
    if step.graphs[0] in ("ALL", "NAMED"):
        spared = DEFAULT if step.graphs[0] == "NAMED" else ""
        edits.clear(*(graph for graph in edits.writable() if graph != spared))
        return
    source, *others = map(_graph, step.graphs)
    if step.verb in ("CLEAR", "DROP"):
        edits.clear(source)
    elif others and (target := others[0]) != source:
        triples = edits.triples(source)
        if not triples and source != DEFAULT and not step.silent:
            raise InputError(f"There is no graph {source} to {step.verb}.")
        if triples or source == DEFAULT:
            edits.clear(*[target] * (step.verb != "ADD"), *[source] * (step.verb == "MOVE"))
            edits.add(target, triples)


@dataclass
class _Modification:
    edits: GraphEdits
    step: Operation
    base: str
    timed: Timer

    def apply(self) -> None:
        step, edits = self.step, self.edits
        within = _graph(step.within) if step.within else DEFAULT
        with self.timed():
            solutions = self._solve(within) if step.where else None
            gone, new = (
                self._fill(block, solutions, within) for block in (step.delete, step.insert)
            )
        losers = {
            loser for graph, triples in gone.items() for loser in edits.remove(graph, triples)
        }
        # Changing a value of the default graph must not move it out of its dataset.
        home = losers.pop() if len(losers) == 1 and list(gone) == [DEFAULT] else DEFAULT
        known = solutions is not None and _has_blanks(solutions)
        for graph, triples in new.items():
            edits.add(home if graph == DEFAULT else graph, triples, known_blanks=known)

    def _solve(self, within: str) -> Solutions:
        step = self.step
        default, named = self.edits.default_graphs, self.edits.change.named_graphs
        if step.using or step.using_named:
            default = [g for name in step.using if (g := _graph(name)) in named]
            named = [g for name in step.using_named if (g := _graph(name)) in named]
        elif within != DEFAULT:
            default = [within] if within in named else []
        question = f"{step.prologue} SELECT * WHERE {step.where} LIMIT {MAX_SOLUTIONS + 1}"
        check_with_engine(question, self.base)
        if isinstance(self.edits.change.snapshot, Renamed):
            question = for_server(question, self.base)
        solutions = self.edits.change.ask(question, default, named)
        assert isinstance(solutions, Solutions)
        if _has_blanks(solutions) and not set(default) <= set(self.edits.change.named_graphs):
            # A stand-in's blank nodes are copies, which no dataset holds.
            solutions = self.edits.change.ask(question, self.edits.visible_graphs, named)
            assert isinstance(solutions, Solutions)
        if len(solutions.rows) > MAX_SOLUTIONS:
            raise InputError(
                f"The update matches more than {MAX_SOLUTIONS:,} times. Do it in parts, or load a "
                "file with `kg load`."
            )
        return solutions

    def _fill(
        self, template: str, solutions: Solutions | None, within: str
    ) -> dict[str, list[Triple]]:
        """The triples that a template stands for, by graph."""
        if not template:
            return {}
        scratch = ox.Store()

        def run(text: str) -> None:
            check_with_engine(text := f"{self.step.prologue} {text}", self.base, update=True)
            scratch.update(text)

        if solutions is None:
            run(f"INSERT DATA {template}")
        else:
            for values in values_blocks(solutions):
                run(f"INSERT {template} WHERE {{ {values} }}")
        found = defaultdict(list)
        for graph in (ox.DefaultGraph(), *scratch.named_graphs()):
            name = within if isinstance(graph, ox.DefaultGraph) else str(graph)
            lines = (scratch.dump(format=N_TRIPLES, from_graph=graph) or b"").decode()
            for subject, predicate, value in split_lines(io.StringIO(lines, newline="\n")):
                if blank_again(name) == name and blank_again(predicate) == predicate:
                    triple = blank_again(subject), predicate, blank_again(value)
                    found[DEFAULT if name == RDFLIB_DEFAULT else name].append(triple)
        return found
