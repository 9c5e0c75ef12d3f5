"""GO's archive, whose folders are often dated later than the data-version inside them."""

import datetime
import re
from pathlib import Path

from kg.formats.files import write_text
from kg.graph.loading.downloads import beginning, cached_file, mirrored
from kg.graph.loading.official_files import ARCHIVE, OfficialFile

# The archive's front page, and the listing of the bucket behind it.
_INDEXES = (
    f"{ARCHIVE}/index.html",
    "https://go-data-product-release.s3.amazonaws.com/?list-type=2&delimiter=/",
)
_INDEX_BYTES = 1 << 20
_HEADER_BYTES = 1 << 12
FOLDERS_OPENED = 3


def folders(mirror: str | None) -> list[str]:
    """Their dates, oldest first. Empty if the archive does not list them."""
    for index in _INDEXES:
        listing = beginning(mirrored(index, mirror), _INDEX_BYTES)
        if dates := re.findall(r"(\d{4}-\d\d-\d\d)/", listing):
            return sorted(set(dates))
    return []


def find_folder(day: datetime.date, listed: list[str], mirror: str | None) -> str | None:
    """The later folder whose ontology has `day` as its data-version. It is remembered."""
    for folder in [date for date in listed if date > str(day)][:FOLDERS_OPENED]:
        ontology = mirrored(f"{ARCHIVE}/{folder}/ontology/go-basic.obo", mirror)
        if re.search(rf"(?m)^data-version: \S*{day}\b", beginning(ontology, _HEADER_BYTES)):
            _note(day, mirror).parent.mkdir(parents=True, exist_ok=True)
            with write_text(_note(day, mirror)) as note:
                note.write(folder)
            return folder
    return None


def known_folder(day: datetime.date, mirror: str | None) -> str | None:
    note = _note(day, mirror)
    return note.read_text() if note.exists() else None


def in_folder(source: OfficialFile, folder: str) -> OfficialFile:
    asked, found = f"{ARCHIVE}/{source.day}/", f"{ARCHIVE}/{folder}/"
    return source._replace(addresses=[a.replace(asked, found) for a in source.addresses])


def neighbours(day: datetime.date, listed: list[str]) -> list[str]:
    """The folders just before and just after a day."""
    before = [date for date in listed if date < str(day)]
    return before[-1:] + [date for date in listed if date > str(day)][:1]


def _note(day: datetime.date, mirror: str | None) -> Path:
    return cached_file(mirrored(f"{ARCHIVE}/{day}/folder.txt", mirror))
