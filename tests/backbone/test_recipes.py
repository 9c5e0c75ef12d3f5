import gzip
import shutil
from collections import Counter

import pytest

import kg
from kg.backbone.inputs import read_side
from kg.backbone.recipe_file import read_recipe
from kg.backbone.recipe_sources import find_files
from kg.errors import ConflictError, InputError, NotFoundError
from kg.matching.pair_files import read_pairs
from kg.release.checksums import listed_files
from kg.resources import resource
from kg.vocab import IMPORTED_FROM, OBO

SOURCE = """ontology: zoo

[Term]
id: ZOO:1
name: organism

[Term]
id: ZOO:2
name: mouse
is_a: ZOO:1

[Term]
id: ZOO:3
name: wood mouse
is_a: ZOO:2

[Term]
id: ZOO:4
name: cell line

[Term]
id: ZOO:5
name: HeLa
is_a: ZOO:4

[Term]
id: ZOO:6
name: obsolete dragon
is_obsolete: true
"""
RECIPE = """backbone = "microrna.ttl"
mappings = "pairs.csv"

[[source]]
name = "Zoo"
file = "zoo*.obo"
download = "https://example.org/zoo.obo"
"""
TABLE_2 = """miRNA, chromoplast_gene, gene expression, biological_process, protein, amino acid chain, Tumor,
organ, object, material entity, independent continuant, continuant, entity, MiRNABinding, ExperimentalValidation,
PharmaceuticalTreatment, AdvantageousRegulation, OncoGeneratingMiRNA, TumorSuppressingMiRNA, OtherMiRNA"""
TABLE_3 = """has part, part of, affectsTumor, hasBinding, hasPrediction, hasTarget, hasValidation,
involvedInEvent, regulateEvent"""
PROPERTIES = """cellLines, chromosomeLocation, directSupport, experimentSummary, miRNACompleteName,
miRNASequenceLocation, targetGeneSymbol, targetPrimaryPeptideSequence, targetTermAssociations,
miRNATargetSequence, miRNATargetGeneSymbol, miRNATargetCompleteName"""


@pytest.fixture(scope="module")
def backbone():
    return read_side(kg.KnowledgeGraph(), resource("ontologies", "microrna.ttl"))


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "files/deep").mkdir(parents=True)
    (tmp_path / "files/deep/Zoo-2020.obo.gz").write_bytes(gzip.compress(SOURCE.encode()))
    (tmp_path / "files/zoo-2019.obo").write_text("ontology: zoo\n")
    (tmp_path / "pairs.csv").write_text("subject,object\nOrganism,ZOO:1\n")

    def write(text=RECIPE, encoding="utf-8"):
        (tmp_path / "recipe.toml").write_text(text, encoding=encoding)
        return tmp_path / "recipe.toml"

    return write


def test_the_backbone_has_the_papers_size_and_terms(backbone):
    entities = backbone.terminology.entities
    sizes = {"class": 53, "data property": 12, "object property": 17}
    assert Counter(entity.kind for entity in entities) == sizes
    for kind, listed in zip(sizes, (TABLE_2, PROPERTIES, TABLE_3), strict=True):
        names = {name.text for entity in entities if entity.kind == kind for name in entity.names}
        assert set(map(str.strip, listed.split(","))) <= names
    assert [e.iri for e in entities if e.kind == "class" and not e.parents] == [OBO.BFO_0000001]
    for entity in entities:
        assert entity.definition and "OMIT" not in entity.iri
        is_marked = bool(backbone.document.values(entity.iri, IMPORTED_FROM))
        assert is_marked == ("ontoloom" not in entity.iri)


def test_a_rejected_id_that_was_merged_does_not_undo_an_accepted_one(recipe, tmp_path):
    merged = SOURCE.replace("name: organism", "name: organism\nalt_id: ZOO:9")
    (tmp_path / "files/zoo-2021.obo").write_text(merged)
    sheet = "subject,object,status\nOrganism,ZOO:1,yes\nOrganism,ZOO:9,no\n"
    (tmp_path / "pairs.csv").write_text(sheet)
    grown = kg.grow(recipe(), sources=tmp_path / "files", folder=tmp_path / "out")
    assert "ZOO:3" in grown.changes.column("term")


def test_a_recipe_follows_the_predicates_of_its_sheet(recipe, tmp_path, caplog):
    rows = "ZOO:2,Organism,,broad", "CellLine,ZOO:4,,related", "ZOO:77,Organism,,broad"
    rows += ("ZOO:1,Organism,skos:broadMatch,no",)
    (tmp_path / "pairs.csv").write_text("\n".join(["subject,object,predicate,status", *rows]))
    grown = kg.grow(recipe(), sources=tmp_path / "files", folder=tmp_path / "out")
    why = dict(zip(grown.changes.column("term"), grown.changes.column("why"), strict=True))
    assert why.keys() == {"ZOO:2", "ZOO:3"} and "its broader match" in why["ZOO:2"]
    assert [mapping.object for mapping in grown.unreviewed] == [OBO.ZOO_1]
    assert grown.rows.column("mapped") == [1] and "are not terms of the backbone" in caplog.text


def test_the_backbone_is_valid_and_coherent():
    file = resource("ontologies", "microrna.ttl")
    report = kg.validate(kg.KnowledgeGraph(), file, reason=bool(shutil.which("java")))
    assert {finding.level for finding in report.findings} <= {"INFO"}


def test_the_shipped_pairs_name_the_backbones_terms(backbone):
    shipped = read_recipe()
    pairs = [pair for file in shipped.pairs for pair in read_pairs(file)]
    assert len({pair.pair for pair in pairs}) == len(pairs)
    assert all(backbone.document.label(pair.subject) == pair.subject_label for pair in pairs)


