"""The table of sizes times only what exists, and reads growth rightly. Nothing is timed here."""

import shlex
import sys
from operator import attrgetter

import pytest

import kg
from benchmarks.harness import run
from benchmarks.sizes import Used, growth, timed
from benchmarks.sizes_cases import LINEAR, SQUARE, SUITES, Verb
from benchmarks.sizes_copies import Ontology
from kg.cli.main import VERBS, load_verb
from tests.release.conftest import TOOLS

CASES = [case for suite in SUITES for case in timed(suite)]


def commands():
    """Each verb and sub-verb, with the options that it has."""
    for name in VERBS:
        verb = load_verb(name)
        for sub, command in getattr(verb, "commands", {"": verb}).items():
            options = {word for p in command.params for word in (*p.opts, *p.secondary_opts)}
            yield f"{name} {sub}".strip(), options


def test_cases_type_only_verbs_and_options_that_exist():
    known = dict(commands()) | {"--version": {"--version"}, "--help": {"--help"}}
    typed = [shlex.split(case.text) for case in CASES if isinstance(case, Verb)]
    assert typed
    for words in typed:
        words = words[2:] if words[0] == "--store" else words
        verb = words[0] if words[0] in known else " ".join(words[:2])
        assert {word for word in words if word.startswith("-")} <= known[verb], verb


def test_cases_cover_only_names_that_exist():
    covered = {name for case in CASES for name in case.covers.split()}
    assert covered
    for name in covered:
        attrgetter(name)(kg)


def test_growth_beyond_the_need_stands_out():
    assert growth(Used(1, 100), Used(11, 300), LINEAR) == "11.0, 3.0 (10)"
    assert growth(Used(1, 100), Used(40, 300), LINEAR) == "**40.0, 3.0 (10)**"
    assert growth(Used(1, 100), Used(40, 300), SQUARE) == "40.0, 3.0 (100)"
    assert growth(Used(1.1, 100, call=0.1), Used(5, 100, call=4), LINEAR).startswith("**40.0")


def test_copies_share_only_the_top_and_have_their_own_names(tmp_path):
    (tmp_path / "one.obo").write_text(TOOLS)
    (tmp_path / "ten.obo").write_text("\n".join(Ontology(tmp_path / "one.obo").lines(10)) + "\n")
    graph = kg.KnowledgeGraph()
    graph.load(tmp_path / "ten.obo")
    saws = graph.descendants("TOOL:2", relations="is_a")
    assert len(set(saws.term)) == len(set(saws.label)) == 10


@pytest.mark.skipif(sys.platform != "linux", reason="The benchmarks read Linux's accounts.")
def test_a_peak_is_the_commands_own():
    held = b"x" * (300 << 20)
    assert run(sys.executable, "-c", "pass").megabytes < 100 < len(held) >> 20
    assert run(sys.executable, "-c", "b'x' * (200 << 20)").megabytes > 200
