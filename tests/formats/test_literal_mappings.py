import pytest

import kg

MAP = "#curie_map:\n#  A: https://example.org/a/\n"
ROWS = "subject_label\tpredicate_id\tobject_id{}\nalice\tskos:closeMatch\tA:1{}\n"
TYPED = ROWS.format("\tsubject_type", "\trdfs literal")


@pytest.mark.parametrize(
    "text",
    [
        MAP + TYPED,
        TYPED,
        MAP + "#subject_type: rdfs literal\n" + ROWS.format("", ""),
        MAP + "subject_id\tpredicate_id\tobject_label\tobject_type\n"
        "A:1\tskos:closeMatch\talice\trdfs literal\n",
    ],
)
def test_a_set_of_literals_only_is_refused_as_what_it_is(tmp_path, text):
    (file := tmp_path / "a.sssom.tsv").write_text(text)
    with pytest.raises(kg.InputError, match="is SSSOM, but maps only literals"):
        kg.KnowledgeGraph().load(file)
