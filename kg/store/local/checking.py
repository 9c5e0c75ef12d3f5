"""Reading every byte of a store on disk, and pointing it again to what is whole."""

import os
import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import RdfFormat

from kg.errors import StoreError
from kg.progress import working
from kg.store.backend import Finding, Inspection
from kg.store.local.disk import file_digest, sync
from kg.store.local.draft import Draft, journal_base
from kg.store.local.generation import (
    COMMITTED,
    GENERATIONS,
    RETIRED,
    Generation,
    generations_in,
    is_outdated,
    was_flushed,
)
from kg.store.local.pointer import (
    BEGINNING,
    POINTER,
    Commit,
    generations_of,
    last_number,
    read_pointer,
    write_pointer,
)
from kg.store.local.seal import SEAL, DamageError, is_table, read_seal, table_link, verify_database
from kg.store.local.sweeping import SET_ASIDE, set_aside

if TYPE_CHECKING:
    from kg.store.local.draft_process import DraftProcess

Drafting = Callable[[Commit], "Draft | DraftProcess"]


def _subject(commit: Commit) -> str:
    return commit["description"] or f"{GENERATIONS}/{commit['generation']}"


def _written_at(folder: Path) -> int:
    return max((file.stat().st_mtime_ns for file in folder.glob("MANIFEST-*")), default=0)


