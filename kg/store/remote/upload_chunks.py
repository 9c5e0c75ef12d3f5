"""Cutting an upload into requests. A blank node means nothing outside its request."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

LINES = 20_000


def chunks(ntriples: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Chunks of N-Triples, and whether each has blank nodes.

    Triples without any go out as they come. The others wait until the end, when it is known
    which of them are linked and so must travel together.
    """
    leaders: dict[bytes, bytes] = {}
    waiting: list[tuple[bytes, bytes]] = []

    def leader(node: bytes) -> bytes:
        while (above := leaders.setdefault(node, node)) != node:
            leaders[node] = node = leaders[above]
        return node

    for chunk in ntriples:
        if b"_:" in chunk:
            plain = []
            for line in chunk.split(b"\n")[:-1]:
                subject, _, rest = line.split(b" ", 2)
                if blanks := [term for term in (subject, rest[:-2]) if term.startswith(b"_:")]:
                    leaders[leader(blanks[0])] = leader(blanks[-1])
                    waiting.append((blanks[0], line + b"\n"))
                else:
                    plain.append(line + b"\n")
            chunk = b"".join(plain)
        if chunk:
            yield chunk, False

    linked = defaultdict(list)
    for node, line in waiting:
        linked[leader(node)].append(line)
    batch: list[bytes] = []
    for lines in linked.values():
        batch += lines
        if len(batch) >= LINES:
            yield b"".join(batch), True
            batch = []
    if batch:
        yield b"".join(batch), True
