"""Opening files: gzip on the way in, all or nothing on the way out."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from kg.errors import InputError
from kg.formats.drafts import draft_folder, put_in_place

File = str | os.PathLike[str]

# Real ontologies and annotation files expand 10 to 60 times.
MAX_EXPANSION = 300
FREE_EXPANSION = 64 << 20


def extension(path: File) -> str:
    """The last suffix in lower case, not counting `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


class _BoundedGzip(io.RawIOBase):
    """Every way of reading goes through `readinto`, which a subclass of GzipFile would not."""

    def __init__(self, path: File, packed: IO[bytes]) -> None:
        self._path, self._packed = path, packed
        self._unpacked, self._size = gzip.GzipFile(fileobj=packed), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: bytearray | memoryview) -> int:  # type: ignore[override]
        count = self._unpacked.readinto(buffer)
        self._size += count
        if self._size > FREE_EXPANSION + MAX_EXPANSION * self._packed.tell():
            raise InputError(
                f"{self._path} expands more than {MAX_EXPANSION} times, which real data does not. "
                "If it is sound, unzip it first."
            )
        return count


@contextmanager
def open_bytes(path: File) -> Iterator[io.BufferedReader]:
    """A file's bytes, unzipped if they are gzip. Faults while reading become `InputError`."""
    try:
        stream = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        with stream:
            if stream.peek(2)[:2] == b"\x1f\x8b":
                yield io.BufferedReader(_BoundedGzip(path, stream), 1 << 20)
            else:
                yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Download it again.") from error
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 30, 0) : error.end + 10]
        raise InputError(f"{path} is not UTF-8 text, near {near!r}. Save it as UTF-8.") from error


@contextmanager
def open_text(path: File) -> Iterator[IO[str]]:
    """A UTF-8 file's text, plain or gzipped, with any line endings."""
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig")


@contextmanager
def write_bytes(path: File) -> Iterator[IO[bytes]]:
    """A stream that becomes the file only if the block succeeds. `.gz` names are zipped."""
    with _drafted(Path(path)) as draft, draft.open("wb") as stream:
        if Path(path).suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as zipped:
                yield cast(IO[bytes], zipped)
        else:
            yield stream


@contextmanager
def _drafted(path: Path) -> Iterator[Path]:
    """Where to write a file. A pipe or a device is written as it is."""
    try:
        if path.exists() and not path.is_file():
            yield path
            return
        with draft_folder((target := path.resolve()).parent) as folder:
            yield folder / target.name
            put_in_place(folder / target.name, target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def write_text(path: File) -> Iterator[IO[str]]:
    """`write_bytes` for UTF-8 text with Unix line endings."""
    with write_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        yield text
        text.detach()


def cache_folder() -> Path:
    """$KG_CACHE, or `ontoloom` in the user's cache folder."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ontoloom"
    return Path(os.environ.get("KG_CACHE") or usual).expanduser()
