"""A loaded id table, in which the gene resolver looks up what the annotations do not name."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from kg.formats.annotations.gene_record import GeneRecord, id_key
from kg.formats.triples import value_of
from kg.graph.dataset import Dataset
from kg.graph.reader import DatasetReader
from kg.vocab import OL

Lookup = dict[str, list[int]]


def lookup(cells: Iterable[str]) -> Lookup:
    """The places of each name, from cells in which `|` separates names."""
    places: Lookup = {}
    for place, cell in enumerate(cells):
        if cell:
            for name in cell.split("|"):
                places.setdefault(name, []).append(place)
    places.pop("", None)
    return places


class IdTable:
    """`keys` has each record's ids as `id_key` spells them.

    `ids` and `owners` are the same the other way round, with a list where records share an id.
    """

    def __init__(
        self,
        name: str,
        records: Sequence[str],
        keys: Sequence[str],
        ids: Sequence[str],
        owners: Sequence[int | list[int]],
    ) -> None:
        self.name, self._records, self.keys = name, records, keys
        self._ids, self._owners = ids, owners

    def with_id(self, key: str) -> list[int]:
        rows = self._by_id.get(key, [])
        return [rows] if isinstance(rows, int) else rows

    def __getitem__(self, place: int) -> GeneRecord:
        return GeneRecord._make(self._records[place].split("\t"))

    def _column(self, field: str) -> Iterable[str]:
        place = GeneRecord._fields.index(field)
        return (record.split("\t", place + 1)[place].lower() for record in self._records)

    @cached_property
    def _by_id(self) -> dict[str, int | list[int]]:
        return dict(zip(self._ids, self._owners, strict=True))

    @cached_property
    def symbols(self) -> Lookup:
        return lookup(self._column("symbol"))

    @cached_property
    def synonyms(self) -> Lookup:
        return lookup(self._column("synonyms"))


def id_table(view: DatasetReader, dataset: Dataset) -> IdTable:
    def columns() -> dict[str, Any]:
        rows = view.solve("stated", [dataset], property=OL.geneRecord).rows
        records = sorted(value_of(record) for _, record in rows)
        ids = (record.partition("\t")[0].split("|") for record in records)
        places = lookup(keys := ["|".join(dict.fromkeys(map(id_key, own))) for own in ids])
        owners = [own if own[1:] else own[0] for own in places.values()]
        return {"records": records, "keys": keys, "ids": list(places), "owners": owners}

    key = "id table", dataset.key
    return view.remembered(
        (key, dataset.name), lambda: IdTable(dataset.name, **view.cached(key, columns))
    )
