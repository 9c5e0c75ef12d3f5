"""A small ontology, and each portal's stand-in on loopback."""

import pytest

import kg
from tests.release.portals import AgroPortal, BioPortal, running

TOOLS = """format-version: 1.2
date: 01:01:2024 10:00
subsetdef: slim "A few tools"
ontology: tool
property_value: http://purl.org/dc/terms/title "Tool Ontology" xsd:string
property_value: http://purl.org/dc/terms/description "Hand tools." xsd:string
property_value: http://purl.org/dc/terms/license https://creativecommons.org/licenses/by/4.0/

[Term]
id: TOOL:1
name: tool

[Term]
id: TOOL:2
name: cutting tool
def: "A tool that cuts." [PMID:1]
is_a: TOOL:1

[Term]
id: TOOL:3
name: saw
synonym: "handsaw" EXACT []
subset: slim
is_a: TOOL:2

[Term]
id: TOOL:4
name: blade
is_a: TOOL:1
relationship: part_of TOOL:3

[Term]
id: TOOL:5
name: hammer
is_a: TOOL:1

[Typedef]
id: part_of
name: part of
xref: BFO:0000050
"""


@pytest.fixture
def graph():
    return kg.KnowledgeGraph()


@pytest.fixture
def tools(tmp_path):
    """Writes the ontology, with each `old` text replaced by its `new` one."""

    def write(*replacements, name="tool.obo"):
        text = TOOLS
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture(params=[BioPortal, AgroPortal])
def portal(request, monkeypatch):
    with running(request.param, monkeypatch) as server:
        yield server
