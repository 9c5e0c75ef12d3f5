"""Finding a recipe's source files by name, anywhere under a folder."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from kg.backbone.recipe_file import RecipeSource
from kg.errors import InputError, NotFoundError
from kg.formats.files import File
from kg.progress import log
from kg.release.checksums import sha256


def find_files(sources: Sequence[RecipeSource], folder: File, home: Path) -> dict[str, Path]:
    """Each source's file: under `folder`, or else at its path from `home`, the recipe's folder.

    One error names all that are missing, and where to get them.
    """
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder. Give --sources the one with the source files.")
    files = list(_walk(Path(folder)))
    found = {source.name: file for source in sources if (file := _choose(source, files, home))}
    if missing := [source for source in sources if source.name not in found]:
        lines = [
            f"  {source.name}: {' or '.join(source.file)}"
            + (f", from {source.download}" if source.download else "")
            for source in missing
        ]
        advice = "Put them there, plain or gzipped; name another folder with --sources; or --skip."
        raise NotFoundError("\n".join([f"These sources are not under {folder}:", *lines, advice]))
    return found


def _walk(folder: Path) -> Iterator[Path]:
    seen = set()
    for place, folders, names in os.walk(folder, followlinks=True):
        is_new = (real := Path(place).resolve()) not in seen
        seen.add(real)
        folders[:] = sorted(name for name in folders if is_new and not name.startswith("."))
        yield from (Path(place, name) for name in sorted(names) if is_new)


def _plain(file: Path | str) -> Path:
    return Path(str(file).lower().removesuffix(".gz"))


def _choose(source: RecipeSource, files: Sequence[Path], home: Path) -> Path | None:
    """Of several, the last by name, which for dated files is the newest; then the least nested."""
    for pattern in source.file:
        fitting = [file for file in files if _plain(file).match(str(_plain(pattern)))]
        if fitting := sorted(filter(Path.is_file, fitting), key=lambda file: len(file.parts)):
            chosen = max(fitting, key=lambda file: _plain(file).name)
            if others := [f for f in fitting if f != chosen and sha256(f) != sha256(chosen)]:
                log.warning("%s: using %s, and not %s.", source.name, chosen, others[0])
            return chosen
    return next(filter(Path.is_file, (home / name for name in source.file)), None)
