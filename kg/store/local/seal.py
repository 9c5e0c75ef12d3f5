"""A generation's list of its own files, by which damage shows.

Oxigraph alone would read a cut manifest or log as an earlier state, without a word.

Sealing also moves Oxigraph's tables to one folder for all generations, and leaves symbolic links.
Hard links would do as well, but `cp -r` makes a whole copy for each.
"""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from kg.store.local.disk import digest_of, file_digest, make_folder, names_in, sync
from kg.store.local.pointer import Commit

SEAL = "seal.json"
TABLES = "tables"
JOURNAL = ADDED, REMOVED = "journal-added.nq", "journal-removed.nq"

# Opening compares only the size of tables, which carry checksums of their own, and of long logs.
_ALWAYS_READ = 1 << 18


class DamageError(OSError):
    """A generation's files are not those that were committed."""


class Seal(NamedTuple):
    files: dict[str, tuple[int, str]]  # Each one's size and digest.
    history: list[Commit]  # The pointer, as this commit wrote it.


def is_table(name: str) -> bool:
    return name.endswith(".sst")


def holds_data(name: str) -> bool:
    """Oxigraph's other files are notes on its work, and are written anew."""
    return name == "CURRENT" or name.startswith("MANIFEST-") or name.endswith((".sst", ".log"))


def table_link(digest: str) -> str:
    return f"../../{TABLES}/{digest}.sst"


def write_seal(folder: Path, history: list[Commit], inherited: Seal | None) -> str:
    """Bring a closed database to the disk, and list its files. Returns the seal's digest."""
    make_folder(tables := folder.parent.parent / TABLES)
    files, links = {}, {entry.name for entry in os.scandir(folder) if entry.is_symlink()}
    for name in names_in(folder):
        known = inherited.files.get(name) if inherited and is_table(name) else None
        if known and name in links:
            files[name] = known
        elif holds_data(name) or name in JOURNAL:
            file = folder / name
            files[name] = file.stat().st_size, (digest := file_digest(file))
            if known and known != files[name]:
                raise DamageError(f"{name} has changed since it was written")
            sync(file)
            if is_table(name) and name not in links:
                _move_to_tables(file, digest)
    content = json.dumps({"files": files, "history": history}).encode()
    (folder / SEAL).write_bytes(content)
    for path in (folder / SEAL, tables, folder):
        sync(path)
    return digest_of(content)


def _move_to_tables(file: Path, digest: str) -> None:
    link = file.with_suffix(".link")
    try:
        link.symlink_to(table_link(digest))
    except OSError:
        return  # Without links, as on exFAT, each generation keeps its own tables.
    file.replace(file.parent / table_link(digest))
    link.replace(file)


def read_seal(folder: Path, digest: str | None = None) -> Seal:
    """The seal that has this digest, or without one any that can be read."""
    try:
        content = (folder / SEAL).read_bytes()
    except FileNotFoundError:
        raise DamageError(f"{_place(folder, SEAL)} is missing") from None
    try:
        if digest in (None, found := digest_of(content)):
            written = json.loads(content)
            written["history"][-1]["seal"] = found
            files = {name: (size, digest) for name, (size, digest) in written["files"].items()}
            return Seal(files, written["history"])
    except (ValueError, LookupError, TypeError):
        pass
    raise DamageError(f"{_place(folder, SEAL)} is not the file that was written")


def verify_files(
    folder: Path, seal: Seal, names: Iterable[str], digest: Callable[[Path], str] | None = None
) -> None:
    """Raise `DamageError` for a file that differs. Given a `digest`, every byte is read."""
    for name in names:
        size, expected = seal.files[name]
        try:
            found = os.stat(f"{folder}/{name}").st_size  # noqa: PTH116
        except FileNotFoundError:
            raise DamageError(f"{_place(folder, name)} is missing") from None
        if found != size:
            raise DamageError(f"{_place(folder, name)} has {found:,} bytes and had {size:,}")
        is_read = digest or name in JOURNAL or (size < _ALWAYS_READ and not is_table(name))
        if is_read and (digest or file_digest)(folder / name) != expected:
            raise DamageError(f"{_place(folder, name)} is not the file that was written")


def verify_database(folder: Path, seal: Seal, digest: Callable[[Path], str] | None = None) -> None:
    verify_files(folder, seal, filter(holds_data, seal.files), digest)
    for name in names_in(folder):
        if name.endswith(".log") and name not in seal.files:  # Oxigraph would replay it.
            raise DamageError(f"{_place(folder, name)} does not belong there")


def _place(folder: Path, name: str) -> str:
    """What to call the missing or altered thing."""
    if not folder.exists():
        return f"{folder.parent.name}/{folder.name}"
    if (folder / name).is_symlink():
        return str((folder / name).readlink()).removeprefix("../../")
    return f"{folder.parent.name}/{folder.name}/{name}"
