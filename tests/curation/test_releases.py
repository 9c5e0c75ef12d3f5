"""The shipped lipid labels against real releases of GO."""

import gzip
import re

import pytest

import kg
from kg.formats.tables.reader import read_table
from kg.resources import resource


@pytest.mark.parametrize(
    "release", ["go_2013-07-13", "go_2014-10-27", "go_2019-01-27", "go-basic_2021-12-15"]
)
def test_the_starting_labels_are_live_and_consistent(data, release):
    text = gzip.decompress((data / f"go/ontology/{release}.obo.gz").read_bytes()).decode()
    stanzas = {s[4:14]: s for s in text.split("[Term]\n")[1:] if "is_obsolete: true" not in s}
    labels = read_table(resource("ontologies", "lipid-labels.tsv"), {"term": (), "answer": ()})
    answers = {term: answer for term, answer, _ in labels}
    assert answers.keys() <= stanzas.keys()
    above = [term for term, answer in answers.items() if answer == "no"]
    for term in above:
        assert answers.get(term) != "yes"
        above += re.findall(r"^is_a: (\S+)", stanzas[term], re.MULTILINE)


def test_the_lipid_topic_moves_from_the_old_sample_to_the_new():
    graph = kg.KnowledgeGraph()
    graph.load(resource("ontologies", "sample-go-2014.obo.gz"), name="old")
    topic = kg.Topic.create(graph, "lipid", template="lipid")
    before = set(topic.terms("answered").term)
    graph.load(resource("ontologies", "sample-go.obo.gz"), name="new")
    requeued = set(topic.migrate().query("action == 're-queued'").term)
    assert "GO:0005811" in requeued  # Lipid particle became lipid droplet.
    assert set(topic.next(len(requeued)).term) == requeued
    assert set(topic.terms("answered").term) == before - requeued
