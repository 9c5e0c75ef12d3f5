import csv
import re
from pathlib import Path

import openpyxl
import pytest

import kg
from kg.errors import ConflictError, InputError, ShapeError

ONTOLOGY = """Prefix(:=<http://purl.obolibrary.org/obo/>)
Ontology(<http://purl.obolibrary.org/obo/bspo.owl>
Declaration(Class(:BSPO_1)) Declaration(Class(:BSPO_2)) Declaration(Class(:BSPO_3))
Declaration(Class(:BSPO_4)) Declaration(ObjectProperty(:BFO_0000050))
Declaration(DataProperty(:BSPO_5)) Declaration(NamedIndividual(:BSPO_6))
AnnotationAssertion(rdfs:label :BSPO_1 "anatomical margin")
AnnotationAssertion(rdfs:label :BSPO_2 "anatomical region")
AnnotationAssertion(rdfs:label :BSPO_3 "3' end (head and neck)")
AnnotationAssertion(rdfs:label :BSPO_4 "side")
AnnotationAssertion(rdfs:label :BSPO_5 "width")
AnnotationAssertion(rdfs:label :BSPO_6 "north")
AnnotationAssertion(rdfs:label :BFO_0000050 "part of")
SubClassOf(:BSPO_1 :BSPO_2)
)"""
USUAL = {"owl": "owl", "rdf-schema": "rdfs", "XMLSchema": "xsd"}
TEN_TERMS = Path(__file__).with_name("ten_terms.tsv")


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "bspo.ofn").write_text(ONTOLOGY)
    (graph := kg.KnowledgeGraph()).load(tmp_path / "bspo.ofn")
    return graph


@pytest.fixture
def sheet(tmp_path):
    def sheet(*rows):
        headings = ";".join(f"h{n}" for n in range(1, rows[0].count(";") + 2))
        with (file := tmp_path / "sheet.tsv").open("w") as stream:
            csv.writer(stream, delimiter="\t").writerows(r.split(";") for r in (headings, *rows))
        return file

    return sheet


def axioms(terms, folder):
    terms.write(file := folder / "out.ofn")
    text = re.sub(r"<http://purl.obolibrary.org/obo/(\w+)>", r":\1", file.read_text())
    text = re.sub(
        r"<\S+/(owl|rdf-schema|XMLSchema)#(\w+)>", lambda m: f"{USUAL[m[1]]}:{m[2]}", text
    )
    lines = (
        text.replace("obo:", ":").replace(":BSPO_", "").replace(":BFO_0000050", "R").splitlines()
    )
    return {a for a in lines if a[:1].isupper() and not a.startswith(("Prefix", "Onto", "Decl"))}


def test_ten_terms_join_the_ontology_once(mine):
    terms = kg.template(mine, TEN_TERMS)
    assert terms.table.new.tolist() == [True] * 10
    for _ in range(2):
        mine.save(kg.template(mine, TEN_TERMS), "bspo", merge=True)
    card = mine.term("test margin 9")
    assert [edge[:2] for edge in card.parents] == [("is_a", "BSPO:1"), ("part_of", "BSPO:2")]
    assert len(mine.query('SELECT * { ?axiom oio:hasDbXref "PMID:1" }')) == 10
    assert (mine.undo(), mine.undo()) == ("merge into bspo", "load bspo")


@pytest.mark.parametrize("form", ["xlsx", "semicolons", "no headings", "lower case"])
def test_a_sheet_as_people_save_it(form, mine, tmp_path):
    rows = [line.split("\t") for line in TEN_TERMS.read_text().splitlines()]
    file = tmp_path / ("saved.xlsx" if form == "xlsx" else "saved.csv")
    if form == "lower case":
        rows[1][:2], rows[2][4] = ["id", "label"], " Anatomical  Margin"
    rows = (
        rows[1:] if form == "no headings" else [["New terms"], [], *rows[:4], [""] * 6, *rows[4:]]
    )
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(file)
    else:
        with file.open("w", encoding="utf-8-sig", newline="") as stream:
            csv.writer(stream, delimiter=";" if form == "semicolons" else ",").writerows(rows)
    assert kg.template(mine, file).body == kg.template(mine, TEN_TERMS).body


