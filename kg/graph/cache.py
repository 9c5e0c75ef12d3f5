"""What was computed from datasets, by their content: in memory, and on disk without pickles."""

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
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from kg.errors import InputError
from kg.formats.drafts import draft_folder
from kg.formats.files import write_bytes
from kg.store.backend import Store

T = TypeVar("T")

# Raise it when anything cached changes its meaning.
LAYOUT = 2
MAX_OBJECTS = 32
MAX_BYTES = 4 << 30
# Seconds for which an outside program may still be reading what it made.
WORKSPACE_GRACE = 24 * 3600

_SPARSE = ("data", "indices", "indptr", "shape")


def fingerprint(*parts: object) -> str:
    """A short name for JSON-ready values."""
    described = json.dumps([LAYOUT, parts], sort_keys=True, default=str)
    return hashlib.sha256(described.encode()).hexdigest()[:32]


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
        name = fingerprint(key)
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
        return self.remembered(("stored", key), lambda: self._from_disk(key, build))

    def holds(self, key: object) -> bool:
        """Whether `stored` would answer without building."""
        on_disk = self.folder is not None and (self.folder / f"{fingerprint(key)}.npz").exists()
        return on_disk or fingerprint(("stored", key)) in self._objects

    def _from_disk(self, key: object, build: Callable[[], Mapping[str, Any]]) -> Mapping[str, Any]:
        from zipfile import BadZipFile

        if (folder := self.folder) is None:
            return build()
        file = folder / f"{fingerprint(key)}.npz"
        # Whatever is wrong with the file, it is made again.
        with suppress(OSError, ValueError, EOFError, KeyError, RuntimeError, BadZipFile):
            return _read(file)
        values = build()
        with suppress(OSError, InputError):  # A read-only store works, only slower.
            folder.mkdir(parents=True, exist_ok=True)
            _write(values, file)
            _trim(folder)
        return values


def _write(values: Mapping[str, Any], file: Path) -> None:
    import numpy as np

    arrays: dict[str, Any] = {f"{file.stem}|name": np.empty(0)}
    for name, value in values.items():
        if hasattr(value, "tocsr"):
            matrix = value.tocsr()
            arrays.update({f"{name}|{part}": getattr(matrix, part) for part in _SPARSE})
        elif isinstance(value, np.ndarray | np.generic):
            arrays[f"{name}|array"] = value
        else:
            arrays[f"{name}|json"] = np.frombuffer(json.dumps(value).encode(), np.uint8)
    with write_bytes(file) as stream:
        np.savez(stream, **arrays)


def _read(file: Path) -> dict[str, Any]:
    import numpy as np

    values: dict[str, Any] = {}
    with file.open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
        for entry in arrays:
            name, _, part = entry.rpartition("|")
            if part == "name" and name != file.stem:
                raise ValueError(f"{file} holds what was cached for another key.")
            if part == "array":
                values[name] = arrays[entry]
            elif part == "json":
                values[name] = json.loads(arrays[entry].tobytes())
            elif part == "shape":
                from scipy.sparse import csr_array

                data, indices, indptr, shape = (arrays[f"{name}|{part}"] for part in _SPARSE)
                values[name] = csr_array((data, indices, indptr), shape=tuple(shape))
    return values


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
