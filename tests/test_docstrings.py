"""Each public function and method documents its parameters and result, and its example runs.

An example starts in a folder with the sample files, and `graph` holds them as `go` and `human`.
"""

import doctest
import inspect
import re
import shutil

import pandas as pd
import pytest

import kg


def members(owner):
    for name in dir(owner):
        member = getattr(owner, name)
        is_ours = (getattr(member, "__module__", None) or "").startswith("kg.")
        if name[0] != "_" and inspect.isroutine(member) and is_ours:
            yield f"{owner.__name__}.{name}", member


def public():
    for name in kg.__all__:
        yield name, (value := getattr(kg, name))
        if inspect.isclass(value):
            yield from members(value)


PUBLIC = dict(public())
CALLABLE = {name: value for name, value in PUBLIC.items() if not inspect.isclass(value)}
WITH_EXAMPLES = [name for name, value in PUBLIC.items() if ">>>" in (inspect.getdoc(value) or "")]


@pytest.mark.parametrize("name", CALLABLE)
def test_parameters_and_result_are_documented(name):
    text, signature = inspect.getdoc(CALLABLE[name]) or "", inspect.signature(CALLABLE[name])
    section = re.search(r"^Args:\n((?: .*\n?)*)", text, re.M)
    described = re.findall(r"^    \**(\w+):", section[1] if section else "", re.M)
    assert sorted(described) == sorted(signature.parameters.keys() - {"self"})
    assert signature.return_annotation in (None, "None") or re.search(
        r"^(Returns|Yields):", text, re.M
    )
    assert ">>>" in text


@pytest.fixture(scope="module")
def shared_cache(tmp_path_factory):
    """Entries are named after their inputs, so one example can use what another computed."""
    return tmp_path_factory.mktemp("cache")


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_example_runs(name, sample_store, shared_cache, tmp_path, monkeypatch):
    shutil.rmtree(sample_store / "cache", ignore_errors=True)
    (sample_store / "cache").symlink_to(shared_cache)
    monkeypatch.chdir(tmp_path)
    kg.copy_sample()
    names = {"kg": kg, "graph": kg.KnowledgeGraph(sample_store)}
    example = doctest.DocTestParser().get_doctest(
        inspect.getdoc(PUBLIC[name]), names, name, None, 0
    )
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    with pd.option_context("display.width", 100, "display.max_columns", None):
        assert runner.run(example).failed == 0
