import numpy as np
import pytest

from kg.matching import matcher
from kg.matching.learnt import model
from kg.matching.learnt.rivalry import Rivalry
from tests.matching.sides import CROP, PLANT, matches, named, places, side


def test_labels_synonyms_plurals_and_word_order():
    found = matches(side("a", PLANT), side("b", CROP))
    assert set(found) == {"P1 C1", "P2 C2", "P3 C3", "P4 C4", "P5 C5"}
    assert "exact synonym 'blossom' = label 'Blossom'" in found["P5 C5"].reason
    assert 0 < found["P5 C5"].score < found["P2 C2"].score < 1


def test_a_label_outweighs_several_synonyms():
    source = side("a", "A = blight | leaf rot | leaf decay")
    target = side("b", "X = blight\nY = leaf rot | leaf decay")
    assert set(matches(source, target)) == {"A X"}


def test_an_abbreviation_alone_is_no_match():
    source = side("a", "A = atrial septal defect | ASD\nB = DNA")
    target = side("b", "X = autism spectrum disorder | ASD\nY = DNA")
    assert set(matches(source, target)) == {"B Y"}


def test_members_of_a_series_stay_apart():
    source = side("a", "A = long wavelength sensitive opsin 1\nB = upper left dorsal leaf vein")
    target = side(
        "b",
        "X = long wavelength sensitive opsin 2\nY = upper right dorsal leaf vein\n"
        "L = left stipule\nR = right stipule",
    )
    assert not matches(source, target)


def test_the_inputs_own_synonyms_make_a_thesaurus():
    taught = "T1 = foliar disc | leaf disc\nT2 = foliar bud | leaf bud\nT3 = foliar gap | leaf gap"
    target = side("b", "X = leaf nectary")
    assert not matches(side("a", "A = foliar nectary"), target)
    found = matches(side("a", "A = foliar nectary\n" + taught), target)
    assert "foliar = leaf" in found["A X"].reason


def test_neighbours_choose_between_namesakes():
    source = side("a", "F = fruit\nG = fungus\nA = stalk < F\nB = stalk < G")
    target = side("b", "F = fruit\nG = fungus\nX = stalk < G\nY = stalk < F")
    assert set(matches(source, target)) == {"F F", "G G", "A Y", "B X"}


def test_a_parent_supplies_a_missing_word():
    found = matches(
        side("a", "R = root\nA = root meristem < R"), side("b", "R = root\nX = meristem < R")
    )
    assert "root is implied" in found["A X"].reason


def test_classes_with_the_same_children_are_candidates_whatever_their_names():
    children = "".join(f"\n{name} = {name} < P" for name in ("oak", "elm", "ash", "birch", "lime"))
    source, target = side("a", "P = hardwood" + children), side("b", "P = broadleaf" + children)
    found = matches(source, target, threshold=0.2)
    assert "5 of their children match" in found["P P"].reason


def test_a_background_ontology_mediates():
    source, target = side("a", PLANT), side("b", CROP)
    found = matches(source, target, side("po", "B1 = seed coat | testa"))
    assert "both match" in found["P6 C6"].reason
    assert found["P6 C6"].justification == "BackgroundKnowledgeBasedMatching"


def test_editions_of_a_background_add_up():
    source = side("a", "AA_0001 = outer layer")
    old = side("po", "B1 = integument", ':B1 oio:hasDbXref "AA:0001" .')
    new = side("po", "B1 = seed coat | testa")
    assert set(matches(source, side("b", CROP), old, new)) == {"AA_0001 C6"}


@pytest.mark.parametrize(
    ("ours", "theirs", "least"),
    [
        (':A oio:hasDbXref "BB:0007" .', "", 0.5),
        (':A oio:hasDbXref "MESH:D1" .', ':A oio:hasDbXref "MESH:D1" .', 0.25),
    ],
)
def test_cross_references_count_unless_turned_off(ours, theirs, least):
    source = side("a", "A = seed coat", ours)
    target = side("b", "BB_0007 = testa", theirs.replace(":A ", ":BB_0007 "))
    assert "cite" in matches(source, target, threshold=least)["A BB_0007"].reason
    assert not matches(source, target, xrefs=False, threshold=least)