def test_the_shipped_recipe_finds_its_files(data):
    assert (
        find_files(read_recipe().sources, data, data)["SO"] == data / "align/ontologies/so.obo.gz"
    )


def test_only_reviewed_mappings_grow_the_release(recipe, tmp_path, run_kg):
    file = recipe(RECIPE.replace("\n", "\r\n") + "depth = 1\n", "utf-8-sig")
    outcome = run_kg("grow", file, "--sources", "files", "-o", "out", "--version", "2025-01-31")
    [row] = outcome.rows
    assert (row["file"], row["concepts"], row["unreviewed"]) == ("Zoo-2020.obo.gz", "1", "1")
    released = (tmp_path / "out/microrna.obo").read_text()
    assert "id: ZOO:2" in released and "wood mouse" not in released and "HeLa" not in released
    assert {"microrna.owl", "imports.tsv", "skipped.tsv", "sources.tsv"} < set(
        listed_files(tmp_path / "out")
    )
    assert read_pairs(tmp_path / "out/unreviewed.sssom.tsv")[0].object == OBO.ZOO_4
    assert run_kg("validate", "out/microrna.owl").code == 0
    assert not (tmp_path / "store").exists()
    with pytest.raises(ConflictError, match="holds a release"):
        kg.grow(file, sources="files", folder="out")


def test_a_first_run_gives_the_sheet_that_the_second_grows_from(recipe, tmp_path, run_kg):
    text = RECIPE.replace('"zoo*.obo"', '"files/deep/Zoo-2020.obo.gz"') + 'branches = "cell line"'
    (tmp_path / "empty").mkdir()
    first = run_kg("grow", recipe(text.replace('mappings = "pairs.csv"', "")), "--sources", "empty")
    assert first.rows[0]["concepts"] == "0" and "Unreviewed: 2 mappings" in first.err
    [sheet] = tmp_path.glob("releases/*/unreviewed.sssom.tsv")
    lines = sheet.read_text().splitlines()
    marked = (line.replace("proposed", "accepted") if "ZOO:4" in line else line for line in lines)
    (tmp_path / "read.tsv").write_text("\n".join(marked))
    second = kg.grow(recipe(text.replace('"pairs.csv"', '["read.tsv"]')), folder=tmp_path / "out")
    assert [row[3] for row in second.changes if row[1] == "add"] == ["ZOO:5"]
    assert [mapping.object for mapping in second.unreviewed] == [OBO.ZOO_1]


def test_confident_mappings_and_obsolete_branches(recipe, tmp_path):
    file = recipe(RECIPE + 'above = 0.9\ndepth = 0\nbranches = { "ZOO:4" = "all", "ZOO:6" = 1 }')
    grown = kg.grow(file, sources=tmp_path, folder=tmp_path / "out")
    assert [row[3] for row in grown.changes if row[1] == "add"] == ["ZOO:5"]


def test_missing_files_are_named_with_their_addresses(run_kg):
    outcome = run_kg("grow", "-o", "out", "--skip", "pro")
    assert outcome.code == 1 and "PRO" not in outcome.err
    assert "SO: so.obo or so.owl, from http://purl.obolibrary.org/obo/so.obo" in outcome.err


def test_a_copy_of_the_shipped_recipe_works(recipe, run_kg):
    assert read_recipe(recipe(run_kg("grow", "--example").out)).sources == read_recipe().sources


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RECIPE + "depth = two", "line 8"),
        (RECIPE + "dept = 2", "source Zoo: there is no setting dept here. Did you mean depth"),
        (RECIPE + "depth = -1", "depth must be a whole number"),
        (RECIPE + "depth = true", "depth must be a whole number"),
        (RECIPE + 'related = "no"', "true or false"),
        (RECIPE + "above = 90", "from 0 to 1"),
        (RECIPE + "branches = []", "branches is empty"),
        (RECIPE + 'branches = { "ZOO:1" = "deep" }', "terms and depths"),
        (RECIPE + 'seeds = "x"', "above the first section"),
        (RECIPE + '[[source]]\nname = "zoo"\nfile = "x"', "two sources are named"),
        (RECIPE + '[[source]]\nfile = "x"', "source 2: name is missing"),
        (RECIPE.replace("[[source]]", "[source]"), "double brackets"),
        (RECIPE.replace("pairs", "pears"), "pears.csv is not a file"),
        ("", "backbone is missing"),
    ],
)
def test_mistakes_in_a_recipe(recipe, text, message):
    with pytest.raises(InputError, match=message):
        read_recipe(recipe(text))


def test_a_mistyped_branch_names_its_source_and_writes_nothing(recipe, tmp_path):
    with pytest.raises(NotFoundError, match="source Zoo: .* no live term ZOO:22"):
        kg.grow(recipe(RECIPE + 'branches = "ZOO:22"'), sources=tmp_path, folder=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("line", ['version = "spring"', 'license = "mine"'])
def test_a_bad_release_option_is_refused_before_any_source_is_read(recipe, tmp_path, line):
    (tmp_path / "files/deep/Zoo-2020.obo.gz").write_bytes(b"\x1f\x8b cut off")
    with pytest.raises(InputError, match=line.split('"')[1]):
        kg.grow(recipe(f"{RECIPE}\n[release]\n{line}\n"), sources=tmp_path / "files")


@pytest.mark.parametrize("value", ["[" * 5000, "9" * 5000])
def test_toml_past_pythons_limits_is_no_recipe(recipe, value):
    with pytest.raises(InputError, match="not a recipe in TOML"):
        read_recipe(recipe(f"backbone = {value}"))
