"""Nobody's answer, note or rule is lost, re-signed or invented."""

import random
from dataclasses import replace

import pytest

import kg
from kg.curation.ledger.rules import merged
from kg.curation.stored_topic import StoredTopic
from tests.curation.test_migration import disturbed


@pytest.fixture
def other(topic):
    return kg.Topic(topic.graph, "fats", curator="second")


def past(topic, *columns):
    return topic.history()[list(columns)].values.tolist()


def test_agreeing_answers_stand_side_by_side(topic, other, toy, tmp_path):
    term = toy["wax binding"]
    topic.label(yes=term, rule=1, note="mine")
    other.label(yes=term, note="theirs")
    row = topic.terms().iloc[0]
    assert [row.curator, row.rule, row.note] == [
        "first; second",
        "1",
        "first: mine; second: theirs",
    ]
    topic.graph.export("fats", tmp_path / "sent.ttl")
    copy = kg.Topic.load(topic.graph, tmp_path / "sent.ttl", name="copy")
    assert copy.history().equals(topic.history())
    topic.undo()
    assert topic.terms()[["curator", "note"]].values.tolist() == [["second", "theirs"]]
    assert list(topic.graph.query("topic_labels", values={"name": "fats"}).term) == [term]
    other.label(yes=term, rule=2)
    topic.label(clear=term, note="too soon")
    assert past(topic, "curator", "note", "withdrawn_by", "fate") == [
        ["first", "mine", "first", "undone"],
        ["second", "theirs", "second", "replaced"],
        ["second", "theirs", "first", "cleared: too soon"],
    ]


def test_undoing_a_repeated_answer_takes_back_no_other(topic, toy):
    topic.label(yes=toy["wax binding"], note="kept")
    topic.label(no=toy["iron binding"])
    assert topic.label(yes=toy["wax binding"]).recorded == 0
    repeat = topic.last_step().number
    assert topic.undo(repeat) == []
    with pytest.raises(kg.ConflictError, match="your no on “iron binding”"):
        topic.undo(repeat)
    assert past(topic, "answer", "note", "fate") == [["yes", "kept", ""], ["no", "", ""]]


def test_only_answers_that_were_seen_are_withdrawn(topic, other, toy):
    other.label(no=toy["wax binding"])
    new = {"yes": toy["lipid binding"], "overrule": True}
    seen = [answer.id for answer in topic.label(**new, dry_run=True).replaced]
    other.label(no=toy["oleate binding"], note="late")
    with pytest.raises(kg.ConflictError, match='"oleate binding", by second: late'):
        topic.label(**new, seen=seen)
    assert topic.label(**new, seen=list(topic.history().id)).withdrawn == 2
    assert list(topic.history().fate) == ["overruled", "overruled", ""]


def test_random_teamwork_only_ever_adds_to_the_history(topic, other, toy):
    chance, before = random.Random(0), []
    terms = [toy[name] for name in ("lipid binding", "wax binding", "oleate binding")]
    for turn in range(60):
        curator = chance.choice([topic, other])
        word = chance.choice(["yes", "yes", "no", "unsure", "clear", "undo", "undo"])
        theirs = {
            a[0]
            for a in past(topic, "id", "curator", "fate")
            if a[1] != curator.curator and not a[2]
        }
        try:
            if word == "undo":
                curator.undo()
                assert theirs <= {name for name, fate in past(topic, "id", "fate") if not fate}
            else:
                curator.label(**{word: chance.choice(terms)}, note=f"n{turn}", overrule=True)
        except (kg.NotFoundError, kg.Contradiction):
            assert word == "undo"
        now = past(topic, "term", "answer", "curator", "note")
        assert now[: len(before)] == before
        before, standing = now, topic.history().query("fate == ''")
        assert not standing.duplicated(["term", "curator"]).any()
        assert (standing.groupby("term").answer.nunique() == 1).all()


