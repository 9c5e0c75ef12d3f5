"""A project's own checks: SHACL shapes, queries that find violations, and ROBOT's profiles."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from os.path import isfile
from pathlib import Path
from urllib.parse import unquote

from kg.errors import InputError
from kg.formats.files import File, extension, open_text
from kg.formats.tables.reader import read_cells
from kg.graph.shacl.finding import Finding
from kg.graph.shacl.shapes import LEVELS, read_shapes
from kg.graph.updates.confinement import ForbiddenError, confine
from kg.graph.view import View
from kg.progress import log
from kg.store.backend import Snapshot, Solutions
from kg.vocab import OL, SH

PROFILE = "profile.txt"

_QUERY_EXTENSIONS = (".sparql", ".rq")
_QUERY_ADDRESS = re.compile(r"^file:(//)?")


@dataclass
class ProjectChecks:
    """`queries` has each file's level. `levels` has those of the rules that a profile names."""

    shapes: list[Path] = field(default_factory=list)
    queries: dict[Path, str] = field(default_factory=dict)
    levels: dict[str, str] | None = None

    def query_rules(self) -> set[str]:
        return {file.stem for file in self.queries}


def listed(files: File | Iterable[File]) -> list[Path]:
    return list(map(Path, [files] if isinstance(files, str | PathLike) else files))


def is_edit_file(source: File) -> bool:
    return "-edit." in Path(source).name and Path(source).is_file()


def with_profile_of(source: File, files: File | Iterable[File]) -> list[Path]:
    """The files and, unless they name a profile, the one that lies beside an edit file."""
    given, beside = listed(files), Path(source).parent / PROFILE
    if is_edit_file(source) and beside.is_file() and ".txt" not in map(extension, given):
        log.info("Checking by %s.", beside)
        return [beside, *given]
    return given


def read_checks(files: File | Iterable[File], rules: Collection[str]) -> ProjectChecks:
    """`rules` are those that a profile may name."""
    checks = ProjectChecks()
    for file in listed(files):
        if file.is_dir():
            found = [f for f in sorted(file.iterdir()) if f.stem.lower().endswith("-violation")]
            if not (found := [f for f in found if extension(f) in _QUERY_EXTENSIONS]):
                raise InputError(f"{file} holds no query named like *-violation.sparql.")
            checks.queries = dict.fromkeys(found, "ERROR") | checks.queries
        elif extension(file) in _QUERY_EXTENSIONS:
            checks.queries.setdefault(file, "ERROR")
        elif extension(file) == ".txt":
            _read_profile(file, rules, checks)
        elif read_shapes([file]).roots:
            checks.shapes.append(file)
        else:
            raise InputError(f"{file} has no shape with a target, so it would check nothing.")
    by_name = {file.resolve(): (file, level) for file, level in checks.queries.items()}
    checks.queries = dict(by_name.values())
    return checks


def _read_profile(file: Path, rules: Collection[str], checks: ProjectChecks) -> None:
    """Each line is a level, and then the name of a rule or `file:` and the path of a query."""
    checks.levels = checks.levels or {}
    rows = ((number, list(filter(None, cells))) for number, cells in read_cells(file))
    if not (lines := [(number, cells) for number, cells in rows if cells[0][0] != "#"]):
        raise InputError(f"{file} names no rule, so it would check nothing.")
    for number, cells in lines:
        level, name = [*" ".join(cells[:2]).split(maxsplit=1), ""][:2]
        if level.upper() not in LEVELS.values() or not name:
            raise InputError(
                f"{file}, line {number}: write ERROR, WARN or INFO, a tab, and a rule or a query."
            )
        if name.startswith("file:") or extension(name) in _QUERY_EXTENSIONS:
            path = Path(unquote(_QUERY_ADDRESS.sub("", name)))
            # ROBOT reads a path from where it runs, which is most often the profile's folder.
            if not (query := next(filter(isfile, (file.parent / path, path)), None)):
                raise InputError(f"{file}, line {number}: there is no query at {str(path)!r}.")
            checks.queries[query] = level.upper()
        elif name.lower() in rules:
            checks.levels[name.lower()] = level.upper()
        else:
            raise InputError(f"{file}, line {number}: no rule is named {name}.")


def violations(
    view: View, snapshot: Snapshot, graphs: Sequence[str], file: Path, level: str
) -> Iterator[Finding]:
    """Each row of a SELECT is a finding about its `?entity`, or else about its first column."""
    with open_text(file) as stream:
        text = stream.read()
    try:
        confine(query := view.complete(text), OL.base)
        found = snapshot.query(query, graphs, graphs)
    except ForbiddenError as error:
        raise InputError(f"{file} would read outside the dataset. Load that data.") from error
    except InputError as error:
        raise InputError(f"{file} cannot run. {error}") from error
    if not isinstance(found, Solutions) or not found.variables:
        raise InputError(f"{file} must be a SELECT, whose rows are the violations.")
    comment = re.match(r"\s*#+[ \t]*(\w.*)", text)
    problem = comment[1].strip() if comment else f"The query {file.name} finds it."
    for row in found.rows:
        cells = {name: cell for name, cell in zip(found.variables, row, strict=True) if cell}
        if cells:
            focus = cells.pop("entity" if "entity" in cells else next(iter(cells)))
            path = cells.pop("property", "")
            value = cells.get("value") or next(iter(cells.values()), "")
            component = SH.SPARQLConstraintComponent
            yield Finding(level, file.stem, focus, path, value, problem, "", component=component)
