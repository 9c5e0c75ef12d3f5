import gc
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest

import kg
from kg.formats.registry import detect
from kg.formats.tables.reader import read_list, read_table, read_terms
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table

COLUMNS = {"term": ("GO id",), "answer": (), "note": ()}


@pytest.mark.parametrize(
    "content",
    [
        "term\tanswer\tnote\nGO:1\tyes\tcafé, then\nGO:2\tno\n".encode(),
        '\ufeffTerm,Answer,Note\r\nGO:1,yes,"café, then"\r\n,,\r\nGO:2,no,\r\n'.encode(),
        "My labels;;\n\nnote;GO ID;answer\ncafé, then; GO:1 ;yes\n;GO:2;no\n".encode("cp1252"),
        "term\tanswer\tnote\rGO:1\tyes\tcafé, then\rGO:2\tno\t\r".encode("utf-16"),
        "term\tanswer\tnote\rGO:1\tyes\tcafé, then\rGO:2\tno\t\r".encode("mac-roman"),
        "sep=|\n|term|answer|note\n|GO:1|yes|café, then\n|GO:2|no\n".encode(),
    ],
    ids=range(6),
)
def test_a_table_however_it_was_saved(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    rows = read_table(tmp_path / "t.csv", COLUMNS, required=["term", "answer"])
    assert [row[:3] for row in rows] == [("GO:1", "yes", "café, then"), ("GO:2", "no", "")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,verdict\nGO:1,yes\n", "no column answer: line 1 has term, verdict"),
        ("\n\n", "empty"),
        ('term,answer\nGO:1,"yes\nGO:2,no\nGO:3,no\n', "line 2: a quote"),
        ('term,answer\nGO:1,"yes\nGO:2,no\n', "line 2: a quote"),
        ('term\tanswer\tnote\nGO:1\tyes\t"a\nGO:2\tno\t5"\nGO:3\tno\n', "line 2: a quote"),
    ],
)
def test_a_faulty_table_is_named(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(kg.InputError, match=message):
        read_table(tmp_path / "t.csv", COLUMNS, required=["term", "answer"])


@pytest.mark.parametrize(
    "text",
    [
        "A\nB\nA\n",
        "A, B\n",
        "# hits\n\nA \r\nB",
        "Our hits\nGene\nA\nB\n",
        "p;symbol\n0,1;A\n0,2;B\n",
        "A\t1\nB\t2\n",
    ],
)
def test_a_list_however_it_was_saved(tmp_path, text):
    (tmp_path / "genes.txt").write_text(text)
    assert read_list(tmp_path / "genes.txt") == ["A", "B"]


def test_a_tsv_file_guards_formulas_but_not_numbers_or_strands(tmp_path):
    notes = ["=1+1", "@SUM(A1)", "-1+A1", "'=quoted", "-", "-2.5"]
    write_table(pd.DataFrame({"note": notes, "score": float("-inf")}), file := tmp_path / "t.tsv")
    written = [f"'{note}" for note in notes[:4]] + notes[4:]
    assert file.read_text().splitlines()[1:] == [f"{note}\t-inf" for note in written]
    assert read_table(file, {"note": (), "score": ()}).column("note") == notes


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_a_list_in_a_cell_is_no_formula(tmp_path, suffix):
    write_table(pd.DataFrame({"names": [["=1+1", "b"]]}), file := tmp_path / f"t{suffix}")
    assert file.read_text().splitlines()[1] == "'=1+1|b"


def test_a_workbook_holds_only_what_xml_can(tmp_path):
    write_table(pd.DataFrame({"note": ["a\x01b\uffffc"]}), file := tmp_path / "t.xlsx")
    assert openpyxl.load_workbook(file).active["A2"].value == "a b c"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_formulas_stay_text_and_come_back(tmp_path, suffix):
    notes = ["=1+1", "@SUM(A1)", "-x", "'=quoted", "two\nlines"]
    file = tmp_path / f"t{suffix}"
    write_table(pd.DataFrame({"note": notes, "score": -1.5}), file)
    if suffix == ".csv":
        assert file.read_text().splitlines()[1] == "'=1+1,-1.5"
    else:
        assert {cell.data_type for cell in openpyxl.load_workbook(file).active["A"]} == {"s"}
    assert read_table(file, {"note": (), "score": ()}).column("note") == notes


@pytest.mark.parametrize(
    ("suffix", "read"),
    [(".tsv.gz", pd.read_table), (".json", pd.read_json), (".parquet", pd.read_parquet)],
)
def test_pandas_reads_what_is_written(tmp_path, suffix, read):
    table = pd.DataFrame({"term": ["GO:1", "GO:2"], "score": [0.25, None], "n": [1, 2]})
    write_table(table, tmp_path / f"t{suffix}")
    pd.testing.assert_frame_equal(read(tmp_path / f"t{suffix}"), table)


def test_a_cell_too_long_for_a_sheet_is_refused(tmp_path):
    with pytest.raises(kg.errors.InputError, match="32,767 characters"):
        write_table(Rows(["genes"], [(["ABCDEFG"] * 5000,)]), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("items", [["±"], ["µm", "São", "Müller"], ["“x”", "€"]])
def test_short_text_is_read_in_its_own_encoding(tmp_path, encoding, items):
    (tmp_path / "words.txt").write_text("\n".join(items), encoding=encoding)
    assert read_list(tmp_path / "words.txt") == items


def test_infinity_is_neither_lost_nor_unsound_json(tmp_path):
    rows = Rows(["odds"], [(float("inf"),), (float("nan"),), (2.5,)])
    write_table(rows, tmp_path / "t.xlsx")
    write_table(rows, tmp_path / "t.json")
    assert read_table(tmp_path / "t.xlsx", {"odds": ()}).column("odds") == ["inf", "2.5"]
    assert [r["odds"] for r in json.loads((tmp_path / "t.json").read_text())] == ["inf", None, 2.5]


def test_a_sheets_columns_fit_their_text(tmp_path):
    write_table(Rows(["term", "note"], [("GO:0006644", "x" * 500)]), tmp_path / "t.xlsx")
    widths = openpyxl.load_workbook(tmp_path / "t.xlsx").active.column_dimensions
    assert (widths["A"].width, widths["B"].width) == (12, 60)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".tsv", ".csv.gz"])
