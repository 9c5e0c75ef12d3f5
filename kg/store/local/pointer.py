"""`store.json`: the commits that undo can reach, of which the last is the store's state."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import NotRequired, TypedDict

from kg.store.backend import FORMAT, check_format
from kg.store.local.disk import sync

POINTER = "store.json"

_GENERATION = re.compile(r"[0-9a-f]*")


class Commit(TypedDict):
    """Versions up to 0.2.0 write only the first three fields, and pass over the others."""

    generation: str  # Empty for the state before the first write.
    description: str
    base: str  # The generation that its journal starts from, if it has one.
    number: NotRequired[int]  # Higher than that of any commit before it.
    seal: NotRequired[str]  # The digest of its seal.
    base_seal: NotRequired[str]


BEGINNING = Commit(generation="", description="", base="")


def read_pointer(store: Path) -> list[Commit]:
    """`ValueError` if the file is not a whole pointer."""
    with open(f"{store}/{POINTER}", "rb", buffering=0) as file:  # noqa: PTH123
        return [commit.copy() for commit in _history(file.read(), store)]


@lru_cache(8)  # A server reads the pointer for each request.
def _history(content: bytes, store: Path) -> list[Commit]:
    try:
        pointer = json.loads(content)
        check_format(pointer["format"], store)
        history: list[Commit] = [BEGINNING | commit for commit in pointer["history"]]
        if history and all(map(_GENERATION.fullmatch, generations_of(history))):
            return history
    except (ValueError, KeyError, TypeError):
        pass
    raise ValueError(f"{POINTER} is {'cut off or garbled' if content else 'empty'}")


def write_pointer(store: Path, history: list[Commit]) -> None:
    draft = store / f"{POINTER}.new"
    draft.write_text(json.dumps({"format": FORMAT, "history": history}, indent=1), "utf-8")
    sync(draft)
    draft.replace(store / POINTER)
    sync(store)


def generations_of(history: list[Commit]) -> set[str]:
    return {name for commit in history for name in (commit["generation"], commit["base"])} - {""}


def last_number(history: list[Commit]) -> int:
    return max((commit.get("number", 0) for commit in history), default=0)
