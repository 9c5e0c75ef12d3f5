"""Whatever curators do, labels are what a plain walk and SPARQL's paths derive."""

import random
from contextlib import suppress

import pytest

import kg
from kg.curation.ledger.answering import Contradiction
from kg.curation.ledger.triples import LedgerTriples
from kg.curation.stored_topic import StoredTopic


def random_dag(chance, path):
    ids = [f"X:{number:07}" for number in range(18)]
    parents = {t: chance.sample(ids[:n], min(n, chance.randint(1, 2))) for n, t in enumerate(ids)}
    stanzas = (
        f"[Term]\nid: {term}\nname: term {term[-2:]}\n" + "".join(f"is_a: {p}\n" for p in above)
        for term, above in parents.items()
    )
    path.write_text("format-version: 1.2\nontology: x\n\n" + "\n".join(stanzas))
    ancestors = {}
    for term, above in parents.items():
        ancestors[term] = {term}.union(*(ancestors[parent] for parent in above))
    return ancestors


def implied(answers, ancestors):
    yes = {t for t, above in ancestors.items() if any(answers.get(a) == "yes" for a in above)}
    no = {a for term, answer in answers.items() if answer == "no" for a in ancestors[term]}
    return yes, no


def answers_of(table):
    return dict(zip(table.term, table.answer, strict=True))


@pytest.mark.parametrize("seed", range(6))
def test_labels_follow_from_answers_and_never_conflict(seed, tmp_path):
    chance, graph = random.Random(seed), kg.KnowledgeGraph()
    ancestors = random_dag(chance, tmp_path / "x.obo")
    graph.load(tmp_path / "x.obo")
    topic, past = kg.Topic.create(graph, "t"), [{}]
    for _ in range(30):
        term, answer = chance.choice([*ancestors]), chance.choice(["yes", "no", "unsure", "clear"])
        wanted = {t: a for t, a in (past[-1] | {term: answer}).items() if a != "clear"}
        if past[1:] and chance.random() < 0.2:
            topic.undo()
            past.pop()
        elif set.intersection(*implied(wanted, ancestors)):
            with pytest.raises(Contradiction):
                topic.label(**{answer: term})
            if chance.random() < 0.5:
                topic.label(**{answer: term}, overrule=True)
                past.append(answers_of(topic.terms("answered").query("inherited_from == ''")))
                past[-1] |= {t: a for t, a in wanted.items() if a == "unsure"}
                assert past[-1][term] == answer and past[-1].items() < wanted.items()
        elif wanted != past[-1]:
            topic.label(**{answer: term})
            past.append(wanted)
        yes, no = implied(past[-1], ancestors)
        expected = dict.fromkeys(yes, "yes") | dict.fromkeys(no, "no")
        assert not yes & no
        assert answers_of(topic.terms("all").query("answer != 'unsure'")) == expected
        assert answers_of(graph.query("topic_labels", values={"name": "t"})) == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_store_holds_what_two_curators_did(seed, tmp_path):
    chance, graph = random.Random(seed), kg.KnowledgeGraph()
    terms = [*random_dag(chance, tmp_path / "x.obo")]
    graph.load(tmp_path / "x.obo")
    kg.Topic.create(graph, "t", rules=["A rule."], keywords=['a "b"'])
    for step in range(40):
        topic = kg.Topic(graph, "t", curator=chance.choice("AB"))
        answer = {chance.choice(["yes", "no", "unsure", "clear"]): chance.sample(terms[8:14], 2)}
        with suppress(Contradiction, kg.NotFoundError):
            if step == 2:
                topic.sample(3, seed=seed)
            elif chance.random() < 0.35:
                topic.undo()
            else:
                topic.label(**answer, overrule=True, rule=1, note="line\none\\")
        stored = StoredTopic(view := graph.view(), "t")
        assert LedgerTriples("t", view.prefixes).read(view.triples(stored.dataset)) == stored.ledger
        standing = [(d.term, stored.ledger.author(d)) for d in stored.ledger.standing()]
        assert len(standing) == len(set(standing))
