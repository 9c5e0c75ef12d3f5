import pandas as pd

import kg
from tests import tiny

TERMS = {
    "GO:0003674": "",
    "GO:0005488": "is_a: GO:0003674",
    "GO:0005515": "is_a: GO:0005488",
    "GO:0000011": "is_a: GO:0005515",
    "GO:0000012": "is_a: GO:0003674\nsubset: gocheck_do_not_annotate",
    "GO:0000013": "is_a: GO:0003674\nsubset: gocheck_obsoletion_candidate",
    "GO:0005575": "",
    "GO:0032991": "is_a: GO:0005575",
    "GO:0000021": "is_a: GO:0032991",
    "GO:0000022": "is_a: GO:0005575\nrelationship: part_of GO:0000021",
}


def test_a_predicted_gaf_keeps_gos_rules(tmp_path):
    namespaces = ["molecular_function"] * 6 + ["cellular_component"] * 4
    stanzas = (
        f"[Term]\nid: {term}\nname: {term[3:]}\nnamespace: {namespace}\n{lines}\n"
        for (term, lines), namespace in zip(TERMS.items(), namespaces, strict=True)
    )
    (tmp_path / "go.obo").write_text("ontology: go\n\n" + "\n".join(stanzas))
    rows = [tiny.row(f"P0000{n}", f"G{n}", "GO:0000011", aspect="F") for n in (1, 2)]
    rows[1] = rows[1].replace("UniProtKB", "ComplexPortal")
    (tmp_path / "a.gaf").write_text("".join(["!gaf-version: 2.2\n", *rows]))
    (graph := kg.KnowledgeGraph()).load(tmp_path / "go.obo", tmp_path / "a.gaf")
    calls = kg.predict(graph, method="itss", k=1, threshold=0.5)
    aspects = ["MF"] * 6 + ["CC"] * 4
    calls.table = pd.DataFrame(
        {"gene": product.id, "term": term, "aspect": aspect}
        for product in calls.products
        for term, aspect in zip(TERMS, aspects, strict=True)
    )
    calls.write(tmp_path / "out.gaf")
    lines = (tmp_path / "out.gaf").read_text().splitlines()
    cells = [line.split("\t") for line in lines if line[0] != "!"]
    assert {(row[0], row[3], row[4]) for row in cells} == {
        ("UniProtKB", "enables", "GO:0000011"),
        ("UniProtKB", "part_of", "GO:0032991"),
        ("UniProtKB", "part_of", "GO:0000021"),
        ("UniProtKB", "located_in", "GO:0000022"),
        ("ComplexPortal", "enables", "GO:0000011"),
        ("ComplexPortal", "located_in", "GO:0000022"),
    }
