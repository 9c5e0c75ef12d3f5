"""A draft in a process of its own, for a forked one that has lost Oxigraph's threads."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kg.errors import StoreError
from kg.formats.triples import Triple, ntriples, split_lines
from kg.store.backend import Solutions, Written, nothing
from kg.store.local.draft import Draft
from kg.store.local.pointer import Commit


class DraftProcess:
    """Has the methods of `Draft`, and passes each call on."""

    most_values = None
    is_oxigraph = True

    def __init__(self, store: Path, last: Commit) -> None:
        self._lock = threading.Lock()
        # Not `multiprocessing`, which allows a pool's workers no children.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        try:
            self._call("open", store, last)
        except BaseException:
            self.close()
            raise

    def _call(self, method: str, *arguments: object) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with self._lock:
            try:
                pickle.dump((method, arguments), requests)
                requests.flush()
                result = pickle.load(replies)
            except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
                raise StoreError("The writing process ended early. Nothing was changed.") from error
        if isinstance(result, Exception):
            raise result
        return result

    def address(self, graph: str) -> str:
        return graph

    def exact(self, graphs: Sequence[str]) -> "DraftProcess":
        return self

    def query(
        self, text: str, default: Sequence[str], named: Sequence[str] = ()
    ) -> Solutions | list[Triple] | bool:
        result: Solutions | list[Triple] | bool = self._call("query", text, [*default], [*named])
        return result

    def triples(self, graph: str) -> Iterator[Triple]:
        return iter(self._call("triples", graph))

    def graph_names(self) -> list[str]:
        return list(self._call("graph_names"))

    def create(
        self, graph: str, triples: Iterable[Triple], then: Callable[[], None] = nothing
    ) -> Written:
        with tempfile.NamedTemporaryFile() as spool:
            spool.writelines(ntriples(triples))
            spool.flush()
            written: Written = self._call("create", graph, spool.name)
        then()
        return written

    def declare(self, graph: str) -> None:
        self._call("declare", graph)

    def edit(self, graph: str, add: Sequence[Triple], remove: Sequence[Triple]) -> None:
        self._call("edit", graph, add, remove)

    def drop(self, *graphs: str) -> None:
        self._call("drop", *graphs)

    def finish(self, description: str, earlier: list[Commit]) -> Commit:
        commit: Commit = self._call("finish", description, earlier)
        return commit

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


def _serve() -> None:
    draft: Any = None
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        method, arguments = pickle.load(sys.stdin.buffer)
        result: object = None
        try:
            if method == "open":
                draft = Draft(*arguments)
            elif method == "create":
                graph, spool = arguments
                with Path(spool).open(encoding="utf-8", newline="\n") as lines:
                    result = draft.create(graph, split_lines(lines))
            elif method == "triples":
                result = list(draft.triples(*arguments))
            else:
                result = getattr(draft, method)(*arguments)
        except Exception as error:
            result = error
        pickle.dump(result, replies)
        replies.flush()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
