"""A sheet that a curator has filled in is not written over, whichever set it lists."""

import pytest

import kg
from kg.formats.tables.reader import read_cells
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from tests.learning.test_prediction_review import calls  # noqa: F401
from tests.matching.test_review import graph  # noqa: F401


@pytest.fixture
def mappings(graph):  # noqa: F811
    return kg.MappingSet(graph)


@pytest.fixture(params=["mappings", "calls"])
def held(request):
    return request.getfixturevalue(request.param)


def mark(sheet, *answers):
    """Fill in the first open rows."""
    for answer in answers:
        if sheet.suffix != ".xlsx":
            sheet.write_text(sheet.read_text().replace("proposed", answer, 1))
            continue
        header, *rows = (cells for _, cells in read_cells(sheet))
        row = next(row for row in rows if "proposed" in row)
        row[row.index("proposed")] = answer
        write_table(Rows(header, rows), sheet)


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.tsv", "sheet.xlsx"])
def test_a_sheet_is_kept_until_its_answers_are_recorded(held, tmp_path, name):
    held.write(sheet := tmp_path / name)
    held.write(sheet)
    mark(sheet, "Yes", "rejected")
    filled = sheet.read_bytes()
    with pytest.raises(kg.ConflictError, match="2 answers not yet recorded"):
        held.write(sheet)
    assert held.accept(sheet) == 1
    with pytest.raises(kg.ConflictError, match="1 answer not yet recorded"):
        held.write(sheet, "accepted")
    assert sheet.read_bytes() == filled
    assert held.reject(sheet) == 1
    held.write(sheet)
    held.write(sheet)
    assert held.rows().column("status")[:2] == ["accepted", "rejected"]


def test_a_sheet_that_went_through_r_has_no_notes(held, tmp_path):
    held.write(sheet := tmp_path / "sheet.csv")
    mark(sheet, "1", "0")
    header, *rows = (cells for _, cells in read_cells(sheet))
    write_table(Rows(header, [[cell or "NA" for cell in row] for row in rows]), sheet)
    assert (held.accept(sheet), held.reject(sheet)) == (1, 1)
    assert held.history().column("note") == ["", ""]
    held.write(sheet)


@pytest.mark.parametrize("answer", ["acepted", "unsure", '"ask the lab'])
def test_what_cannot_be_read_as_a_verdict_is_kept_too(held, tmp_path, answer):
    held.write(sheet := tmp_path / "sheet.csv")
    mark(sheet, answer)
    with pytest.raises(kg.ConflictError):
        held.write(sheet)


def test_answers_below_long_metadata_are_kept(mappings, tmp_path):
    mappings.write(sheet := tmp_path / "sheet.sssom.tsv")
    mark(sheet, "no")
    sheet.write_text("".join(f"#note{n}: text\n" for n in range(50)) + sheet.read_text())
    with pytest.raises(kg.ConflictError, match="1 answer"):
        mappings.write(sheet)


@pytest.mark.parametrize("text", ["", "a,b,c\n1,2,3\n", "some words\n"])
def test_a_file_that_is_no_sheet_is_replaced(held, tmp_path, text, caplog):
    (sheet := tmp_path / "out.csv").write_text(text)
    caplog.clear()
    held.write(sheet)
    assert "proposed" in sheet.read_text() and not caplog.text


def test_verdicts_given_since_do_not_hold_up_a_new_sheet(held, tmp_path):
    held.write(sheet := tmp_path / "sheet.csv")
    held.accept(held.table.head(1))
    held.write(sheet)
    assert "accepted" in sheet.read_text()


def test_a_sheet_of_another_kind_is_kept(mappings, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("term,answer\nGO:0000005,yes\n")
    with pytest.raises(kg.ConflictError, match="may hold answers"):
        mappings.write(sheet)
