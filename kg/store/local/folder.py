"""A store on disk.

Oxigraph has no transactions across calls, and no readers beside a writer. So a writer copies
the current generation, writes into the copy, and then replaces `store.json`, which names it.
"""

import os
import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox

from kg.errors import ConflictError, StoreBusyError, StoreError
from kg.progress import log
from kg.store.backend import UNDO_DEPTH, WRITER_PATIENCE, Finding, Inspection
from kg.store.local import threads
from kg.store.local.disk import make_folder, names_in, sync
from kg.store.local.generation import (
    COMMITTED,
    GENERATIONS,
    Generation,
    generations_in,
    is_outdated,
)
from kg.store.local.oxigraph import Database
from kg.store.local.pointer import BEGINNING, POINTER, Commit, read_pointer, write_pointer
from kg.store.local.seal import TABLES, DamageError
from kg.store.local.sweeping import SET_ASIDE, discard_drafts, sweep

if TYPE_CHECKING:
    from kg.store.local.draft import Draft
    from kg.store.local.draft_process import DraftProcess

_OWN_FILES = {POINTER, f"{POINTER}.new", GENERATIONS, TABLES, SET_ASIDE, "cache", "writer.lock"}


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._pointer = self.folder / POINTER
        self._empty = Database(ox.Store())
        self._open: Generation | None = None

    @property
    def cache(self) -> Path | None:
        return self.folder / "cache" if self._pointer.exists() else None

    def snapshot(self) -> Database:
        while True:
            history = self._history()
            if (opened := self._open) and opened.folder.name == history[-1]["generation"]:
                return opened
            try:
                self._refuse_outdated(history)
                self._open = opened = self._opened(history[-1])
                return opened or self._empty
            except OSError as error:
                # A writer may have retired it just now; then the pointer has moved on.
                if history != self._history():
                    continue
                if isinstance(error, PermissionError):
                    raise StoreError(f"Cannot read the store at {self.folder}: {error}") from error
                raise self._damaged(error) from error

    @contextmanager
    def transaction(self, description: str) -> Iterator["Draft | DraftProcess"]:
        self._history()  # A store of a newer format is not touched at all.
        with self._writing():
            if not self._pointer.exists():
                write_pointer(self.folder, self._history())
            self._refuse_outdated(history := self._history())
            earlier, last = history[-UNDO_DEPTH:], history[-1]
            if "seal" not in last:
                self._opened(last)  # Opened to write, a damaged database may pass for a new one.
            discard_drafts(self.folder)
            try:
                with closing(self.draft(last)) as draft:
                    yield draft
                    commit = draft.finish(description, earlier)
            finally:
                discard_drafts(self.folder)
            self._move(history, [*earlier, commit])

    def draft(self, last: Commit) -> "Draft | DraftProcess":
        if threads.lost_in_fork():
            from kg.store.local.draft_process import DraftProcess

            return DraftProcess(self.folder, last)
        from kg.store.local.draft import Draft

        return Draft(self.folder, last)

    def undo(self) -> str:
        if len(self._history()) > 1 or generations_in(self.folder):
            with self._writing():
                self._refuse_outdated(history := self._history())
                *earlier, last = history
                if earlier:
                    self._opened(last)  # A damaged one is for a repair to set aside.
                    self._move(history, earlier, undone=last)
                    return last["description"]
        raise ConflictError("There is nothing to undo.")

    def check(self, inspect: Inspection, *, repair: bool = False) -> list[Finding]:
        from kg.store.local.checking import Examination

        if not self._pointer.exists() and not self._has_content():
            raise StoreError(f"There is no store at {self.folder}.")
        if repair:
            with self._writing():
                self._open = None
                return Examination(self.folder, inspect).repair(self.draft)
        if not os.access(self.folder, os.W_OK):
            return Examination(self.folder, inspect).findings()
        with self._writing():  # Or another's commit, seen halfway, would look like damage.
            return Examination(self.folder, inspect).findings()

    def _history(self) -> list[Commit]:
        try:
            with suppress(FileNotFoundError):
                return read_pointer(self.folder)
            if not self._has_content():
                return [BEGINNING]
            return read_pointer(self.folder)  # A first writer may have just made it.
        except FileNotFoundError as error:
            raise self._damaged(f"{POINTER} is missing") from error
        except ValueError as error:
            raise self._damaged(error) from error
        except NotADirectoryError as error:
            raise StoreError(f"{self.folder} is a file, and a store is a folder.") from error
        except OSError as error:
            raise StoreError(f"Cannot read {self._pointer}: {error}") from error

    def _has_content(self) -> bool:
        return bool(generations_in(self.folder) or any((self.folder / TABLES).glob("*.sst")))

    def _refuse_outdated(self, history: list[Commit]) -> None:
        if is_outdated(self.folder, history):
            raise DamageError(f"{POINTER} is older than the last write")

    def _opened(self, commit: Commit) -> Generation | None:
        return Generation(self.folder, commit) if commit["generation"] else None

    def _damaged(self, cause: object) -> StoreError:
        return StoreError(
            f"The store at {self.folder} is damaged: {cause}. Nothing was changed. "
            f"Run `kg --store {shlex.quote(str(self.folder))} check --repair`."
        )

    def _move(
        self, before: list[Commit], history: list[Commit], undone: Commit | None = None
    ) -> None:
        """Open the new state, point to it, and only then delete what it no longer needs."""
        opened = self._opened(history[-1])
        if undone:
            folder = self.folder / GENERATIONS / undone["generation"]
            (folder / COMMITTED).unlink(missing_ok=True)
            sync(folder)
        write_pointer(self.folder, history)
        self._open = opened
        if opened:
            with suppress(OSError):  # The commit stands without it.
                (opened.folder / COMMITTED).touch()
        sweep(self.folder, before, history)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            self._prepare()
            lock = FileLock(self.folder / "writer.lock")
            try:
                lock.acquire(timeout=2, poll_interval=0.01)
            except Timeout:
                log.warning("Waiting for another writer to finish with %s.", self.folder)
                lock.acquire(timeout=WRITER_PATIENCE)
            try:
                yield
            finally:
                lock.release()
        except Timeout as error:
            raise StoreBusyError(
                f"Another process is still writing to {self.folder}. Wait, and try again."
            ) from error
        except DamageError as error:
            raise self._damaged(error) from error
        except OSError as error:
            raise StoreError(
                f"Cannot write to the store at {self.folder}: {error.strerror or error}. "
                "Nothing was changed."
            ) from error

    def _prepare(self) -> None:
        if self._pointer.exists() or self._has_content():
            return
        make_folder(self.folder)
        if {name for name in names_in(self.folder) if name[0] != "."} - _OWN_FILES:
            raise StoreError(
                f"{self.folder} holds other files and is not a store. Name a new or empty folder."
            )
