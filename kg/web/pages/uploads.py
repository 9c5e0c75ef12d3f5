"""Lists and tables that readers send. They are held in memory, and never enter the store."""

import gzip
import hashlib
import io
import re
import threading
import zlib
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from kg.errors import InputError, NotFoundError
from kg.formats.tables.reader import GENE_COLUMN, decode, header_key
from kg.web.limits import MAX_TABLE, MEGABYTE, RefusalError

PASTED = "pasted.txt"
MOST_UNPACKED = 4 * MAX_TABLE * MEGABYTE
MOST_HELD = 8 * MAX_TABLE * MEGABYTE
MOST_KEPT = 200
_WORD = re.compile(r'[^\s,;"]+')
_SCORED = re.compile(r"\s*[A-Za-z][^\s,;]*[ ,;]+\d+(,\d+)?\s*")
_DECIMAL = re.compile(r"-?\d*\.\d+([eE][-+]?\d+)?|-?\d+[eE]-\d+|-\d+")


class Upload(NamedTuple):
    name: str
    data: bytes

    @property
    def text(self) -> str:
        """What was pasted; empty for a file."""
        return decode(self.data) if self.name == PASTED else ""

    def written(self, folder: Path) -> Path:
        """As a file. Pasted names may stand several to a line, where a file's would be columns."""
        folder.mkdir()
        text = self.text.strip()
        words = [word.strip("'") for word in _WORD.findall(text)]
        first, _, rest = text.partition("\n")
        headings = set(map(header_key, GENE_COLUMN))
        is_table = (
            not text
            or ("\t" in first and bool(rest))
            or any(header_key(cell) in headings for cell in re.split(r"[,;]", first))
            or any(map(_DECIMAL.fullmatch, words))
            or (bool(rest) and all(map(_SCORED.fullmatch, rest.splitlines())))
        )
        (file := folder / self.name).write_bytes(
            self.data if is_table else "\n".join(words).encode()
        )
        return file


class Uploads:
    """The latest ones, each under a digest that only those who have its link or content know."""

    def __init__(self) -> None:
        self._held: OrderedDict[str, Upload] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, name: str, data: bytes) -> str:
        if not data.strip():
            raise InputError("That is empty. Paste some genes, or choose a file that has them.")
        _check_packing(data)
        name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[-80:].lstrip(".-") or PASTED
        key = hashlib.sha256(f"{name}/".encode() + data).hexdigest()[:32]
        with self._lock:
            self._held[key] = Upload(name, data)
            self._held.move_to_end(key)
            while len(self._held) > MOST_KEPT or self._size() > MOST_HELD:
                self._held.popitem(last=False)
        return key

    def _size(self) -> int:
        return sum(len(upload.data) for upload in self._held.values())

    def __getitem__(self, key: str) -> Upload:
        with self._lock:
            if key not in self._held:
                raise NotFoundError("The server no longer holds those genes. Give them again.")
            self._held.move_to_end(key)
            return self._held[key]


def _check_packing(data: bytes) -> None:
    """A damaged archive is left to the reader, which names the fault."""
    size = 0
    with suppress(OSError, EOFError, zlib.error):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_UNPACKED + 1)
    with suppress(BadZipFile):
        size = sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist())
    if max(size, len(data)) > MOST_UNPACKED:
        most = MOST_UNPACKED // MEGABYTE
        raise RefusalError(413, f"That unpacks to more than {most} MB. Run `kg enrich` on it.")
    if data.startswith(b"PAR1"):  # Its size unpacked cannot be bounded.
        raise InputError("Save the Parquet table as CSV, or run `kg enrich` on it.")
