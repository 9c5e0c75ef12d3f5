"""`kg curate` in a pipe, and on a real pseudo-terminal."""

import os
import pty
import select
import subprocess
import sys
import termios
import time

import pytest

import kg

PROMPT = "q quit"


@pytest.fixture
def curate(toy_store, run_kg):
    def run(*arguments, code=0):
        result = run_kg("curate", *arguments)
        assert result.code == code, result.err
        return result.err if code else [line.split("\t") for line in result.out.splitlines()]

    return run


def test_a_round_of_curation(curate, toy, tmp_path, key):
    (words := tmp_path / "words.txt").write_text("\ufeffLipid\r\n\r\nwax\r\n")
    curate("new", "waxes", "--keywords", words, "--rule", "Waxy.")
    assert curate("edit", "waxes", "-k", "oleate", "--remove", "lipid")[2:] == [
        ["keyword", "oleate"],
        ["keyword", "wax"],
        ["rule 1", "Waxy."],
    ]
    header, *rows = curate("next", "waxes", "-n", 5)
    assert header[:3] == ["term", "label", "score"] and len(rows) == 5
    (answers := tmp_path / "a.tsv").write_text(f"term\tanswer\n{toy['lipid binding']}\tyes\n")
    assert len(curate("label", "waxes", "--file", answers, "--dry-run")) == 8
    curate(
        "label", "waxes", "--file", answers, "--no", f"{toy['iron binding']},{toy['zinc binding']}"
    )
    assert "--overrule" in curate("label", "waxes", "--no", toy["wax binding"], code=1)
    assert dict(curate("status", "waxes"))["yes"] == "7"
    assert curate("status", "waxes", "--curve")[-1][:2] == ["3", "7"]
    assert len(curate("export", "waxes", "--genes")) == 7
    assert curate("search", "waxes", "wax", "binding")[1][3] == "yes"
    assert len(curate("compare", "waxes", key)) == len(toy.terms) + 1
    assert len(curate("simulate", "waxes", "--truth", key, "--start", "2/4", "--runs", 2)) == 3
    curate("sample", "waxes", "-n", 9)
    assert dict(curate("status", "waxes"))["sample_unread"] == "9"
    curate("undo", "waxes")
    assert len(curate("export", "waxes")) == 1


def test_mistakes_get_one_message(curate):
    assert "no dataset named fast" in curate("next", "fast", code=1)
    assert "not topic" in curate("next", "go", code=1)
    assert "estimator" in curate("next", "fats", "--estimator", "sklearn:Nothing", code=1)
    assert "--file" in curate("label", "fats", code=2)
    assert "There is lipid" in curate("new", "x", "--template", "sugar", code=1)


@pytest.fixture
def press(toy_store):
    """Types into `kg curate label`, and returns what it shows up to some text."""
    ours, theirs = pty.openpty()
    command = "from kg.cli.main import main; main()"
    process = subprocess.Popen(
        [sys.executable, "-c", command, "--store", toy_store, "curate", "label", "fats"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "200", "KG_CURATOR": "typist"},
    )

    def type_keys(keys, until=PROMPT):
        # Keys pressed before the terminal is raw are dropped, so that none answers an unseen term.
        while keys and "\n" not in keys and termios.tcgetattr(theirs)[3] & termios.ICANON:
            assert process.poll() is None
            time.sleep(0.01)
        os.write(ours, keys.encode())
        shown = b""
        while until.encode() not in shown:
            assert select.select([ours], [], [], 120)[0], shown
            shown += os.read(ours, 65536)
        return shown.decode()

    type_keys.process = process
    yield type_keys
    process.kill()
    process.wait()
    os.close(ours)
    os.close(theirs)


def test_single_keys_on_a_terminal(press, toy_store):
    screen = press("")
    assert "A yes also settles 6" in screen and "7mlipid" in screen
    assert "ceramide" in press("d")
    assert "2. Implied." in press("r", "Rule number:")
    press("1\n")
    press("c", "Note:")
    press("obvious\n")
    assert "7 terms became yes" in press("y")
    press("u")
    assert "your last answer, undone" in press("z")
    press("Y")
    press("s")
    topic = kg.Topic(kg.KnowledgeGraph(toy_store), "fats")
    assert topic.history()[["answer", "curator", "rule", "note"]].values.tolist() == [
        ["yes", "typist", "1", "obvious"],
        ["unsure", "typist", "", ""],
        ["yes", "typist", "", ""],
    ]
    below = topic.history().label[0].replace("lipid", "wax")
    press("/", "Search:")
    assert f"{below}  (yes)" in press(f"{below}\n", "go back")
    assert "inherited from" in press("1")
    assert "Either make the upper term no" in press("n", "keep it")
    press("k")
    press("n", "keep it")
    assert "5 branches are re-queued" in press("o")
    press("q", "from 2 answers")
    assert press.process.wait() == 0


def test_control_c_ends_the_session_cleanly(press):
    press("")
    assert "Traceback" not in press("\x03", "from 0 answers")
    assert press.process.wait() == 0