def test_seeds_teach_the_matcher():
    parts = "wall", "cavity", "apex", "surface"
    source = side("a", "\n".join(f"{part} = drupe {part}" for part in parts))
    target = side("b", "\n".join(f"{part} = stonefruit {part}" for part in parts))
    assert not matches(source, target)
    known = places(source, target, "wall wall", "cavity cavity", "apex apex")
    assert set(matches(source, target, known=known)) == {"surface surface"}


def test_an_excluded_pair_gives_way_to_the_runner_up():
    source, target = side("a", "A = bark"), side("b", "X = bark\nY = barks")
    assert set(matches(source, target, excluded=places(source, target, "A X"))) == {"A Y"}


def test_properties_need_like_domains_and_ranges():
    classes = "Person\nPaper\nVenue"
    source = side(
        "a",
        classes,
        """:writes a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Paper .
        :name a owl:DatatypeProperty ; rdfs:domain :Person .
        :title a owl:DatatypeProperty ; rdfs:domain :Paper .
        :venue a owl:ObjectProperty .""",
    )
    target = side(
        "b",
        classes,
        """:authorOf a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Paper .
        :hasName a owl:DatatypeProperty ; rdfs:domain :Venue .
        :has_a_title a owl:DatatypeProperty ; rdfs:domain :Paper .""",
    )
    found = {pair for pair in matches(source, target) if pair[0].islower()}
    assert found == {"title has_a_title"}
    assert "no other relation" in matches(source, target, threshold=0.05)["writes authorOf"].reason


def test_repair_says_what_it_removed():
    source = side("a", "A = organ\nB = tissue | stuff < A")
    target = side("b", "X = stuff\nY = organ < X")
    outcome = matcher.match(source, target)
    assert set(named(source, target, outcome.matches)) == {"A Y"}
    assert "is_a cycle" in named(source, target, outcome.removed)["B X"][1].reason


def test_sources_with_nothing_in_common():
    assert not matches(side("a", "A = leaf"), side("b", "X_0001", ":p a owl:ObjectProperty ."))


def test_a_recurring_difference_is_a_habit_only_among_matched_neighbours():
    def family(pattern, parent):
        organs = "kidney", "liver", "lung", "spleen", "heart"
        return f"P = {parent}" + "".join(f"\n{o} = {pattern.format(o)} < P" for o in organs)

    source = side("a", family("{} serosa", "membrane"))
    assert len(matches(source, side("b", family("{} covering", "membrane")))) == 6
    assert not matches(source, side("b", family("{} disease", "illness")))


def test_a_relation_does_not_match_its_inverse():
    def relations(name, *names):
        return side(name, "Thing", " ".join(f":{n} a owl:ObjectProperty ." for n in names))

    found = matches(relations("a", "isPartOf", "hasPart"), relations("b", "has_part", "part_of"))
    assert found.keys() == {"Thing Thing", "isPartOf part_of", "hasPart has_part"}
    for one, other in ("hasPart", "part_of"), ("has_parts", "partOf"), ("regulates", "regulatedBy"):
        assert matches(relations("a", one), relations("b", other), threshold=0.01).keys() == {
            "Thing Thing"
        }


def test_duplicates_in_a_source_are_all_matched():
    source = side("a", "T = tree\nA = bark < T")
    assert set(matches(source, side("b", "T = tree\nX = bark < T\nY = Bark"))) == {
        "T T",
        "A X",
        "A Y",
    }


def test_classes_that_a_source_declares_equal_are_both_matched():
    target = side("b", "X = bark\nY = rind", ":X owl:equivalentClass :Y .")
    assert set(matches(side("a", "A = bark | rind"), target)) == {"A X", "A Y"}


def test_a_namesake_in_an_unrelated_place_is_no_duplicate():
    source = side("a", "F = fruit\nG = fungus\nA = stalk < F")
    target = side("b", "F = fruit\nG = fungus\nX = stalk < G\nY = stalk < F")
    assert set(matches(source, target)) == {"F F", "G G", "A Y"}


def test_rivals_share_a_chance_as_the_possible_matchings_do():
    pairs, odds = [(0, 0), (0, 1), (1, 1)], np.array([4.0, 2.0, 3.0])
    field = Rivalry([[0, 1], [0, 1]], pairs, np.log(odds), ())
    # Beside the empty matching and the three single pairs, the first and last go together.
    exact = np.array([4 + 4 * 3, 2, 3 + 4 * 3]) / (1 + 4 + 2 + 3 + 4 * 3)
    assert field.of_pairs(pairs, np.log(odds))["chance among its rivals"] == pytest.approx(exact)


