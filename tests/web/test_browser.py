import pytest

import kg
from tests.web.browsers import expect, opened, press


@pytest.fixture
def page(browser, workplace):
    with opened(browser, workplace) as page:
        yield page


def test_curating_by_keyboard(page, workplace):
    topic = kg.Topic(workplace.graph, "lipid")
    page.goto("/topics/lipid?term=GO:0000002")
    page.fill("#curator", "<b>first</b>")
    page.keyboard.press("Enter")
    page.keyboard.press("c")
    page.keyboard.type(workplace.hostile)
    page.keyboard.press("Enter")
    press(page, "n", "No: fatty acid metabolism")
    assert topic.history()[["curator", "note"]].values.tolist() == [
        ["<b>first</b>", workplace.hostile]
    ]
    press(page, "u", "Unsure")
    press(page, "z", "Took back")
    expect(page.locator("#count-unsure")).to_have_text("0")

    page.keyboard.press("s")
    page.wait_for_url("**skip=GO*")
    page.keyboard.press("f")
    page.keyboard.type("metabolism")
    page.keyboard.press("Enter")
    expect(page.locator(".hit", has_text="fatty acid")).to_contain_text(workplace.hostile)
    expect(page.locator("#find")).to_be_focused()
    assert "skip=GO" in page.url
    page.goto("/topics/lipid?term=GO:0000003")
    press(page, "y", "Yes: sterol")
    page.goto("/topics/lipid?term=GO:0000001")
    page.keyboard.press("y")
    expect(page.locator("dialog")).to_contain_text("fatty acid metabolism")
    press(page, "o", "Yes: lipid metabolism")
    assert list(topic.terms().term) == ["GO:0000001", "GO:0000002", "GO:0000003"]


def test_reviewing_mappings(page, workplace):
    pairs = kg.MappingSet(workplace.graph, "pairs")
    page.goto("/mappings/pairs?find=ZZ:0000001")
    expect(page.locator(".sides")).to_contain_text("How a cell handles fat.")
    press(page, "n", "Rejected")
    press(page, "z", "Took back")
    press(page, "y", "Accepted")
    assert pairs.rows("accepted").column("object_id") == ["ZZ:0000001"]
    assert workplace.values("ASK { GO:0000001 owl:equivalentClass ZZ:0000001 }") is True


def test_reviewing_predictions(page, workplace):
    page.goto("/predictions/calls")
    press(page, "y", "Accepted")
    press(page, "n", "Rejected")
    calls = kg.PredictionSet(workplace.graph)
    assert calls.rows().column("status")[:2] == ["accepted", "rejected"]
    assert set(calls.rows().column("curator")[:2]) == {page.input_value("#curator")} != {""}


def test_running_a_query(page, workplace):
    page.goto("/query")
    with page.expect_navigation():
        page.select_option("[name=example]", "descendants")
    page.fill("[name='set.start']", "GO:0008150")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#results")).to_contain_text(workplace.hostile)
    with page.expect_download() as started:
        page.get_by_role("button", name="TSV").click()
    assert "GO:0000003\tsterol metabolism" in started.value.path().read_text()
    page.get_by_role("link", name="GO:0000003").click()
    expect(page.locator("h1")).to_have_text("sterol metabolism")


def test_a_query_that_fails_or_finds_nothing_says_why(page):
    page.goto("/query")
    box, query = page.locator("textarea"), "SELECT * { ?t ol:part_of ?whole }\nLIMT 3"
    box.fill(query)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#results pre")).to_contain_text("Did you mean LIMIT?")
    assert box.evaluate("box => box.selectionStart") == query.index("LIMT")
    box.fill(query.replace("LIMT", "LIMIT"))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("note")).to_contain_text("ol:part_of occurs nowhere")


def test_searching_with_suggestions(page, workplace):
    page.keyboard.press("/")
    page.keyboard.type("lipid <img")
    expect(page.get_by_role("option")).to_have_count(1)
    expect(page.get_by_role("option")).to_contain_text(workplace.hostile)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(f"lipid {workplace.hostile}")


def test_without_the_link_a_browser_only_reads(page):
    page.evaluate("localStorage.clear()")
    page.goto("/topics/lipid")
    expect(page.locator(".locked")).to_be_visible()
    press(page, "y", "needs the token")


def test_no_page_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    paths = "term/GO:0000005 gene/FAT2 query topics topics/lipid mappings/pairs predictions/calls"
    for path in ["", "search?q=lipid", "review", "augment", *paths.split()]:
        page.goto(f"/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
