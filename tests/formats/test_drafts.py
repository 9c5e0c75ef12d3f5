"""What killed writers leave is cleared away, and nothing else is."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import kg
from kg.formats.drafts import clear_dead_drafts, draft_folder, put_in_place
from kg.formats.files import write_text

WRITER = """
from kg.formats.files import write_text
with write_text(sys.argv[1]) as stream:
    stream.write("theirs")
    pause()
"""
SWAPPER = """
from pathlib import Path
from kg.formats.drafts import draft_folder, put_in_place
target = Path(sys.argv[1])
with draft_folder(target.parent) as draft:
    (draft / "new").mkdir()
    Path.replace = lambda *paths: pause()
    put_in_place(draft / "new", target)
"""


@contextmanager
def paused(program, path):
    start = "import sys\ndef pause(): print(flush=True); input()\n"
    command = [sys.executable, "-c", start + program, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process
        process.kill()


def write(path, words="ours"):
    with write_text(path) as stream:
        stream.write(words)


def names(folder):
    return {file.name for file in folder.iterdir()}


def test_the_next_write_clears_a_killed_writers_draft_and_no_users_file(tmp_path):
    own = {".a.txt.0123abcd", ".ontoloom-draft-notes", ".ontoloom-draft-" + "0" * 16}
    for name in own:
        (tmp_path / name).touch()
    (tmp_path / (link := ".ontoloom-draft-" + "1" * 16)).symlink_to(tmp_path)
    with paused(WRITER, tmp_path / "a.txt"):
        pass
    assert len(names(tmp_path)) == len(own) + 2
    write(tmp_path / "b.txt")
    assert names(tmp_path) == {*own, link, "b.txt"}


def test_a_live_writers_draft_stays(tmp_path):
    with paused(WRITER, tmp_path / "a.txt") as process:
        write(tmp_path / "a.txt")
        process.communicate(b"\n")
    assert (names(tmp_path), (tmp_path / "a.txt").read_text()) == ({"a.txt"}, "theirs")


def test_many_writers_share_a_folder(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, [tmp_path / str(number) for number in range(200)]))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["ours"] * 200


def test_a_folder_comes_back_if_its_replacement_was_killed_halfway(tmp_path):
    (folder := tmp_path / "release").mkdir()
    write(folder / "kept.txt")
    with paused(SWAPPER, folder):
        assert not folder.exists()
    clear_dead_drafts(tmp_path)
    assert (names(tmp_path), names(folder)) == ({"release"}, {"kept.txt"})


def test_work_is_synced_before_it_replaces_anything(tmp_path, monkeypatch):
    events, rename = [], Path.replace
    monkeypatch.setattr(os, "fsync", lambda descriptor: events.append(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(Path, "replace", lambda *paths: events.append("move") or rename(*paths))
    write(file := tmp_path / "a.txt")
    assert events == [file.stat().st_ino, "move", tmp_path.stat().st_ino]
    events.clear()
    with draft_folder(tmp_path) as draft:
        (draft / "new").mkdir()
        (draft / "new" / "a").touch()
        put_in_place(draft / "new", folder := tmp_path / "folder")
    inside, itself, home = (path.stat().st_ino for path in (folder / "a", folder, tmp_path))
    assert events == [inside, itself, "move", home]


def test_a_private_file_stays_private_and_a_long_name_is_written(tmp_path):
    (file := tmp_path / ("a" * 255)).touch(0o600)
    write(file)
    assert (file.stat().st_mode & 0o777, file.read_text()) == (0o600, "ours")


@pytest.mark.parametrize("name", ["b.nq", "b.nq.gz", "B.NQ.GZ"])
def test_a_backup_is_overwritten_only_on_request(tiny_graph, tmp_path, name):
    (backup := tmp_path / name).touch()
    kg.copy_datasets(tiny_graph, backup)
    whole = backup.read_bytes()
    (link := tmp_path / "link.nq").symlink_to(backup)
    for source, target in (tiny_graph, backup), (tiny_graph, link), (backup, backup):
        with pytest.raises(kg.ConflictError, match="--replace"):
            kg.copy_datasets(source, target, ["go"])
    assert backup.read_bytes() == whole
    kg.copy_datasets(tiny_graph, backup, ["go"], replace=True)
    assert kg.copy_datasets(backup, kg.KnowledgeGraph()) == ["go"]
