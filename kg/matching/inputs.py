"""What an alignment starts from: sources, seeds, earlier decisions and WordNet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kg.errors import InputError, NotFoundError
from kg.formats import registry
from kg.formats.files import File
from kg.formats.identifiers import USUAL, Prefixes
from kg.formats.mappings.record import ACCEPTED, REJECTED, Mapping
from kg.formats.owl.imports import read_with_imports
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.graph.dataset import Dataset
from kg.graph.ontology.outline import Outline
from kg.matching.lexical.tokens import words
from kg.matching.lexical.wordnet import DEBIAN, WordNet, holds_wordnet
from kg.matching.pair_files import Identifiers, is_about_sameness
from kg.matching.structural.repair import Pair
from kg.matching.terminology import CLASS, Terminology, local_name, read_terminology
from kg.progress import log, working
from kg.release.checksums import sha256
from kg.vocab import OL, PART_OF

if TYPE_CHECKING:
    from kg.graph.view import View

# The two live terms that a mapping stands for, and the mapping as it was written.
Located = tuple[tuple[str, str], Mapping]


@dataclass(eq=False)
class MatchInput:
    terminology: Terminology
    outline: Outline
    prefixes: dict[str, str]
    record: dict[str, str]
    dataset: Dataset | None = None

    @cached_property
    def successors(self) -> dict[str, str]:
        """The live term for each merged or obsolete one that has exactly one."""
        found = [(s, o) for s, p, o in self.outline.derive(self.prefixes) if p == OL.resolvesTo]
        ways = Counter(old for old, _ in found)
        return {old: new for old, new in found if ways[old] == 1 and new in self.terminology.index}

    @cached_property
    def _ids(self) -> Prefixes:
        return Prefixes(self.prefixes)

    @cached_property
    def _identifiers(self) -> Identifiers:
        return Identifiers({e.iri: e.label for e in self.terminology.entities}, self.prefixes)

    def find(self, text: str) -> str | None:
        """A live term by its id, an earlier id or its label."""
        if (term := self._term(text)) in self.terminology.index:
            return term
        by_name = None if text[:1] == "<" else self._identifiers.find(text)
        return by_name or self.successors.get(term)

    def has_retired(self, text: str) -> bool:
        return self._term(text) in self.successors

    def _term(self, text: str) -> str:
        return text if text[:1] == "<" else self._ids.expand(text)


def find_wordnet(choice: File | bool | None, method: str) -> WordNet | None:
    if choice is False or (choice is None and method != "omit"):
        return None
    if choice is not None and choice is not True:
        return WordNet(choice)
    from kg.graph.loading.fetching import wordnet_folder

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
    if format.is_generic:
        format = registry.FORMATS["headers"]
    if format.kind != "ontology":
        raise InputError(f"{name} is {format.title}. Give an ontology, a schema or a table.")
    if format.is_owl:
        return None, read_with_imports(name, format.name, report), report
    return None, format.read(name, report), report


def read_input(view: "View", name: File | MatchInput) -> MatchInput:
    if isinstance(name, MatchInput):
        return name
    dataset, triples, report = open_source(view, name)
    report.needs_sources = False

    def read() -> tuple[Terminology, Outline]:
        outline = Outline()
        with working(f"Reading {name}"):
            terminology = read_terminology(outline.watch(triples))
            terminology.add_parents(outline.inferred_parents())
            return terminology, outline

    source, outline = view.remembered(("matching source", dataset.key), read) if dataset else read()
    report.tell()
    if not len(source):
        raise InputError(f"{name} declares no class or property, so there is nothing to align.")
    record = {"name": Path(name).name, "version": report.version}
    record |= {} if dataset else {"sha256": sha256(Path(name))}
    return MatchInput(source, outline, report.prefixes, record, dataset)


def find_ends(mapping: Mapping, ours: MatchInput, theirs: MatchInput) -> tuple[str, str] | None:
    """Its term in each source, whichever way round it is written."""
    for first, second in mapping[:2], mapping[1::-1]:
        if (one := ours.find(first)) and (other := theirs.find(second)):
            return one, other
    return None


def locate_seeds(
    seeds: Sequence[Mapping], ours: MatchInput, theirs: MatchInput
) -> dict[Pair, Mapping]:
    source, target = ours.terminology, theirs.terminology
    located, report = {}, Report("Seeds")
    contract = Prefixes(theirs.prefixes | ours.prefixes).contract
    for seed in filter(is_about_sameness, seeds):
        one, other = find_ends(seed, ours, theirs) or ("", "")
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
    made: Sequence[Mapping], ours: MatchInput, theirs: MatchInput
) -> dict[Pair, Mapping]:
    found = [(ends, mapping) for mapping in made if (ends := find_ends(mapping, ours, theirs))]
    return {
        (ours.terminology.index[one], theirs.terminology.index[other]): mapping
        for (one, other), mapping in in_force(found, ours, theirs)
        if one != other
    }


def in_force(located: Sequence[Located], *inputs: MatchInput) -> list[Located]:
    """A decision about today's ids outranks what was said of ids that were merged into them."""

    def is_outdated(ends: tuple[str, str], mapping: Mapping) -> bool:
        return any(s.has_retired(end) for end in mapping[:2] if end not in ends for s in inputs)

    decided = {
        ends for ends, m in located if m.status in (ACCEPTED, REJECTED) and not is_outdated(ends, m)
    }
    return [(ends, m) for ends, m in located if not (ends in decided and is_outdated(ends, m))]


def find_relations(source: Terminology, names: Sequence[str]) -> list[int]:
    ids, wordings = set(map(USUAL.expand, names)), set(map(words, names))
    if words("part_of") in wordings:  # Many files use it without a label.
        ids.add(PART_OF)
    return [
        place
        for place, entity in enumerate(source.entities)
        if entity.kind != CLASS
        and (entity.iri in ids or wordings & {words(entity.label), words(local_name(entity.iri))})
    ]