@pytest.mark.parametrize(
    ("string", "cell", "axiom"),
    [
        ("SC %", "3' end (head and neck)", "SubClassOf(9 3)"),
        ("SC %", "part_of some '3' end (head and neck)'", "SubClassOf(9 ObjectSomeValuesFrom(R 3))"),
        ("SC %", "part of' some side", "SubClassOf(9 ObjectSomeValuesFrom(R 4))"),
        ("SC BFO:0000050 only %", "side or BSPO:1", "SubClassOf(9 ObjectAllValuesFrom(R ObjectUnionOf(1 4)))"),
        ("SC %", "not side and BSPO:1 or BSPO:2", "SubClassOf(9 ObjectUnionOf(2 ObjectIntersectionOf(1 ObjectComplementOf(4))))"),
        ("SC 'part of' min % side", "2", "SubClassOf(9 ObjectMinCardinality(2 R 4))"),
        ("SC %", "inverse (part_of) exactly 1", "SubClassOf(9 ObjectExactCardinality(1 ObjectInverseOf(R)))"),
        ("SC %", "part_of Self", "SubClassOf(9 ObjectHasSelf(R))"),
        ("SC part_of value %", "north", "SubClassOf(9 ObjectHasValue(R 6))"),
        ("SC %", "{north}", "SubClassOf(9 ObjectOneOf(6))"),
        ("SC width value %", "1.5", 'SubClassOf(9 DataHasValue(5 "1.5"^^xsd:decimal))'),
        ("SC width some xsd:integer[>= %]", "5", 'SubClassOf(9 DataSomeValuesFrom(5 DatatypeRestriction(xsd:integer xsd:minInclusive "5"^^xsd:integer)))'),
        ("EC % SPLIT=|", "side|BSPO:1", "EquivalentClasses(9 ObjectIntersectionOf(1 4))"),
        ("DC %", "side", "DisjointClasses(4 9)"),
        ("CI", "BSPO:4", "SubClassOf(9 4)"),
        ("A comment SPLIT=|", r"a\|b", 'AnnotationAssertion(rdfs:comment 9 "a|b")'),
        ("AL rdfs:label@fr", "côté", 'AnnotationAssertion(rdfs:label 9 "côté"@fr)'),
        ("AT owl:deprecated^^xsd:boolean", "FALSE", 'AnnotationAssertion(owl:deprecated 9 "false"^^xsd:boolean)'),
        ("AI rdfs:seeAlso", "side", "AnnotationAssertion(rdfs:seeAlso 9 4)"),
    ],
)  # fmt: skip
def test_what_a_cell_states(string, cell, axiom, mine, sheet, tmp_path):
    [stated] = axioms(kg.template(mine, sheet(f"ID;{string}", f"BSPO:9;{cell}")), tmp_path)
    assert sorted(re.split("[() ]+", stated)) == sorted(re.split("[() ]+", axiom))


def test_properties_individuals_switches_and_notes(mine, sheet, tmp_path):
    file = sheet(
        "ID;LABEL;TYPE;CLASS_TYPE;C %;C near some %;>A comment;>>A label;CHARACTERISTIC SPLIT=|;SP %;RANGE;I near;I width;DI %",
        "BSPO:10;;;equivalent;side;BSPO:2;why;who",
        "BSPO:11;near;object property;;;;;;symmetric|Inverse Functional;part of;side",
        "BSPO:12;;owl:DataProperty;;;;;;functional;;xsd:string",
        "BSPO:13;;side;;;;;;;;;north;3^^xsd:integer;north",
        ";Side;;;anatomical region",
    )
    assert axioms(kg.template(mine, file), tmp_path) == {
        'EquivalentClasses(Annotation(Annotation(rdfs:label "who") rdfs:comment "why") 10 ObjectIntersectionOf(4 ObjectSomeValuesFrom(11 2)))',
        'AnnotationAssertion(rdfs:label 11 "near")',
        "SymmetricObjectProperty(11)",
        "InverseFunctionalObjectProperty(11)",
        "SubObjectPropertyOf(11 R)",
        "ObjectPropertyRange(11 4)",
        "FunctionalDataProperty(12)",
        "DataPropertyRange(12 xsd:string)",
        "ClassAssertion(4 13)",
        "ObjectPropertyAssertion(11 13 6)",
        'DataPropertyAssertion(5 13 "3"^^xsd:integer)',
        "DifferentIndividuals(13 6)",
        "SubClassOf(4 2)",
    }


