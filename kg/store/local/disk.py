"""Files that survive a power cut, and links where the file system has them."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path


def sync(path: Path) -> None:
    """Wait until a file's bytes, or a folder's names, are on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync(folder.parent)


def names_in(folder: Path) -> list[str]:
    return sorted(os.listdir(folder))  # noqa: PTH208 (a `Path` each would slow every command)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def file_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]


def share(source: Path, target: Path) -> None:
    """Give a file that never changes a second name, or failing that a copy."""
    try:
        if source.is_symlink():
            os.symlink(os.readlink(source), target)  # noqa: PTH115, PTH211
        else:
            os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def has_hard_links(folder: Path) -> bool:
    first, second = folder / "probe", folder / "probe.link"
    first.touch()
    with suppress(OSError):
        os.link(first, second)
    linked = second.exists()
    first.unlink()
    second.unlink(missing_ok=True)
    return linked
