import pytest

from kg.errors import InputError
from kg.formats.tables.gene_sets import read_sets


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\t\tX\nb X Y\n", "line 2: a GMT line is"), ("a\t\tX\na\t\tY\n", "second set named a")],
)
def test_faults_in_gmt_are_named(tmp_path, text, message):
    (tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_sets([tmp_path / "sets.gmt"])


def test_a_gmt_file_from_a_spreadsheet_is_read_and_an_empty_one_refused(tmp_path):
    (path := tmp_path / "sets.gmt").write_text('"a, b"\t\tG1\tG2\t\t\r\n', encoding="utf-16")
    assert read_sets([path]) == {"a, b": ["G1", "G2"]}
    path.write_text("\n")
    with pytest.raises(InputError, match="no gene set"):
        read_sets([path])
