"""Whether Oxigraph can write to disk in this process.

It starts one pool of threads with the first folder that it opens. A forked process inherits the
pool without the threads, and a write there would wait for them for ever. Reads do not use them.
"""

import os

_started_in: int | None = None


def note_start() -> None:
    global _started_in
    _started_in = _started_in or os.getpid()


def lost_in_fork() -> bool:
    return _started_in not in (None, os.getpid())
