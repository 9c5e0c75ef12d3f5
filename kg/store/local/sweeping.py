"""Freeing the disk after a commit. Only what is known to be finished with is deleted."""

import os
from contextlib import suppress
from pathlib import Path

from kg.progress import log
from kg.store.local.disk import make_folder, names_in
from kg.store.local.generation import GENERATIONS, RETIRED, discard, generations_in, unread
from kg.store.local.pointer import Commit, generations_of
from kg.store.local.seal import TABLES, DamageError, is_table, read_seal

SET_ASIDE = "set-aside"


def discard_drafts(store: Path) -> None:
    """What a failed or killed writer left. The caller holds the writer's lock."""
    for folder in list((store / GENERATIONS).glob("*.*")):
        if folder.suffix in (".draft", ".old"):
            discard(folder)


def sweep(store: Path, before: list[Commit], history: list[Commit]) -> None:
    """Delete what undo no longer reaches, now that `history` has replaced `before`."""
    wanted, known = generations_of(history), generations_of(before)
    for folder in generations_in(store):
        if folder.name in wanted:
            continue
        with suppress(OSError):
            if folder.name in known or (folder / RETIRED).exists() or _is_sealed(folder):
                with suppress(OSError):
                    (folder / RETIRED).touch()
                discard(folder)
            else:
                # Before seals, a killed writer's draft looked like a commit that the pointer lost.
                with unread(folder):
                    place = set_aside(store, folder)
                log.warning("Moved a generation that store.json does not name to %s.", place)
    with suppress(OSError):
        _sweep_tables(store, history)


def set_aside(store: Path, path: Path) -> Path:
    """Move a file or a generation to where nothing deletes it. Its links still hold there."""
    make_folder(store / SET_ASIDE)
    place = store / SET_ASIDE / path.name
    while place.exists():
        place = place.with_name(f"{path.name}-{os.urandom(2).hex()}")
    return path.rename(place)


def _is_sealed(folder: Path) -> bool:
    with suppress(DamageError):
        return bool(read_seal(folder))
    return False


def _sweep_tables(store: Path, history: list[Commit]) -> None:
    seals = {c["base"]: c.get("base_seal") for c in history}
    seals |= {c["generation"]: c.get("seal") for c in history}
    unused = {name.removesuffix(".sst") for name in names_in(store / TABLES) if is_table(name)}
    for folder in (*generations_in(store), *(store / SET_ASIDE).glob("*/")):
        with suppress(DamageError):
            seal = read_seal(folder)
            unused -= {digest for _, digest in seal.files.values()}
            if seal.history[-1].get("seal") == seals.get(folder.name):
                continue
        unused -= {Path(e).readlink().stem for e in os.scandir(folder) if e.is_symlink()}
    for digest in unused:
        (store / TABLES / f"{digest}.sst").unlink()
