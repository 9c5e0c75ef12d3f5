"""Terms that GO leaves open to a clade, and that the records deny it."""

import pytest

import kg
from kg.formats.sequences.protein import Protein
from kg.learning.study import Study
from kg.proteins.sources import Sources
from tests.proteins.conftest import gaf_row

HUMAN, FLY, CRESS, YEAST, COLI = 9606, 7227, 3702, 4932, 562
PROCESS, METABOLISM, COMPONENT = "GO:0008150", "GO:0008152", "GO:0005575"
RARE = "GO:0031167"
# Each term's name, its parent, and the species of the reference whose proteins have it.
TERMS = {
    PROCESS: ("biological_process", None, []),
    COMPONENT: ("cellular_component", None, []),
    METABOLISM: ("metabolic process", PROCESS, []),
    "GO:0005634": ("nucleus", COMPONENT, []),
    "GO:0009536": ("plastid", COMPONENT, []),
    "GO:0001053": ("plastid sigma factor", METABOLISM, [CRESS]),
    "GO:0045202": ("synapse", COMPONENT, []),
    "GO:0012505": ("endomembrane system", COMPONENT, [HUMAN, CRESS]),
    "GO:0006412": ("translation", METABOLISM, [HUMAN, FLY, CRESS]),
    "GO:0010048": ("vernalization response", PROCESS, [CRESS]),
    "GO:0038061": ("NF-kappaB cascade", PROCESS, [HUMAN]),
    "GO:0031929": ("growth control of animals", PROCESS, [HUMAN, FLY]),
    "GO:0046677": ("response to antibiotic", PROCESS, [HUMAN, FLY]),
    RARE: ("rRNA methylation", METABOLISM, [HUMAN, FLY]),
    "GO:0006703": ("estrogen synthesis", METABOLISM, [HUMAN, FLY]),
    "GO:0016570": ("histone modification", METABOLISM, [HUMAN, CRESS]),
    "GO:0045047": ("protein targeting to ER", PROCESS, [HUMAN, CRESS]),
    "GO:0006614": ("SRP-dependent targeting", "GO:0045047", [HUMAN, CRESS]),
    "GO:0050808": ("synapse metabolism", METABOLISM, [HUMAN]),
}
OF_EUKARYOTES = {
    "endomembrane system", "vernalization response", "NF-kappaB cascade", "synapse metabolism",
    "growth control of animals", "histone modification", "protein targeting to ER",
    "estrogen synthesis", "plastid sigma factor",
}  # fmt: skip


def denied(folder, taxa, more=()):
    """`more` are further pairs of a species and a term."""
    stanzas, gaf = [], []
    for term, (name, parent, _) in TERMS.items():
        aspect = TERMS[COMPONENT if COMPONENT in (term, parent) else PROCESS][0]
        above = f"is_a: {parent}\n" if parent else ""
        stanzas.append(f"\n[Term]\nid: {term}\nname: {name}\nnamespace: {aspect}\n{above}")
    pairs = [(taxon, term) for term, (*_, having) in TERMS.items() for taxon in having]
    fasta = set()
    for taxon, term in [*pairs, *more]:
        for number in range(2 if term == RARE else 25):
            name = f"P{taxon % 1000:03}{number:02}"
            fasta.add(f">sp|{name}|X OX={taxon}\nMKLVEEW\n")
            gaf.append(gaf_row(name, term).replace("taxon:9606", f"taxon:{taxon}"))
    files = {"go.obo": ["format-version: 1.2\nontology: go\n", *stanzas], "ref.fa": sorted(fasta)}
    for name, lines in (files | {"r.gaf": ["!gaf-version: 2.2\n", *gaf]}).items():
        (folder / name).write_text("".join(lines))
    graph = kg.KnowledgeGraph()
    graph.load(folder / "go.obo", folder / "ref.fa", folder / "r.gaf")
    sources = Sources(Study(graph.view()), None)
    queries = [Protein(str(taxon), "M", taxon=f"NCBITaxon:{taxon}") for taxon in taxa]
    rows = sources.listing(queries, 0).ruled_out(list(range(len(taxa)))).toarray()
    labels = sources.hierarchy.labels
    return [
        {labels[at] for at in row.nonzero()[0]} - {"nucleus", "synapse", "plastid"} for row in rows
    ]


def test_each_clade_is_denied_what_its_relatives_lack(tmp_path):
    of_animals = {"NF-kappaB cascade", "synapse metabolism"}
    of_plants = {"vernalization response", "plastid sigma factor"}
    assert denied(tmp_path, [COLI, 2157, YEAST, CRESS, HUMAN, FLY, 2759]) == [
        OF_EUKARYOTES,
        OF_EUKARYOTES,
        of_plants | of_animals,
        {"growth control of animals", "response to antibiotic", *of_animals},
        of_plants,
        of_plants,
        set(),
    ]


@pytest.mark.parametrize("term", ["GO:0016570", "GO:0010048"])
def test_a_clade_keeps_what_the_reference_shows_it_to_have(tmp_path, term):
    assert denied(tmp_path, [2], [(COLI, term)]) == [OF_EUKARYOTES - {TERMS[term][0]}]
