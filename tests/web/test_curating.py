"""Two curators on one topic, each in a browser, on a folder and on a remote store."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import kg
from tests.curation.conftest import Toy
from tests.web.browsers import expect, held_back, press

RULES = ["A lipid is named.", "A lipid is implied."]


class Work:
    """A topic of its own, on an ontology of its own."""

    def __init__(self, server, name):
        self.toy, self.server, self.name, self.path = Toy(), server, name, f"/topics/{name}"
        self.load(f"{name}-go", "2020-01-01")
        self.topic = kg.Topic.create(
            server.graph,
            name,
            keywords=["lipid"],
            rules=RULES,
            ontology=f"{name}-go",
            annotations=False,
            curator="third",
        )

    def load(self, name, version):
        file = self.toy.write(self.server.folder / "toy.obo", version)
        file.write_text(file.read_text().replace("ontology: go", f"ontology: {self.name}"))
        self.server.graph.load(file, name=name)

    def show(self, page, name):
        page.goto(f"{self.path}?term={self.toy[name]}")

    def past(self, *columns):
        return self.topic.history()[list(columns)].values.tolist()


@pytest.fixture
def work(shared_workplace, request):
    return Work(shared_workplace, request.function.__name__.split("_")[1])


def note(page, text):
    press(page, "c")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_answers_keep_their_authors_and_notes(curators, work):
    first, second = curators
    for page in curators:
        work.show(page, "wax binding")
    note(first, "mine")
    for key in "r2sb":
        press(first, key)
    press(first, "f")
    first.keyboard.type("binding")
    press(first, "Enter")
    expect(first.locator("#more-hits")).to_contain_text("Only the first 12")
    first.reload()
    expect(first.locator("[name=note]")).to_have_value("mine")
    press(first, "y", "Yes: wax binding.")

    note(second, "theirs")
    press(second, "n")
    expect(second.locator("dialog")).to_contain_text(re.compile("by first.*implied.*mine", re.S))
    press(second, "k")
    expect(second.locator("#history")).to_contain_text("mine")
    press(second, "y", "first said so too")
    press(first, "z", "What stands is the yes of second.")
    expect(first.locator("[name=note]")).to_have_value("mine")
    press(second, "u", "Unsure")
    work.show(second, "wax binding")
    press(second, "y", "Nothing changed")
    press(second, "z", "your repeated answer")
    assert work.past("answer", "curator", "rule", "note", "fate") == [
        ["yes", "first", "2", "mine", "undone"],
        ["yes", "second", "", "theirs", ""],
        ["unsure", "second", "", "", ""],
    ]

    # Overruling withdraws what the dialog shows, or shows it again.
    work.topic.label(no=work.toy["wax transport"])
    work.show(first, "lipid transport")
    press(first, "y")
    expect(first.locator("dialog li")).to_have_count(1)
    work.topic.label(no=[work.toy["oleate transport"], work.toy["ceramide transport"]])
    press(first, "o")
    expect(first.locator("dialog li")).to_have_count(3)
    press(
        first,
        "o",
        "6 other terms became yes, 2 other terms became unread. It overrules 3 other answers.",
    )
    work.show(second, "oleate transport")
    press(second, "u", "“oleate transport” stays yes")
    work.show(second, "wax transport")
    press(second, "n")
    press(second, "o", "3 other terms became no, 1 other term became unsure, 4")
    second.goto(f"{work.path}/answers?show=history")
    expect(second.locator("#answers li", has_text="overruled")).to_have_count(4)
    expect(second.locator("#answers li", has_text="undone")).to_contain_text("mine")


def test_keys_before_the_next_term_answer_nothing_and_rules_are_merged(curators, work):
    first, second = curators
    first.goto(work.path)
    with held_back(first, "y", "**/answer"):
        first.keyboard.type("nr1cany ")
    first.keyboard.type("unsung yarn")
    first.keyboard.press("Enter")
    assert len(work.topic.history()) == 1

    for page, rules in (second, [*RULES, "Oils count."]), (first, ["Waxes count.", *RULES]):
        if page is second:
            page.goto(work.path)
        page.get_by_text("Edit rules and keywords").click()
        page.fill("[name=rules]", "\n".join(rules))
    second.fill("[name=keywords]", "lipid\nchol")
    second.get_by_role("button", name="Save").click()
    expect(second.locator("#keywords")).to_contain_text(re.compile(r"chol\*\s+cholesterol\s\(5\)"))
    first.keyboard.press("Escape")
    press(first, "y", "Yes")
    first.get_by_role("button", name="Save").click()
    expect(first.locator("dialog")).to_contain_text("Added rule 3, “Oils count.”")
    first.get_by_role("button", name="Save both").click()
    expect(first.locator("#toast")).to_contain_text("Added rule 1, “Waxes count.”")
    assert work.topic.setup[:2] == (("chol*", "lipid"), ("Waxes count.", *RULES, "Oils count."))
    # The other page still numbers the rules as before.
    for key in "r2":
        press(second, key)
    press(second, "u", "Unsure")
    assert work.past("rule", "rule_text", "note")[1:] == [
        ["2", RULES[0], "any unsung yarn"],
        ["3", RULES[1], ""],
    ]


def test_releases_and_samples_say_what_they_change(curators, work):
    first, second = curators
    toy, topic = work.toy, work.topic
    topic.label(yes=[toy["lipid binding"], toy["wax synthesis"]], rule=1, note="plainly")
    topic.sample(5, seed=0)
    topic.label(unsure=list(topic.next(5).term))
    first.goto(f"{work.path}?skip={toy['zinc binding']}")
    expect(first.locator("#left")).to_contain_text(re.compile(r"About \d+ yes.* left, from"))
    first.locator("#sampling summary").click()
    first.get_by_role("button", name="Draw anew").click()
    expect(first.locator("dialog")).to_contain_text("left, from")
    press(first, "k")
    expect(first.locator("dialog")).to_be_hidden()
    assert topic.status().sample == 5

    toy.terms["wax synthesis"]["definition"] = "Something else."
    toy.terms["oleate binding"]["parents"] = ["binding"]
    toy.terms["zinc binding"].update(parents=[], lines=["is_obsolete: true"])
    toy.add("tallow binding", "MF", "lipid binding")
    work.load("newer", "2021-01-01")
    second.goto(work.path)
    second.get_by_role("link", name="what moving to it would change").click()
    expect(second.locator("#changes")).to_contain_text("tallow binding")
    work.load("releases-go", "2021-01-01")
    press(first, "y", "the ontology has changed")
    expect(first.locator("#summary")).to_contain_text(
        re.compile("1 term becomes yes.*1 term loses.*sample", re.S)
    )
    assert "`" not in first.inner_text("body")
    first.get_by_role("button", name="Carry the answers over").click()
    expect(first.locator("#history")).to_contain_text("plainly")
    press(first, "y", "Yes: wax synthesis")
    assert work.past("curator", "rule", "note")[-1] == ["first", "1", "third: plainly"]


def test_answering_at_once_hands_nobody_an_answered_term(work):
    def curate(name):
        headers = work.server.authorized | {"cookie": f"ontoloom-curator={name}"}
        for _ in range(6):
            page = work.server.http.get(work.path, headers=headers).text
            form = {"term": re.search('name="term" value="(.+?)"', page)[1], "answer": "unsure"}
            work.server.http.post(f"{work.path}/answer", json=form, headers=headers)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(curate, ["first", "second"]))
    assert len(set(work.topic.history().term)) == 12
