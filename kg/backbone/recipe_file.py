"""A recipe as the user typed it, in TOML: checked whole before any work starts."""

import datetime
import difflib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kg.errors import InputError
from kg.formats.files import File, open_bytes
from kg.formats.tables.reader import decode
from kg.resources import resource

SHIPPED = "microrna.toml"

_TEXT, _TEXTS = "text in quotes", "a list of texts in quotes"
_LEVELS, _SWITCH, _SHARE = "a whole number, 0 or more", "true or false", "a number from 0 to 1"
_BRANCHES = 'a list of terms, or a table of terms and depths, as { "GO:0010467" = 2 }'
_SOURCES, _TABLE = "one or more [[source]] sections, in double brackets", "a [release] section"
_ALL = "all"
_TOP = {"backbone": _TEXT, "release": _TABLE, "source": _SOURCES}
_TOP |= dict.fromkeys(("seeds", "mappings"), _TEXTS)
_RELEASE = dict.fromkeys(("id", "iri", "title", "description", "license", "version"), _TEXT)
_RELEASE["ignore"] = _TEXTS
_SOURCE = {
    "name": _TEXT,
    "file": _TEXTS,
    "download": _TEXT,
    "iri": _TEXT,
    "depth": _LEVELS,
    "branches": _BRANCHES,
    "exclude": _TEXTS,
    "related": _SWITCH,
    "relations": _TEXTS,
    "above": _SHARE,
}


@dataclass(frozen=True)
class RecipeSource:
    """One source. `file` holds names or patterns, the preferred one first."""

    name: str
    file: list[str]
    download: str = ""
    iri: str = ""
    depth: int | None = None
    branches: Mapping[str, int | None] | None = None
    exclude: list[str] | None = None
    related: bool = True
    relations: list[str] | None = None
    above: float | None = None


@dataclass(frozen=True)
class Recipe:
    """`pairs` are the files of seeds and mappings; `release` holds options of `build_release`."""

    path: Path
    backbone: Path
    pairs: list[Path]
    sources: list[RecipeSource]
    release: dict[str, Any]


def read_recipe(file: File | None = None) -> Recipe:
    """Without a file, the shipped recipe of the microRNA ontology."""
    path = resource("alignment", SHIPPED) if file is None else Path(file)
    with open_bytes(path) as stream:
        written = decode(stream.read()).lstrip("\ufeff")
    try:
        typed = tomllib.loads(written)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not a recipe in TOML: {error}. Texts and ids go in straight quotes; "
            "`kg grow --example` prints a recipe."
        ) from error
    top = _checked(typed, _TOP, ("backbone", "source"), str(path))
    sources = [_source(path, *numbered) for numbered in enumerate(top["source"], 1)]
    names = [source.name.casefold() for source in sources]
    if twice := next((s.name for s in sources if names.count(s.name.casefold()) > 1), None):
        raise InputError(f"{path}: two sources are named {twice}. Rename one, or join them.")
    return Recipe(
        path,
        _beside(path, "backbone", top["backbone"]),
        [_beside(path, key, name) for key in ("seeds", "mappings") for name in top.get(key, ())],
        sources,
        _checked(top.get("release", {}), _RELEASE, (), f"{path}, [release]"),
    )


def _source(path: Path, number: int, typed: dict[str, Any]) -> RecipeSource:
    place = f"{path}, source {typed.get('name', number)}"
    fields = _checked(typed, _SOURCE, ("name", "file"), place)
    if not fields["file"]:
        raise InputError(f"{place}: file is empty. Give the file's name.")
    if (branches := fields.get("branches")) is not None:
        if not branches:
            raise InputError(f"{place}: branches is empty. Leave it out to grow every match.")
        usual = fields.pop("depth", None)
        depths = branches if isinstance(branches, dict) else dict.fromkeys(branches, usual)
        fields["branches"] = {t: None if depth == _ALL else depth for t, depth in depths.items()}
    return RecipeSource(**fields)


def _checked(
    typed: dict[str, Any], forms: Mapping[str, str], required: tuple[str, ...], place: str
) -> dict[str, Any]:
    fields = {}
    for key, value in typed.items():
        if key not in forms:
            close = difflib.get_close_matches(key.lower(), forms, 1)
            advice = f"Did you mean {close[0]}?" if close else f"Use {', '.join(forms)}."
            if key in _TOP:
                advice = "Put it at the top, above the first section."
            raise InputError(f"{place}: there is no setting {key} here. {advice}")
        if isinstance(value, datetime.date):
            value = value.isoformat()
        if isinstance(value, str) and forms[key] in (_TEXTS, _BRANCHES):
            value = [value]
        if not _fits(value, forms[key]):
            raise InputError(f"{place}: {key} must be {forms[key]}, not {value!r:.60}.")
        fields[key] = value
    if missing := [key for key in required if key not in fields]:
        raise InputError(f"{place}: {missing[0]} is missing. Give {forms[missing[0]]}.")
    return fields


def _fits(value: object, form: str) -> bool:
    match value:
        case bool():
            return form == _SWITCH
        case int() | float():
            is_level = form == _LEVELS and isinstance(value, int) and value >= 0
            return is_level or (form == _SHARE and 0 <= value <= 1)
        case str():
            return form == _TEXT and bool(value.strip())
        case list() if form == _SOURCES:
            return bool(value) and all(isinstance(item, dict) for item in value)
        case list():
            return form in (_TEXTS, _BRANCHES) and all(_fits(item, _TEXT) for item in value)
        case dict() if form == _BRANCHES:
            return all(depth == _ALL or _fits(depth, _LEVELS) for depth in value.values())
    return form == _TABLE and isinstance(value, dict)


def _beside(recipe: Path, key: str, name: str) -> Path:
    """A file beside the recipe or, so that a copy of the shipped recipe works, a shipped one."""
    shipped = [resource("ontologies", name), resource("alignment", name)]
    for candidate in [recipe.parent / name, *(shipped if name.startswith("microrna") else ())]:
        if candidate.is_file():
            return candidate
    raise InputError(f"{recipe}: {key} is {name}, and {recipe.parent / name} is not a file.")
