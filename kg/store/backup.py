"""Graphs as one N-Quads file. A last line counts the others, which shows a file cut short."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph as ox

from kg.errors import ConflictError, InputError
from kg.formats.drafts import draft_folder
from kg.formats.files import File, open_bytes, write_text
from kg.formats.triples import Triple, literal, split_lines, value_of
from kg.store.backend import FORMAT, check_format
from kg.vocab import OL


def write_backup(graphs: Mapping[str, Iterable[Triple]], path: File, *, replace: bool) -> None:
    _check_vacant(path, replace)
    count = 0
    with write_text(path) as stream:
        for graph, triples in graphs.items():
            for triple in triples:
                stream.write(f"{' '.join(triple)} {graph} .\n")
                count += 1
        stream.write(f"{OL.backup} {OL.format} {literal(FORMAT)} {OL.backup} .\n")
        stream.write(f"{OL.backup} {OL.size} {literal(count)} {OL.backup} .\n")
        _check_vacant(path, replace)  # Another backup may have finished in the meantime.


def _check_vacant(path: File, replace: bool) -> None:
    if not replace and Path(path).is_file() and Path(path).stat().st_size:
        raise ConflictError(f"{path} exists. Choose another name, or overwrite it with --replace.")


class Backup:
    """The graphs of a backup, sorted into temporary files."""

    def __init__(self, path: File, folder: Path) -> None:
        self._files: dict[str, Path] = {}
        count, current, stream = 0, None, None
        try:
            with open_bytes(path) as source:
                for quad in ox.parse(source, ox.RdfFormat.N_QUADS):
                    if stream is None or quad.graph_name != current:
                        if stream:
                            stream.close()
                        current, fresh = quad.graph_name, folder / str(len(self._files))
                        stream = self._files.setdefault(str(current), fresh).open("ab")
                    stream.write(f"{quad.triple} .\n".encode())
                    count += 1
        except SyntaxError as error:
            raise InputError(f"{path} is not whole N-Quads: {error.msg}") from error
        finally:
            if stream:
                stream.close()
        facts = {predicate: value_of(term) for _, predicate, term in self.triples(OL.backup)}
        if facts.get(OL.size) != str(count - len(facts)):
            raise InputError(f"{path} is cut off, or is not a backup that `kg copy` wrote.")
        check_format(int(facts[OL.format]), path)

    def triples(self, graph: str) -> Iterator[Triple]:
        if graph in self._files:
            with self._files[graph].open(encoding="utf-8", newline="\n") as lines:
                yield from split_lines(lines)


@contextmanager
def read_backup(path: File) -> Iterator[Backup]:
    with draft_folder() as folder:
        yield Backup(path, folder)
