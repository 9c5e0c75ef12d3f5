import pytest

import kg


@pytest.fixture
def release(topic, toy, tmp_path):
    """Answers on the old release, and the file of a new one that disturbs most of them."""
    yes = "lipid binding", "lipid transport", "wax synthesis", "oleate synthesis", "wax breakdown"
    no = "iron binding", "zinc transport", "starch synthesis", "xylose breakdown"
    topic.label(yes=[toy[name] for name in yes], no=[toy[name] for name in no])
    return disturbed(toy, tmp_path)


def disturbed(toy, tmp_path):
    terms = toy.terms
    terms["starch synthesis"].update(parents=[], lines=["is_obsolete: true"])
    terms["wax synthesis"]["name"] = "polish synthesis"
    terms["oleate synthesis"]["definition"] = "Something else."
    terms["xylose breakdown"]["definition"] = "any  Xylose breakdown, in a cell"
    terms["zinc transport"]["parents"] = ["lipid transport"]
    terms["oleate binding"]["parents"] = ["binding"]
    toy.add("tallow binding", "MF", "lipid binding")
    terms["breakdown"]["lines"].append(f"alt_id: {terms.pop('wax breakdown')['id']}")
    return toy.write(tmp_path / "new.obo", "2021-01-01")


def test_each_kind_of_change_is_listed_and_acted_on(topic, toy, release):
    topic.graph.load(release, name="newer")
    preview = topic.migrate(dry_run=True)
    assert topic.status().ontology.startswith("go ")
    changes = topic.migrate()
    assert changes.equals(preview)
    listed = set(zip(changes.label, changes.change, changes.other_label, strict=True))
    assert listed >= {
        ("starch synthesis", "obsolete", ""),
        ("wax synthesis", "renamed", "polish synthesis"),
        ("oleate synthesis", "redefined", ""),
        ("wax breakdown", "merged", "breakdown"),
        ("lipid transport", "conflict", "zinc transport"),
        ("tallow binding", "now below a yes", ""),
        ("oleate binding", "no longer below a yes", ""),
    }
    assert changes.label[changes.action == "inherits it"].tolist() == ["tallow binding"]
    kept = {"lipid binding", "iron binding", "zinc transport", "xylose breakdown"}
    assert set(topic.terms("answered").label) == kept
    # The merged yes would have covered every breakdown.
    assert topic.card(toy["iron breakdown"]).answer == ""
    first = set(topic.next(4).label)
    assert first == {"lipid transport", "breakdown", "polish synthesis", "oleate synthesis"}
    assert topic.status().ontology.startswith("newer ")


@pytest.mark.parametrize("sheet", ["changes.tsv", "changes.xlsx"])
def test_the_listing_confirms_what_was_only_reworded(toy_store, toy, tmp_path, run_kg, sheet):
    topic = kg.Topic(kg.KnowledgeGraph(toy_store), "fats")
    topic.label(yes=[toy["wax synthesis"], toy["wax breakdown"]], no=toy["starch synthesis"])
    topic.label(yes=toy["oleate synthesis"], rule=1, note="an acid")
    topic.graph.load(disturbed(toy, tmp_path), name="newer")
    row = topic.migrate(dry_run=True).set_index("change").loc["redefined"]
    assert row.definition == "Something else." and "oleate" in row.former_definition
    assert f"--file {sheet}" in run_kg("curate", "migrate", "fats", "-o", sheet).err
    assert "Recorded 2 answers" in run_kg("curate", "label", "fats", "--file", sheet).err
    topic = kg.Topic(kg.KnowledgeGraph(toy_store), "fats")
    answered = topic.terms(terms="answered").set_index("label")
    assert answered.answer["polish synthesis"] == "yes" and "breakdown" not in answered.index
    assert answered.loc["oleate synthesis", ["rule", "note"]].tolist() == ["1", "an acid"]


def test_a_reworded_term_in_a_conflict_or_a_merge_is_not_confirmed(topic, toy, release):
    topic.label(no=toy["breakdown"])
    for name in "lipid transport", "breakdown":
        toy.terms[name]["definition"] = "Reworded."
    topic.graph.load(toy.write(release, "2021-01-01"), name="newer")
    changes = topic.migrate()
    assert set(changes.label[changes.answer != ""]) == {"wax synthesis", "oleate synthesis"}
    assert topic.label(changes).recorded == 2


def test_a_conflict_is_resolved_either_way(topic, toy, release):
    topic.graph.load(release, name="newer")
    topic.migrate()
    disputed = toy["lipid transport"]
    topic.label(yes=disputed, overrule=True)
    assert not topic.next(topic.status().reviews).label.str.contains("transport").any()
    topic.undo()
    topic.label(no=disputed)
    waiting = set(topic.next(topic.status().reviews).label)
    assert "wax transport" in waiting and "lipid transport" not in waiting
    topic.undo()
    with pytest.raises(kg.NotFoundError, match="since the topic moved"):
        topic.undo()


def test_loading_over_the_release_asks_for_a_migration(topic, toy, release):
    topic.graph.load(release, name="go")
    with pytest.raises(kg.ConflictError, match="kg curate migrate fats"):
        topic.next()
    assert "redefined" in set(topic.migrate().change)
    assert topic.card(toy["tallow binding"]).answer == "yes"
    with pytest.raises(kg.InputError, match="already"):
        topic.migrate()


def test_another_ontology_is_refused(topic, toy, tmp_path):
    topic.label(yes=toy["lipid binding"])
    (path := tmp_path / "x.obo").write_text("ontology: x\n\n[Term]\nid: X:1\nname: thing\n")
    topic.graph.load(path)
    with pytest.raises(kg.InputError, match="Name one with --ontology: x"):
        topic.migrate()
    with pytest.raises(kg.InputError, match="none of the topic's terms"):
        topic.migrate("x", annotations=False)
