"""Fit the matcher's weights: `python -m benchmarks.matcher_fitting` writes them to `alignment/`.

ENVO against SWEET and ZFA against MA have no part here, so that they stay a test.
"""

import copy
import json
import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

import kg
from benchmarks.matching_tasks import (
    ANATOMY,
    ANCHORED,
    CONFERENCE,
    DISEASES,
    FROG,
    UBERON_2010,
    UBERON_NAMES,
    Task,
    align_file,
    scorer,
)
from kg.formats.owl.vocabulary import local_name
from kg.matching.clues import Clues
from kg.matching.inputs import read_input
from kg.matching.learnt.features import Features, Table
from kg.matching.learnt.model import FILE, INTERCEPT, Model, Weights
from kg.matching.matcher import Scorer
from kg.matching.terminology import CLASS, Entity, Name, Terminology

# scikit-learn's C, and the power of its number of true pairs by which a family counts.
STRENGTH, SIZE_MATTERS = 3.0, 0.3
HOMONYMS, NAMELESS = 30, 500
DOID, ORDO, SO = "ontologies/doid-2016.obo.gz", "doid-ordo/ordo-2016.obo.gz", "ontologies/so.obo.gz"
# The features that can only speak for a pair. The others can only speak against it.
FOR = {
    "background joins them", "both cite", "children match", "cited", "cited by several",
    "classes above agree", "classes below agree", "close resemblance", "definitions agree",
    "ends match", "further names in common", "only reworded",
    "only relation between its classes", "overlap", "resemblance", "same abbreviation",
    "same label", "same name", "share of names in common", "words in common",
    "same definition", "children match, under other names",
    "words of the labels in common", "cited, under other names", "both cite, under other names",
    "cited by several, under other names", "background joins them, under other names",
}  # fmt: skip

# Whether a pair is right, or None if nobody knows.
Judge = Callable[[Entity, Entity], bool | None]


class Example(NamedTuple):
    """The candidates of two sources. Those that share a reference are a `family`."""

    family: str
    features: Features
    judged: np.ndarray
    answers: np.ndarray


@cache
def _source(name: str) -> Terminology:
    return read_input(kg.KnowledgeGraph().view(), align_file(name)).terminology


def _example(
    family: str,
    judge: Judge,
    source: Terminology,
    target: Terminology,
    *background: str,
    xrefs: bool = False,
) -> Example:
    clues = Clues(source, target, list(map(_source, background)), xrefs=xrefs)
    said = [judge(source.entities[one], target.entities[other]) for one, other in clues.candidates]
    judged = np.array([answer is not None for answer in said])
    return Example(family, Features(clues), judged, np.array(said, bool)[judged])


def _of_task(family: str, task: Task, *background: str, xrefs: bool = False) -> Example:
    key = scorer()["read_alignment"](align_file(task.reference))
    anchored = set(scorer()["text"](align_file(ANCHORED)).read().split()) if task.anchored else None

    def judge(one: Entity, other: Entity) -> bool | None:
        pair = one.iri[1:-1], other.iri[1:-1]
        if key.get(pair) == "?" or pair[0] == pair[1] or (anchored and not anchored >= {*pair}):
            return None
        return key.get(pair) == "="

    sides = _source(task.source), _source(task.target)
    return _example(family, judge, *sides, *background, xrefs=xrefs)


def _rare_diseases(*background: str, xrefs: bool = False) -> Example:
    """Right if DOID cites the Orphanet id or OAEI lists the pair.

    Neither list is complete, so a pair is wrong only if one of its terms has another partner.
    """
    listed = {
        (local_name(f"<{one}>"), local_name(f"<{other}>"))
        for name in ("consensus3", "curated")
        for one, other in scorer()["read_alignment"](align_file(f"doid-ordo/reference.{name}.tsv"))
    }
    listed |= {
        (local_name(entity.iri), xref.replace("ORDO:", "Orphanet_"))
        for entity in _source(DOID).entities
        for xref in entity.xrefs
        if xref.startswith("ORDO:")
    }
    held = {local_name(iri) for name in (DOID, ORDO) for iri in _source(name).index}
    partnered = {term for pair in listed if held.issuperset(pair) for term in pair}

    def judge(one: Entity, other: Entity) -> bool | None:
        ids = local_name(one.iri), local_name(other.iri)
        return None if partnered.isdisjoint(ids) else ids in listed

    return _example("DOID-ORDO", judge, _source(DOID), _source(ORDO), *background, xrefs=xrefs)


