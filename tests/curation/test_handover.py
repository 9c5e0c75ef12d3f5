"""A topic goes to a colleague's store as a file."""

import pytest

import kg


@pytest.fixture
def sent(topic, toy, tmp_path):
    topic.label(yes=toy["lipid binding"], no=toy["iron binding"], rule=2, note='"Café",\nsurely')
    topic.label(unsure=toy["wax synthesis"])
    topic.label(yes=toy["wax synthesis"])
    topic.sample(5, seed=0)
    topic.graph.export("fats", path := tmp_path / "fats.ttl")
    return path


@pytest.fixture
def theirs(toy_graph, tmp_path):
    graph = kg.KnowledgeGraph()
    graph.load(tmp_path / "toy.obo", name="their-go")
    graph.load(tmp_path / "toy.gaf", name="their-genes")
    return graph


@pytest.mark.parametrize("suffix", [".owl", ".ttl", ".ofn"])
def test_a_colleague_carries_on_where_it_was_left(topic, sent, theirs, suffix):
    topic.graph.export("fats", path := sent.with_suffix(suffix))
    copy = kg.Topic.load(theirs, path, name="oils", curator="first")
    assert copy.setup == topic.setup
    assert copy.history().equals(topic.history())
    assert copy.next(12).equals(topic.next(12))
    assert copy.undo() == topic.undo()
    assert copy.terms("all").equals(topic.terms("all"))


def test_on_another_release_it_is_migrated(sent, toy, tmp_path, caplog):
    toy.terms["wax synthesis"]["name"] = "polish synthesis"
    graph = kg.KnowledgeGraph()
    (tmp_path / "x.obo").write_text("format-version: 1.2\n\n[Term]\nid: X:1\nname: x\n")
    graph.load(tmp_path / "x.obo", toy.write(tmp_path / "new.obo", "2021-01-01"))
    copy = kg.Topic.load(graph, sent)
    assert f"renamed, re-queued (1), as in {toy['wax synthesis']}" in caplog.text
    assert copy.next(1).label.item() == "polish synthesis"
    assert set(copy.terms("answered").label) == {"lipid binding", "iron binding"}


def test_the_command_overwrites_only_if_told(sent, toy_store, run_kg):
    assert "--replace" in run_kg("curate", "import", sent).err
    assert "with 3 answers" in run_kg("curate", "import", sent, "--replace").err


def test_a_topic_replaces_only_a_topic(sent, theirs):
    with pytest.raises(kg.InputError, match="kind annotations, not topic"):
        kg.Topic.load(theirs, sent, name="their-genes", replace=True)
    with pytest.raises(kg.InputError, match="kind ontology, not topic"):
        kg.Topic.create(theirs, "their-go", replace=True)
    assert not theirs.view().of_kind("topic")


def test_a_subset_is_no_topic(topic, sent, theirs):
    topic.export(path := sent.with_suffix(".owl"))
    topic.export(table := sent.with_suffix(".tsv"))
    for file in path, table:
        with pytest.raises(kg.InputError, match="kg export TOPIC"):
            kg.Topic.load(theirs, file)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('ol:answer "no"', 'ol:answer "never"', "has been edited"),
        ("ol:aboutTerm", "ol:about", "has been edited"),
        ("ol:withdrawnIn", "ol:gone", "has been edited"),
    ],
)
def test_a_damaged_file_is_refused_whole(sent, theirs, old, new, message):
    sent.write_text(sent.read_text().replace(old, new))
    with pytest.raises(kg.InputError, match=message):
        kg.Topic.load(theirs, sent)
    assert "fats" not in theirs.view().datasets


def test_a_feature_that_would_call_out_is_refused(topic, sent, theirs):
    topic.edit(features={"all": "SELECT ?term WHERE { GRAPH ?g { ?term rdfs:label ?label } }"})
    topic.graph.export("fats", sent)
    assert kg.Topic.load(theirs, sent).setup.features == topic.setup.features
    sent.write_text(sent.read_text().replace("GRAPH ?g", "SERVICE ?g"))
    with pytest.raises(kg.InputError, match="outside the store"):
        kg.Topic.load(theirs, sent, replace=True)
