"""Run in a case's own process: writes the CPU time of its Python call to the file `call`.

sizes_probe.py verb NAMES WORD...     runs `kg WORD...`, which must call each of the public NAMES
sizes_probe.py call SETUP STATEMENT   runs both, with `kg` and the store's `graph` at hand
"""

import inspect
import resource
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import kg


def _cpu() -> float:
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(part.ru_utime + part.ru_stime for part in used)


def _time_calls(name: str, spent: dict[str, float]) -> None:
    first, _, method = name.partition(".")
    public = getattr(kg, first)
    owner, attribute = (public, method) if method else (sys.modules[public.__module__], first)
    function: Callable[..., Any] = getattr(owner, attribute)

    @wraps(function)
    def timed(*arguments: Any, **options: Any) -> Any:
        start = _cpu()
        result = function(*arguments, **options)
        result = list(result) if inspect.isgenerator(result) else result
        spent[name] = spent.get(name, 0) + _cpu() - start
        return result

    setattr(owner, attribute, staticmethod(timed) if inspect.ismethod(function) else timed)


def verb(names: str, *words: str) -> float:
    from kg.cli.main import main

    spent: dict[str, float] = {}
    for name in names.split():
        _time_calls(name, spent)
    try:
        main(list(words))
    except SystemExit as end:
        if end.code:
            raise
    if missed := set(names.split()) - set(spent):
        sys.exit(f"The verb does not call {', '.join(missed)}.")
    return max(spent.values(), default=0)


def call(setup: str, statement: str) -> float:
    names = {"kg": kg, "Path": Path, "graph": kg.KnowledgeGraph("kg-store")}
    exec(setup, names)
    start = _cpu()
    exec(statement, names)
    return _cpu() - start


if __name__ == "__main__":
    Path("call").write_text(str({"verb": verb, "call": call}[sys.argv[1]](*sys.argv[2:])))
