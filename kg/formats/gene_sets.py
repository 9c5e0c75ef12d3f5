"""Named sets of genes: GMT files, or one list a file."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kg.errors import InputError
from kg.formats.files import File, extension, open_text
from kg.formats.tables import read_list


def read_sets(
    paths: Iterable[File], read: Callable[[Path], list[str]] = read_list
) -> dict[str, list[str]]:
    """Each set's members by its name, which for a list is the file's. `read` reads such a list."""
    sets: dict[str, list[str]] = {}
    for path in paths:
        stem = Path(Path(path).name.removesuffix(".gz")).stem
        found = _gmt(path) if extension(path) == ".gmt" else [(stem, read(Path(path)))]
        for name, members in found:
            if sets.setdefault(name, members) != members:
                raise InputError(f"{path} has a second set named {name}. Rename one of them.")
    return sets


def _gmt(path: File) -> Iterator[tuple[str, list[str]]]:
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if not line.strip() or line.startswith("#"):
                continue
            name, *rest = (cell.strip() for cell in line.split("\t"))
            if not (members := [cell for cell in rest[1:] if cell]):
                raise InputError(
                    f"{path}, line {number}: a GMT line is a name, a description and the members, "
                    "separated by tabs."
                )
            yield name, members