def test_every_fault_is_told_by_row_and_column(mine, sheet):
    file = sheet(
        "ID;LABEL;SC %;AT rdfs:comment^^xsd:integer;XY %;A no such;SP %",
        "BSPO:10;a;anatomical margn;seven;;x",
        "BSPO:11;b;(side and;;;x;part of",
        "ex:1",
        ";nameless",
        f"BSPO:12;;{'(' * 500}side",
    )
    with pytest.raises(InputError) as error:
        kg.template(mine, file)
    expected = [
        "row 2, column 5 (h5): 'XY %' is not a template string",
        "row 2, column 6 (h6): No annotation property is named 'no such'",
        "row 3, column 3 (h3): No class is named 'anatomical margn'. Did you mean 'anatomical margin'?",
        "row 3, column 4 (h4): 'seven' is not a value of xsd:integer",
        "row 4, column 3 (h3): Expected a name, and found the end",
        "row 4, column 7 (h7): SP cannot be used in a row of the TYPE class",
        "row 5, column 1 (h1): The prefix of ex:1 is unknown",
        "row 6, column 2 (h2): No term is named 'nameless'",
        "row 7, column 3 (h3): The expression is nested",
    ]
    for line, start in zip(str(error.value).splitlines(), expected, strict=True):
        assert line.startswith(f"{file}, {start}")


def test_the_gate_reads_the_terms_beside_the_ontology(mine, sheet):
    with pytest.raises(ShapeError, match=r"row \d: is_a_cycle"):
        kg.template(mine, sheet("ID;SC %", "BSPO:9;anatomical margin", "BSPO:2;BSPO:9"))


def test_an_id_that_is_taken_is_not_given_a_second_label(mine, sheet):
    terms = kg.template(
        mine, sheet("ID;LABEL", "BSPO:4;flank", "ex:1;own"), prefixes={"ex": "http://example.org/"}
    )
    with pytest.raises(ConflictError, match='BSPO:4 has the label "side"'):
        mine.save(terms, "bspo", merge=True)
    mine.save(terms, "bspo", merge=True, replace=True)
    assert mine.query("SELECT ?label { BSPO:4 rdfs:label ?label }").label.tolist() == ["flank"]
    assert mine.term("ex:1").label == "own"


def test_a_label_of_two_terms_means_the_one_that_the_rows_use_already(mine, sheet):
    mine.update(
        'INSERT DATA { GRAPH graph:bspo { GO:1 a owl:Class ; rdfs:label "anatomical region" } }'
    )
    with pytest.raises(InputError, match="names several terms. Use one of BSPO:2, GO:1"):
        kg.template(mine, sheet("ID;SC %", "BSPO:9;anatomical region"))
    again = kg.template(mine, sheet("ID;SC %", "BSPO:1;anatomical region"))
    assert not any("GO_1" in value for _, _, value in again.body)


def test_the_command(mine, run_kg, tmp_path):
    run_kg("load", tmp_path / "bspo.ofn")
    run_kg("template", TEN_TERMS, "--into", "bspo", "-o", "terms.obo")
    assert "is_a: BSPO:1" in (tmp_path / "terms.obo").read_text()
    assert "test margin 3" in str(run_kg("term", "BSPO:0090003"))


def test_a_fault_is_placed_by_the_sheets_own_column_numbers(graph, tools, tmp_path):
    (sheet := tmp_path / "margin.csv").write_text(",,ID,SC %\n,,# a note,x\n,,TOOL:9,spanner\n")
    with pytest.raises(InputError, match=r"^\S+ row 3, column 4 \(SC %\)"):
        kg.template(graph, sheet, ontology=tools())


def test_a_label_is_found_however_its_accents_are_stored(graph, tools, tmp_path):
    (sheet := tmp_path / "mac.csv").write_text("ID,SC %\nTOOL:9,e\u0301pe\u0301e\n")
    terms = kg.template(graph, sheet, ontology=tools(("name: blade", "name: \xe9p\xe9e")))
    assert any(value.endswith("TOOL_4>") for _, _, value in terms.body)
