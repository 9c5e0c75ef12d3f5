"""`align`: two ontologies or schemas in, explained mappings out."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kg.errors import InputError, NotFoundError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.files import File
from kg.formats.mappings.record import ACCEPTED, REJECTED, Curies, Mapping
from kg.formats.triples import without_collection
from kg.graph.proposal import Provenance
from kg.graph.review.mapping_ledger import decisions
from kg.matching import matcher
from kg.matching.alignment import Alignment
from kg.matching.evidence import Evidence
from kg.matching.inputs import (
    MatchInput,
    find_relations,
    find_wordnet,
    locate_decisions,
    locate_seeds,
    read_input,
)
from kg.matching.lexical.wordnet import WordNet
from kg.matching.pair_files import Pairs, read_decided
from kg.matching.structural.repair import Pair
from kg.matching.terminology import CLASS, Terminology
from kg.progress import counted, log
from kg.vocab import SEMAPV

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph
    from kg.matching.omit.method import LearntWeights
    from kg.matching.omit.similarity import Similarities

METHODS = "default", "omit"
OMIT_RELATION = "hasBinding"


@without_collection()
def align(
    graph: "KnowledgeGraph",
    source: File | MatchInput,
    target: File | MatchInput,
    *,
    background: File | Sequence[File] = (),
    seeds: Pairs | None = None,
    xrefs: bool = True,
    method: str = "default",
    threshold: float | None = None,
    wordnet: File | bool | None = None,
    relations: Choice = None,
    learning_rate: float | None = None,
) -> Alignment:
    """Propose equivalences between the classes and properties of two ontologies or schemas.

    Mappings that were accepted in `graph` are kept, and those rejected there are not proposed
    again. Verdicts of both kinds refit the default method's model.
    Nothing is written until the result is saved.

    Args:
        graph: The graph that holds the datasets and the earlier decisions.
        source: A dataset's name, or an ontology, SQL, SQLite or table file.
        target: The other side, given in the same way.
        background: Further ontologies whose names may bridge the two. Default method only.
        seeds: Known pairs, as a file or as tuples of ids or labels. They are kept and learnt from.
        xrefs: Whether cross-references count as evidence.
        method: "default", or "omit" for the method of Huang et al. 2014.
        threshold: The least confidence to propose. It is 0.4 by default, and "omit" learns it.
        wordnet: WordNet's folder, True for an installed copy, or False for none. Unless it is
            told, only "omit" looks for one.
        relations: The relations whose targets "omit" compares, by default `hasBinding`.
        learning_rate: The step by which "omit" learns its weights, by default 0.1.

    Returns:
        The mappings, each with a confidence and its reasons.

    Raises:
        InputError: If a side declares no term, or an option does not fit the method.
        NotFoundError: If a side is neither a dataset nor a file.

    Examples:
        >>> found = kg.align(graph, "microrna.ttl", "go")
        >>> found.table[["subject_label", "object_id", "object_label"]]
          subject_label   object_id object_label
        0    chromosome  GO:0005694   chromosome
    """
    background = [background] if isinstance(background, str | os.PathLike) else list(background)
    relations = choices(relations)
    _check(method, threshold, learning_rate, background, relations)
    given = [] if seeds is None else read_decided(seeds)
    dictionary = find_wordnet(wordnet, method)
    view = graph.view()
    inputs = [read_input(view, name) for name in (source, target, *background)]
    ours, theirs, *mediators = (each.terminology for each in inputs)
    prefixes = inputs[1].prefixes | inputs[0].prefixes

    identical = ours.shared_with(theirs)
    shared = [ours.entities[place].iri for place, _ in identical]
    settled = locate_seeds(given, *inputs[:2]) if seeds is not None else {}
    settled |= locate_decisions(decisions(view), *inputs[:2])
    excluded = {pair for pair, mapping in settled.items() if mapping.status == REJECTED}
    kept = {pair: mapping for pair, mapping in settled.items() if pair not in excluded}
    settings: dict[str, Any] = {
        "sources": [each.record for each in inputs],
        "seeds": len(given),
        "wordnet": str(dictionary.folder) if dictionary else False,
    }
    removed, learning = [], None
    if method == "omit":
        from kg.matching.omit import method as omit

        similarities = _omit_similarities(ours, theirs, relations, dictionary)
        known = [pair for pair in kept if ours.entities[pair[0]].kind == CLASS]
        rate = learning_rate or omit.LEARNING_RATE
        matches, learning = omit.match(
            similarities, known, identical, excluded, rate=rate, threshold=threshold
        )
        _tell_weights(learning, dictionary)
        settings |= {"weights": learning.weights, "steps": learning.steps}
        settings |= {"relations": relations or [OMIT_RELATION], "threshold": learning.threshold}
    else:
        threshold = matcher.THRESHOLD if threshold is None else threshold
        matches, conflicts = matcher.match(
            ours,
            theirs,
            mediators,
            known=[*kept, *identical],
            excluded=excluded,
            xrefs=xrefs,
            wordnet=dictionary,
            threshold=threshold,
        )
        for pair, (evidence, conflict) in conflicts.items():
            reason = f"{conflict.reason}; {evidence.reason}"
            removed.append(_proposed(ours, theirs, pair, evidence._replace(reason=reason)))
        settings |= {"xrefs": xrefs, "threshold": threshold}

    mappings = [completed(ours, theirs, pair, mapping) for pair, mapping in kept.items()]
    mappings += [_proposed(ours, theirs, pair, evidence) for pair, evidence in matches.items()]
    mappings.sort(key=lambda m: (-(m.confidence or 0), m.subject, m.object))
    log.info(
        "%s",
        f"{counted(len(mappings), 'mapping')} between the {len(ours):,} terms of "
        f"{inputs[0].record['name']} and the {len(theirs):,} of {inputs[1].record['name']}: "
        f"{len(kept):,} known, {len(removed):,} removed by repair, {len(excluded):,} rejected "
        f"before, {counted(len(shared), 'id')} in both.",
    )
    used = [each.dataset for each in inputs if each.dataset]
    provenance = Provenance(f"align {method}", used, settings)
    metadata = set_metadata(inputs, [*mappings, *removed], prefixes, provenance)
    return Alignment(mappings, metadata, provenance, removed, shared, learning)


def _check(
    method: str, threshold: float | None, rate: float | None, background: object, relations: object
) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method}. Use {' or '.join(METHODS)}.")
    if threshold is not None and not 0 < threshold <= 1:
        raise InputError(f"The threshold must be above 0 and at most 1, not {threshold}.")
    if rate is not None and not 0 < rate <= 1:
        raise InputError(f"The learning rate must be above 0 and at most 1, not {rate}.")
    if method == "omit" and background:
        raise InputError("The omit method uses no background. Leave it out, or use the default.")
    if method != "omit" and (relations or rate is not None):
        raise InputError("Relations and a learning rate belong to the omit method. Add it.")


def _omit_similarities(
    source: Terminology, target: Terminology, relations: list[str], wordnet: WordNet | None
) -> "Similarities":
    from kg.matching.omit.method import check_size
    from kg.matching.omit.similarity import Concepts, Similarities

    check_size(len(source), len(target))
    for name in relations:
        if not find_relations(source, [name]) and not find_relations(target, [name]):
            raise NotFoundError(f"Neither source has a relation {name}. Give its label or its id.")
    sides = [Concepts(s, find_relations(s, relations or [OMIT_RELATION])) for s in (source, target)]
    if not all(len(side.classes) for side in sides):
        raise InputError("The omit method aligns classes, and one of the sources has none.")
    return Similarities(sides[0], sides[1], wordnet)


def _tell_weights(learning: "LearntWeights", wordnet: WordNet | None) -> None:
    weights = ", ".join(f"{aspect} {weight:.2f}" for aspect, weight in learning.weights.items())
    log.info(
        "%s",
        f"Weights after {counted(learning.steps, 'step')}: {weights}. "
        f"Threshold {learning.threshold:.3f}. "
        + (f"WordNet from {wordnet.folder}." if wordnet else "No WordNet."),
    )


def _proposed(source: Terminology, target: Terminology, pair: Pair, evidence: Evidence) -> Mapping:
    mapping = Mapping(
        "",
        "",
        justification=SEMAPV[evidence.justification],
        confidence=round(evidence.score, 4),
        comment=evidence.reason,
    )
    return completed(source, target, pair, mapping)


def completed(source: Terminology, target: Terminology, pair: Pair, mapping: Mapping) -> Mapping:
    one, other = source.entities[pair[0]], target.entities[pair[1]]
    sure = mapping.confidence is None or mapping.status == ACCEPTED
    return mapping._replace(
        subject=one.iri,
        object=other.iri,
        subject_label=one.label,
        object_label=other.label,
        confidence=1.0 if sure else mapping.confidence,
        slots={
            **mapping.slots,
            "subject_type": f"owl {one.kind}",
            "object_type": f"owl {other.kind}",
        },
    )


def set_metadata(
    inputs: Sequence[MatchInput],
    mappings: Sequence[Mapping],
    prefixes: dict[str, str],
    run: Provenance,
) -> dict[str, Any]:
    ontologies = {"subject": inputs[0], "object": inputs[1]}
    terms = [term for mapping in mappings for term in mapping[:2]]
    curies = Curies(terms, prefixes)
    names = [each.record["name"] for each in inputs]
    settings = ", ".join(
        f"{k} {v}".replace("'", "") for k, v in run.settings.items() if k != "sources"
    )
    background = f", background {' and '.join(names[2:])}" if names[2:] else ""
    description = f"{names[0]} against {names[1]}: {run.method}{background}, {settings}"
    metadata: dict[str, Any] = {"mapping_set_description": description, "mapping_tool": "Ontoloom"}
    homes = Curies(
        [each.terminology.iri for each in inputs[:2] if each.terminology.iri[:1] == "<"],
        prefixes | curies.used,
    )
    for side, each in ontologies.items():
        if each.terminology.iri in homes.of:
            metadata[f"{side}_source"] = homes.of[each.terminology.iri]
        if each.record["version"]:
            metadata[f"{side}_source_version"] = each.record["version"]
    return metadata | {"curie_map": homes.used | curies.used}
