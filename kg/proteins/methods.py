"""The two methods behind one interface."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pandas as pd
from joblib import parallel_config
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from kg.formats.sequences.protein import Protein
from kg.learning.listing import Listing
from kg.proteins.default.method import DefaultMethod
from kg.proteins.go_engine.method import GoEngine
from kg.proteins.reference import Reference, Vocabularies
from kg.proteins.search.batches import EMBEDDED, Search
from kg.proteins.search.hits import hit_table

Model = DefaultMethod | GoEngine

METHODS: dict[str, type[DefaultMethod] | type[GoEngine]] = {
    "default": DefaultMethod,
    "go-engine": GoEngine,
}
MIN_SCORE, LIMIT = 0.15, 5
# How many of the reference's proteins a fit searches with. Slow programs get fewer.
EXAMPLES = {"diamond": 5000, "mmseqs": 5000, "blast": 1000, EMBEDDED: 1500}


def fit(name: str, reference: Reference, search: Search) -> Model:
    # The products are small: BLAS's threads would spend their time waiting for each other.
    with threadpool_limits(1):
        return METHODS[name].fit(reference, search, EXAMPLES[search.program])


def apply(
    model: Model,
    proteins: Sequence[Protein],
    subjects: Sequence[Protein],
    hits: pd.DataFrame,
    search: Search,
    vocabularies: Vocabularies,
    listing: Listing,
    *,
    may_search: bool = True,
) -> pd.DataFrame:
    """The calls, as a table of `query term score evidence with_from hit`.

    `query` and `term` are places, and `hit` is the label of the supporting row of the hits, or -1.
    GO Engine also links the proteins with each other, if it may search.
    """
    if isinstance(model, DefaultMethod):
        with _workers(search.threads, "threading"):
            return model.annotate(proteins, hits, vocabularies, listing)
    sequences = [protein.sequence for protein in proteins]
    mutual = search(sequences, sequences) if may_search and len(proteins) > 1 else hit_table([])
    # The aligner holds Python's global lock, so threads would take turns.
    with _workers(search.threads, "loky"):
        return model.annotate(proteins, hits, mutual, subjects, vocabularies, listing)


@contextmanager
def _workers(count: int | None, backend: str) -> Iterator[None]:
    """Go on with the cores that the search had, unless the caller has chosen workers."""
    if get_active_backend()[1] is not None:
        yield
        return
    with parallel_config(backend=backend, n_jobs=count or -1), threadpool_limits(1):
        yield
