"""The latest small answers from one commit."""

import re
from collections import OrderedDict

MOST_BYTES = 16 << 20
_OVERHEAD = 512
_CHANGEABLE = re.compile(rb"(?:rand|now|uuid|bnode)\s*[(#]")


class Answers:
    """`wishes` are all that a request says beside its query."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[bytes, str], tuple[str, bytes]] = OrderedDict()
        self._size = 0

    def recall(self, query: bytes, wishes: str) -> tuple[str, bytes] | None:
        """An answer's Content-Type and bytes."""
        if answer := self._kept.get((query, wishes)):
            self._kept.move_to_end((query, wishes))
        return answer

    def keep(self, query: bytes, wishes: str, content_type: str, answer: bytes) -> None:
        if not _CHANGEABLE.search(query.lower()):
            self._kept[query, wishes] = content_type, answer
            self._size += len(query) + len(wishes) + len(answer) + _OVERHEAD
        while self._size > MOST_BYTES:
            (query, wishes), (_, answer) = self._kept.popitem(last=False)
            self._size -= len(query) + len(wishes) + len(answer) + _OVERHEAD
