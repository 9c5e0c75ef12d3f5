"""The errors that a caller can cause. Each message names the cause and what to do."""


class KgError(Exception):
    """Base of every error that Ontoloom raises on purpose."""


class InputError(KgError, ValueError):
    """A file or an argument cannot be used."""


class QuerySyntaxError(InputError):
    """A query or an update is not SPARQL. `line` and `column` count from 1."""

    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line, self.column = line, column


class NotFoundError(KgError, LookupError):
    """No term, gene, dataset or query has that name."""


class AmbiguousError(InputError):
    """A name fits more than one thing."""


class ConflictError(KgError):
    """A write would overwrite or contradict something."""


class ShapeError(KgError):
    """A write violates a SHACL shape, and was not made."""


class StoreError(KgError):
    """The store cannot be opened, read or written."""


class StoreBusyError(StoreError):
    """Another writer holds the store."""


class ServiceError(KgError):
    """An outside program or server is missing, or failed."""
