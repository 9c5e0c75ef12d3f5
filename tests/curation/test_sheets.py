import openpyxl
import pandas as pd
import pytest

import kg


def test_a_workbook_goes_out_and_comes_back(topic, tmp_path):
    topic.sheet(path := tmp_path / "batch.xlsx", 5)
    book = openpyxl.load_workbook(path)
    assert [cell.value for cell in book.active[1]][:6] == [
        "term",
        "label",
        "score",
        "answer",
        "rule",
        "note",
    ]
    for cell, value in {"D2": "Yes", "E2": 2, "F2": "=why", "D3": True, "D4": "?"}.items():
        book.active[cell] = value
    book.active["F2"].data_type = "s"
    book.save(path)
    with pytest.raises(kg.ConflictError, match="3 answers not yet recorded"):
        topic.sheet(path)
    assert topic.label(path).recorded == 3
    assert topic.history()[["answer", "rule", "note"]].values.tolist() == [
        ["yes", "2", "=why"],
        ["yes", "", ""],
        ["unsure", "", ""],
    ]
    assert topic.label(path).recorded == 0
    assert topic.sheet(path, 7) == 7


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("term,answer,note\r\n{0},yes,café\r\n{1},no,\r\n", "utf-8-sig"),
        ("Batch 1;;\r\nTerm;Answer;Note\r\n{0};Y;café\r\n;;\r\n{1}; N ;\r\n", "cp1252"),
        ("note\tlabel\tANSWER\tterm\r\ncafé\twax\t1\t{0}\r\n\tiron\t0\t{1}\r\n", "utf-16"),
    ],
)
def test_text_as_excel_saves_it(topic, toy, tmp_path, text, encoding):
    filled = text.format(toy["wax binding"], toy["iron binding"].lower())
    (path := tmp_path / "batch.csv").write_bytes(filled.encode(encoding))
    topic.label(path)
    assert topic.history()[["label", "answer", "note"]].values.tolist() == [
        ["wax binding", "yes", "café"],
        ["iron binding", "no", ""],
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("{0},yes\n{1},yse", "line 3: 'yse' is not an answer"),
        ("{0},yes\nGO:1234567,no", "line 3: .*GO:1234567"),
        ("{0},yes\n{0},no", "line 3: .* both yes and no"),
        ("{0},yes\n,no", "line 3: an answer has no term"),
        ("{0},\n{1},", "has no answers"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_recorded(topic, toy, tmp_path, rows, message):
    text = "term,answer\n" + rows.format(toy["wax binding"], toy["iron binding"])
    (path := tmp_path / "batch.csv").write_text(text)
    with pytest.raises(kg.KgError, match=message):
        topic.label(path)
    assert topic.history().empty


def test_a_data_frame_comes_back(topic):
    queue = topic.next(3).assign(answer=["yes", None, "unsure"], rule=[1, None, None])
    assert topic.label(queue).recorded == 2
    with pytest.raises(kg.InputError, match="no column answer"):
        topic.label(pd.DataFrame({"term": []}))


def test_a_sheet_with_a_changed_answer_is_not_overwritten(topic, toy, tmp_path):
    topic.label(unsure=toy["wax binding"])
    (path := tmp_path / "unsure.csv").write_text(f"term,answer\n{toy['wax binding']},Y\n")
    with pytest.raises(kg.ConflictError, match="1 answer not yet recorded"):
        topic.sheet(path)
    topic.label(path)
    assert topic.sheet(path, 2) == 2


def test_an_old_sheet_says_whose_answer_it_replaces(topic, toy, tmp_path, caplog):
    kg.Topic(topic.graph, "fats", curator="ann").label(yes=toy["wax binding"])
    (path := tmp_path / "old.csv").write_text(f"term,answer\n{toy['wax binding']},no\n")
    assert "1 answer, with 1 earlier one withdrawn" in repr(topic.label(path))
    assert f"{toy['wax binding']}, yes by ann" in caplog.text


def test_an_inherited_label_cannot_be_cleared(topic, toy, caplog):
    topic.label(yes=toy["lipid binding"])
    assert not topic.label(clear=toy["wax binding"]).changes
    assert f"{toy['wax binding']} from {toy['lipid binding']}" in caplog.text


def test_keywords_rules_and_terms_may_be_files(topic, toy, tmp_path):
    (tmp_path / "words.txt").write_text("Wax\noil\n")
    (tmp_path / "rules.txt").write_text("1. Waxy, or 2) oily.\n")
    (tmp_path / "terms.txt").write_text(f"{toy['wax binding']}\n{toy['wax transport']}\n")
    topic.edit(keywords=str(tmp_path / "words.txt"), rules=tmp_path / "rules.txt")
    assert topic.setup[:2] == (("oil", "wax"), ("Waxy, or 2) oily.",))
    assert (
        topic.label(
            yes=tmp_path / "terms.txt", unsure=topic.search("iron binding", limit=1)
        ).recorded
        == 3
    )
    topic.sheet(tmp_path / "rules.xlsx")
    with pytest.raises(kg.InputError, match="not plain text"):
        topic.edit(rules=tmp_path / "rules.xlsx")
