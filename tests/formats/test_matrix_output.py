import numpy as np
import pandas as pd
import pytest

from kg.errors import InputError
from kg.formats.tables.matrix_writer import Matrix, write_matrix

SCORES = np.array([[0, 1, 0.9999996], [0.1234567, 12.5, 9.9999999], [1e-7, 0.5, 0.001]], "f4")
MATRIX = Matrix("gene", ["a", "b,c", "é"], ["x", "y", "z"], lambda: [SCORES[:2], SCORES[2:]])
READERS = {
    "m.tsv": lambda path: pd.read_csv(path, sep="\t"),
    "m.tsv.gz": lambda path: pd.read_csv(path, sep="\t"),
    "m.csv": pd.read_csv,
    "m.parquet": pd.read_parquet,
    "m.xlsx": pd.read_excel,
    "m.json": pd.read_json,
}


@pytest.mark.parametrize("name", READERS)
def test_every_format_reads_back(tmp_path, name):
    write_matrix(MATRIX, tmp_path / name)
    table = READERS[name](tmp_path / name).set_index("gene")
    assert (table.index.tolist(), table.columns.tolist()) == (MATRIX.rows, MATRIX.columns)
    np.testing.assert_allclose(table, SCORES, atol=5.1e-7, rtol=0)


def test_text_has_the_digits_that_printf_gives(tmp_path):
    scores = (np.random.default_rng(0).random((1, 5000)) ** 4 * 13).astype("f4")
    write_matrix(Matrix("", ["r"], ["c"] * 5000, lambda: [scores]), tmp_path / "m.tsv")
    cells = (tmp_path / "m.tsv").read_text().splitlines()[1].split("\t")
    assert cells[1:] == [f"{value:.6f}" for value in scores[0].tolist()]


def test_npy_has_its_ids_beside_it(tmp_path):
    write_matrix(MATRIX, tmp_path / "m.npy")
    assert (np.load(tmp_path / "m.npy") == SCORES).all()
    ids = pd.read_csv(tmp_path / "m.ids.tsv", sep="\t")
    assert ids.groupby("axis").gene.agg(list).to_dict() == {
        "row": MATRIX.rows,
        "column": MATRIX.columns,
    }


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    write_matrix(Matrix("set", ["=A1"], ["@b"], lambda: [SCORES[:1, :1]]), tmp_path / "m.csv")
    assert (tmp_path / "m.csv").read_text() == "set,'@b\n'=A1,0.000000\n"


def test_a_failure_or_a_refusal_leaves_no_file(tmp_path):
    def failing():
        yield SCORES[:1]
        raise MemoryError

    for name in ("m.npy", "m.parquet"):
        with pytest.raises(MemoryError):
            write_matrix(Matrix("gene", "abc", "xyz", failing), tmp_path / name)
    with pytest.raises(InputError, match=r"too large for \.xlsx"):
        write_matrix(Matrix("gene", "a" * 3000, "b" * 3000, failing), tmp_path / "m.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_top_left_spans_blocks():
    assert (MATRIX.top_left(3, 2).array() == SCORES[:, :2]).all()
    assert (MATRIX.top_left(1, 9).array() == SCORES[:1]).all()
