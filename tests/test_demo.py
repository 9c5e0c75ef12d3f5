import shlex

import pytest

import kg


def test_the_demo_does_each_job_and_its_commands_work(run_kg, tmp_path, monkeypatch):
    steps = list(kg.demo(tmp_path / "demo"))
    assert all(len(step.table) for step in steps)
    assert (tmp_path / "demo/calls.owl").stat().st_size
    for command in (command for step in steps for command in step.commands):
        assert run_kg(*shlex.split(command)[1:], "--help").code == 0
    monkeypatch.delenv("KG_STORE")
    monkeypatch.chdir(tmp_path / "demo")
    assert run_kg("validate", "calls").code == 0


def test_the_demo_leaves_other_folders_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(kg.ConflictError, match="holds other files"):
        next(kg.demo(tmp_path))
