import os
import subprocess
import sys

import pytest


def test_store_after_the_verb_says_where_it_goes(run_kg):
    outcome = run_kg("list", "--store", "elsewhere")
    assert outcome.code == 2
    assert "kg --store DIR list" in outcome.err


@pytest.mark.parametrize(
    ("output", "cause"), [("missing/list.tsv", "no folder missing"), (".", "it is a folder")]
)
def test_an_output_that_cannot_be_written_is_refused_before_the_work(run_kg, output, cause):
    # With no store, the work itself would fail with another message.
    outcome = run_kg("predict", "-o", output)
    assert outcome.code == 1
    assert cause in outcome.err


def test_a_mistyped_list_is_a_missing_file_and_not_a_gene(run_kg, sample_store):
    assert "Cannot read typo.txt" in run_kg("enrich", "typo.txt").err


def test_a_repeated_list_option_keeps_all_its_values(run_kg, sample_store):
    def genes(*options):
        return run_kg("term", "GO:0006281", "--genes", *options).out

    both = genes("--evidence", "IDA,IMP")
    assert both != genes("--evidence", "IMP")
    assert genes("--evidence=IDA", "--evidence", "IMP") == both
    assert genes("--evidence", "IDA", "--evidence=IMP") == both


def test_tables_are_utf8_in_an_ascii_locale():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "kg", "query", r'SELECT ("Zo\u00eb" AS ?name) {}']
    done = subprocess.run(command, env=os.environ | ascii_only, capture_output=True)
    assert done.stdout.decode() == "name\nZoë\n", done.stderr
