PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test docs figures

demo: .venv/installed
	$(BIN)/kg demo

test: .venv/installed-test
	$(BIN)/pytest -n auto --dist loadfile

# A warning, such as one for a broken link, fails the build.
docs: .venv/installed-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --doctree-dir build/doctrees docs build/site

# Redraws the tutorials' figures and the notebook.
figures: .venv/installed-test
	KG_REDRAW=1 $(BIN)/pytest tests/test_docs.py -k "examples_run and tutorial or notebook"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
