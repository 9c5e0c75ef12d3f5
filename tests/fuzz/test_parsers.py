"""A quick, seeded run of what `python -m tests.fuzz` does at length."""

from contextlib import suppress
from random import Random

import pytest

from kg.errors import KgError
from tests.fuzz.mutations import TOKEN, mutated
from tests.fuzz.parsers import PARSERS, SEEDS


@pytest.mark.parametrize("name", PARSERS)
def test_a_damaged_file_is_read_or_refused_with_a_message(name, tmp_path):
    path, seed, random = tmp_path / SEEDS[name].name, SEEDS[name].read_bytes(), Random(name)
    path.write_bytes(seed)
    assert PARSERS[name](path)
    words = TOKEN.findall(seed)
    for _ in range(150):
        path.write_bytes(mutated(mutated(seed, random, words), random, words))
        with suppress(KgError):
            PARSERS[name](path)
