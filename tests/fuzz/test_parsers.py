"""A quick, seeded run of what `python -m tests.fuzz` does at length."""

from contextlib import suppress
from random import Random

import pytest

from kg.errors import KgError, QuerySyntaxError
from kg.store.sparql.parser import parse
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


@pytest.mark.parametrize("run", ["\n", "a-", "a.", "<a", '\\"'])
def test_a_broken_query_at_the_size_limit_is_scanned_once(run):
    """Scanning again from each repeat would take hours."""
    with pytest.raises(QuerySyntaxError):
        parse("SELECT * { VALUES ?a { " + run * 200_000)


def test_a_long_word_among_gtf_attributes_is_scanned_once(tmp_path):
    attributes = f'gene_name "ABC"; level {"1" * 500_000};'
    (path := tmp_path / "long.gtf").write_text(f"7\t.\tgene\t1\t9\t.\t+\t.\t{attributes}\n")
    assert PARSERS["gff"](path) == [(("ABC",), "7", 1, 9)]
