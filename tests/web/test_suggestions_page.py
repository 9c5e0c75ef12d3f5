"""Predicates, suggestions and the augmentation's form, in a browser."""

import pytest

import kg
from tests.web.browsers import expect, opened, press

TWO_ROWS = ("broad", 0.9), ("close", 0.6)


@pytest.fixture
def page(browser, workplace):
    with opened(browser, workplace) as page:
        yield page


def test_a_suggestion_is_accepted_with_a_predicate(page, workplace):
    graph = workplace.graph
    graph.save(kg.suggest_mappings(graph, "zz", "go", mappings=[], terms="ZZ:0000003"), "left")
    first, second, *_ = kg.MappingSet(graph, "left").rows()
    page.goto("/mappings/left")
    expect(page.locator("#candidates")).to_contain_text(second[3])
    page.select_option("#question [name=predicate]", "broad")
    press(page, "2", "Accepted")
    assert workplace.values(f"ASK {{ {second[0]} rdfs:subClassOf {second[2]} }}") is True
    expect(page.locator("#count-proposed")).to_have_text("0")
    press(page, "z", "Took back")
    expect(page.locator(".sides")).to_contain_text(second[3])
    expect(page.locator("#candidates")).to_contain_text(first[3])


def test_of_two_rows_of_one_pair_the_shown_one_is_rejected(page, workplace, tmp_path):
    rows = (f"ZZ:0000003\tskos:{kind}Match\tGO:0008150\t{sure}" for kind, sure in TWO_ROWS)
    header = [
        "#curie_map:",
        *(f"#  {p}: http://purl.obolibrary.org/obo/{p}_" for p in ("ZZ", "GO")),
    ]
    (file := tmp_path / "both.sssom.tsv").write_text(
        "\n".join([*header, "subject_id\tpredicate_id\tobject_id\tconfidence", *rows])
    )
    workplace.graph.load(file, name="both")
    page.goto("/mappings/both")
    press(page, "n", "Rejected")
    table = kg.MappingSet(workplace.graph, "both").rows().frame()
    statuses = dict(zip(table.predicate_id, table.status, strict=True))
    assert statuses == {"skos:broadMatch": "rejected", "skos:closeMatch": "proposed"}


def test_an_import_uses_what_the_form_shows_and_says_that_it_was_applied(page, workplace):
    sides = "/augment?backbone=go&source=zz"
    page.goto(f"{sides}&mappings=&above=0.1")
    expect(page.locator("main")).to_contain_text("No term of go is matched")
    page.goto(f"{sides}&mappings=pairs&above=0.5&depth=0")
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("text=Apply to go")
    expect(page.locator("#applied")).to_contain_text("go now has")
    page.goto(f"{sides}&mappings=pairs&above=0.5")
    expect(page.locator("#last")).to_contain_text("0 levels down")
    expect(page.locator("#changes")).to_contain_text("ZZ:0000003")
    page.click("text=Keep its limits and matches")
    expect(page.locator("#changes")).to_contain_text("No term changes")
