"""Genes whose terms only another dataset can tell: each has two random terms of 36."""

import logging
import random

import numpy as np
import pytest

import kg
from kg.learning.study import Study
from kg.prediction.records import Records
from kg.prediction.training import Training
from tests.prediction import world

TERMS = [world.term(pathway, 0, leaf) for pathway in range(12) for leaf in (1, 2, 3)]
ASKED, SECRET = "UniProtKB:Q00000", world.term(5, 1, 1)


def human(number, term, **cells):
    return world.row(f"UniProtKB:Q{number:05}", term, **{"symbol": f"GEN{number}"} | cells)


def mouse(number, term, source="", **cells):
    line = world.row(f"UniProtKB:O{number:05}", term, **{"symbol": f"Gen{number}"} | cells)
    cells = line.replace("taxon:9606", "taxon:10090").split("\t")
    return "\t".join([*cells[:7], source, *cells[8:]])


def small(tmp_path, mice=(), files=None, **more):
    """Too small to learn from. Gene 0 has no annotation, and gene 1 has the secret."""
    people = [human(0, "GO:0008150", evidence="ND"), human(1, SECRET), human(2, TERMS[0])]
    graph = world.load(
        tmp_path, world.obo(12), human=people, mouse=[mouse(2, TERMS[1]), *mice], **more
    )
    for name, (format, content) in (files or {}).items():
        (tmp_path / f"{name}.txt").write_text(content)
        graph.load(tmp_path / f"{name}.txt", format=format)
    return graph


def reasons(graph, also, gene=ASKED):
    calls = kg.predict(graph, gene, annotations="human", also=also, all_terms=True)
    return calls.table.set_index("term").evidence.to_dict()


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Mice have their namesakes' terms, from other papers. The first 30 people lack one."""
    chance, people, mice = random.Random(0), [], []
    for number in range(300):
        for place, term in enumerate(chance.sample(TERMS, 3)):
            mice.append(mouse(number, term, paper=5000 + len(mice)))
            if place or number >= 30:
                people.append(human(number, term, paper=len(mice)))
    people.append(human(300, "GO:0008150", evidence="ND"))
    mice.append(mouse(300, TERMS[0], paper=9000))
    folder = tmp_path_factory.mktemp("twins")
    return world.load(folder, world.obo(12), human=people, mouse=mice), mice


def test_learns_to_trust_orthologues_but_only_if_asked(twins, caplog):
    graph, mice = twins
    lacking = {(f"UniProtKB:Q{n:05}", mice[3 * n].split("\t")[4]) for n in range(30)}

    def best(**options):
        table = kg.predict(graph, annotations="human", all_terms=True, **options).table
        return table[table.term.isin(TERMS) & (table.symbol != "GEN300")].nlargest(30, "score")

    with caplog.at_level(logging.INFO, "kg"):
        alone = best()
    assert "give --also mouse." in caplog.text
    helped = best(also="mouse")
    assert len(lacking & set(zip(alone.gene, alone.term, strict=True))) < 5
    assert set(zip(helped.gene, helped.term, strict=True)) == lacking
    assert helped.evidence.str.fullmatch(r"its namesake Gen\d+ in mouse has it by experiment").all()


def test_a_fitted_model_speaks_of_a_bare_gene_and_names_its_evidence(twins):
    calls = kg.predict(twins[0], "GEN300", annotations="human", also=["mouse"])
    assert calls.table.term[0] == TERMS[0]
    assert [dataset.name for dataset in calls.provenance.inputs] == ["go", "human", "mouse"]


@pytest.mark.parametrize(
    ("evidence", "source", "counts"),
    [
        ("IDA", "", True),
        ("IPI", "UniProtKB:Q00001", True),
        ("ISS", "UniProtKB:P99999", True),
        ("ISS", "UniProtKB:Q00001-2", False),
        ("ISO", "", False),
        ("IBA", "PANTHER:PTN1|UniProtKB:Q00001", False),
        ("IEA", "Ensembl:ENSP00000000001", False),
        ("IEA", "UniProtKB:P99999|ensembl:ENSRNOP00000000001", True),
    ],
)
def test_rows_copied_from_here_do_not_count(tmp_path, evidence, source, counts):
    graph = small(tmp_path, [mouse(0, SECRET, source, evidence=evidence)])
    assert (SECRET in reasons(graph, "mouse")) == counts


def test_hiding_a_row_hides_what_would_betray_it(tmp_path):
    people = [human(0, TERMS[0], paper=7), human(0, TERMS[1], evidence="IEA"), human(0, TERMS[2])]
    mice = [
        mouse(0, TERMS[3], paper=7),
        mouse(0, TERMS[1], evidence="IEA", paper=8),
        mouse(0, TERMS[0], paper=9),
        mouse(1, TERMS[0], paper=7),
    ]
    graph = world.load(tmp_path, world.obo(12), human=[*people, human(1, TERMS[5])], mouse=mice)
    training = Training(Study(graph.view(), annotations="human"), also="mouse")
    records, borrowed = (
        Records.from_table(training.rows, training.matrix.symbols),
        training.evidence.borrowed,
    )
    hidden = np.isin(records.term, training.hierarchy.locate(TERMS[:2]))
    terms = np.array(training.hierarchy.terms)[borrowed.term]
    assert set(terms[borrowed.betraying(records, hidden)]) == {TERMS[3], TERMS[1]}


