"""Past the closure's limits a job is refused, and all that needs no closure still works."""

import pytest
from starlette.testclient import TestClient

import kg
from kg.graph.ontology.closure import MAX_LEVELS, ClosureLimitError, closure

DEPTH = 5_001


def chain(length):
    return [(term, term - 1) for term in range(1, length)]


def test_a_chain_at_the_limit_is_closed():
    assert closure(chain(MAX_LEVELS), MAX_LEVELS + 1).nnz == sum(range(MAX_LEVELS + 1)) + 1


@pytest.mark.parametrize("edges", [chain(MAX_LEVELS + 1), [*chain(50_000), (0, 49_999)]])
def test_a_longer_chain_or_cycle_is_refused(edges):
    with pytest.raises(ClosureLimitError, match="1,000 levels"):
        closure(edges, 50_000)


def test_a_short_cycle_is_harmless():
    assert closure([(0, 1), (1, 2), (2, 0), (3, 0)], 2_000)[[3]].nnz == 4


def test_many_terms_below_many_others_are_refused(monkeypatch):
    monkeypatch.setattr("kg.graph.ontology.closure.FREE_PAIRS", 0)
    edges = [(0, top) for top in range(1, 500)] + [(leaf, 0) for leaf in range(500, 1_000)]
    with pytest.raises(ClosureLimitError, match="200 ancestors"):
        closure(edges, 1_000)


def test_a_deep_ontology_serves_all_but_the_jobs(tmp_path, run_kg):
    terms = [f"GO:{100_000 + place:07}" for place in range(DEPTH)]
    stanzas = (
        f"[Term]\nid: {term}\nname: step {place}\nnamespace: biological_process\n"
        + f"is_a: {terms[place - 1]}\n" * (place > 0)
        for place, term in enumerate(terms)
    )
    (tmp_path / "deep.obo").write_text("format-version: 1.2\n\n" + "\n".join(stanzas))
    (tmp_path / "genes.tsv").write_text(f"gene\tterm\nA\t{terms[-1]}\nB\t{terms[9]}\n")
    (tmp_path / "study.txt").write_text("A\n")
    assert run_kg("load", "deep.obo").code == run_kg("load", "genes.tsv").code == 0
    assert len(run_kg("term", terms[-1], "--ancestors").rows) == DEPTH - 1
    assert len(run_kg("term", terms[0], "--descendants").rows) == DEPTH - 1
    assert len(run_kg("term", terms[0], "--genes").rows) == 2
    assert run_kg("export", "deep", "-o", "out.obo").code == 0
    assert (tmp_path / "out.obo").read_text().count("is_a: ") == DEPTH - 1
    assert "is_a_cycle" not in run_kg("validate", "deep").out
    refused = run_kg("enrich", "study.txt")
    assert refused.code and "1,000 levels deep" in refused.err


def test_a_term_too_deep_to_draw_has_its_page(tmp_path):
    stanzas = (f"[Term]\nid: T:{n}\nname: step {n}\nis_a: T:{n - 1}\n" for n in range(1, 1_100))
    (tmp_path / "deep.obo").write_text("\n".join(stanzas))
    (graph := kg.KnowledgeGraph(tmp_path / "store")).load(tmp_path / "deep.obo")
    with TestClient(kg.create_app(graph), base_url="http://localhost") as client:
        assert "step 1050" in client.get("/term/T:1050").raise_for_status().text
