"""Official files, downloaded and loaded."""

import datetime
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.errors import InputError, KgError, NotFoundError, ServiceError
from kg.formats.annotations.evidence import Choice
from kg.formats.drafts import draft_folder, put_in_place
from kg.formats.files import cache_folder
from kg.graph.dataset import Dataset, check_name
from kg.graph.loading import go_archive
from kg.graph.loading.downloads import RefusedError, cached_file, download, mirrored, shown
from kg.graph.loading.lineages import as_ontology, locate_lineage
from kg.graph.loading.official_files import WORDNET, OfficialFile, locate, locate_id_table
from kg.progress import log

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph

MAX_WORDNET_BYTES = 500 << 20


def fetch(
    graph: "KnowledgeGraph",
    source: str,
    *,
    release: str | None = None,
    name: str | None = None,
    ids: str = "uniprot",
    mirror: str | None = None,
    refresh: bool = False,
    replace: bool = False,
    evidence: Choice = None,
) -> Dataset:
    """Download an official file, through a cache, and load it.

    An organism's annotations come with its id table, as a dataset such as `human-genes`.

    Args:
        graph: The graph to load it into.
        source: `go`, an organism, an OBO Foundry id, a mapping such as `ec2go`, or a taxon such as
            `NCBITaxon:2104` for its lineage.
        release: A date: for GO, a release folder's or the data-version inside it. By default, the
            current release.
        name: The dataset's name. By default, it is named after the source.
        ids: `uniprot` for an organism's UniProt accessions, or `mod` for its own database's ids.
        mirror: The address of a mirror to download from.
        refresh: Whether to download a file again although it is cached.
        replace: Whether to overwrite a saved result, or a dataset of another kind.
        evidence: Evidence codes or groups to keep, such as `experimental`. By default, all.

    Returns:
        The new dataset.

    Raises:
        NotFoundError: There is no such source or release.
        ServiceError: The server cannot be reached, or refuses.

    Examples:
        >>> kg.fetch(graph, "go", release="2019-01-27", name="go-2019")  # doctest: +SKIP
    """
    lineage = locate_lineage(source)
    if lineage and release:
        raise InputError("NCBI gives only the current lineage. Leave out --release.")
    found = lineage or locate(source, release, ids)
    check_name(name := name or found.name)
    if found.day:
        file = _obtain_archived(found, found.day, mirror, refresh)
    else:
        file = _obtain(found, mirror, refresh, is_final=bool(release))
    if lineage:
        file = as_ontology(file, lineage.name)
    dataset = _load(graph, file, name=name, format=found.format, replace=replace, evidence=evidence)
    if (table := locate_id_table(source)) and table.name != name:
        try:
            file = _obtain(table, mirror, refresh, is_final=bool(release))
            _load(graph, file, name=table.name)
        except KgError as error:
            log.warning(
                "%s is loaded without an id table for Ensembl and Entrez ids. %s", name, error
            )
    return dataset


def _load(graph: "KnowledgeGraph", file: Path, **options: Any) -> Dataset:
    try:
        return graph.load(file, **options)[0]
    except InputError as error:
        # The next try must not find the faulty file in the cache.
        if str(file) in str(error):
            file.unlink()
        raise


def _obtain(source: OfficialFile, mirror: str | None, refresh: bool, *, is_final: bool) -> Path:
    addresses = [mirrored(address, mirror) for address in source.addresses]
    kept = [address for address in addresses if cached_file(address).exists() and not refresh]
    if kept and is_final:
        return cached_file(kept[0])
    refusals = []
    for address in dict.fromkeys([*kept, *addresses]):
        try:
            if file := download(address, refresh=refresh):
                log.info("%s is %s.", shown(address), file)
                return file
        except RefusedError as refusal:
            refusals.append(refusal)
    if kept:
        log.warning("The server no longer has %s: using the cached copy.", shown(kept[0]))
        return cached_file(kept[0])
    if refusals:
        raise RefusedError(
            f"{refusals[0]} A firewall or proxy may be in the way: try again later, or use "
            f"--mirror. GO's server also answers so for a file that it lacks. {source.hint}"
        )
    raise NotFoundError(f"There is no {source.name} at {shown(addresses[0])}. {source.hint}")


def _obtain_archived(
    source: OfficialFile, day: datetime.date, mirror: str | None, refresh: bool
) -> Path:
    """From the folder of that date, or else from the one that holds the GO of that date."""
    if refresh or not (folder := go_archive.known_folder(day, mirror)):
        try:
            return _obtain(source, mirror, refresh, is_final=True)
        except (NotFoundError, RefusedError) as error:
            if str(day) in (listed := go_archive.folders(mirror)) or not listed:
                raise
            if not (folder := go_archive.find_folder(day, listed, mirror)):
                raise NotFoundError(
                    f"GO's archive has no folder {day}, and the next ones hold other versions. "
                    f"The nearest: {', '.join(go_archive.neighbours(day, listed))}."
                ) from error
    log.info("GO's version %s is in the archive's folder %s.", day, folder)
    return _obtain(go_archive.in_folder(source, folder), mirror, refresh, is_final=True)


def wordnet_folder() -> Path:
    """Where `fetch_wordnet` puts WordNet's database files, whether or not it has."""
    return cache_folder() / "wordnet"


def fetch_wordnet(*, mirror: str | None = None, refresh: bool = False) -> Path:
    """Download WordNet 3.0 into the cache, where the matcher finds it.

    Args:
        mirror: The address of a mirror to download from.
        refresh: Whether to download a file again although it is cached.

    Returns:
        The folder of its database files.

    Examples:
        >>> kg.fetch_wordnet().name  # doctest: +SKIP
        'wordnet'
    """
    folder = wordnet_folder()
    if not refresh and (folder / "index.noun").is_file():
        return folder
    source = OfficialFile("wordnet", [WORDNET], "Try again later, or use --mirror.")
    file = _obtain(source, mirror, refresh, is_final=True)
    with draft_folder(folder.parent) as place:
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_WORDNET_BYTES:
                    raise zipfile.BadZipFile("it is far too large")
                archive.getinfo("wordnet/index.noun")
                archive.extractall(place)
        except (zipfile.BadZipFile, zlib.error, KeyError) as error:
            file.unlink()
            raise ServiceError(f"The download is not WordNet ({error}). Try again.") from error
        put_in_place(place / "wordnet", folder)
    return folder
