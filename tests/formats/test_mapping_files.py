import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from kg.formats.mappings import oaei, sssom
from kg.formats.mappings.record import Curies, Mapping, from_triples, to_triples
from kg.formats.registry import convert
from kg.formats.report import Report
from kg.vocab import OBO, OWL, SEMAPV, SKOS

SSSOM = """\
#curie_map:
#  PO: http://purl.obolibrary.org/obo/PO_
#  crop: http://example.org/crop#
#  team: http://example.org/team/
#mapping_set_id: http://example.org/set
#license: https://creativecommons.org/publicdomain/zero/1.0/
#creator_id:
#- team:1
subject_id\tpredicate_id\tpredicate_modifier\tobject_id\tmapping_justification\tconfidence\tauthor_id
PO:1\tskos:exactMatch\t\tcrop:Leaf\tsemapv:LexicalMatching\t0.9\tteam:1|team:2
PO:2\tskos:exactMatch\tNot\tcrop:Root\tsemapv:ManualMappingCuration\t0.8\t
PO:3\tskos:broadMatch\t\tcrop:Organ\tsemapv:ManualMappingCuration\t0.7\t
PO:4\towl:equivalentClass\t\tcrop:Seed\tsemapv:LexicalMatching\t\t
"""
OAEI = """<?xml version='1.0' encoding='iso-8859-1'?>
<rdf:RDF xmlns='http://knowledgeweb.semanticweb.org/heterogeneity/alignment{}'
  xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><Alignment>
<map><Cell cid='1'><entity1 rdf:resource='http://a#Caf\xe9'/><entity2 rdf:resource='http://b#Cafe'/>
  <measure rdf:datatype='xsd:float'>0.5</measure><relation>=</relation></Cell></map>
<map><Cell><entity1 rdf:resource='http://a#Oak'/><entity2 rdf:resource='http://b#Tree'/>
  <relation>&lt;</relation></Cell></map>
</Alignment></rdf:RDF>"""


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "m.tsv").write_text(content, encoding, newline="")
    return sssom.read_mappings(tmp_path / "m.tsv", Report())


def test_sssom_survives_the_graph_and_the_sssom_package_validates_it(tmp_path):
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    original = read(tmp_path, SSSOM)
    assert [m.status for m in original[0]] == ["proposed", "rejected", "proposed", "accepted"]
    convert(tmp_path / "m.tsv", tmp_path / "again.sssom.tsv")
    assert sssom.read_mappings(tmp_path / "again.sssom.tsv", Report()) == original
    parsed = parse_sssom_table(tmp_path / "again.sssom.tsv")
    validate(parsed, fail_on_error=True)
    assert len(parsed.df) == 4


def test_a_rejected_mapping_is_not_asserted(tmp_path):
    triples = set(to_triples(*read(tmp_path, SSSOM), "scope"))
    assert not any(subject == OBO.PO_2 for subject, _, _ in triples)
    assert (OBO.PO_4, OWL.equivalentClass, "<http://example.org/crop#Seed>") in triples


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
        (lambda text: text.replace("\n", "\t\t\n") + "\t\t\n", "utf-16"),
        (lambda text: text.replace("\t", ";").replace("0.9", "0,9"), "cp1252"),
        (lambda text: text.replace("#curie_map:", '"#curie_map:"'), "utf-8"),
    ],
)
def test_sssom_as_a_spreadsheet_saves_it(tmp_path, change, encoding):
    assert read(tmp_path, change(SSSOM), encoding) == read(tmp_path, SSSOM)


def test_metadata_in_a_sidecar(tmp_path):
    lines = SSSOM.splitlines(keepends=True)
    (tmp_path / "m.yml").write_text("".join(line[1:] for line in lines[:8]))
    assert read(tmp_path, "".join(lines[8:])) == read(tmp_path, SSSOM)


def test_the_old_match_type(tmp_path):
    old = SSSOM.replace("mapping_justification", "match_type").replace(
        "semapv:LexicalMatching", "Lexical"
    )
    assert read(tmp_path, old)[0][0].justification == SEMAPV.LexicalMatching


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("crop:Root", "tree:Root", "line 11: the prefix of tree:Root"),
        ("0.7", "70", "line 12: confidence is 70"),
        ("PO:4", "", "line 13: subject_id is empty"),
        ("Not", "Maybe", "may only be Not"),
        ("\tauthor_id", '\t"author_id', "unexpected end of data"),
        ("object_id", "thing", "lacks object_id"),
        ("#license:", "#[license:", "not YAML"),
    ],
)
def test_faults_name_their_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, SSSOM.replace(old, new))


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from('\t\n"')))
def test_any_label_survives(tmp_path_factory, label):
    mapping = Mapping(OBO.A_1, "<urn:x:b>", subject_label=label.strip(), comment="a\tb")
    path = tmp_path_factory.getbasetemp() / "label.tsv"
    sssom.write_mappings([mapping], {}, {}, path)
    triples = sssom.read(path, "sssom", Report())
    assert list(from_triples(triples).mappings.values()) == [mapping]


