import pytest

from kg.matching.lexical.tokens import head, is_abbreviation, likeness, words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("hasTargetGenes", "has_target_gene"),
        ("Tumours of the oesophagus", "tumor esophagus"),
        ("Sjögren's syndrome", "sjogren syndrome"),
        ("type II cell", "Type 2 Cells"),
        ("third molar", "3rd molar"),
        ("miRNATargetSequence", "miRNA target sequence"),
        ("has_a_name", "has name"),
    ],
)
def test_spellings_of_one_name_give_the_same_words(one, other):
    assert words(one) == words(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("hepatitis A", "hepatitis"),
        ("protein S", "protein"),
        ("CD4+ cell", "CD4- cell"),
        ("α tubulin", "β tubulin"),  # noqa: RUF001
        ("5' UTR", "3' UTR"),
    ],
)
def test_variants_stay_apart(one, other):
    assert words(one) != words(other)


def test_abbreviations():
    assert all(map(is_abbreviation, ["ALS", "CVPT2", "PCa", "Hb"]))
    assert not any(map(is_abbreviation, ["eye", "Lung", "CARCINOSARCOMA"]))


def test_the_head_comes_before_a_qualifier():
    assert head("left lobe of the lung") == head("lung lobe 2") == "lobe"


def test_likeness_joins_derivations_and_slips_but_not_opposites():
    assert likeness("thalamus", "thalamic") > likeness("mammillary", "mamillary") > 0.5
    assert likeness("afferent", "efferent") == likeness("hyperplasia", "hypoplasia") == 0
