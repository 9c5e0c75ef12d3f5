import shlex

import pytest

import kg


def test_the_demo_does_each_job_and_its_commands_do_the_same(run_kg, tmp_path, monkeypatch):
    steps = list(kg.demo(tmp_path / "demo"))
    assert len(steps) == 9
    monkeypatch.delenv("KG_STORE")
    kg.copy_sample()
    for step in steps:
        outcomes = [run_kg(*shlex.split(command)[1:]) for command in step.commands]
        assert {outcome.code for outcome in outcomes} == {0}, outcomes
        printed = "".join(outcome.out for outcome in outcomes) or run_kg("list").out
        first_row = [cell for cell in step.table.iloc[0] if isinstance(cell, str)]
        assert first_row and all(cell in printed for cell in first_row), step.title
    for folder in tmp_path, tmp_path / "demo":
        assert (folder / "calls.owl").stat().st_size
        assert run_kg("--store", folder / "kg-store", "validate", "calls").code == 0


def test_the_demo_leaves_other_folders_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(kg.ConflictError, match="holds other files"):
        next(kg.demo(tmp_path))
