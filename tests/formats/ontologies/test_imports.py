import pytest

from kg.errors import InputError
from kg.formats.owl.imports import read_with_imports
from kg.formats.report import Report
from kg.vocab import OBO, OWL, RDFS

CATALOG = '<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{}</catalog>'


def ontology(name, *imports):
    header = "".join(f"import: {address}\n" for address in imports)
    return f'ontology: {name}\n{header}\n[Term]\nid: {name}:1\nname: {name}\ndef: "d" [X:1]\n'


def merged(files, *imports, **options):
    files.report = Report()
    path = files.put("main.obo", ontology("main", *imports))
    triples = list(read_with_imports(path, "obo", files.report, **options))
    names = {o for s, p, o in triples if p == RDFS.label and s.endswith("_1>")}
    return triples, sorted(name.strip('"') for name in names)


def test_files_beside_it_with_a_cycle(files):
    files.put("a.obo", ontology("a", "b", "main"))
    files.put("imports/b.obo", ontology("b", "a"))
    triples, names = merged(files, "a.obo", "b")
    assert names == ["a", "b", "main"]
    assert [s for s, _, o in triples if o == OWL.Ontology] == [OBO["main.owl"]]
    assert len({s for s, _, o in triples if o == OWL.Axiom}) == 3
    assert (files.report.read["imports"], files.warnings) == (2, "")


@pytest.mark.parametrize(
    "entry",
    [
        '<group><uri name="http://e.org/x/a.obo" uri="my%20files/a.obo"/></group>',
        '<rewriteURI uriStartString="http://e.org/x/" rewritePrefix="my files/"/>',
    ],
)
def test_catalogs(files, entry):
    files.put("my files/a.obo", ontology("a"))
    named = files.put("other.xml", CATALOG.format(entry))
    assert merged(files, "http://e.org/x/a.obo")[1] == ["main"]
    assert merged(files, "http://e.org/x/a.obo", catalog=named)[1] == ["a", "main"]
    named.rename(files.folder / "catalog-v001.xml")
    assert merged(files, "http://e.org/x/a.obo")[1] == ["a", "main"]


def test_a_file_of_any_name_that_declares_the_iri(files):
    files.put("z.ofn", f'Ontology(<http://e.org/o> AnnotationAssertion(rdfs:label {OBO.z_1} "z"))')
    assert merged(files, "http://e.org/o")[1] == ["main", "z"]


def test_missing_imports_are_named_and_namesakes_are_not_taken(files):
    files.put("core.obo", ontology("other"))
    triples, names = merged(files, "http://e.org/core.obo", "http://e.org/main.obo")
    assert names == ["main"]
    assert (OBO["main.owl"], OWL.imports, "<http://e.org/core.obo>") in triples
    assert "http://e.org/core.obo; http://e.org/main.obo" in files.warnings


def test_a_wrong_catalog(files):
    with pytest.raises(InputError, match="not an XML catalog"):
        merged(files, "a", catalog=files.put("c.xml", "<notes/>"))