def _uberon_and_frog(*, xrefs: bool) -> Example:
    """Today's XAO says which UBERON class each of its own is. Only UBERON's xrefs are shown.

    Some classes lose their names, to show what the other evidence is worth by itself.
    """
    frog = copy.deepcopy(_source(FROG.target))
    cited = {e.iri: {x for x in e.xrefs if x.startswith("UBERON:")} for e in frog.entities}
    for entity in frog.entities:
        entity.xrefs = []
    for entity in random.Random(0).sample(frog.entities, NAMELESS):
        entity.names = []

    def judge(one: Entity, other: Entity) -> bool | None:
        answers = cited[other.iri]
        return local_name(one.iri).replace("_", ":") in answers if answers else None

    return _example("ZFA-XAO", judge, _source(UBERON_2010), frog, xrefs=xrefs)


def _unrelated(source: str) -> Example:
    """No disease or sequence feature is a part of a frog, unless it has the very name."""

    def judge(one: Entity, other: Entity) -> bool | None:
        is_classes = one.kind == CLASS and one.iri != other.iri
        return False if is_classes and one.label.lower() != other.label.lower() else None

    return _example("unrelated", judge, _source(source), _source(FROG.target))


def _homonyms() -> Example:
    """Parts of a frog are given the labels of sequence features, and keep their definitions."""
    sequences, frog = _source(SO), copy.deepcopy(_source(FROG.target))
    drawn = (
        random.Random(0).sample(
            [e for e in s.entities if e.kind == CLASS and e.definition], HOMONYMS
        )
        for s in (sequences, frog)
    )
    planted = set()
    for one, other in zip(*drawn, strict=True):
        other.label, other.names = one.label, [Name(one.label, "label")]
        planted.add((one.iri, other.iri))
    return _example(
        "unrelated", lambda a, b: False if (a.iri, b.iri) in planted else None, sequences, frog
    )


def examples() -> Iterator[Example]:
    yield _of_task("Anatomy", ANATOMY)
    yield _of_task("Anatomy", ANATOMY, UBERON_NAMES, UBERON_2010, xrefs=True)
    yield _of_task("NCIT-DOID", DISEASES)
    yield from (_of_task("ZFA-XAO", FROG, xrefs=xrefs) for xrefs in (False, True))
    yield from (_uberon_and_frog(xrefs=xrefs) for xrefs in (False, True))
    yield _rare_diseases()
    yield _rare_diseases(DISEASES.source, xrefs=True)
    yield from (_of_task("Conference", task) for task in CONFERENCE)
    yield from (_unrelated(SO), _unrelated(DOID), _homonyms())


def _regression(given: Sequence[Example], tables: Sequence[Table]) -> Weights:
    names = sorted({name for table in tables for name in table})
    rows = [
        np.column_stack([table.get(name, np.zeros(len(e.judged))) for name in names])[e.judged]
        for e, table in zip(given, tables, strict=True)
    ]
    true = {e.family: sum(o.answers.sum() for o in given if o.family == e.family) for e in given}
    shares = [(true[e.family] / 1000 or 1) ** (SIZE_MATTERS - 1) for e in given]
    matrix, answers = np.vstack(rows), np.concatenate([e.answers for e in given])
    while True:
        fitted = LogisticRegression(C=STRENGTH, solver="newton-cholesky")
        fitted.fit(matrix, answers, np.repeat(shares, list(map(len, rows))))
        # A weight against common sense mends the training tasks' quirks, and harms on others.
        sensible = fitted.coef_[0] * [1 if name in FOR else -1 for name in names] >= 0
        if sensible.all():
            numbers = np.round([*fitted.intercept_, *fitted.coef_[0]], 3).tolist()
            return dict(zip([INTERCEPT, *names], numbers, strict=True))
        matrix, names = matrix[:, sensible], list(compress(names, sensible))


def fit(given: Sequence[Example]) -> Model:
    tables = [e.features.at_first(e.features.clues.candidates) for e in given]
    first = _regression(given, tables)
    scorers = (Scorer(e.features, Model(first, {})) for e in given)
    return Model(first, _regression(given, [each.table(each.candidates) for each in scorers]))


def write(fitted: Model) -> None:
    text = json.dumps(fitted._asdict(), indent=1)
    (Path(__file__).parents[1] / "alignment" / FILE).write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    write(fit(list(examples())))
