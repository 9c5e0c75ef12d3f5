"""What was computed from datasets: in memory, and on disk without pickles.

An entry on disk is named after its inputs' content and the code that made it, so none goes stale.
"""

import hashlib
import json
import os
import shutil
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from kg.errors import InputError
from kg.formats.drafts import draft_folder
from kg.formats.files import write_bytes
from kg.resources import resource
from kg.store.backend import Store

T = TypeVar("T")

MAX_OBJECTS = 32
MAX_BYTES = 4 << 30
# Seconds for which an outside program may still be reading what it made.
WORKSPACE_GRACE = 24 * 3600

_SPARSE = ("data", "indices", "indptr", "shape")
_MANIFEST = "checksums.json"


def fingerprint(*parts: object) -> str:
    """A short name for JSON-ready values. Catalogues hold such names, so the recipe is fixed."""
    described = json.dumps([1, parts], sort_keys=True, default=str)
    return hashlib.sha256(described.encode()).hexdigest()[:32]


@cache
def _code_digest() -> str:
    """Of all the package's modules and queries, since any of them may shape a result."""
    digest = hashlib.sha256()
    for top in (Path(__file__).parents[1], resource("queries")):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(name for name in names if name.endswith((".py", ".rq"))):
                digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()


def _name_on_disk(key: object) -> str:
    return fingerprint(_code_digest(), key)


class Cache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._objects: OrderedDict[str, Any] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def folder(self) -> Path | None:
        return self._store.cache

    def workspace(self, key: object) -> Path:
        """A folder for files that outside programs make; a temporary one if the store has none."""
        name = _name_on_disk(key)
        if self.folder:
            with suppress(OSError):
                _trim(self.folder)
            with suppress(OSError):
                (self.folder / name).mkdir(parents=True, exist_ok=True)
                if os.access(self.folder / name, os.W_OK):
                    return self.folder / name
        (folder := self._temporary / name).mkdir(exist_ok=True)
        return folder

    @cached_property
    def _temporary(self) -> Path:
        weakref.finalize(self, (stack := ExitStack()).close)
        return stack.enter_context(draft_folder())

    def remembered(self, key: object, build: Callable[[], T]) -> T:
        """Any object, for the life of this process."""
        name = fingerprint(key)
        with self._lock:
            if name in self._objects:
                self._objects.move_to_end(name)
                return self._objects[name]
        built = build()
        with self._lock:
            self._objects[name] = built
            if len(self._objects) > MAX_OBJECTS:
                self._objects.popitem(last=False)
        return built

    def stored(self, key: object, build: Callable[[], Mapping[str, Any]]) -> Mapping[str, Any]:
        """Named arrays, sparse matrices and JSON values, across processes."""
        return self.remembered(("stored", key), lambda: self.on_disk(key, build))

    def holds(self, key: object) -> bool:
        """Whether `stored` would answer without building."""
        on_disk = self.folder is not None and (self.folder / f"{_name_on_disk(key)}.npz").exists()
        return on_disk or fingerprint(("stored", key)) in self._objects

    def on_disk(self, key: object, build: Callable[[], Mapping[str, Any]]) -> Mapping[str, Any]:
        """`stored`, for entries too small to be worth a place in memory."""
        if (folder := self.folder) is None:
            return build()
        file = folder / f"{_name_on_disk(key)}.npz"
        if (kept := read_entry(file)) is not None:
            return kept
        values = build()
        with suppress(OSError, InputError):  # A read-only store works, only slower.
            folder.mkdir(parents=True, exist_ok=True)
            write_entry(values, file)
            _trim(folder)
        return values


def write_entry(values: Mapping[str, Any], file: Path) -> None:
    """Arrays, sparse matrices and JSON values as a zip archive. JSON alone imports no NumPy."""
    from zipfile import ZipFile

    with write_bytes(file) as stream, ZipFile(stream, "w") as archive:
        archive.comment = file.stem.encode()

        def write_array(member: str, array: Any) -> None:
            import numpy as np

            with archive.open(member, "w", force_zip64=True) as target:
                np.save(target, array, allow_pickle=False)

        for name, value in values.items():
            if hasattr(value, "tocsr"):
                matrix = value.tocsr()
                for part in _SPARSE:
                    write_array(f"{name}|{part}", getattr(matrix, part))
            elif hasattr(value, "dtype"):
                write_array(f"{name}|array", value)
            else:
                archive.writestr(f"{name}|json", json.dumps(value))


def read_entry(file: Path) -> dict[str, Any] | None:
    """What `write_entry` wrote. None if the file is missing, damaged or another entry's."""
    from zipfile import BadZipFile, ZipFile

    def read_array(member: str) -> Any:
        from numpy.lib.format import read_array

        with archive.open(member) as source:
            return read_array(source, allow_pickle=False)

    values: dict[str, Any] = {}
    with (
        suppress(OSError, ValueError, EOFError, KeyError, RuntimeError, BadZipFile),
        ZipFile(file) as archive,
    ):
        for member in archive.namelist():
            name, _, part = member.rpartition("|")
            if part == "json":
                values[name] = json.loads(archive.read(member))
            elif part == "array":
                values[name] = read_array(member)
            elif part == "shape":
                from scipy.sparse import csr_array

                data, indices, indptr, shape = (read_array(f"{name}|{part}") for part in _SPARSE)
                values[name] = csr_array((data, indices, indptr), shape=tuple(shape))
            else:
                archive.open(member).close()  # Raises if the member's name is damaged.
        if archive.comment == file.stem.encode():
            return values
    return None


def ensure_folder(folder: Path, fill: Callable[[Path], None]) -> None:
    """Have `fill` make a folder in a workspace, unless its files are still as it left them."""
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not _is_intact(folder):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            files = filter(Path.is_file, folder.rglob("*"))
            checksums = {str(file.relative_to(folder)): _checksum(file) for file in files}
            (folder / _MANIFEST).write_text(json.dumps(checksums), encoding="utf-8")
        folder.touch()  # What was used longest ago is deleted first.


def _is_intact(folder: Path) -> bool:
    try:
        checksums = json.loads((folder / _MANIFEST).read_bytes())
        return all(_checksum(folder / name) == known for name, known in checksums.items())
    except (OSError, ValueError):
        return False


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _trim(folder: Path) -> None:
    """Past the limit, delete the arrays and entries of workspaces that were used longest ago."""
    entries = [(file.stat().st_atime, file) for file in folder.glob("*.npz")]
    entries += ((entry.stat().st_mtime, entry) for entry in folder.glob("*/*"))
    total = 0
    for place, (used, entry) in enumerate(sorted(entries, reverse=True)):
        total += (size := sum(f.stat().st_size for f in (entry, *entry.rglob("*"))))
        may_be_open = entry.parent != folder and time.time() - used < WORKSPACE_GRACE
        if place and size and total > MAX_BYTES and not may_be_open:
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