def test_a_change_is_the_same_however_its_direction_is_worded():
    source = side("a", "A = autophagy reduced")
    assert set(matches(source, side("b", "X = decreased autophagy\nY = increased autophagy"))) == {
        "A X"
    }


@pytest.mark.parametrize("root", ["", " < R\nR = entity\nH = heart < R\nL = liver < R"])
def test_namesakes_with_unrelated_definitions_do_not_match(root):
    def nucleus(name, definition):
        return side(name, "A = nucleus" + root, f':A obo:IAO_0000115 "{definition}" .')

    organelle = nucleus("a", "An organelle that holds the chromosomes.")
    assert "A A" not in matches(organelle, nucleus("b", "A cluster of neurons in the brain."))
    assert "A A" in matches(organelle, nucleus("b", "The organelle where chromosomes are kept."))


def test_only_capitals_are_initials():
    def reason(name):
        source, target = side("a", "A = chromosome arm nucleus"), side("b", f"X = {name}")
        return matcher.Scorer.of(source, target).score([(0, 0)])[0, 0].reason

    assert "chromosome arm = ca" in reason("CA nucleus")
    assert "chromosome arm = ca" not in reason("Ca nucleus")


def test_one_odd_synonym_does_not_make_a_rare_word_stand_for_a_common_one():
    cells = "".join(f"\nC{n} = cell {n}" for n in range(3000))
    source = side("a", "T = dorsal cell | dorsal oblique\nA = ventral cell" + cells)
    target = side(
        "b", "X = ventral oblique\n" + "".join(f"\nO{n} = oblique rib {n}" for n in range(5))
    )
    pair = places(source, target, "A X")
    assert "cell = oblique" not in matcher.Scorer.of(source, target).score(pair)[pair[0]].reason


def test_any_pair_can_be_scored_and_alone_as_among_others():
    source, target = side("a", PLANT), side("b", CROP)
    scorer, made = matcher.Scorer.of(source, target), matcher.match(source, target).matches
    everything = scorer.score((a, b) for a in range(6) for b in range(6))
    assert {pair: e for pair, e in everything.items() if e.score >= matcher.THRESHOLD} == made
    assert all(scorer.score([pair]) == {pair: e} for pair, e in everything.items())
    assert scorer.score([]) == {}


def test_verdicts_refit_the_model():
    def names(pattern):
        return "\n".join(pattern.format(n=n) for n in range(40))

    source = side("a", names("L{n} = organ {n}\nS{n} = bud {n} | shoot {n}"))
    target = side("b", names("L{n} = organ {n}\nS{n} = twig {n} | shoot {n}"))
    accepted = places(source, target, *(f"L{n} L{n}" for n in range(1, 40)))
    rejected = places(source, target, *(f"S{n} S{n}" for n in range(1, 40)))
    assert {"L0 L0", "S0 S0"} <= set(matches(source, target, known=accepted))
    assert set(matches(source, target, known=accepted, excluded=rejected)) == {"L0 L0"}


def test_accepted_rewordings_count_in_a_refit_as_rejected_ones_do():
    def names(*patterns):
        return "\n".join(pattern.format(n=n) for pattern in patterns for n in range(40))

    common = "L{n} = organ {n}", "B{n} = bud {n} | shoot {n}"
    source = side("a", names(*common, "R{n} = thalamus zone {n}"))
    target = side("b", names(*common, "R{n} = thalamic zone {n}"))
    accepted = places(source, target, "L1 L1", *(f"R{n} R{n}" for n in range(1, 31)))
    rejected = places(source, target, *(f"R{n} R{n}" for n in range(31, 40)))
    assert matches(source, target, known=accepted, excluded=rejected)["R0 R0"].score > 0.7


def test_a_refit_agrees_with_scikit_learn():
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(0)
    rows = random.normal(size=(200, 2))
    answers = rows @ [2, -1] + random.logistic(size=200) > 0.5
    ours = model.refit({}, {"a": rows[:, 0], "b": rows[:, 1]}, answers)
    theirs = LogisticRegression(C=1 / model.FIRMNESS, fit_intercept=False, tol=1e-8)
    theirs.fit(np.column_stack([np.ones(200), rows]), answers)
    assert list(ours.values()) == pytest.approx(theirs.coef_[0], abs=1e-4)
