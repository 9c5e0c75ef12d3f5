"""What an alignment starts from: sources, seeds, earlier decisions and WordNet."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kg.errors import InputError, NotFoundError
from kg.formats import registry
from kg.formats.files import File
from kg.formats.identifiers import USUAL, Prefixes
from kg.formats.imports import read_with_imports
from kg.formats.mappings import Mapping
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.graph.dataset import Dataset
from kg.matching.pair_files import Identifiers, is_about_sameness
from kg.matching.repair import Pair
from kg.matching.source import CLASS, Source, local_name, read_source
from kg.matching.wordnet import DEBIAN, WordNet, holds_wordnet
from kg.matching.words import words
from kg.progress import log, working
from kg.release.checksums import sha256
from kg.vocab import PART_OF

if TYPE_CHECKING:
    from kg.graph.view import View


class Input(NamedTuple):
    source: Source
    prefixes: dict[str, str]
    record: dict[str, str]
    dataset: Dataset | None = None


def find_wordnet(choice: File | bool | None, method: str) -> WordNet | None:
    if choice is False or (choice is None and method != "omit"):
        return None
    if choice is not None and choice is not True:
        return WordNet(choice)
    from kg.graph.fetching import wordnet_folder

    installed = next(filter(holds_wordnet, (wordnet_folder(), DEBIAN)), None)
    if installed or choice:
        return WordNet(installed or wordnet_folder())
    log.warning("Running without WordNet's synonyms. Get them with `kg fetch wordnet`.")
    return None


def open_source(view: "View", name: File) -> tuple[Dataset | None, Iterable[Triple], Report]:
    """A dataset; or a file: an ontology with its imports, a schema, or the headers of a table.

    The report has the version and the prefixes once the triples are used up.
    """
    if isinstance(name, str) and name in view.datasets:
        dataset = view.pick("ontology", name)
        return dataset, view.triples(dataset), Report(name, dataset.version, dict(dataset.prefixes))
    if not Path(name).exists():
        held = ", ".join(dataset.name for dataset in view.of_kind("ontology")) or "none"
        raise NotFoundError(f"{name} is neither a file nor an ontology in the store ({held}).")
    format, report = registry.detect(name), Report(str(name))
    if format.name in ("table", "xrefs"):
        format = registry.FORMATS["headers"]
    if format.kind != "ontology":
        raise InputError(f"{name} is {format.title}. Give an ontology, a schema or a table.")
    if format.module == "ontologies":
        return None, read_with_imports(name, format.name, report), report
    return None, format.read(name, report), report


def read_input(view: "View", name: File | Input) -> Input:
    if isinstance(name, Input):
        return name
    dataset, triples, report = open_source(view, name)
    report.needs_sources = False
    with working(f"Reading {name}"):
        if dataset:
            source = view.remembered(("matching source", dataset.key), lambda: read_source(triples))
        else:
            source = read_source(triples)
    report.tell()
    if not len(source):
        raise InputError(f"{name} declares no class or property, so there is nothing to align.")
    record = {"name": Path(name).name, "version": report.version}
    record |= {} if dataset else {"sha256": sha256(Path(name))}
    return Input(source, report.prefixes, record, dataset)


def locate_seeds(
    seeds: Sequence[Mapping], source: Source, target: Source, prefixes: dict[str, str]
) -> dict[Pair, Mapping]:
    ours, theirs = (
        Identifiers({entity.iri: entity.label for entity in side.entities}, prefixes)
        for side in (source, target)
    )
    located, report, contract = {}, Report("Seeds"), Prefixes(prefixes).contract
    for seed in filter(is_about_sameness, seeds):
        one, other = ours.find(seed.subject), theirs.find(seed.object)
        if not (one and other):
            one, other = ours.find(seed.object), theirs.find(seed.subject)
        shown = " ".join(map(contract, seed[:2]))
        if not (one and other):
            report.warn("skipped, not one term of each source", shown)
        elif source.entities[source.index[one]].kind != target.entities[target.index[other]].kind:
            report.warn("skipped, not both classes or the same kind of property", shown)
        elif one != other:
            seed = seed._replace(comment=seed.comment or "given as a seed", slots={})
            located[source.index[one], target.index[other]] = (
                seed.proposed() if seed.says_same else seed
            )
    if not located:
        raise InputError(
            f"No seed can be used: {'; '.join(report.warnings()) or 'there are none'}."
        )
    report.tell()
    return located


def locate_decisions(
    made: Sequence[Mapping], source: Source, target: Source
) -> dict[Pair, Mapping]:
    return {
        (source.index[one], target.index[other]): mapping
        for mapping in made
        for one, other in (mapping[:2], mapping[1::-1])
        if one in source.index and other in target.index
    }


def find_relations(source: Source, names: Sequence[str]) -> list[int]:
    ids, wordings = set(map(USUAL.expand, names)), set(map(words, names))
    if words("part_of") in wordings:  # Many files use it without a label.
        ids.add(PART_OF)
    return [
        place
        for place, entity in enumerate(source.entities)
        if entity.kind != CLASS
        and (entity.iri in ids or wordings & {words(entity.label), words(local_name(entity.iri))})
    ]