def test_citations_follow_their_rules(topic, toy):
    named, implied = topic.setup.rules
    topic.label(yes=toy["wax binding"], rule=1)
    topic.label(yes=toy["wax transport"], rule=implied)
    topic.edit(rules=["A new first.", implied, named])
    assert past(topic, "rule", "rule_text") == [["3", named], ["2", implied]]
    topic.edit(rules=["A lipid is clearly named.", implied])
    assert past(topic, "rule", "rule_text") == [["1", named], ["2", implied]]
    assert set(topic.graph.query("topic_decisions", values={"name": "fats"}).rule) == {
        named,
        implied,
    }
    topic.undo()
    topic.edit(rules=["A lipid is clearly named."])
    assert past(topic, "rule", "rule_text") == [["1", named], ["", implied]]


def test_a_stale_edit_shows_the_difference(topic, other):
    base = topic.setup
    other.edit(rules=[*base.rules, "Waxes count."], keywords=["lipid"])
    with pytest.raises(kg.ConflictError, match="(?s)Added rule 3, “Waxes.*the keyword sterol"):
        topic.edit(rules=["Oils count.", *base.rules], based_on=base)
    assert topic.setup.rules[-1] == "Waxes count."
    base, mine, theirs = ["a b c", "d", "e"], ["x", "a b c", "d", "e"], ["a b c!", "e", "y"]
    assert merged(base, mine, theirs) == ["x", "a b c!", "e", "y"]


def test_an_overwritten_release_is_compared_and_reasons_are_carried(topic, other, toy, tmp_path):
    topic.label(yes=[toy["lipid binding"], toy["oleate synthesis"]], rule=1, note="an acid")
    other.label(yes=toy["oleate synthesis"], note="agreed")
    gone = toy["ceramide binding"]
    toy.terms["ceramide binding"].update(parents=[], lines=["is_obsolete: true"])
    topic.graph.load(disturbed(toy, tmp_path), name="go")
    changes = topic.migrate()
    assert dict(zip(changes.label, changes.change, strict=True)) == {
        "oleate synthesis": "redefined",
        "tallow binding": "now below a yes",
        "oleate binding": "no longer below a yes",
        "ceramide binding": "retired below a yes",
    }
    assert topic.next(1, skip=[gone]).term[0] == toy["oleate synthesis"]
    other.label(yes=toy["oleate synthesis"])
    assert past(topic, "curator", "rule", "note")[-1] == ["second", "1", "first: an acid; agreed"]


def test_a_topic_that_noted_no_yeses_says_so(topic, toy, tmp_path, caplog):
    topic.label(yes=toy["lipid binding"])
    with topic.graph.edit("as an older version wrote it") as change:
        stored = StoredTopic(change, "fats")
        stored.save(replace(stored.ledger, branches=()))
    topic.graph.load(disturbed(toy, tmp_path), name="go")
    assert topic.migrate().empty
    assert "are not listed" in caplog.text


def test_keywords_match_anywhere_at_a_start_or_whole(toy_store, run_kg):
    graph = kg.KnowledgeGraph(toy_store)
    words = ["sterol", "Sterol*", "chol*", '"choline"', "[chol]", "*wax**"]
    kg.Topic.create(graph, "marks", keywords=words)
    topic = kg.Topic(kg.KnowledgeGraph(toy_store), "marks")
    assert topic.keyword_hits().groupby("keyword").word.agg(set).to_dict() == {
        "sterol": {"cholesterol", "ergosterol", "lanosterol"},
        "sterol*": {""},
        "chol*": {"cholesterol", "choline"},
        "[choline]": {"choline"},
        "[chol]": {""},
        "*wax**": {""},
    }
    # Version 0.2.0 stored all keywords in this way, and took a star for a letter.
    assert set(graph.query("SELECT ?k { ?t ol:name 'marks' ; ol:keyword ?k }").k) == {
        "sterol",
        "wax*",
    }
    assert topic.marked("Choline, acetylcholine") == [("Choline", True), (", acetylcholine", False)]
    said = run_kg("curate", "edit", "fats", "-k", "amine").err
    assert "dopamine (5)" in said and "'amine*'" in said
    assert "amine\thistamine\t5" in run_kg("curate", "keywords", "fats").out
