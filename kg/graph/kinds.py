"""The kinds of dataset: the shapes of each, and whether it is in a query's default graph."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from kg.errors import InputError
from kg.resources import resource


class Visible(Enum):
    """When a dataset is in the default graph."""

    AT_ONCE = auto()
    ONCE_REVIEWED = auto()
    NEVER = auto()


@dataclass(frozen=True)
class Kind:
    """`gate` names the shapes that every write but a load must meet, and `audit` those that
    validation adds.

    Only graphs of one family can share triples: `families` gives those of a dataset's own graph
    and of its derived one. `is_result` if a job may propose it, `is_owl` if it holds any axioms
    that its author likes, and `is_rederived` if its derived graph can follow an edit.
    """

    name: str
    visible: Visible = Visible.AT_ONCE
    gate: tuple[str, ...] = ()
    audit: tuple[str, ...] = ()
    families: tuple[str | None, str | None] = ("axioms", "edges")
    row_noun: str = ""
    is_result: bool = False
    is_owl: bool = False
    is_rederived: bool = False

    @property
    def starts_reviewed(self) -> bool:
        return self.visible is Visible.AT_ONCE


KINDS = {kind.name: kind for kind in [
    Kind("ontology", gate=("ontology",), is_result=True, is_owl=True, is_rederived=True,
         audit=("ontology_header", "ontology_logic", "ontology_obsoletion", "ontology_text")),
    Kind("graph", gate=("ontology",), is_result=True, is_owl=True, is_rederived=True),
    # Annotation rows and a topic's labels have IRIs of their own, which no other graph holds.
    Kind("annotations", gate=("annotations",), families=(None, "genes"), is_rederived=True,
         audit=("annotations_evidence", "annotations_syntax", "annotations_terms")),
    Kind("topic", gate=("topic",), families=(None, None), is_result=True),
    Kind("sequences", families=("genes", "genes")),
    Kind("xrefs", families=("genes", "genes")),
    Kind("literature", families=("genes", "genes")),
    Kind("interactions", families=("genes", "genes")),
    Kind("orthologues", families=("genes", "genes")),
    Kind("gene_ids", families=("gene records", None)),
    Kind("external2go"),
    Kind("predictions", Visible.NEVER, ("predictions",), row_noun="prediction", is_result=True),
    Kind("mappings", Visible.ONCE_REVIEWED, ("mappings",), row_noun="mapping", is_result=True),
    Kind("decisions", gate=("decisions",), row_noun="decision", is_result=True),
]}  # fmt: skip

GUESSES = tuple(kind.name for kind in KINDS.values() if not kind.starts_reviewed)


def kind_named(name: str) -> Kind:
    if not isinstance(name, str) or name not in KINDS:
        raise InputError(f"{name!r} is not a kind of dataset. The kinds are {', '.join(KINDS)}.")
    return KINDS[name]


def result_kind(name: str) -> Kind:
    """The kind of a job's results. The others are facts, for which a guess must not pass."""
    if not (kind := kind_named(name)).is_result:
        results = ", ".join(kind.name for kind in KINDS.values() if kind.is_result)
        raise InputError(f"Only a file gives {name}: load it. A result is one of {results}.")
    return kind


def shape_files(*names: str) -> list[Path]:
    return [resource("shapes", f"{name}.ttl") for name in names]


def shapes_for(name: str) -> list[Path]:
    """All the shapes of a kind, the gate's first."""
    kind = kind_named(name)
    return shape_files(*kind.gate, *kind.audit)
