"""Hidden folders for unfinished work, and putting finished work in its place.

A writer locks its draft, and the system frees the lock however the writer ends. So a draft that
can be locked is a dead writer's, and the next writer in that folder clears it away.
"""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".ontoloom-draft-"
_DRAFT = re.compile(re.escape(_PREFIX) + "[0-9a-f]{16}")
_LOCK, _WORK, _FORMER = "lock", "work", "former"


@contextmanager
def draft_folder(home: Path | None = None) -> Iterator[Path]:
    """An empty, private folder within `home`, by default the system's temporary folder."""
    home = home or Path(tempfile.gettempdir())
    clear_dead_drafts(home)
    draft, lock = _locked_draft(home)
    try:
        (draft / _WORK).mkdir()
        yield draft / _WORK
    finally:
        with suppress(OSError):
            _discard(draft)
        os.close(lock)
        with suppress(OSError):
            draft.rmdir()  # NFS keeps a deleted file for as long as it is open.


def clear_dead_drafts(home: Path) -> None:
    """Remove what this user's killed writers left. What cannot be shown to be dead stays."""
    names: list[str] = []
    with suppress(OSError):
        names = [name for name in os.listdir(home) if _DRAFT.fullmatch(name)]  # noqa: PTH208
    for draft in (home / name for name in names):
        with suppress(OSError):
            if not draft.is_symlink() and draft.stat().st_uid == os.getuid():
                with (draft / _LOCK).open("ab") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _discard(draft)


def put_in_place(work: Path, target: Path) -> None:
    """Move a file or folder that lies directly in a draft folder to `target`, beside the draft.

    It is on the disk before it replaces anything, and so is its new name on return.
    """
    for path in (*work.rglob("*"), work) if work.is_dir() else (work,):
        sync(path)
    if target.exists():
        with suppress(OSError):  # Not every file system has permissions.
            shutil.copymode(target, work)
    if work.is_dir() and target.exists():
        # One folder cannot replace another in one step. `_discard` mends a stop between the two.
        (former := work.parent.with_name(_FORMER)).mkdir()
        target.rename(former / target.name)
    work.replace(target)
    sync(target.parent)


def sync(path: Path) -> None:
    """Write a file's content, or a folder's list of names, through to the disk."""
    # A drop box cannot be opened, and some network file systems cannot sync a folder.
    with suppress(*[OSError] * path.is_dir()):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _locked_draft(home: Path) -> tuple[Path, int]:
    """Until it is locked a new draft looks dead, and another writer may clear it away."""
    while True:
        (draft := home / f"{_PREFIX}{os.urandom(8).hex()}").mkdir(0o700)
        with suppress(FileNotFoundError):
            lock = os.open(draft / _LOCK, os.O_WRONLY | os.O_CREAT, 0o600)
            with suppress(OSError):  # Where there are no locks, nobody clears drafts either.
                fcntl.flock(lock, fcntl.LOCK_EX)
            if (draft / _LOCK).exists():
                return draft, lock
            os.close(lock)


def _discard(draft: Path) -> None:
    if (draft / _FORMER).is_dir():
        # While the new folder is still in the draft, the former one is all that the user has.
        for former in (draft / _FORMER).iterdir():
            if any((draft / _WORK).glob("*")) and not (draft.parent / former.name).exists():
                former.rename(draft.parent / former.name)
        shutil.rmtree(draft / _FORMER)
    shutil.rmtree(draft)
