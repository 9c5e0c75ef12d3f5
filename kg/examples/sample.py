"""The shipped sample: a few hundred human genes and their part of GO (CC BY 4.0)."""

from pathlib import Path

from kg.errors import ConflictError
from kg.formats.drafts import draft_folder, put_in_place
from kg.formats.files import File
from kg.resources import resource

_FILES = ("sample-*", "microrna.*")


def copy_sample(folder: File = ".") -> list[Path]:
    """Copy the sample's files into a folder. A different file of the same name is not touched.

    Args:
        folder: Where the files go. It is made if it does not exist.

    Returns:
        The paths of the copies.

    Raises:
        ConflictError: The folder has another file under one of the names. Nothing is copied.

    Examples:
        >>> "sample-go.obo.gz" in [file.name for file in kg.copy_sample("sample")]
        True
    """
    sources = sorted(file for name in _FILES for file in resource("ontologies").glob(name))
    contents = {Path(folder) / source.name: source.read_bytes() for source in sources}
    for target, data in contents.items():
        if target.exists() and target.read_bytes() != data:
            raise ConflictError(f"{target} exists and is not the sample's. Name another folder.")
    Path(folder).mkdir(parents=True, exist_ok=True)
    with draft_folder(Path(folder)) as draft:
        for target, data in contents.items():
            (draft / target.name).write_bytes(data)
            put_in_place(draft / target.name, target)
    return list(contents)
