"""The tasks from which the matcher learns: public references, and more from cross-references.

ENVO, SWEET and today's MA are in none, and ZFA meets only XAO, so that two pairs stay a test.
"""

import copy
import random
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import kg
from benchmarks.harness import data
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
    matcher_input,
    scorer,
)
from kg.formats.owl.vocabulary import local_name
from kg.matching.inputs import read_input
from kg.matching.structural.repair import Pair
from kg.matching.terminology import CLASS, Name, Terminology

DOID, ORDO, SO = "ontologies/doid-2016.obo.gz", "doid-ordo/ordo-2016.obo.gz", "ontologies/so.obo.gz"
SCHEMA = "tables/imirna_raw_schema.sql"
HOMONYMS, HOMONYM_DRAWS, NAMELESS, SCHEMA_DRAWS = 30, 4, 500, 8
# The share of the schema that a draw takes.
DRAWN = 0.6

# For each entity, the ids of a third ontology that it stands for.
Meanings = dict[int, set[str]]


class Lesson(NamedTuple):
    """Two sources and their `true` pairs. Of the other pairs, those that `is_judged` are wrong.

    Lessons whose answers have one origin are a `family`, and are left out together.
    """

    name: str
    family: str
    source: Terminology
    target: Terminology
    true: set[Pair]
    is_judged: Callable[[Pair], bool] = lambda pair: True
    background: tuple[str, ...] = ()
    xrefs: bool = False


def terminology(name: str) -> Terminology:
    return matcher_input(name).terminology


@cache
def _planarian() -> Terminology:
    with tarfile.open(data("editing/plana.tar.gz")) as archive, tempfile.TemporaryDirectory() as to:
        archive.extract("plana/plana-base.obo", to, filter="data")
        return read_input(kg.KnowledgeGraph().view(), Path(to, "plana/plana-base.obo")).terminology


def _curie(iri: str) -> str:
    return local_name(iri).replace("_", ":")


def _of_task(name: str, task: Task) -> Lesson:
    source, target = terminology(task.source), terminology(task.target)
    key = {
        (source.index[f"<{one}>"], target.index[f"<{other}>"]): relation
        for (one, other), relation in scorer()["read_alignment"](align_file(task.reference)).items()
        if f"<{one}>" in source.index and f"<{other}>" in target.index
    }
    anchored = set(scorer()["text"](align_file(ANCHORED)).read().split()) if task.anchored else None

    def is_judged(pair: Pair) -> bool:
        iris = {source.entities[pair[0]].iri[1:-1], target.entities[pair[1]].iri[1:-1]}
        return key.get(pair) != "?" and len(iris) == 2 and (not anchored or anchored >= iris)

    true = {pair for pair, relation in key.items() if relation == "="}
    return Lesson(name, name, source, target, true, is_judged)


def _rare_diseases() -> Lesson:
    """Right if DOID cites the Orphanet id or OAEI lists the pair.

    Neither list is complete, so a pair is wrong only if one of its terms has another partner.
    """
    source, target = terminology(DOID), terminology(ORDO)
    listed = {
        (local_name(f"<{one}>"), local_name(f"<{other}>"))
        for name in ("consensus3", "curated")
        for one, other in scorer()["read_alignment"](align_file(f"doid-ordo/reference.{name}.tsv"))
    }
    listed |= {
        (local_name(entity.iri), xref.replace("ORDO:", "Orphanet_"))
        for entity in source.entities
        for xref in entity.xrefs
        if xref.startswith("ORDO:")
    }
    ours, theirs = ({local_name(iri): p for iri, p in s.index.items()} for s in (source, target))
    true = {(ours[one], theirs[other]) for one, other in listed if one in ours and other in theirs}
    left, right = map(set, zip(*true, strict=True))
    return Lesson(
        "DOID-ORDO", "DOID-ORDO", source, target, true, lambda p: p[0] in left or p[1] in right
    )


def _cited(source: Terminology) -> Meanings:
    found = ({x for x in e.xrefs if x.startswith(("UBERON:", "CL:"))} for e in source.entities)
    return {place: ids for place, ids in enumerate(found) if ids}


def _own_ids(source: Terminology) -> Meanings:
    return {place: {_curie(entity.iri)} for place, entity in enumerate(source.entities)}


def _human_meanings() -> Meanings:
    """UBERON cites the classes of the NCI thesaurus by their names."""
    places = {e.label: place for place, e in enumerate(terminology(ANATOMY.target).entities)}
    meanings = defaultdict(set)
    for entity in terminology(UBERON_2010).entities:
        for prefix, _, name in (xref.partition(":") for xref in entity.xrefs):
            if prefix == "ncithesaurus" and name in places:
                meanings[places[name]].add(_curie(entity.iri))
    return dict(meanings)


def _joined(name: str, family: str, *sides: tuple[Terminology, Meanings]) -> Lesson:
    """Right where two entities stand for one id. Only those that stand for some id are judged."""
    (source, ours), (target, theirs) = sides
    places = defaultdict(list)
    for place, ids in theirs.items():
        for each in ids:
            places[each].append(place)
    true = {(one, other) for one, ids in ours.items() for each in ids for other in places[each]}
    return Lesson(name, family, source, target, true, lambda p: p[0] in ours and p[1] in theirs)


