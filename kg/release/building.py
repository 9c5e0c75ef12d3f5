"""A release: one folder of checked files, made whole or not at all."""

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from kg.errors import ConflictError, InputError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.drafts import clear_dead_drafts, draft_folder, put_in_place
from kg.formats.files import File
from kg.formats.owl.imports import Imported, merged
from kg.formats.registry import writer_for
from kg.formats.report import Report
from kg.formats.triples import Triple, text, without_collection
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.shacl.project_checks import with_profile_of
from kg.graph.shacl.validation import ValidationReport
from kg.progress import log, track, working
from kg.release.checking import validate
from kg.release.checksums import FORMATS, SUMS, listed_files, write_checksums
from kg.release.diffs.comparison import compare, without_annotations
from kg.release.header import Identity, OntologyHeader, license_iri, stamped
from kg.release.hermit import require_java
from kg.release.inputs import OntologyInput, read_ontology, read_with_imports_apart
from kg.release.reading_back import check_texts, read_owl_back
from kg.release.stopping import Strictness
from kg.release.variants import contents_of
from kg.vocab import DCTERMS, OWL


@dataclass(frozen=True)
class Release:
    """A folder of checked files that `build_release` wrote.

    Attributes:
        folder: Where it is.
        files: The files in it.
        id: The ontology's id, after which the files are named.
        version: The date of the release, as YYYY-MM-DD.
        version_iri: The IRI of this version.
        report: What validation found, none of which reaches `fail_on`.
    """

    folder: Path
    id: str
    version: str
    version_iri: str
    report: ValidationReport = field(repr=False)

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.iterdir())


@without_collection()
def build_release(
    graph: KnowledgeGraph,
    source: File,
    folder: File | None = None,
    *,
    version: str | datetime.date | None = None,
    id: str | None = None,
    iri: str | None = None,
    title: str | None = None,
    description: str | None = None,
    license: str | None = None,
    previous: File | None = None,
    shapes: File | Iterable[File] = (),
    ignore: Choice = None,
    reason: bool = False,
    fail_on: str | None = None,
    formats: Choice = None,
    variants: bool = True,
    replace: bool = False,
    extras: Mapping[str, Callable[[Path], None]] | None = None,
) -> Release:
    """Reason over an ontology, validate it, and write it as OWL, OBO and JSON under a version.

    Each term gains its inferred parents and the parts of its logical definition, and loses the
    links that others imply. The folder appears whole or not at all.

    Args:
        graph: The graph in which a dataset's name is looked up.
        source: A dataset's name, a file or a release's folder.
        folder: Where the release goes, by default `releases/VERSION`.
        version: The release's date, by default today.
        id: The id after which the files are named, if not the ontology's own.
        iri: The ontology's IRI, if not its own.
        title: A title for the header.
        description: A description for the header.
        license: A licence for the header: its IRI, or a name such as "CC-BY-4.0".
        previous: An earlier release, from which release notes are made.
        shapes: Shapes, queries or a profile of your own, as `validate` takes them.
        ignore: The names of rules to waive.
        reason: Whether HermiT checks the ontology too, which needs Java.
        fail_on: The mildest level of finding that stops it: "ERROR", "WARN", "INFO" or "NONE".
            By default it is "ERROR", or what the ODK's settings beside an edit file say.
        formats: Which of "owl", "obo" and "json" to write. By default, all.
        variants: Whether to write the `-base` and `-simple` files too.
        replace: Whether to overwrite a release that is in the folder.
        extras: The names of further files, each with a function that writes it to a given path.

    Returns:
        The release, with its files and its validation report.

    Raises:
        ConflictError: If the folder holds a release already, or other files.
        ShapeError: If validation fails. Nothing is written then.

    Examples:
        >>> release = kg.build_release(graph, "microrna.ttl", "release", version="2025-01-31")
        >>> [file.name for file in release.files if file.suffix == ".obo"]
        ['microrna-base.obo', 'microrna-simple.obo', 'microrna.obo']
    """
    if reason:
        require_java()
    strictness, endings = Strictness.of(source, fail_on), _endings(formats)
    given = {DCTERMS.title: title, DCTERMS.description: description}
    metadata = {predicate: text(value) for predicate, value in given.items() if value}
    metadata |= {DCTERMS.license: license_iri(license)} if license else {}
    earlier = None if previous is None else read_ontology(graph, previous)
    with working(f"Reading {source}"):
        own, imported, read = read_with_imports_apart(graph, source)
    header = OntologyHeader(merged(own, imported.triples, imported.found))
    identity = Identity.of(header, id, iri, version)
    target = Path("releases", identity.date) if folder is None else Path(folder)
    check_vacant(target, replace)
    own = list(stamped(own, header, identity, metadata))
    imported.triples[:] = [triple for triple in imported.triples if triple[1] != OWL.imports]

    prefixes = read.prefixes
    shapes = with_profile_of(source, shapes)

    def validated(content: list[Triple], imported: Imported | None = None) -> ValidationReport:
        scratch = KnowledgeGraph()
        with working("Preparing the checks"), scratch.edit("release") as change:
            change.write(identity.id, "ontology", content, prefixes=prefixes, imported=imported)
        report = validate(scratch, identity.id, shapes=shapes, ignore=ignore, reason=reason)
        return strictness.judged(source, report)

    report = validated(own, imported)
    with working("Reasoning"):
        contents = contents_of(identity, own, imported.triples, variants=variants)
    triples = contents[identity.id]
    try:
        home = target.resolve().parent
        home.mkdir(parents=True, exist_ok=True)
        with draft_folder(home) as place:
            (draft := place / "new").mkdir()
            wholes: dict[str, Report] = {}
            for stem, ending in track(list(product(contents, endings)), "Writing the release"):
                file = draft / f"{stem}.{ending}"
                written = Report(file.name, identity.date, dict(prefixes))
                writer_for(file, "ontology").write(contents[stem], file, written)
                # What a format cannot say of a variant, it cannot say of the whole.
                if stem == identity.id:
                    wholes[ending] = written
            _tell_losses(wholes)
            with working("Reading the release back"):
                files = {ending: draft / f"{identity.id}.{ending}" for ending in endings}
                if "owl" in files and (differing := read_owl_back(files.pop("owl"), triples)):
                    report = validated(differing)
                check_texts(files.values(), report)
            report.write(draft / "report.tsv")
            if earlier:
                named = Report(identity.id, identity.date, prefixes)
                current = OntologyInput(iter(triples), named)
                without_annotations(compare(earlier, current)).write(draft / "CHANGES.md")
            for name, write in (extras or {}).items():
                write(draft / name)
            write_checksums(draft)
            check_vacant(target, replace)
            put_in_place(draft, target.resolve())
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
    log.info("Released %s in %s: %s.", identity.version_iri, target, report.summary)
    return Release(target, identity.id, identity.date, identity.version_iri, report)


