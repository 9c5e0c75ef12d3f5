"""Short lists, and what a ruled-out term takes with it."""

import numpy as np
import pytest
from scipy import sparse

import kg
from kg.graph.ontology.hierarchy import ones
from kg.learning.listing import Listing
from kg.learning.metrics.scored_terms import score_matrix
from kg.learning.short_list import Stakes

UP = "positive regulation of {} metabolic process".format
# Each name's parent and bits.
TERMS = {
    "root": (None, 0),
    "metabolism": ("root", 1),
    "glycolysis": ("metabolism", 9),
    "splicing": ("root", 4),
    UP("cellular"): ("root", 2),
    UP("nitrogen compound"): ("root", 2),
    "organelle": ("root", 6),
    "nucleus": ("organelle", 1),
    "nucleolus": ("nucleus", 1),
    "plastid": ("organelle", 1),
    "binding": ("root", 3),
}
NAMES = list(TERMS)
IDS = {name: f"GO:00010{place:02}" for place, name in enumerate(NAMES)} | {"binding": "GO:0005488"}


@pytest.fixture(scope="module")
def hierarchy(tmp_path_factory):
    file = tmp_path_factory.mktemp("listing") / "go.obo"
    stanzas = (
        f"[Term]\nid: {IDS[name]}\nname: {name}\n" + (f"is_a: {IDS[parent]}\n" if parent else "")
        for name, (parent, _) in TERMS.items()
    )
    file.write_text("\n".join(["format-version: 1.2\nontology: go\n", *stanzas]))
    graph = kg.KnowledgeGraph()
    graph.load(file)
    return graph.view().ontology().hierarchy()


SHAPE, GENE = (1, len(NAMES)), np.array([0])


def marked(names):
    return ones([0] * len(names), [*map(NAMES.index, names)], SHAPE)


def scored(scores):
    return score_matrix([0] * len(scores), [*map(NAMES.index, scores)], [*scores.values()], SHAPE)


def named(scores):
    return {NAMES[term]: score for term, score in zip(scores.indices, scores.data, strict=True)}


def listing(hierarchy, limit=3, known=(), forbidden=(), wrong=1):
    bits = np.array([bits for _, bits in TERMS.values()], float)
    given = marked(forbidden), GENE, marked([]), 0.05, limit, marked(known)
    return Listing(hierarchy, *given, bits=bits, stakes=Stakes(7, wrong, least_lead=0.1))


@pytest.mark.parametrize(
    ("scores", "options", "expected"),
    [
        ({"metabolism": 0.42, "glycolysis": 0.4}, {}, {"glycolysis"}),
        ({"metabolism": 0.9, "glycolysis": 0.4}, {}, {"metabolism", "glycolysis"}),
        ({"metabolism": 0.9, "glycolysis": 0.05}, {}, {"metabolism"}),
        ({UP("cellular"): 0.5, UP("nitrogen compound"): 0.4, "splicing": 0.2}, {},
         {UP("cellular"), "splicing"}),
        ({"nucleus": 0.48, "nucleolus": 0.4}, {}, {"nucleolus"}),
        ({"nucleus": 0.5, "plastid": 0.1}, {}, {"nucleus"}),
        ({"nucleus": 0.3, "splicing": 0.3}, {"limit": 1}, {"nucleus"}),
        ({"nucleus": 0.3, "splicing": 0.3}, {"limit": 1, "known": ["plastid"]}, {"splicing"}),
        ({"glycolysis": 0.07, UP("cellular"): 0.09}, {}, {"glycolysis"}),
        ({"root": 1, "binding": 0.9}, {}, set()),
    ],
)  # fmt: skip
def test_a_short_list_tells_most_and_repeats_nothing(hierarchy, scores, options, expected):
    assert named(listing(hierarchy, **options).shortened(scored(scores), GENE)).keys() == expected


def test_no_scores_make_an_empty_list(hierarchy):
    assert not listing(hierarchy).shortened(sparse.csr_array(SHAPE), GENE).nnz


@pytest.mark.parametrize("limit", [3, None])
def test_bare_binding_is_allowed_only_among_all_terms(hierarchy, limit):
    allowed = listing(hierarchy, limit).allowed(GENE, scored({"binding": 0.9}))
    assert allowed.nnz == (limit is None)


def test_a_ruled_out_term_takes_its_score_from_those_above(hierarchy):
    barring = listing(hierarchy, forbidden=["nucleus", "nucleolus", "plastid"])
    scores = {"organelle": 0.9, "nucleus": 0.5, "nucleolus": 0.4, "plastid": 0.3, "splicing": 0.2}
    assert named(barring.discounted(GENE, scored(scores))) == {"organelle": 0.1, "splicing": 0.2}
