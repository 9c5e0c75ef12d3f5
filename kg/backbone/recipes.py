"""`grow`: align a backbone with each source of a recipe, augment it, and release the result."""

import datetime
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from kg.backbone.augment import augment_side
from kg.backbone.document import Document
from kg.backbone.inputs import Side, read_side
from kg.backbone.limits import RequestedLimits
from kg.backbone.recipe_file import Recipe, RecipeSource, read_recipe
from kg.backbone.recipe_sources import find_files
from kg.backbone.result import COLUMNS, SKIPPED, Augmentation
from kg.errors import InputError, KgError, NotFoundError, ShapeError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.files import File
from kg.formats.mappings import sssom
from kg.formats.mappings.record import ACCEPTED, REJECTED, Mapping
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.formats.triples import without_collection
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.loading.plan import default_name
from kg.graph.proposal import ShownAsRows
from kg.matching.aligning import align
from kg.matching.alignment import write_mappings
from kg.matching.inputs import Located, find_ends, in_force
from kg.matching.pair_files import is_about_sameness, read_decided
from kg.progress import counted, log, track
from kg.release.building import Release, build_release, check_vacant
from kg.release.checksums import sha256
from kg.release.header import Identity, OntologyHeader, license_iri
from kg.release.hermit import require_java

_SHEET = "unreviewed.sssom.tsv"
_KINDS = "class", "data property", "object property", "instance"
_SUMMARY = (
    "source", "file", "version", "mapped", "unreviewed",
    "concepts", "properties", "relations", "instances", "sha256",
)  # fmt: skip


@dataclass(repr=False)
class GrownOntology(ShownAsRows):
    """What `grow` made from a recipe.

    Attributes:
        release: The release of the grown ontology.
        table: A DataFrame that counts what each source added.
        changes: A row for each term that a source changed.
        unreviewed: The proposed mappings that the recipe neither accepts nor rejects.
    """

    release: Release
    rows: Rows
    changes: Rows
    unreviewed: list[Mapping] = field(default_factory=list)


def grow(
    recipe: File | None = None,
    *,
    sources: File = ".",
    folder: File | None = None,
    version: str | datetime.date | None = None,
    previous: File | None = None,
    skip: Choice = None,
    reason: bool = False,
    replace: bool = False,
) -> GrownOntology:
    """Align a backbone with each source of a recipe, augment it, and release the result.

    No store is read or changed.

    Args:
        recipe: A TOML file. By default it is the shipped recipe for microRNAs.
        sources: The folder under which the source files are found by name.
        folder: Where the release goes, by default `releases/VERSION`.
        version: The release's date. By default it is the recipe's, or else today.
        previous: The OWL file of the last release, from which release notes are made.
        skip: The names of sources to do without.
        reason: Whether HermiT checks the result too, which needs Java.
        replace: Whether to overwrite a release that is in the folder.

    Returns:
        The release, with what each source added to it.

    Raises:
        NotFoundError: If a source's file is missing.
        ShapeError: If the grown ontology has errors. Nothing is written then.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("death.toml").write_text('''
        ... backbone = "microrna.ttl"
        ... [[source]]
        ... name = "GO"
        ... file = "sample-go.obo"
        ... branches = { "cell death" = 1 }
        ... ''')
        >>> kg.grow("death.toml", folder="death").table[["source", "file", "concepts"]]
          source              file  concepts
        0     GO  sample-go.obo.gz         5
    """
    plan = read_recipe(recipe)
    wanted = _without(plan, choices(skip))
    files = find_files(wanted, sources, plan.path.parent)
    if folder is not None:
        check_vacant(Path(folder), replace)
    if previous is not None and not Path(previous).is_file():
        raise NotFoundError(f"{previous} is not a file. Give the OWL file of the last release.")
    if reason:
        require_java()

    run = _RecipeRun(plan)
    options: dict[str, Any] = plan.release | ({"version": version} if version else {})
    # What the release would refuse in its options is refused before the work.
    header = OntologyHeader(run.backbone.document.triples())
    Identity.of(header, options.get("id"), options.get("iri"), options.get("version"))
    if "license" in options:
        license_iri(options["license"])
    for source in track(wanted, "Growing"):
        try:
            run.add(source, files[source.name])
        except KgError as error:
            raise type(error)(f"{plan.path}, source {source.name}: {error}") from error
    if not choices(skip):
        run.tell_unused()

    summary, changes = Rows(_SUMMARY, run.summary), Rows(("source", *COLUMNS), run.changes)
    metadata = {
        "mapping_set_description": f"Proposed for {plan.backbone.name}, and not reviewed",
        "mapping_tool": "Ontoloom",
        "curie_map": run.grown.prefixes,
    }
    sheet = sssom.for_review(run.unreviewed, metadata)
    name = run.result.apply(run.graph, default_name(plan.backbone)).name
    try:
        release = build_release(
            run.graph,
            name,
            folder,
            **options,
            previous=previous and Path(previous),
            reason=reason,
            replace=replace,
            extras={
                "sources.tsv": partial(write_table, summary),
                "imports.tsv": partial(write_table, changes),
                "skipped.tsv": partial(write_table, Rows(("source", *SKIPPED), run.skipped)),
                _SHEET: partial(write_mappings, *sheet),
            },
        )
    except ShapeError as error:
        advice = (
            "Mend the backbone, or `exclude` the terms. In a recipe, title, description, license "
            'and ignore = ["RULE"] go under [release].'
        )
        raise ShapeError("\n".join([*str(error).splitlines()[:-1], advice])) from error
    if run.unreviewed:
        log.warning(
            "Unreviewed: %s. Copy %s beside the recipe, set each status to accepted or rejected, "
            "and name the copy under `mappings`.",
            counted(len(run.unreviewed), "mapping"),
            release.folder / _SHEET,
        )
    return GrownOntology(release, summary, changes, run.unreviewed)


