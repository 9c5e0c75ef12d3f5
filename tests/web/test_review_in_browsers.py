"""Two curators review at once, on a folder and on a remote store."""

import kg
from tests.web.browsers import expect, held_back, press, settled

NOTE = "main [name=note]"


def history(page):
    return page.locator("main [data-history] li")


def write_note(page, text):
    press(page, "c")
    page.keyboard.type(text)
    press(page, "Enter")


def test_no_note_is_lost_and_no_verdict_is_signed_anew(curators, shared_workplace):
    (first, second), calls = curators, kg.PredictionSet(shared_workplace.graph, "calls")
    for page in curators:
        page.goto("/predictions/calls?status=all")
    assert first.locator(".evidence a[href*='/gene/']").all_inner_texts() == ["FAT2", "FAT3"]

    # A typed note waits through Skip, Back and Find.
    write_note(first, "=one")
    press(first, "s")
    expect(first.locator(NOTE)).to_have_value("")
    press(first, "b")
    first.get_by_role("button", name="Show").click()
    press(first, "y", "Accepted")

    # The second has not seen that. A conflict shows it, and keeps what they typed.
    write_note(second, "two")
    press(second, "n")
    expect(second.locator("dialog")).to_contain_text("accepted by first: =one")
    press(second, "k")
    expect(history(second)).to_have_count(1)
    expect(second.locator(NOTE)).to_have_value("two")

    # Their slip and its undo leave the verdict the first's, and give them their note back.
    press(second, "n", "Rejected")
    press(second, "z", "It is accepted by first.")
    expect(second.locator(NOTE)).to_have_value("two")
    assert calls.rows().values[0][-2:] == ("first", "=one")

    # Enter saves a note on a decided prediction.
    write_note(second, " more")
    second.reload()
    expect(history(second)).to_contain_text(["second: two more", "undone", "first: =one"])

    # Both accept the next one, each with a note.
    press(second, "s")
    for page, note in (first, "three"), (second, "four"):
        write_note(page, note)
        press(page, "y", "Accepted")
    expect(second.locator("#toast")).to_contain_text("already accepted by first")
    second.goto("/predictions/calls/history")
    expect(history(second)).to_contain_text(["second: four", "first: three"])

    # Each undo goes one further back, and only through one's own verdicts.
    press(first, "z", "It is accepted by second.")
    press(first, "z", "It is accepted by second.")
    expect(first.get_by_role("button", name="Undo")).to_have_count(0)
    assert calls.rows("accepted").column("note") == ["two more", "four"]


def test_many_at_once_a_shared_link_and_the_ledger(curators, shared_workplace):
    (first, second), pairs = curators, kg.MappingSet(shared_workplace.graph, "pairs")
    first.goto("/mappings/pairs?find=sterol")
    first.fill("[name=confidence]", "0")
    first.get_by_role("button", name="Accept them").click()
    expect(first.locator("dialog h2")).to_have_text("Accept 1 mapping?")
    assert len(pairs.rows()) > 1 and not pairs.rows("accepted").values
    settled(first)
    first.get_by_role("button", name="Accept 1 mapping").click()
    expect(first.locator("#toast")).to_contain_text("Accepted 1 mapping")
    assert pairs.rows("accepted").column("object_id") == ["ZZ:0000002"]

    second.goto(first.url)
    press(second, "z")
    second.goto("/mappings/mapping-decisions?status=all")
    expect(history(second)).to_contain_text(["accepted by first"])
    press(second, "u", "Reopened")
    press(second, "z", "It is accepted by first.")

    press(first, "z", "It has no verdict.")
    expect(first.locator("#count-proposed")).to_have_text("1")

    # A stale verdict can overrule, once its curator has seen the other.
    second.goto(first.url)
    press(first, "n", "Rejected")
    press(second, "y")
    expect(second.locator("dialog")).to_contain_text("rejected by first")
    press(second, "o", "Accepted")
    assert pairs.history().column("state") == ["undone", "undone", "replaced", "in force"]


def test_keys_typed_before_the_next_item_give_no_verdict(curators, shared_workplace):
    (page, _), calls = curators, kg.PredictionSet(shared_workplace.graph, "calls")
    calls.reopen(calls.table, curator="third")
    page.goto("/predictions/calls")
    with held_back(page, "y", "**/decide*"):
        page.keyboard.type("cany nuance")
    expect(page.locator(NOTE)).to_have_value("any nuance")
    assert len(calls.rows()) - len(calls.rows("proposed")) == 1
