"""Progressive single linkage at the size of Xie et al. (2002), on synthetic pairs."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.harness import Figure, python
from kg.proteins.go_engine.levels import FIRST_EVALUE, TEXT
from kg.proteins.go_engine.linkage import UNANNOTATED, Links, progressive_linkage

PROTEINS, PAIRS, TERMS = 670_130, 78_500_000, 10_000
# The paper's Table 4A: proteins with input annotations in CC, MF and BP, and with text.
ANNOTATED, WITH_TEXT = (44_702, 85_626, 69_726), 525_000
# By its Table 1B, about this share of pairs reach 35% identity.
CLOSE_SHARE = 0.44


def pairs(rng: np.random.Generator, count: int) -> tuple[np.ndarray, ...]:
    """Neighbours in a ring are relatives. Some have thousands of links, and some almost none."""
    sizes = rng.lognormal(0, 1.5, PROTEINS)
    degrees = rng.multinomial(count, sizes / sizes.sum())
    first = np.repeat(np.arange(PROTEINS, dtype=np.int32), degrees)
    second = (first + rng.integers(1, 2000, count, np.int32)) % PROTEINS
    close = rng.random(count, np.float32) < CLOSE_SHARE
    levels = rng.integers(FIRST_EVALUE, TEXT, count, np.int16)
    levels[close] = rng.integers(0, FIRST_EVALUE, close.sum(), np.int16)
    return first, second, levels


def strengths(rng: np.random.Generator, proteins: int, terms: int) -> sparse.csr_array:
    rows = np.repeat(rng.permutation(PROTEINS)[:proteins], terms)
    columns = (rows // 200 + rng.integers(0, 30, len(rows))) % TERMS
    return sparse.csr_array((rng.uniform(0.1, 3, len(rows)), (rows, columns)), (PROTEINS, TERMS))


def cluster(count: int) -> None:
    """Print the seconds that sorting the links and three aspects take, and the share annotated."""
    rng = np.random.default_rng(0)
    found, text = pairs(rng, count), strengths(rng, WITH_TEXT, 5)
    inputs = [strengths(rng, annotated, 3) for annotated in ANNOTATED]
    start = time.perf_counter()
    links = Links.of(*found)
    levels = [
        progressive_linkage(links, given, text, np.full(TEXT, 0.1)).levels for given in inputs
    ]
    print(time.perf_counter() - start, np.mean(np.array(levels) != UNANNOTATED))


def figures(scratch: Path) -> Iterator[Figure]:
    root = Path(__file__).parent.parent
    code = f"import sys; sys.path.insert(0, {str(root)!r}); import benchmarks.clustering as c"
    cost = python(f"{code}; c.cluster({PAIRS})")
    seconds, share = map(float, cost.output.split())
    method = (
        f"{PROTEINS:,} proteins and {PAIRS:,} synthetic pairs, three aspects, one process; "
        f"{share:.1%} annotated. Memory includes making the pairs"
    )
    yield Figure("Progressive clustering, time", f"{seconds:.0f} s", "under 600 s", method)
    yield Figure(
        "Progressive clustering, memory", f"{cost.megabytes / 1024:.1f} GB", "under 8 GB", method
    )