def test_a_full_disk_gives_one_message(tmp_path, suffix):
    (file := tmp_path / f"t{suffix}").symlink_to("/dev/full")
    with pytest.raises(kg.InputError, match="No space left"):
        write_table(Rows(["n"], [(f"{n**9}",) for n in range(3000)]), file)
    gc.collect()


def test_of_several_sheets_the_first_that_shows_is_read_and_named(tmp_path, caplog):
    book = openpyxl.Workbook()
    for title, gene in (("old", "A"), ("up", "B"), ("down", "C")):
        book.create_sheet(title).append([gene])
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "genes.xlsx")
    assert read_list(tmp_path / "genes.xlsx") == ["B"]
    assert "only the first, up, was read" in caplog.text


def test_a_column_of_ids_is_preferred_to_one_of_names(tmp_path):
    (tmp_path / "topgo.csv").write_text("Term,GO.ID\ncell death,GO:0008219\n")
    assert read_terms(tmp_path / "topgo.csv") == ["GO:0008219"]


def test_a_damaged_workbook_is_named(tmp_path):
    write_table(Rows(["gene"], [("A",)]), file := tmp_path / "genes.xlsx")
    data = file.read_bytes()
    start = data.index(b"xl/worksheets/sheet1.xml") + 24
    file.write_bytes(data[:start] + b"\xff" * 8 + data[start + 8 :])
    with pytest.raises(kg.InputError, match="cannot be read as an xlsx"):
        read_list(file)


@pytest.mark.parametrize("kind", [Rows.frame, Rows.of])
def test_quotes_in_a_tsv_come_back(tmp_path, kind):
    notes = ['"open', '"a" and "b"', '5" tall', "plain"]
    write_table(kind(Rows(["n", "note"], list(enumerate(notes)))), file := tmp_path / "t.tsv")
    assert read_table(file, {"note": ()}).column("note") == notes
    assert list(pd.read_table(file).note) == notes


def test_a_list_pasted_from_a_page(tmp_path):
    (tmp_path / "words.txt").write_text("```text\nfatty\xa0acid\nlipid\n```\n")
    assert read_list(tmp_path / "words.txt") == ["fatty acid", "lipid"]


def test_interproscan_results_saved_as_csv_are_no_gene_table(tmp_path):
    row = f'"P1";"{"0a" * 16}";"120";"Pfam";"PF00001";"GO:0004930"\n'
    (tmp_path / "scan.csv").write_text(row)
    assert detect(tmp_path / "scan.csv").name == "interproscan"


def test_a_failed_formula_does_not_make_its_row_a_comment(tmp_path):
    (file := tmp_path / "t.csv").write_text("symbol,gene,term\n#N/A,P1,GO:1\n#AAA,P2,GO:2\n")
    rows = read_table(file, {"symbol": (), "gene": (), "term": ()})
    assert list(rows) == [("", "P1", "GO:1", 2)]


def test_an_empty_list_gets_one_message(tmp_path, caplog):
    (file := tmp_path / "t.txt").touch()
    with pytest.raises(kg.InputError, match="lists no term"):
        read_terms(file)
    assert not caplog.text


def test_parquet_keeps_the_types_of_columns(tmp_path):
    names = ["flag", "count", "score", "mixed", "huge", "none"]
    rows = [(True, 1, 1, "é", 10**30, None), (None, None, 0.5, 2, 1, float("nan"))]
    write_table(Rows(names, rows), tmp_path / "t.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "t.parquet").to_pydict() == {
        "flag": [True, None],
        "count": [1, None],
        "score": [1.0, 0.5],
        "mixed": ["é", "2"],
        "huge": [str(10**30), "1"],
        "none": [None, None],
    }
    write_table(Rows(names, []), tmp_path / "t.parquet")
    assert pd.read_parquet(tmp_path / "t.parquet").columns.tolist() == names


def test_a_cut_utf16_file_is_named(tmp_path):
    (tmp_path / "t.txt").write_bytes("gene\nA\n".encode("utf-16")[:-1])
    with pytest.raises(kg.InputError, match="Save it as UTF-8"):
        read_list(tmp_path / "t.txt")
