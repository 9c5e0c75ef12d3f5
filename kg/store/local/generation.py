"""One generation of a store on disk: never written again, and kept while anyone reads it."""

import fcntl
import os
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyoxigraph as ox

from kg.store.local import threads
from kg.store.local.oxigraph import Database
from kg.store.local.pointer import Commit, generations_of, last_number
from kg.store.local.seal import SEAL, DamageError, read_seal, verify_database

GENERATIONS = "generations"
# Empty files in a generation: the pointer has named it, and has since let it go.
COMMITTED, RETIRED = "committed", "retired"


class Generation(Database):
    """A committed generation, which is not deleted for as long as this object lives."""

    def __init__(self, store: Path, commit: Commit) -> None:
        self.folder = folder = store / GENERATIONS / commit["generation"]
        try:
            pin = os.open(folder, os.O_RDONLY)
        except FileNotFoundError:
            raise DamageError(f"{GENERATIONS}/{folder.name} is missing") from None
        weakref.finalize(self, os.close, pin)
        fcntl.flock(pin, fcntl.LOCK_SH)
        if "seal" in commit:
            verify_database(folder, read_seal(folder, commit["seal"]))
        threads.note_start()
        try:
            super().__init__(ox.Store.read_only(str(folder)))
        except (FileNotFoundError, RuntimeError) as error:
            raise DamageError(f"{GENERATIONS}/{folder.name} does not open ({error})") from error


def generations_in(store: Path) -> list[Path]:
    """Without drafts, and what is half deleted."""
    with suppress(FileNotFoundError):
        entries = os.scandir(parent := store / GENERATIONS)
        names = sorted(entry.name for entry in entries if "." not in entry.name and entry.is_dir())
        return [parent / name for name in names]
    return []


def is_outdated(store: Path, history: list[Commit]) -> bool:
    """Whether the generations show that there was a later pointer than this one."""
    if (name := history[-1]["generation"]) and (store / GENERATIONS / name / RETIRED).exists():
        return True
    known, present = generations_of(history), generations_in(store)
    # Before seals, later writes show only in having swept away what this pointer names.
    was_swept = not last_number(history) and known - {folder.name for folder in present}
    for folder in (folder for folder in present if folder.name not in known):
        with suppress(DamageError, FileNotFoundError):
            if (folder / COMMITTED).exists():
                if last_number(read_seal(folder).history) > last_number(history):
                    return True
            elif was_swept and not (folder / SEAL).exists() and was_flushed(folder):
                return True
    return False


def was_flushed(folder: Path) -> bool:
    """Finishing a draft starts a new log, which a killed writer's draft lacks."""
    logs = sorted(folder.glob("*.log"))
    return not logs or not logs[-1].stat().st_size


@contextmanager
def unread(folder: Path) -> Iterator[None]:
    """Keep readers out of a generation. `BlockingIOError` if it has one."""
    pin = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(pin, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(pin)


def discard(folder: Path) -> None:
    """Delete a generation, unless someone reads it; a later commit will try again."""
    with suppress(OSError):
        with unread(folder):
            # Renamed first, so that a late reader finds all of it or nothing.
            doomed = folder.rename(folder.with_suffix(".old"))
        shutil.rmtree(doomed)
