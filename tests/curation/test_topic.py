import subprocess
import sys

import pytest
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import ComplementNB

import kg
from kg.curation.ledger.answering import Contradiction


def labels(topic):
    table = topic.terms("all")
    return dict(zip(table.label, table.answer, strict=True))


def test_only_decisions_are_stored_and_the_rest_is_inherited(topic, toy):
    outcome = topic.label(yes=toy["lipid transport"], no=toy["iron binding"], rule=1, note="plain")
    assert str(outcome) == "2 answers: 7 terms became yes and 4 no."
    assert labels(topic)["wax transport"] == "yes"
    assert labels(topic)["function"] == "no"
    assert "zinc binding" not in labels(topic)
    stored = topic.graph.query("topic_decisions", values={"name": "fats"})
    assert set(stored.term) == {toy["lipid transport"], toy["iron binding"]}
    assert stored[["curator", "rule", "note"]].values.tolist()[0] == [
        "first",
        "A lipid is named.",
        "plain",
    ]
    assert topic.card(toy["wax transport"]).inherited_from == toy["lipid transport"]
    assert topic.card(toy["function"]).inherited_from == toy["iron binding"]


def test_a_contradiction_names_both_terms_and_both_ways_out(topic, toy):
    topic.label(yes=toy["lipid transport"])
    with pytest.raises(Contradiction) as refusal:
        topic.label(no=[toy["iron binding"], toy["wax transport"]])
    upper, lower = toy["lipid transport"], toy["wax transport"]
    assert refusal.value.conflicts == [(upper, "lipid transport", lower, "wax transport", "no")]
    assert f"make the upper term no ({upper}), or the lower term yes ({lower})" in str(
        refusal.value
    )
    assert len(topic.history()) == 1


def test_overruling_a_yes_requeues_what_it_covered(topic, toy):
    topic.label(yes=toy["lipid transport"])
    assert topic.label(no=toy["wax transport"], overrule=True).requeued == 5
    assert labels(topic)["lipid transport"] == "no"
    assert topic.next(5).why.str.startswith("was yes; inherited from").all()
    topic.undo()
    assert labels(topic)["wax transport"] == "yes"
    assert topic.status().reviews == 0


def test_overruling_a_no_makes_it_a_yes(topic, toy):
    topic.label(no=toy["wax transport"])
    topic.label(yes=toy["lipid transport"], overrule=True)
    assert labels(topic)["wax transport"] == "yes"


def test_answers_given_together_cannot_overrule_each_other(topic, toy):
    with pytest.raises(Contradiction, match="among those given now"):
        topic.label(yes=toy["lipid transport"], no=toy["wax transport"], overrule=True)
    with pytest.raises(kg.InputError, match="both yes and no"):
        topic.label(yes=toy["wax transport"], no=toy["wax transport"])


def test_answers_can_be_changed_cleared_and_undone(topic, toy):
    term = toy["wax binding"]
    for answer in "yes", "no", "unsure", "clear":
        topic.label(**{answer: term})
    assert list(topic.history().answer) == ["yes", "no", "unsure"]
    assert topic.card(term).answer == ""
    for earlier in "unsure", "no", "yes", "":
        assert topic.undo() == [term]
        assert topic.card(term).answer == earlier
    with pytest.raises(kg.NotFoundError, match="no answer to undo"):
        topic.undo()


def test_a_dry_run_lists_the_descendants_and_writes_nothing(topic, toy):
    changes = topic.label(yes=toy["lipid binding"], dry_run=True).changes
    covers = [named.term for named in topic.card(toy["lipid binding"]).covers]
    assert changes.column("term") == [toy["lipid binding"], *covers]
    assert topic.history().empty


