"""A named thing that the user loaded or saved."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kg.errors import InputError

# Raise it whenever the same axioms come to give other edges. Stores are then put right.
RULES = 1

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a dataset. Use up to 100 letters, digits, '-', '_' and '.', "
            "starting with a letter or a digit."
        )


class Input(NamedTuple):
    """A dataset as it was when a job read it."""

    name: str
    kind: str
    version: str
    checksum: str


class Overlap(NamedTuple):
    """What a graph shares with the graphs that go before it in the default graph.

    `compared` is a fingerprint of all those graphs, and `shared` one of the triples in common.
    `stand_in` names the graph that holds the rest, if any are in common.
    """

    compared: str = ""
    shared: str = ""
    stand_in: str = ""


@dataclass(frozen=True)
class Dataset:
    """A named thing that was loaded or saved, as the store's catalogue describes it.

    Attributes:
        name: What commands and calls know it by.
        kind: What it holds, such as `ontology`, `annotations` or `predictions`.
        graph: The named graph of what was loaded or saved, as an IRI in angle brackets.
        key: A digest that changes whenever the content does.
        size: The number of triples in `graph`.
        created: When it was written, in UTC.
        derived: The named graph of what follows from it, if any.
        summary: Its contents in a few words.
        version: The release that its file names.
        date: The date of that release.
        checksum: The SHA-256 of each loaded file.
        source: The files or the endpoint that it came from.
        ontology: The IRI that the releases of one ontology share.
        reviewed: False for results that await a review.
        method: The job that made a result.
        inputs: The name, kind, version and checksum of each dataset that the job read.
        settings: The job's settings.
        prefixes: The namespaces of its own CURIEs.
        unshared: How the default graph avoids repeating its triples. This is internal.
        imports: The IRIs, in angle brackets, of the ontologies that were loaded with it.
        rules: The edition of the rules that made `derived`. This is internal.
        imported: The named graph of their statements, if it has imports.
    """

    name: str
    kind: str
    graph: str
    key: str
    size: int
    created: str
    derived: str = ""
    summary: str = ""
    version: str = ""
    date: str = ""
    checksum: str = ""
    source: str = ""
    ontology: str = ""
    reviewed: bool = True
    method: str = ""
    inputs: Sequence[Input] = field(default=(), hash=False)
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)
    prefixes: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    unshared: Mapping[str, Overlap] = field(default_factory=dict, hash=False, repr=False)
    imports: Sequence[str] = field(default=(), hash=False, repr=False)
    rules: int = field(default=RULES, compare=False, repr=False)

    @property
    def imported(self) -> str:
        return imports_graph(self.graph) if self.imports else ""

    @property
    def graphs(self) -> list[str]:
        return [self.graph, *filter(None, (self.derived, self.imported))]

    @property
    def release(self) -> str:
        return f"{self.name} {self.version}".strip()

    @property
    def stand_ins(self) -> list[str]:
        return [overlap.stand_in for overlap in self.unshared.values() if overlap.stand_in]

    def as_input(self) -> Input:
        """Describe the dataset as a result's `inputs` do, to tell whether one was made from it.

        Returns:
            Its name, kind, version and checksum.

        Examples:
            >>> graph.view().datasets["go"].as_input()[:2]
            ('go', 'ontology')
        """
        return Input(self.name, self.kind, self.version, self.checksum or self.key)


def imports_graph(graph: str) -> str:
    return f"{graph[:-1]}/imports>"


def overlap_of(dataset: Dataset, graph: str) -> Overlap:
    return dataset.unshared.get(graph, Overlap())