def test_every_iri_gets_a_curie_that_expands_to_it():
    terms = [
        OBO.GO_1,
        "<http://cmt#A>",
        "<http://x.org/cmt#A>",
        "<http://cmt>",
        "<http://x.org/a/>",
    ]
    curies = Curies(terms, {"": "http://cmt#"})
    assert [curies.of[term] for term in terms[:2]] == ["GO:1", "cmt:A"]
    for term, curie in curies.of.items():
        prefix, _, local = curie.partition(":")
        assert f"<{curies.used[prefix]}{local}>" == term


@pytest.mark.parametrize("ending", ["", "#"])
def test_oaei_with_either_namespace(tmp_path, ending):
    (tmp_path / "a.rdf").write_text(OAEI.format(ending), "latin-1")
    mappings, _ = oaei.read_mappings(tmp_path / "a.rdf", Report())
    assert [(m.subject, m.predicate, m.confidence) for m in mappings] == [
        ("<http://a#Café>", SKOS.exactMatch, 0.5),
        ("<http://a#Oak>", SKOS.broadMatch, None),
    ]


def test_the_sssom_package_reads_our_oaei(tmp_path, caplog):
    from sssom.parsers import parse_alignment_xml

    read(tmp_path, SSSOM)
    convert(tmp_path / "m.tsv", tmp_path / "m.rdf")
    assert len(oaei.read_mappings(tmp_path / "m.rdf", Report())[0]) == 3
    prefixes = {"PO": OBO.base + "PO_", "crop": "http://example.org/crop#"}
    theirs = parse_alignment_xml(str(tmp_path / "m.rdf"), prefix_map=prefixes).df
    assert {"PO:1", "PO:4"} <= set(theirs.subject_id)


BOMB = "".join(f"<!ENTITY e{n} '{f'&e{n + 1};' * 10}'>" for n in range(9)) + "<!ENTITY e9 'x'>"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("iso-8859-1", "utf-9", "cannot be decoded"),
        ("</Cell></map>\n<map>", "</Cell><Cell xmlns=''/>", "not an alignment"),
        ("<rdf:RDF ", f"<!DOCTYPE r [{BOMB}]><rdf:RDF xml:lang='&e0;' ", "amplification"),
    ],
)
def test_a_damaged_alignment_is_refused(tmp_path, old, new, message):
    (tmp_path / "a.rdf").write_text(OAEI.format("#").replace(old, new), "latin-1")
    with pytest.raises(InputError, match=message):
        oaei.read_mappings(tmp_path / "a.rdf", Report())


def test_an_entity_that_is_no_iri_is_skipped(tmp_path):
    text = OAEI.format("#").replace(" rdf:resource='http://a#Oak'/>", ">oak</entity1>")
    (tmp_path / "a.rdf").write_text(text, "latin-1")
    assert len(oaei.read_mappings(tmp_path / "a.rdf", report := Report())[0]) == 1
    assert "not a named entity" in report.warnings()[0]


def test_a_cut_off_alignment_is_refused(tmp_path):
    (tmp_path / "a.rdf").write_text(OAEI.format("#")[:-40], "latin-1")
    with pytest.raises(InputError, match="cut off"):
        oaei.read_mappings(tmp_path / "a.rdf", Report())


def test_published_alignments(data):
    files = sorted((data / "align/conference/ra1").glob("*.rdf"))
    assert sum(len(oaei.read_mappings(file, Report())[0]) for file in files) == 305


def test_a_sets_scope_is_read_once_and_not_for_each_row():
    class Scope(str):
        reads = 0

        def __repr__(self):
            self.reads += 1
            return super().__repr__()

    mappings = [Mapping(f"<urn:a:{n}>", f"<urn:b:{n}>") for n in range(5)]
    one = from_triples(to_triples(mappings, {}, scope := Scope("one"))).mappings
    other = from_triples(to_triples(mappings, {}, "other")).mappings
    assert (len(one.keys() | other.keys()), scope.reads) == (10, 1)