def _bare(lesson: Lesson) -> Lesson:
    """The target as many vocabularies are: one name for each class, and only is_a."""
    entities = [
        replace(entity, names=entity.names[:1], definition="", xrefs=[], links=[])
        for entity in lesson.target.entities
    ]
    return lesson._replace(name=f"{lesson.name}, bare", target=Terminology(entities))


def _nameless(lesson: Lesson) -> Lesson:
    """Some classes lose their names, to show what the other evidence is worth by itself.

    The target's cross-references are the answers, so only the source's are shown.
    """
    entities = [replace(entity, xrefs=[]) for entity in lesson.target.entities]
    for entity in random.Random(0).sample(entities, NAMELESS):
        entity.names = []
    return lesson._replace(name=f"{lesson.name}, nameless", target=Terminology(entities))


def _cut(source: Terminology, kept: Collection[int], prefix: str) -> Terminology:
    places = {old: new for new, old in enumerate(sorted(kept))}

    def moved(old: Iterable[int]) -> list[int]:
        return [places[place] for place in old if place in places]

    entities = (source.entities[place] for place in places)
    return Terminology(
        [
            replace(
                e,
                iri=f"<{prefix}:{e.iri[1:]}",
                parents=moved(e.parents),
                domain=moved(e.domain),
                range=moved(e.range),
                links=[],
                inverses=[],
            )
            for e in entities
        ]
    )


def _schemas(seed: int) -> Lesson:
    """Two draws from one database's tables and columns. Namesakes of other tables are wrong."""
    whole, chance, draws = terminology(SCHEMA), random.Random(seed), []
    for _ in range(2):
        places = [place for place in range(len(whole)) if chance.random() < DRAWN]
        classes = {place for place in places if whole.entities[place].kind == CLASS}
        ends = ((place, whole.entities[place]) for place in places)
        draws.append([place for place, e in ends if classes.issuperset(e.domain + e.range)])
    true = {(draws[0].index(place), draws[1].index(place)) for place in {*draws[0]} & {*draws[1]}}
    source, target = _cut(whole, draws[0], "a"), _cut(whole, draws[1], "b")
    return Lesson("schemas", "schemas", source, target, true)


def _unrelated(name: str) -> Lesson:
    """No disease or sequence feature is a part of a frog, unless it has the very name."""
    source, frog = terminology(name), terminology(FROG.target)

    def is_judged(pair: Pair) -> bool:
        one, other = source.entities[pair[0]], frog.entities[pair[1]]
        is_classes = one.kind == CLASS and one.iri != other.iri
        return is_classes and one.label.lower() != other.label.lower()

    return Lesson("unrelated", "unrelated", source, frog, set(), is_judged)


def _homonyms(seed: int) -> Lesson:
    """Parts of a frog are given the labels of sequence features, and keep their definitions."""
    sequences, frog = terminology(SO), copy.deepcopy(terminology(FROG.target))
    drawn = (
        random.Random(seed).sample(
            [p for p, e in enumerate(side.entities) if e.kind == CLASS and e.definition], HOMONYMS
        )
        for side in (sequences, frog)
    )
    planted = set(zip(*drawn, strict=True))
    for one, other in planted:
        label = frog.entities[other].label = sequences.entities[one].label
        frog.entities[other].names = [Name(label, "label")]
    return Lesson("homonyms", "unrelated", sequences, frog, set(), planted.__contains__)


def _with_xrefs(lesson: Lesson, *background: str) -> Lesson:
    return lesson._replace(name=f"{lesson.name}, xrefs", background=background, xrefs=True)


def lessons() -> Iterator[Lesson]:
    uberon, frog, human = map(terminology, (UBERON_2010, FROG.target, ANATOMY.target))
    by_uberon = uberon, _own_ids(uberon)
    by_frog, by_human = (frog, _cited(frog)), (human, _human_meanings())

    yield (anatomy := _of_task("Anatomy", ANATOMY))
    yield _with_xrefs(anatomy, UBERON_NAMES, UBERON_2010)
    yield _bare(_joined("UBERON-human", "Anatomy", by_uberon, by_human))
    yield _of_task("NCIT-DOID", DISEASES)
    yield (species := _of_task("ZFA-XAO", FROG))
    yield from (_with_xrefs(species), _bare(species))
    yield _joined("XAO-human", "ZFA-XAO", by_frog, by_human)
    yield (hidden := _nameless(_joined("UBERON-XAO", "ZFA-XAO", by_uberon, by_frog)))
    yield _with_xrefs(hidden)
    yield _joined("PLANA-UBERON", "PLANA", (_planarian(), _cited(_planarian())), by_uberon)
    yield (diseases := _rare_diseases())
    yield _with_xrefs(diseases, DISEASES.source)
    yield from (_of_task("Conference", task) for task in CONFERENCE)
    yield from map(_schemas, range(SCHEMA_DRAWS))
    yield from map(_unrelated, (SO, DOID))
    yield from map(_homonyms, range(HOMONYM_DRAWS))