def test_undo_is_per_curator(topic, toy):
    other = kg.Topic(topic.graph, "fats", curator="second")
    topic.label(yes=toy["wax binding"])
    topic.label(yes=toy["wax transport"], unsure=toy["wax binding"])
    other.label(no=[toy["wax binding"], toy["iron binding"]])
    topic.undo()
    assert topic.terms("answered").curator.tolist() == ["second", "second"]
    other.undo()
    assert labels(topic) == {"wax binding": "yes"}


def test_undo_does_not_restore_a_contradiction(topic, toy):
    topic.label(yes=toy["lipid binding"])
    topic.label(clear=toy["lipid binding"])
    kg.Topic(topic.graph, "fats", curator="second").label(no=toy["wax binding"])
    with pytest.raises(Contradiction, match="Undoing would restore"):
        topic.undo()


def test_two_processes_lose_no_answer_and_cannot_both_win(toy_store, toy):
    program = """if True:
        import sys, kg
        store, answer, *terms = sys.argv[1:]
        topic = kg.Topic(kg.KnowledgeGraph(store), "fats", curator=answer)
        for term in terms:
            try:
                topic.label(**{answer: term})
            except kg.ConflictError:
                print(term)
    """
    work = {
        "yes": [toy[name] for name in ("wax binding", "lipid transport", "wax breakdown")],
        "no": [toy[name] for name in ("iron binding", "wax transport", "zinc binding")],
    }
    curators = [
        subprocess.Popen([sys.executable, "-c", program, toy_store, a, *t], stdout=subprocess.PIPE)
        for a, t in work.items()
    ]
    refused = [term for curator in curators for term in curator.communicate()[0].decode().split()]
    assert refused in ([toy["lipid transport"]], [toy["wax transport"]])
    answered = kg.Topic(kg.KnowledgeGraph(toy_store), "fats").terms("answered")
    assert {*answered.term, *refused} == {*work["yes"], *work["no"]}


def test_keywords_alone_start_a_queue_that_prefers_whole_branches(topic):
    queue = topic.next(4)
    assert set(queue.label) == {
        f"lipid {x}" for x in ("synthesis", "breakdown", "transport", "binding")
    }
    assert (queue.settles == 7).all()
    assert queue.why.str.contains("keywords: lipid").all()
    assert queue.covers.str.contains("ceramide").all()


@pytest.mark.parametrize("annotations", [None, False])
def test_a_few_terms_alone_start_a_queue(toy_graph, toy, annotations):
    topic = kg.Topic.create(toy_graph, "sterols", annotations=annotations)
    with pytest.raises(kg.InputError, match="nothing to start from"):
        topic.next()
    topic.label(yes=[toy["cholesterol synthesis"], toy["ergosterol transport"]])
    queue = topic.next(20)
    assert queue.query("settles == 1").label[:5].str.contains("sterol").all()
    assert 'regulates "cholesterol synthesis", a yes' in " ".join(queue.why)
    assert ("genes: " in " ".join(queue.why)) == (annotations is None)


def test_part_of_the_queue_explores_even_one_term_at_a_time(topic, toy):
    whys = []
    for _ in range(10):
        [[term, why]] = topic.next(1)[["term", "why"]].values
        topic.label(**{"yes" if term in toy.lipid else "no": term})
        whys.append(why)
    assert [why.startswith("exploring") for why in whys] == [False] * 9 + [True]


def test_unsure_terms_leave_the_queue_and_teach_nothing(topic, toy):
    before = topic.next(200).set_index("term").chance
    topic.label(unsure=toy["lipid binding"])
    after = topic.next(200).set_index("term").chance
    assert after.to_dict() == before.drop(toy["lipid binding"]).to_dict()
    assert list(topic.next(unsure=True).term) == [toy["lipid binding"]]


