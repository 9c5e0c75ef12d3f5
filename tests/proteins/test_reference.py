import pandas as pd

from kg.formats.sequences.protein import Protein
from kg.proteins.reference import Kind, Reference, Vocabularies, kinds_of


def reference(rows, sources=(), links=()):
    table = pd.DataFrame(rows, columns=["protein", "term", "kind", "day"])
    proteins = [Protein(str(number), "M") for number in range(table.protein.max() + 1)]
    cited = pd.DataFrame(list(sources), columns=["row", "protein"])
    return Reference(
        None,
        proteins,
        table,
        cited,
        pd.DataFrame(list(links), columns=["row", "xref"]),
        Vocabularies({}, {}),
    )


def test_screens_and_copies_are_told_from_other_evidence():
    rows = [("a", "IDA", "PMID:1", ""), ("a", "HDA", "PMID:2", ""), ("a", "ISS", "PMID:3", "")]
    rows += [("a", "IEA", "GO_REF:2", "InterPro:IPR1"), ("a", "IEA", "GO_REF:19", "Ensembl:X")]
    rows += [(str(number), "IDA", "PMID:9", "") for number in range(100)]
    kinds = kinds_of(pd.DataFrame(rows, columns=["gene", "evidence", "references", "with_from"]))
    assert kinds.tolist() == [*Kind, *[Kind.SCREEN] * 100]


def test_rolling_back_hides_the_newest_proteins_and_all_that_came_with_them():
    rows = [(protein, 0, Kind.EXPERIMENT, 20000101 + 10000 * protein) for protein in range(10)]
    rows += [(0, 1, Kind.CURATED, 20090101), (0, 2, Kind.ELECTRONIC, 20100101)]
    rows += [(9, 2, Kind.ELECTRONIC, 20100101)]
    held, past = reference(rows).roll_back(Kind.EXPERIMENT, 100, 0.2)
    assert held.tolist() == [8, 9]
    assert past.rows.index.tolist() == [*range(8), 11]


def test_without_dates_proteins_are_held_out_at_random():
    held, rest = reference([(p, 0, Kind.EXPERIMENT, 0) for p in range(50)]).roll_back(
        Kind.EXPERIMENT, 100, 0.2
    )
    assert len(held) == 10
    assert sorted([*held, *rest.rows.protein]) == list(range(50))


def test_what_was_inferred_from_a_hidden_protein_is_hidden_too():
    rows = [(0, 0, Kind.EXPERIMENT, 0), (1, 0, Kind.CURATED, 0), (1, 1, Kind.EXPERIMENT, 0)]
    rows += [(2, 0, Kind.COPIED, 0), (2, 1, Kind.COPIED, 0), (3, 0, Kind.COPIED, 0)]
    assert reference(rows, [(1, 0), (5, 1)]).without([0]).rows.index.tolist() == [2, 4, 5]


def test_a_reference_without_experiments_trusts_what_it_has():
    assert reference([(0, 0, Kind.ELECTRONIC, 0)]).trusted_kind() == Kind.ELECTRONIC


def test_a_hidden_protein_loses_the_links_that_its_annotations_name():
    rows = [(0, 0, Kind.ELECTRONIC, 0), (1, 0, Kind.ELECTRONIC, 0)]
    whole = reference(rows, links=[(0, "InterPro:IPR1"), (1, "InterPro:IPR2")])
    assert [p.xrefs for p in whole.proteins] == [("InterPro:IPR1",), ("InterPro:IPR2",)]
    assert [p.xrefs for p in whole.without([0]).proteins] == [(), ("InterPro:IPR2",)]
