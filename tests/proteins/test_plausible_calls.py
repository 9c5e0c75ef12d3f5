"""Calls and reasons that a curator would accept."""

import logging

import numpy as np
import pandas as pd
import pytest

import kg
from kg.formats.sequences.protein import Protein
from kg.graph.ontology.taxonomy import Taxonomy
from kg.learning.metrics.scored_terms import score_matrix
from kg.learning.short_list import hedged
from kg.proteins.default import method as default_method
from kg.proteins.default.explanations import movers
from kg.proteins.default.signals import SOURCES, Candidates
from kg.proteins.go_engine import text
from kg.proteins.taxa import placed
from kg.proteins.vocabulary import name_words


def annotate(graph, fasta, **options):
    return kg.annotate(graph, fasta, search="pyhmmer", **options)


@pytest.mark.parametrize("method", ["default", "go-engine"])
def test_no_fit_tests_a_protein_with_the_links_of_its_own_annotations(
    world, write, monkeypatch, method
):
    names = [f"P{family + 1}00{member:02}" for family in range(8) for member in range(20)]
    rows = [
        world.gaf_row(name, world.function(0), evidence="IEA", with_from="InterPro:IPR000001")
        for name in names
    ]
    gaf = write("linked.gaf", (world.folder / "known.gaf").read_text() + "".join(rows))
    graph, tested = kg.KnowledgeGraph(), []
    graph.load(world.folder / "go.obo", world.folder / "ref.fasta", gaf)
    masked, locate = default_method._with_fields_masked, text._locate
    monkeypatch.setattr(default_method, "_with_fields_masked", lambda p: masked(seen(p)))
    monkeypatch.setattr(text, "_locate", lambda model, p, terms: locate(model, seen(p), terms))

    def seen(proteins):
        tested.extend(proteins)
        return proteins

    annotate(graph, {"x": world.stranger}, method=method)
    assert len(tested) > 20 and not any(protein.xrefs for protein in tested)


@pytest.mark.parametrize("method", ["default", "go-engine"])
def test_composition_alone_is_in_no_short_list_or_gaf(world, tmp_path, method):
    secreted = {"x": "MRVIIAVFILAIFSVIA" + world.stranger[30:]}
    everything = annotate(world.graph, secreted, method=method, all_terms=True)
    assert {"sequence features", "localisation"} & set(everything.table.evidence)
    everything.write(tmp_path / "x.gaf")
    assert "GO:" not in (tmp_path / "x.gaf").read_text()
    assert annotate(world.graph, secreted, method=method, min_score=0.01).table.empty


def test_a_nuclear_homolog_puts_no_bacterial_protein_in_an_organelle(world, write, caplog):
    go = (world.folder / "go.obo").read_text()
    place = "namespace: cellular_component\nis_a: GO:0005575\n"
    go = go.replace(f"nucleus\n{place}", f"nucleus\n{place}is_a: GO:0043226\n")
    graph = kg.KnowledgeGraph()
    graph.load(
        write("go.obo", f"{go}\n[Term]\nid: GO:0043226\nname: organelle\n{place}"),
        world.folder / "ref.fasta",
        world.folder / "known.gaf",
    )

    def labels(name, **options):
        calls = annotate(graph, {name: world.relatives[0]}, all_terms=True, **options)
        return set(calls.table.label)

    caplog.set_level(logging.INFO)
    assert {"nucleus", "organelle"} <= labels("x")
    assert "Metazoa (NCBITaxon:33208), by the closest homologs" in caplog.text
    for found in (
        labels("x", taxon=243273),
        labels("x", taxon="Bacteria"),
        labels("x [Mycoplasma genitalium G37]"),
    ):
        assert "kinase activity" in found and not {"nucleus", "organelle"} & found


@pytest.mark.parametrize(
    ("identity", "in_organelle", "longer_by", "expected"),
    [
        (40, True, 50, "NCBITaxon:2"),
        (40, True, 0, ""),
        (40, False, 50, ""),
        (60, False, 0, "NCBITaxon:2759"),
        (95, True, 50, "NCBITaxon:33208"),
    ],
)
def test_homologs_tell_a_broad_clade_or_nothing(world, identity, in_organelle, longer_by, expected):
    proteins = [Protein(str(number), "M" * 100) for number in range(20)]
    subjects = [Protein("s", "M" * (100 + longer_by), taxon="NCBITaxon:9606")]
    hits = pd.DataFrame({"query": range(20), "subject": 0, "identity": identity, "length": 100})
    taxonomy, organellar = Taxonomy(world.graph.view()), np.array([in_organelle])
    assert placed(taxonomy, proteins, subjects, hits, "", lambda: organellar) == [expected] * 20


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("Protein decapentaplegic", "Mothers against decapentaplegic homolog 3", set()),
        ("ribosomal protein L2", "Glutathione S-transferase L2", set()),
        ("Insulin", "Insulin receptor", set()),
        ("Helicase", "Large subunit of helicase", {"helicase"}),
        ("ribosomal protein L2", "50S protein L2", {"protein", "protein l2"}),
    ],
)
def test_a_word_for_something_else_is_not_shared(first, second, shared):
    one, other = (set(name_words(Protein("x", "M", name))) for name in (first, second))
    assert one & other == shared


def test_a_name_does_not_overrule_homologs(world):
    table = annotate(world.graph, {"x Putative lyase cofactor": world.relatives[0]}).table
    assert "kinase activity" in set(table.label) and "lyase activity" not in set(table.label)


def test_a_source_is_named_only_if_it_moved_the_score():
    shares = {name: np.ones(1) for names in SOURCES.values() for name in names}
    candidates = Candidates(shares | {"sequence": np.zeros(1), "prior trusted": np.ones(1)}, {})

    def moved(score):
        return movers(candidates, score(candidates), score).item()

    by_homolog = moved(lambda c: c.shares["closest any"] / 2)
    by_name = moved(lambda c: c.shares["name any"] / 2)
    assert by_homolog and by_name and not by_homolog & by_name
    assert moved(lambda c: c.shares["closest any"] / 2 + c.shares["name any"] / 100) == by_homolog
    either = moved(lambda c: np.maximum(c.shares["closest any"], c.shares["name any"]))
    assert either == by_homolog | by_name


def test_a_sure_term_stands_beside_a_bold_one_but_not_beside_an_equal(world):
    hierarchy = world.graph.view().ontology().hierarchy()
    broad, narrow = hierarchy.index["GO:0003824"], hierarchy.index[world.function(0)]
    shape = 2, len(hierarchy)
    scores = score_matrix([0, 0, 1, 1], [broad, narrow] * 2, [0.9, 0.3, 0.9, 0.9], shape)
    listed = hedged(scores, hierarchy, np.ones(len(hierarchy)), 5)
    assert [set(listed[[row]].indices) for row in (0, 1)] == [{broad, narrow}, {narrow}]
