"""Whether Oxigraph can write to disk in this process.

It starts one pool of threads with the first folder that it opens. A forked process inherits the
pool without the threads, and a write there would wait for them for ever. Reads do not use them.
"""

import os

_started_in: int | None = None


def note_start() -> None:
    global _started_in
    if _started_in is None:
        _started_in = os.getpid()
        os.register_at_fork(after_in_child=_leave_without_joining)


def lost_in_fork() -> bool:
    return _started_in not in (None, os.getpid())


def _leave_without_joining() -> None:
    """The pool's destructor would wait for the threads too, once Python has shut down.

    glibc calls exit handlers last to first, so this one ends the process before that.
    """
    import ctypes

    if hasattr(libc := ctypes.CDLL(None), "on_exit"):
        libc.on_exit(libc._exit, None)
