"""A release folder's SHA256SUMS, in the form that `sha256sum --check` reads."""

import hashlib
from pathlib import Path

from kg.errors import InputError
from kg.formats.files import open_text

SUMS = "SHA256SUMS"
FORMATS = "owl", "obo", "json"
VARIANTS = "base", "simple"


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write_checksums(folder: Path) -> None:
    lines = [f"{sha256(file)}  {file.name}\n" for file in sorted(folder.iterdir())]
    (folder / SUMS).write_text("".join(lines), encoding="utf-8", newline="")


def listed_files(folder: Path) -> dict[str, str]:
    """Each file's name and checksum; nothing if the folder is no release."""
    if not (folder / SUMS).is_file():
        return {}
    with open_text(folder / SUMS) as lines:
        return {Path(line[66:].rstrip("\n")).name: line[:64] for line in lines if line.strip()}


def released_owl(folder: Path) -> Path:
    """The whole ontology of a release, in OWL if it has that, unchanged since it was built."""
    listed = listed_files(folder)
    files = [Path(name) for ending in FORMATS for name in listed if name.endswith(f".{ending}")]
    variants = {f"{file.stem}-{variant}" for file in files for variant in VARIANTS}
    if not (name := next((file.name for file in files if file.stem not in variants), "")):
        raise InputError(f"{folder} is not a folder that `kg release` made. Name a file instead.")
    if not (folder / name).is_file() or sha256(folder / name) != listed[name]:
        raise InputError(f"{folder / name} is not as it was released. Build the release again.")
    return folder / name