def _without(recipe: Recipe, skipped: Sequence[str]) -> list[RecipeSource]:
    names = {source.name.casefold(): source.name for source in recipe.sources}
    if unknown := [name for name in skipped if name.casefold() not in names]:
        raise InputError(
            f"The recipe has no source {unknown[0]}, only {', '.join(names.values())}."
        )
    left_out = set(map(str.casefold, skipped))
    if not (wanted := [s for s in recipe.sources if s.name.casefold() not in left_out]):
        raise InputError("Every source is skipped, so there is nothing to grow from.")
    return wanted


class _RecipeRun:
    """Each source is aligned with the backbone as written, and grafted on what has grown so far."""

    result: Augmentation

    def __init__(self, recipe: Recipe) -> None:
        self.graph = KnowledgeGraph()
        self.backbone = self.grown = read_side(self.graph, recipe.backbone)
        self.known = [
            pair if pair.status == REJECTED else pair._replace(status=ACCEPTED)
            for file in recipe.pairs
            for pair in read_decided(file)
            if pair.status in (ACCEPTED, REJECTED) or _grows(pair)
            if pair.status == REJECTED or not pair.is_suggestion
        ]
        self.used: set[int] = set()
        self.summary: list[Sequence[object]] = []
        self.changes: list[Sequence[object]] = []
        self.skipped: list[Sequence[object]] = []
        self.unreviewed: list[Mapping] = []

    @without_collection()
    def add(self, source: RecipeSource, file: Path) -> None:
        side = read_side(self.graph, file)
        if not len(side.terminology):
            raise InputError(f"{file} declares no class or property.")
        side.address = source.iri or side.address
        located = in_force(list(self._known_in(side)), self.backbone.input, side.input)
        known = [
            pair._replace(subject=ours, object=theirs) if is_about_sameness(pair) else pair
            for (ours, theirs), pair in located
        ]
        seeds = list(filter(is_about_sameness, known)) or None
        alignment = align(self.graph, self.backbone.input, side.input, seeds=seeds)
        # That one term is not below another leaves open whether the two are the same.
        settled = {
            frozenset(ends)
            for ends, pair in located
            if pair.status == ACCEPTED or is_about_sameness(pair)
        }
        proposed = [mapping for mapping in alignment.mappings if mapping.pair not in settled]
        sure = [
            m for m in proposed if source.above is not None and (m.confidence or 0) >= source.above
        ]
        mappings = [*known, *(mapping._replace(status=ACCEPTED) for mapping in sure)]
        asked = source.branches or {}
        branches = {term: asked[term] for term in _current(side, asked)} or None
        if asked and not branches:
            raise InputError(f"Every branch is obsolete in {file.name}. Name others.")
        exclude = list(_current(side, source.exclude or ()))
        requested = RequestedLimits(
            source.depth, branches, exclude, source.related, source.relations
        )
        in_review = len(sure) < len(proposed)
        result = augment_side(
            self.graph, self.grown, side, mappings, None, requested, reset=True, in_review=in_review
        )

        self.result = result
        self.grown = replace(
            self.grown, document=Document(result.triples), prefixes=result.prefixes
        )
        self.unreviewed += proposed
        self.changes += [(source.name, *row) for row in result.rows]
        self.skipped += [(source.name, *row) for row in result.skipped]
        added = Counter(kind for change, kind, *_ in result.rows if change == "add")
        mapped = sum(m.status == ACCEPTED and _grows(m) for m in mappings)
        counts = mapped, len(proposed), *(added[k] for k in _KINDS)
        self.summary.append((source.name, file.name, side.version, *counts, sha256(file)))

    def _known_in(self, side: Side) -> Iterator[Located]:
        """The seeds and reviewed pairs that join the backbone to this source."""
        for number, pair in enumerate(self.known):
            if ends := find_ends(pair, self.backbone.input, side.input):
                self.used.add(number)
                if ends[1] not in self.backbone.terminology.index:
                    yield ends, pair

    def tell_unused(self) -> None:
        for number, pair in enumerate(self.known):
            if number not in self.used and pair.status == ACCEPTED:
                ends = map(self.grown.ids.contract, pair[:2])
                log.warning("%s and %s are not terms of the backbone and of a source.", *ends)


def _grows(pair: Mapping) -> bool:
    return pair.says_same or bool(pair.child_and_parent)


def _current(side: Side, terms: Iterable[str]) -> Iterator[str]:
    """A recipe outlives its sources' releases: an obsolete term is passed over, a typo is not."""
    for term in terms:
        if not side.input.find(term) and side.document.is_obsolete(side.ids.expand(term)):
            log.warning("%s is obsolete in %s, and is passed over.", term, side.name)
        else:
            yield term