def test_a_table_goes_before_symbols(tmp_path):
    mice = [mouse(0, TERMS[7]), mouse(9, SECRET)]
    graph = small(tmp_path, mice, {"pairs": ("orthologues", "Gen9\tGEN0\nGen2\tGEN2\n")})
    found = reasons(graph, "mouse")
    assert found[SECRET] == "its orthologue Gen9 in mouse has it by experiment"
    assert TERMS[7] not in found


def test_a_table_of_other_organisms_is_passed_over(tmp_path, caplog):
    graph = small(tmp_path, [mouse(0, SECRET)], {"pairs": ("orthologues", "GEN0\tdpp\n")})
    assert "namesake Gen0" in reasons(graph, "mouse")[SECRET]
    assert "No table of orthologues links human to mouse" in caplog.text


def fasta(*accessions):
    residues = "".join(random.Random(0).choices("ACDEFGHIKLMNPQRSTVWY", k=200))
    return "fasta", "".join(f">sp|{name}|X_Y\n{residues}\n" for name in accessions)


def test_sequences_go_before_symbols(tmp_path):
    mice = [mouse(0, TERMS[7]), mouse(9, SECRET)]
    graph = small(tmp_path, mice, {"proteins": fasta("Q00000", "O00009")})
    found = reasons(graph, "mouse")
    assert "orthologue Gen9" in found[SECRET]
    assert TERMS[7] not in found
    assert "namesake Gen2" in reasons(graph, "mouse", "GEN2")[TERMS[1]]


@pytest.mark.parametrize("gene", ["Q00000", "Q77777"], ids=["without terms", "not in the file"])
@pytest.mark.parametrize(
    ("file", "reason"),
    [
        (lambda gene: ("interactions", f"{gene}\tGEN1\t0.9\n"), "interaction partners"),
        (lambda gene: ("xrefs", f"{gene}\tPF00001\nQ00001\tPF00001\n"), "with Pfam:PF00001"),
        (lambda gene: fasta(gene, "Q00001"), "sequence homologues"),
    ],
)
def test_a_gene_without_annotations_gets_predictions(tmp_path, gene, file, reason):
    graph = small(tmp_path, files={"more": file(gene)})
    assert reason in reasons(graph, "more", gene)[SECRET]
    assert not reasons(graph, None)
    calls = kg.predict(graph, gene, annotations="human", also="more")
    calls.write(tmp_path / "calls.gaf")
    assert f"{gene}\t" in (written := (tmp_path / "calls.gaf").read_text())
    assert "taxon:9606" in written


def test_strings_links_find_their_genes_through_its_names(tmp_path):
    links = None, "protein1 protein2 combined_score\n9606.ENSP1 9606.ENSP2 900\n"
    with pytest.raises(kg.InputError, match=r"ids like ENSP1, ENSP2.*protein\.info"):
        reasons(small(tmp_path, files={"links": links}), "links")
    names = None, "#string_protein_id\tpreferred_name\n9606.ENSP1\tGEN0\n9606.ENSP2\tGEN1\n"
    graph = small(tmp_path, files={"links": links, "info": names})
    assert "(GEN1)" in reasons(graph, "links")[SECRET]
    assert "(GEN1)" in reasons(graph, ["links", "info"])[SECRET]


def test_another_organisms_interactions_are_refused(tmp_path):
    export = "#node1\tnode2\tnode1_string_id\tnode2_string_id\nGen0\tGen1\t10090.A\t10090.B\n"
    with pytest.raises(kg.InputError, match="names no gene of human"):
        reasons(small(tmp_path, files={"links": (None, export)}), "links")


def test_one_file_can_hold_both_organisms(tmp_path):
    lines = [human(0, TERMS[0]), mouse(0, SECRET)]
    graph = world.load(tmp_path, world.obo(12), both=lines)
    assert SECRET in set(kg.predict(graph, taxon="9606", also="both").table.term)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"also": "later"}, "later release"),
        ({"also": "human"}, "same organism"),
        ({"also": "go"}, "which is no evidence"),
        ({"also": "pairs"}, "need the other organism"),
        ({"also": "mouse", "method": "itss"}, "ITSS takes no"),
        ({"also": "mice"}, "mice"),
    ],
)
def test_refuses(tmp_path, options, message):
    later = ["!date-generated: 2030-01-01", human(0, SECRET, date="20300101")]
    graph = small(tmp_path, files={"pairs": ("orthologues", "GEN2\tGen2\n")}, later=later)
    with pytest.raises(kg.KgError, match=message):
        kg.predict(graph, annotations="human", **options)


def test_a_rollback_hides_the_orthologues_later_rows(tmp_path):
    people = [human(0, TERMS[0]), human(0, SECRET, date="20190101")]
    people.append(human(1, world.term(5, 1, 2)))
    mice = [mouse(0, TERMS[9]), mouse(0, SECRET, date="20180101")]
    graph = world.load(tmp_path, world.obo(12), human=people, mouse=mice)
    options = {"also": "mouse", "methods": "default"}
    assert kg.rollback(graph, "human", before="2017-01-01", **options).table.fmax[0] == 0
    assert kg.rollback(graph, "human", before="2018-06-01", **options).table.fmax[0] > 0