class Examination:
    def __init__(self, store: Path, inspect: Inspection) -> None:
        self._store, self._inspect = store, inspect
        self._digests: dict[int, str] = {}
        self._pointer_fault = ""
        self._is_guessed = False
        self._history: list[Commit] = []
        try:
            self._history = read_pointer(store)
            if is_outdated(store, self._history):
                self._pointer_fault = f"{POINTER} is older than the last write"
            elif (name := self._history[-1]["generation"]) and not self._folder(name).exists():
                self._pointer_fault = f"{POINTER} names {GENERATIONS}/{name}, which is missing"
        except FileNotFoundError:
            self._pointer_fault = f"{POINTER} is missing"
        except ValueError as error:
            self._pointer_fault = str(error)
        if self._pointer_fault:
            self._history = self._history_on_disk()

    def findings(self) -> list[Finding]:
        found = []
        if self._pointer_fault:
            found.append(Finding("damaged", POINTER, f"{self._pointer_fault}."))
        for commit in reversed(self._history):
            if fault := self._fault(commit):
                reach = "the last write" if commit is self._history[-1] else "needed only by undo"
                found.append(Finding("damaged", _subject(commit), f"{fault} ({reach})."))
        unknown = "It is no write that the store knows of. The next write sets it aside."
        for folder in self._strays(self._history):
            if not (folder / SEAL).exists():
                found.append(Finding("note", f"{GENERATIONS}/{folder.name}", unknown))
        if any((self._store / SET_ASIDE).glob("*")):
            found.append(Finding("note", SET_ASIDE, "Delete this folder once nothing is missing."))
        return found

    def repair(self, draft: Drafting) -> list[Finding]:
        done, lost, whole = list[Finding](), list[Finding](), list[Commit]()
        for commit in self._history:
            if fault := self._fault(commit):
                if not (mended := self._mended(commit, whole, draft)):
                    lost.append(Finding("lost", _subject(commit), f"{fault}."))
                    continue
                commit, how = mended
                done.append(Finding("recovered", _subject(commit), f"{fault}. {how}"))
            if lost and whole == [BEGINNING]:
                whole.clear()  # Or one undo would empty the store of several writes.
            whole.append(commit)
            # This commit holds the changes of those before it, so only undo is the poorer.
            kept = "Its changes are in the store, but undo cannot stop at it."
            done += (Finding("note", subject, f"{detail} {kept}") for _, subject, detail in lost)
            lost.clear()
        if not (done or lost or self._pointer_fault):
            return self.findings()
        if not generations_of(whole):
            advice = "No generation is whole, so nothing was changed. Restore a backup."
            return [*self.findings(), Finding("damaged", "the store", advice)]
        return [*lost, *done, *self._point_to(whole)]

    def _point_to(self, whole: list[Commit]) -> list[Finding]:
        moved = []
        if (pointer := self._store / POINTER).exists():
            moved.append(set_aside(self._store, Path(shutil.copy(pointer, f"{pointer}.old"))))
        write_pointer(self._store, whole)
        moved += [set_aside(self._store, folder) for folder in self._strays(whole)]
        sync(self._store / GENERATIONS)
        (self._folder(whole[-1]["generation"]) / COMMITTED).touch()
        state = f"The store now stands as it did after: {_subject(whole[-1])}."
        if self._is_guessed:
            state += " Generations without a seal were put in the order of their files' times."
        fault = f"{self._pointer_fault}. " if self._pointer_fault else ""
        return [
            Finding("recovered", POINTER, fault + state),
            *(Finding("set aside", f"{SET_ASIDE}/{path.name}", "") for path in moved),
        ]

    def _folder(self, name: str) -> Path:
        return self._store / GENERATIONS / name

    def _strays(self, history: list[Commit]) -> list[Path]:
        known = generations_of(history)
        folders = generations_in(self._store)
        return [f for f in folders if f.name not in known and not (f / RETIRED).exists()]

    def _history_on_disk(self) -> list[Commit]:
        """The pointer that the newest seal records, and then what was written without seals."""
        histories, unsealed = [[BEGINNING]], []
        for folder in self._strays([]):
            with suppress(DamageError):
                if (history := read_seal(folder).history)[-1]["generation"] == folder.name:
                    histories.append(history)
                    continue
            unsealed.append(folder)
        # A pointer whose last generation is gone still says which write that was.
        if self._history and not is_outdated(self._store, self._history):
            histories.insert(0, self._history)
        history = max(histories, key=last_number)
        head, known = history[-1]["generation"], generations_of(history)
        since = _written_at(self._folder(head)) if head else 0
        if head and not since:
            since = max((_written_at(self._folder(name)) for name in known), default=0)
        later = [f for f in unsealed if f.name not in known and _written_at(f) > since]
        later = sorted(filter(was_flushed, later), key=_written_at)
        self._is_guessed = bool(later)
        present = [c for c in history if c["generation"] and self._folder(c["generation"]).exists()]
        if later and not present:
            history = []  # Undo must not take the oldest of many for the first write.
        elif present and history is not self._history:
            # A seal also remembers commits that have since been swept away in good order.
            history = history[history.index(present[0]) :] if history[0]["generation"] else history
            history = [c for c in history if not (self._folder(c["generation"]) / RETIRED).exists()]
        found = (Commit(generation=f.name, description=f"write {f.name}", base="") for f in later)
        return [*history, *found]

    def _digest(self, file: Path) -> str:
        """Generations share most of their bytes, which are read once."""
        if not is_table(file.name) or not file.is_symlink():
            return file_digest(file)
        if (inode := file.stat().st_ino) not in self._digests:
            self._digests[inode] = file_digest(file)
        return self._digests[inode]

    def _fault(self, commit: Commit) -> str:
        if not commit["generation"]:
            return ""
        folder = self._folder(commit["generation"])
        try:
            with working(f"Checking {_subject(commit)}"):
                if "seal" in commit:
                    verify_database(folder, read_seal(folder, commit["seal"]), self._digest)
                generation = Generation(self._store, commit)
                if "seal" not in commit:
                    # Without digests, reading it through tries Oxigraph's own checksums.
                    with Path(os.devnull).open("wb") as nowhere:
                        generation.oxigraph.dump(nowhere, RdfFormat.N_QUADS)
                    if not generation.graph_names():
                        return f"{GENERATIONS}/{folder.name} holds nothing"
                return "; ".join(self._inspect(generation))
        except PermissionError:
            raise
        except (OSError, RuntimeError, StoreError) as error:
            return str(error)

    def _mended(
        self, commit: Commit, earlier: list[Commit], draft: Drafting
    ) -> tuple[Commit, str] | None:
        folder = self._folder(commit["generation"])
        if "seal" not in commit or not folder.exists():
            return None
        try:
            seal = read_seal(folder, commit["seal"])
        except DamageError:
            bare = Commit(generation=folder.name, description=commit["description"], base="")
            bare["number"] = commit["number"]
            how = "The generation reads through without it."
            return None if self._fault(bare) else (bare, how)
        for name, (_, digest) in seal.files.items():
            link, table = folder / name, folder / table_link(digest)
            is_wrong = is_table(name) and not (link.exists() and self._digest(link) == digest)
            if is_wrong and table.exists() and file_digest(table) == digest:
                if os.path.lexists(link):
                    set_aside(self._store, link)
                try:
                    link.symlink_to(table_link(digest))
                except OSError:
                    shutil.copyfile(table, link)
                    sync(link)
        sync(folder)
        if not self._fault(commit):
            return commit, "Its links to the tables were made again."
        if journal_base(self._store, commit):
            with suppress(DamageError, RuntimeError), closing(draft(commit)) as replayed:
                rebuilt = replayed.finish(commit["description"], earlier)
                if not self._fault(rebuilt):
                    return rebuilt, "It was rebuilt from its journal."
        return None