@pytest.mark.parametrize("method", ["default", "svm"])
def test_an_estimator_of_ones_own_ranks(topic, toy, method):
    topic.edit(method=method)
    topic.label(yes=toy["cholesterol binding"], no=toy["iron binding"])
    own = kg.Topic(topic.graph, "fats", estimator=ComplementNB()).next(20)
    assert own.label.str.contains("sterol").any()
    assert list(own.score) != list(topic.next(20).score)
    with pytest.raises(kg.InputError, match="cannot rank"):
        kg.Topic(topic.graph, "fats", estimator=LinearRegression()).next()


@pytest.mark.parametrize("method", ["default", "svm"])
def test_a_sparql_feature_is_learned_from(toy_graph, toy, method):
    chosen = [toy[name] for name in ("iron binding", "wax transport", "starch breakdown")]
    query = f"SELECT ?term WHERE {{ VALUES ?term {{ {' '.join(chosen)} }} }}"
    topic = kg.Topic.create(toy_graph, "odd", features={"listed": query}, method=method)
    topic.label(yes=chosen[:2], no=[toy["zinc binding"], toy["oleate transport"]])
    queue = topic.next(3).set_index("term")
    assert "listed" in queue.why[chosen[2]]
    with pytest.raises(kg.InputError, match=r"must SELECT \?term"):
        topic.edit(features={"bad": "SELECT ?x WHERE { ?x a owl:Class }"})
    assert topic.setup.features == (("listed", query),)


def test_svm_takes_the_papers_batch_without_negative_scores(topic, toy):
    topic.edit(method="svm")
    topic.label(yes=toy["lipid binding"], no=[toy["iron binding"], toy["starch binding"]])
    batch = topic.next()
    assert len(batch) and (batch.score >= 0).all() and batch.term[0] in toy.lipid
    assert topic.next(100).score.min() < 0


def test_search_shows_labels_and_keywords_are_marked(topic, toy):
    topic.label(yes=toy["lipid binding"])
    assert topic.search("wax binding").iloc[0][["term", "answer"]].tolist() == [
        toy["wax binding"],
        "yes",
    ]
    assert topic.search(toy["iron binding"]).label[0] == "iron binding"
    assert topic.marked("a LIPID.") == [("a ", False), ("LIPID", True), (".", False)]


def test_mistakes_are_named_and_write_nothing(topic, toy):
    with pytest.raises(kg.NotFoundError, match="GO:1234567"):
        topic.label(yes=[toy["wax binding"], "GO:1234567"])
    with pytest.raises(kg.InputError, match="from 1 to 2"):
        topic.label(yes=toy["wax binding"], rule=3)
    with pytest.raises(kg.ConflictError, match="--replace"):
        kg.Topic.create(topic.graph, "fats")
    assert topic.history().empty
    topic.label(yes=toy["wax binding"], rule="rule 2")
    with pytest.raises(kg.InputError, match="cites rule 2"):
        topic.edit(rules=["Only one."])


@pytest.mark.parametrize("suffix", [".obo", ".owl", ".tsv"])
def test_an_exported_subset_serves_as_a_slim(topic, toy, tmp_path, suffix):
    topic.label(yes=[toy["lipid binding"], toy["iron transport"]], no=toy["zinc binding"])
    path = tmp_path / f"out{suffix}"
    assert topic.export(path) == 8
    counts = kg.slim(topic.graph, slim=path)
    counts = counts.set_index("term").genes
    assert set(counts.index) == set(topic.terms().term)
    assert counts[toy["lipid binding"]] == 6


def test_genes_top_terms_and_an_outside_list(topic, toy):
    topic.label(yes=[toy["lipid binding"], toy["wax transport"]], no=toy["iron binding"])
    assert set(topic.terms("top").label) == {"lipid binding", "wax transport"}
    genes = topic.genes().set_index("symbol").terms
    assert len(genes) == 6
    assert genes["WAX"] == f"{toy['wax transport']}|{toy['wax binding']}"
    listed = [toy["wax binding"], toy["wax breakdown"], toy["iron binding"], "GO:1"]
    assert list(topic.compare(listed).answer) == ["no", "unread", "yes"]
