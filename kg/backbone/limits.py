"""The limits of an augmentation: what the user asks for, over what the last import recorded."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple

from kg.backbone.growth import ImportLimits
from kg.backbone.inputs import Side
from kg.errors import InputError, NotFoundError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.files import File
from kg.formats.tables.reader import read_terms
from kg.matching.inputs import find_relations
from kg.matching.terminology import OBJECT_PROPERTY
from kg.progress import log

Terms = File | Sequence[File]


class RequestedLimits(NamedTuple):
    """The limits as the user gave them."""

    depth: int | None = None
    branches: Terms | Mapping[str, int | None] | None = None
    exclude: Terms | None = None
    related: bool | None = None
    relations: Choice = None


def find_limits(
    earlier: Mapping[str, Any],
    source: Side,
    find: Callable[[str], str | None],
    requested: RequestedLimits,
) -> ImportLimits:
    """What is not given is as in the last import, without the terms that have gone since."""
    depth, branches, exclude, related, relations = requested

    def terms(given: Terms | Mapping[str, int | None] | None, key: str) -> dict[str, int | None]:
        listed = (earlier.get(key) or ()) if given is None else given
        if not isinstance(listed, Mapping):
            texts = [listed] if isinstance(listed, str | PathLike) else listed
            listed = [name for text in texts for name in _names(text, find)]
        found = {}
        for name in listed:
            if term := find(name):
                found[term] = listed[name] if isinstance(listed, Mapping) else None
            elif given is None:
                log.warning("%s limited the last import, and is not in %s.", name, source.name)
            else:
                raise NotFoundError(f"{source.name} has no live term {name}. Give its id.")
        return found

    def relation(name: str) -> list[str]:
        entities, term = source.terminology.entities, find(name)
        places = (
            [source.terminology.index[term]] if term else find_relations(source.terminology, [name])
        )
        found = [entities[p].iri for p in places if entities[p].kind == OBJECT_PROPERTY]
        if not found:
            raise NotFoundError(f"{source.name} has no relation {name}. Name others to follow.")
        return found

    followed = choices(earlier.get("relations") if relations is None else relations)
    has_branches = bool(branches) if branches is not None else earlier.get("branches") is not None
    limits = ImportLimits(
        earlier.get("depth") if depth is None else depth,
        terms(branches, "branches") if has_branches else None,
        sorted(terms(exclude, "exclude")),
        earlier.get("related", True) if related is None else related,
        sorted({term for name in followed if name != "is_a" for term in relation(name)}),
    )
    for level in limits.depth, *(limits.branches or {}).values():
        if level is not None and (not isinstance(level, int) or level < 0):
            raise InputError(f"A depth is a number of levels, 0 or more, and {level!r} is not.")
    return limits


def _names(text: File, find: Callable[[str], str | None]) -> list[str]:
    """A text with commas is several ids, or one label, or else several labels."""
    if not isinstance(text, str):
        return read_terms(text)
    parts = choices(text)
    are_ids = all(":" in part and " " not in part for part in parts)
    return parts if are_ids or not find(text) else [text]


def recorded(limits: ImportLimits, contract: Callable[[str], str]) -> dict[str, Any]:
    """The limits as `find_limits` reads them the next time."""
    branches = {contract(term): depth for term, depth in sorted((limits.branches or {}).items())}
    return {
        "depth": limits.depth,
        "branches": None if limits.branches is None else branches,
        "exclude": list(map(contract, limits.exclude)),
        "related": limits.related,
        **({"relations": list(map(contract, limits.relations))} if limits.relations else {}),
    }