def check_vacant(folder: Path, replace: bool) -> None:
    """Refuse a folder that a release must not take the place of."""
    # This brings back a release that a killed run was about to replace.
    clear_dead_drafts(folder.resolve().parent)
    clear_dead_drafts(folder)
    if not folder.exists():
        return
    if not folder.is_dir() or folder.resolve() == Path.cwd():
        raise ConflictError(f"{folder} cannot hold the release. Name a new folder.")
    present = {file.name for file in folder.iterdir()}
    if others := sorted(present - {SUMS, *listed_files(folder)}):
        raise ConflictError(
            f"{folder} holds {others[0]}, which is no release's. Name a new folder."
        )
    if present and not replace:
        raise ConflictError(
            f"{folder} holds a release, and a release should not change. "
            "Give another --version or folder, or --replace if it was never published."
        )


def _tell_losses(written: Mapping[str, Report]) -> None:
    """`written` has a report for each ending."""
    if "owl" not in written:
        for report in written.values():
            report.tell()
        return
    written["owl"].tell()
    if lossy := [r.file for ending, r in written.items() if r.problems and ending != "owl"]:
        log.info(
            "Some statements are reworded or left out in %s. The OWL file has them all, and "
            "`kg convert` from that file lists the differences.",
            " and ".join(lossy),
        )


def _endings(formats: Choice) -> Sequence[str]:
    endings = list(dict.fromkeys(name.lower().lstrip(".") for name in choices(formats)))
    if unknown := set(endings).difference(FORMATS):
        raise InputError(f"A release is written as {', '.join(FORMATS)}, not as {min(unknown)}.")
    return endings or FORMATS
