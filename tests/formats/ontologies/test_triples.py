import gc
import random

import pyoxigraph
import pytest

from kg.formats.triples import iri, value_of, without_collection

PIECES = ["http://", "urn:", "a.org", *"/:#?@%[] é\uffff\ue000\udc80\n1", "%2F"]


def test_any_text_gives_a_valid_iri_that_is_then_left_alone():
    chance = random.Random(0)
    for _ in range(5000):
        term = iri("".join(chance.choices(PIECES, k=chance.randrange(7))))
        assert str(pyoxigraph.NamedNode(term[1:-1])) == term == iri(term[1:-1])


@pytest.mark.parametrize(
    ("address", "term"),
    [
        ("http://a.org/é?x=1#b", "<http://a.org/é?x=1#b>"),
        ("http://a.org/é b", "<http://a.org/é%20b>"),
        ("http://a.org/a#b#c", "<http://a.org/a#b%23c>"),
    ],
)
def test_no_more_is_encoded_than_must_be(address, term):
    assert iri(address) == term


def test_overlapping_threads_leave_the_collector_on():
    first, second = without_collection(), without_collection()
    first.__enter__(), second.__enter__()
    first.__exit__(None, None, None), second.__exit__(None, None, None)
    assert gc.isenabled()


def test_a_tag_that_names_no_language_does_not_spoil_functional_syntax(files):
    written = files.write([("<urn:a>", "<urn:b>", '"leaf"@english')], "functional")
    assert "name no language" in str(files.report.warnings())
    assert ("<urn:a>", "<urn:b>", '"leaf"') in files.read(written)


def test_a_huge_number_in_json_is_text(files):
    values = f'[{{"pred": "urn:b", "val": {"9" * 5000}}}]'
    node = f'{{"id": "X:1", "meta": {{"basicPropertyValues": {values}}}}}'
    triples = files.read(files.put("a.json", f'{{"nodes": [{node}]}}'))
    assert "9" * 5000 in [value_of(value) for _, _, value in triples]
