"""GO Engine's levels of homology, numbered from the closest, and the bands of its Table 4B."""

import numpy as np
from numpy.typing import NDArray

HIGHEST_IDENTITY, LOWEST_IDENTITY = 99, 35
# E-values go in tenfold steps from 1e-180, below which BLAST writes 0, to 0.01.
_STRONGEST, _WEAKEST = 180, 2

INPUT = -1
FIRST_EVALUE = HIGHEST_IDENTITY - LOWEST_IDENTITY + 1
TEXT = FIRST_EVALUE + _STRONGEST - _WEAKEST + 1

# Each band's last level.
BANDS = {
    "input": INPUT,
    "identity 90-99%": HIGHEST_IDENTITY - 90,
    "identity 75-90%": HIGHEST_IDENTITY - 75,
    "identity 35-75%": FIRST_EVALUE - 1,
    "E 0 to 1e-50": FIRST_EVALUE + _STRONGEST - 50,
    "E 1e-50 to 1e-10": FIRST_EVALUE + _STRONGEST - 10,
    "E 1e-10 to 1e-2": TEXT - 1,
    "text": TEXT,
}


def levels_of(identities: NDArray, evalues: NDArray) -> NDArray[np.int16]:
    """The first level at which each pair is linked."""
    exponents = np.floor(1e-9 - np.log10(np.maximum(evalues, 10.0**-_STRONGEST)))
    by_evalue = FIRST_EVALUE + _STRONGEST - np.maximum(exponents, _WEAKEST)
    by_identity = HIGHEST_IDENTITY - np.minimum(np.floor(identities), HIGHEST_IDENTITY)
    return np.where(identities >= LOWEST_IDENTITY, by_identity, by_evalue).astype(np.int16)


def bands_of(levels: NDArray) -> NDArray:
    """Places in `BANDS`."""
    return np.searchsorted(list(BANDS.values()), levels)


def level_name(level: int) -> str:
    if level in (INPUT, TEXT):
        return "input" if level == INPUT else "text"
    if level < FIRST_EVALUE:
        return f"identity {HIGHEST_IDENTITY - level}%"
    return f"E 1e-{_STRONGEST + FIRST_EVALUE - level}"
