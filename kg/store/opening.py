"""From a location to the store that is there."""

import os
from pathlib import Path

from kg.formats.files import File, cache_folder
from kg.store.backend import Store
from kg.store.local.folder import FolderStore
from kg.store.local.memory import MemoryStore


def is_url(location: object) -> bool:
    return isinstance(location, str) and location.lower().startswith(("http://", "https://"))


def open_store(
    location: File | None, update_url: str | None = None, graph_store_url: str | None = None
) -> Store:
    """A folder, the URL of a SPARQL endpoint, or None for memory. Opening creates nothing."""
    if location is None:
        return MemoryStore()
    if not is_url(location):
        return FolderStore(Path(location).expanduser())
    from kg.store.remote.endpoint import Endpoint
    from kg.store.remote.store import RemoteStore

    endpoint = Endpoint(
        str(location),
        update_url=update_url or os.environ.get("KG_UPDATE_URL"),
        graph_store_url=graph_store_url or os.environ.get("KG_GRAPH_STORE_URL"),
    )
    # What is cached is keyed by content, so servers can share the folder.
    return RemoteStore(endpoint, cache_folder() / "computed")
