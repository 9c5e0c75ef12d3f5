"""Which term each curator has on screen, so that two are not given the same."""

import threading
import time
from typing import NamedTuple

HELD_FOR = 600


class _Seat(NamedTuple):
    term: str
    since: float


class Seats:
    """Hold `lock` from asking for the others' terms until one's own is taken."""

    def __init__(self) -> None:
        self._seats: dict[tuple[str, str], _Seat] = {}
        self.lock = threading.Lock()

    def others(self, topic: str, curator: str) -> dict[str, str]:
        """The term of each other curator who is at work."""
        oldest = time.monotonic() - HELD_FOR
        self._seats = {key: seat for key, seat in self._seats.items() if seat.since > oldest}
        return {
            who: seat.term
            for (name, who), seat in self._seats.items()
            if name == topic and who != curator
        }

    def take(self, topic: str, curator: str, term: str) -> None:
        self._seats[topic, curator] = _Seat(term, time.monotonic())

    def free(self, topic: str, term: str) -> None:
        """The term's answer is committed, perhaps by a curator who has changed their name."""
        with self.lock:
            self._seats = {
                key: seat
                for key, seat in self._seats.items()
                if (key[0], seat.term) != (topic, term)
            }
