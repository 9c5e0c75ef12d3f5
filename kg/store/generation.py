"""One generation of a store on disk: never written again, and kept while anyone reads it."""

import fcntl
import os
import shutil
import weakref
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox

from kg.store.oxigraph import Database


class Generation(Database):
    """A committed generation, which is not deleted for as long as this object lives."""

    def __init__(self, folder: Path) -> None:
        pin = os.open(folder, os.O_RDONLY)
        weakref.finalize(self, os.close, pin)
        fcntl.flock(pin, fcntl.LOCK_SH)
        super().__init__(ox.Store.read_only(str(folder)))
        self.folder = folder


def discard(folder: Path) -> None:
    """Delete a generation, unless someone reads it; a later commit will try again."""
    with suppress(OSError):
        # Renamed first, so that a late reader finds all of it or nothing.
        doomed = folder.with_suffix(".old")
        pin = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(pin, fcntl.LOCK_EX | fcntl.LOCK_NB)
            folder.rename(doomed)
        finally:
            os.close(pin)
        shutil.rmtree(doomed)
