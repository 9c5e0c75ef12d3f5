import shlex

import pytest

import kg
from kg.errors import InputError, ShapeError

TWO_SAWS = "name: hammer", "name: saw"
SAME_DEFINITIONS = [
    (f"name: {name}\n", f"name: {name}\nintersection_of: TOOL:1\nintersection_of: part_of TOOL:3\n")
    for name in ("blade", "hammer")
]


def faults(report, level):
    return {(row[1], row[2]) for row in report.rows if row[0] == level}


def with_term(text):
    return "[Typedef]", f"[Term]\nid: TOOL:6\n{text}\n\n[Typedef]"


def test_a_refusal_gives_the_command_that_goes_on(run_kg, tools, tmp_path):
    refused = run_kg("release", tools(TWO_SAWS), "-o", "my release", "--formats", "obo")
    _, *again = shlex.split(refused.err.splitlines()[-1])
    assert again[-2:] == ["--ignore", "duplicate_label"]
    assert run_kg(*again).out.splitlines()[-1] == "my release/tool.obo"


def test_no_command_is_offered_for_an_unsatisfiable_class(run_kg, tools):
    source = tools(with_term("name: odd\nis_a: TOOL:1\ndisjoint_from: TOOL:1"))
    assert "unsatisfiable_class" in (refusal := run_kg("release", source).err)
    assert "--ignore" not in refusal


def test_a_term_that_is_the_same_as_its_parent_is_released(graph, tools, tmp_path):
    source = tools(with_term("name: x\nintersection_of: TOOL:4\nintersection_of: part_of TOOL:3"))
    fault = "unasserted_equivalence", "TOOL:6"
    assert fault in faults(kg.validate(graph, source), "ERROR")
    assert fault in faults(kg.build_release(graph, source, tmp_path / "out").report, "WARN")
    with pytest.raises(ShapeError, match="unasserted_equivalence"):
        kg.build_release(graph, tools(*SAME_DEFINITIONS), tmp_path / "other")


def test_white_space_stops_it_only_in_a_live_label(graph, tools, tmp_path):
    source = tools(with_term("name: obsolete\\taxe\nis_obsolete: true"))
    report = kg.build_release(graph, source, tmp_path / "out").report
    assert ("label_formatting", "TOOL:6") in faults(report, "WARN")
    with pytest.raises(ShapeError, match="label_formatting"):
        kg.build_release(graph, tools(with_term("name: an\\taxe")), tmp_path / "other")


@pytest.mark.parametrize(
    "link", ["intersection_of: TOOL:3\nintersection_of: part_of TOOL:5", "equivalent_to: TOOL:3"]
)
def test_a_cycle_through_a_definition_or_an_equivalence_is_a_cycle(link, graph, tools):
    source = tools(("name: tool\n", f"name: tool\n{link}\n"))
    assert ("is_a_cycle", "TOOL:2") in faults(kg.validate(graph, source), "ERROR")


@pytest.mark.parametrize(
    ("settings", "edits", "stopped_by"),
    [
        ("report_fail_on: None", [TWO_SAWS], ""),
        ("id: tool", [TWO_SAWS], ""),
        ("robot_report:\n  fail_on: ERROR", [TWO_SAWS], "duplicate_label"),
        ("robot:\n  report:\n    fail_on: WARN", [], "missing_definition"),
        ("report_fail_on: None", SAME_DEFINITIONS, "unasserted_equivalence"),
        ("allow_equivalents: all", SAME_DEFINITIONS, ""),
    ],
)
def test_the_projects_settings_decide(settings, edits, stopped_by, graph, tools, tmp_path):
    (tmp_path / "tool-odk.yaml").write_text(settings)
    source, options = tools(*edits, name="tool-edit.obo"), {"formats": "obo", "variants": False}
    if stopped_by:
        with pytest.raises(ShapeError, match=stopped_by):
            kg.build_release(graph, source, tmp_path / "out", **options)
    else:
        assert kg.build_release(graph, source, tmp_path / "out", **options).report.conforms
        with pytest.raises(ShapeError):
            kg.build_release(graph, source, tmp_path / "other", fail_on="error")


def test_unreadable_settings_are_named(graph, tools, tmp_path):
    (tmp_path / "tool-odk.yaml").write_text("id: [tool")
    with pytest.raises(InputError, match=r"tool-odk\.yaml is not sound YAML"):
        kg.build_release(graph, tools(name="tool-edit.obo"), tmp_path / "out")
