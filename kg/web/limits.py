"""What one request may cost, and how a refusal is worded."""

import os
from dataclasses import dataclass

from kg.errors import (
    ConflictError,
    InputError,
    KgError,
    NotFoundError,
    ServiceError,
    ShapeError,
    StoreBusyError,
)
from kg.graph.updates.confinement import ForbiddenError

MEGABYTE = 1 << 20
MAX_QUERY = 1  # In megabytes, and also for a form.
MAX_TABLE = 16  # In megabytes, for the genes of an enrichment.
# A query that runs for so many seconds gives up its turn, and most of its share of the processor.
SLOW_AFTER = 1


@dataclass(frozen=True)
class Limits:
    """Times are in seconds and sizes in megabytes. `memory` is for each of the `workers`."""

    timeout: float = 30
    write_timeout: float = 900
    max_result: float = 512
    max_upload: float = 256
    memory: float = 4096
    # Each worker warms up on its own, so more than keep the cores busy only cost time and memory.
    workers: int = max(3, (os.cpu_count() or 1) + 1)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < float("inf"):
                raise InputError(f"--{name.replace('_', '-')} must be above 0, not {value:g}.")


class RefusalError(KgError):
    """A request that gets this HTTP status and message."""

    def __init__(self, status: int, message: str, **headers: str) -> None:
        super().__init__(message)
        self.status = status
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}


_STATUSES = {
    ForbiddenError: 403,
    InputError: 400,
    NotFoundError: 404,
    ConflictError: 409,
    ShapeError: 422,
    ServiceError: 502,
    StoreBusyError: 503,
}


def status_of(error: Exception) -> int:
    if isinstance(error, RefusalError):
        return error.status
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
