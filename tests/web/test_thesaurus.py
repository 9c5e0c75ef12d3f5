from pathlib import Path

import kg

CROPS = Path(__file__).parents[1] / "graph" / "ontologies" / "crops-skos.ttl"


def test_a_concept_has_a_page(serving, tmp_path):
    kg.KnowledgeGraph(tmp_path / "store").load(CROPS)
    with serving(tmp_path / "store") as server:
        page = server.http.get("/term/a:c2").raise_for_status().text
    assert "<h1>maize" in page
    assert all(words in page for words in ("corn", "cereal", "A tall cereal."))
