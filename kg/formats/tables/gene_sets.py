"""Named sets of genes: GMT files, or one list a file."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kg.errors import InputError
from kg.formats.files import File, extension, open_bytes
from kg.formats.tables.reader import decode, read_list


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
    with open_bytes(path) as stream:
        lines = enumerate(decode(stream.read()).splitlines(), 1)
    if not (sets := [(n, line) for n, line in lines if line.strip() and line[0] != "#"]):
        raise InputError(f"{path} has no gene set.")
    for number, line in sets:
        # A spreadsheet puts quotes around a cell with a comma.
        name, *rest = (cell.strip().strip('"') for cell in line.split("\t"))
        if not (members := [cell for cell in rest[1:] if cell]):
            raise InputError(
                f"{path}, line {number}: a GMT line is a name, a description and the members, "
                "separated by tabs."
            )
        yield name, members
