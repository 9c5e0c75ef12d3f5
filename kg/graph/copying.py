"""Moving datasets between stores, and to and from a backup."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace as changed
from pathlib import Path

from kg.errors import InputError, NotFoundError
from kg.formats.files import File, extension
from kg.graph.catalogue import CATALOGUE, describe, read_catalogue
from kg.graph.kinds import KINDS
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.progress import log, track
from kg.store.backend import Snapshot
from kg.store.backup import Backup, read_backup, write_backup
from kg.store.opening import is_url

Place = KnowledgeGraph | File

_FILE_ENDINGS = (".gz", ".zip", ".tar", ".tgz", ".nt", ".ttl", ".trig", ".owl", ".obo", ".gaf")


def _is_backup(place: Place) -> bool:
    return not isinstance(place, KnowledgeGraph) and not is_url(place) and extension(place) == ".nq"


def _graph(place: Place) -> KnowledgeGraph:
    if isinstance(place, KnowledgeGraph):
        return place
    if str(place).lower().endswith(_FILE_ENDINGS) and not Path(place).is_dir():
        raise InputError(f"{place} looks like a file. A backup's name ends in .nq or .nq.gz.")
    return KnowledgeGraph(place)


def copy_datasets(
    source: Place, target: Place, names: Sequence[str] = (), *, replace: bool = False
) -> list[str]:
    """Copy datasets with their provenance, in one write.

    Args:
        source: A graph, a store's folder or URL, or a backup: a file ending in .nq or .nq.gz.
        target: Any of the same.
        names: The datasets to copy. By default, all.
        replace: Whether to overwrite the target's datasets of those names, or the backup.

    Returns:
        The names of the datasets that were copied.

    Examples:
        >>> kg.copy_datasets(graph, "backup.nq.gz", ["go"])
        ['go']
    """
    with ExitStack() as stack:
        held: Backup | Snapshot
        if not isinstance(source, KnowledgeGraph) and _is_backup(source):
            held = stack.enter_context(read_backup(source))
        else:
            held = _graph(source).view().snapshot
        catalogue = read_catalogue(held.triples(CATALOGUE))
        names = [names] if isinstance(names, str) else list(dict.fromkeys(names or catalogue))
        where = source.location or "the graph" if isinstance(source, KnowledgeGraph) else source
        if not names:
            raise InputError(f"There are no datasets to copy in {where}.")
        if missing := [name for name in names if name not in catalogue]:
            raise NotFoundError(
                f"There is no dataset {missing[0]} in {where}, only {', '.join(catalogue)}."
            )
        # Stand-ins depend on what else a store holds, so the target makes its own.
        datasets = [changed(catalogue[name], unshared={}) for name in names]
        graphs = {graph: held.triples(graph) for dataset in datasets for graph in dataset.graphs}

        if not isinstance(target, KnowledgeGraph) and _is_backup(target):
            entries = (triple for dataset in datasets for triple in describe(dataset))
            write_backup({CATALOGUE: entries, **graphs}, target, replace=replace)
        else:
            if odd := next((dataset for dataset in datasets if dataset.kind not in KINDS), None):
                raise InputError(
                    f"{odd.name} in {where} is of the unknown kind {odd.kind!r}, so nothing was "
                    "copied. Name the other datasets."
                )
            with _graph(target).edit(f"copy {', '.join(names)}") as change:
                for name in names:
                    change.make_room(name, replace=replace)
                if taken := graphs.keys() & set(change.named_graphs):
                    raise InputError(f"Another dataset of the target has the graph {min(taken)}.")
                for graph, triples in track(graphs.items(), "Copying"):
                    change.snapshot.create(graph, triples)
                change.datasets.update((dataset.name, dataset) for dataset in datasets)
    log.info("Copied %s.", ", ".join(names))
    return list(names)
