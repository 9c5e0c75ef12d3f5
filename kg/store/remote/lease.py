"""Taking turns to write on a server that offers no lock.

A writer adds a claim, and goes ahead only if it then finds no other. It renews the claim while
it works, so a claim that stands still belongs to a writer that died.
"""

import os
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kg.errors import KgError, StoreBusyError
from kg.progress import log
from kg.store.backend import WRITER_PATIENCE, select
from kg.store.remote.whole_answers import WholeAnswers
from kg.vocab import OL

STATE = OL.store
HEARTBEAT = 2.0
PRESUMED_DEAD = 30.0


@contextmanager
def lease(server: WholeAnswers) -> Iterator[str]:
    """Yields a graph pattern that matches for as long as the turn is ours."""
    me, update = OL[f"writer/{os.urandom(8).hex()}"], server.endpoint.update
    mine = f"GRAPH {STATE} {{ {me} {OL.heartbeat} ?beat }}"
    done = threading.Event()

    def renew() -> None:
        while not done.wait(HEARTBEAT):
            beat = f'GRAPH {STATE} {{ {me} {OL.heartbeat} "{time.time()}" }}'
            with suppress(KgError):
                update(f"DELETE {{ {mine} }} INSERT {{ {beat} }} WHERE {{ {mine} }}")

    _claim(server, me)
    heart = threading.Thread(target=renew, daemon=True)
    heart.start()
    try:
        yield mine
    finally:
        done.set()
        heart.join()
        with suppress(KgError):
            _withdraw(server, me)


def _withdraw(server: WholeAnswers, writer: str) -> None:
    server.endpoint.update(f"DELETE WHERE {{ GRAPH {STATE} {{ {writer} {OL.heartbeat} ?beat }} }}")


def _claim(server: WholeAnswers, me: str) -> None:
    def rivals() -> list[tuple[str, str]]:
        claims = select(server, f"SELECT ?writer ?beat {{ ?writer {OL.heartbeat} ?beat }}", [STATE])
        return [(writer, beat) for writer, beat in claims if writer != me]

    start, told = time.monotonic(), False
    first_seen: dict[tuple[str, str], float] = {}
    while (now := time.monotonic()) - start < WRITER_PATIENCE:
        if not (others := rivals()):
            server.endpoint.update(f'INSERT DATA {{ GRAPH {STATE} {{ {me} {OL.heartbeat} "" }} }}')
            if not rivals():
                return
            _withdraw(server, me)
        for claim in others:
            if now - first_seen.setdefault(claim, now) > PRESUMED_DEAD:
                _withdraw(server, claim[0])
        if not told and now - start > HEARTBEAT:
            log.warning("Waiting for another writer to finish with %s.", server.endpoint.url)
            told = True
        time.sleep(random.uniform(0.02, 0.3))
    raise StoreBusyError(f"Another writer still holds {server.endpoint.url}. Wait, and try again.")
