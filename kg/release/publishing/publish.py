"""From a release to an OntoPortal registry."""

import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from kg.errors import ConflictError, InputError, ServiceError
from kg.formats.drafts import draft_folder
from kg.formats.files import File, open_bytes
from kg.formats.identifiers import Prefixes
from kg.formats.mappings.record import ACCEPTED, PROPOSED, from_triples
from kg.graph.knowledge_graph import KnowledgeGraph, dataset_or_file
from kg.progress import counted, log
from kg.release.checksums import released_owl
from kg.release.publishing.mapping_upload import PortalMapping, links_for, upload_links
from kg.release.publishing.ontoportal import PORTALS, Portal, Registry
from kg.release.publishing.preflight import InspectedFile, field_faults, inspect, parse_contacts
from kg.release.publishing.submitting import await_parsing, earlier_submission, submit


@dataclass(frozen=True)
class Publication:
    """What `publish` did or, in a dry run, would do.

    Attributes:
        address: The ontology's address in the registry's API.
        steps: Each step, in words.
        submission: The number of the submission that holds the file, if there is one.
        mappings: How many mappings were uploaded.
    """

    address: str
    steps: list[str]
    submission: int | None = None
    mappings: int = 0


def publish(
    graph: KnowledgeGraph,
    source: File,
    *,
    registry: str = "bioportal",
    contacts: str | Iterable[str] = (),
    acronym: str | None = None,
    name: str | None = None,
    description: str | None = None,
    user: str | None = None,
    status: str = "production",
    public: bool = False,
    mappings: File | None = None,
    targets: Mapping[str, str] | None = None,
    dry_run: bool = False,
    confirm: bool | Callable[[str], bool] = False,
    timeout: float = 1800,
    allow_http: bool = False,
) -> Publication:
    """Submit an ontology to an OntoPortal registry, and wait until it has been parsed.

    The key comes from $BIOPORTAL_API_KEY, $AGROPORTAL_API_KEY or, for any other registry,
    $ONTOPORTAL_API_KEY. Running it again is safe: what the registry holds is not sent twice.

    Args:
        graph: The graph in which a dataset's name is looked up.
        source: A release's folder, a file or a dataset's name.
        registry: "bioportal", "agroportal", or the address of another portal's REST API.
        contacts: At least one contact, each as "NAME <EMAIL>".
        acronym: The registry's id for the ontology, by default its own id in capitals.
        name: Its name there, by default its title.
        description: Its description there, by default its own.
        user: Your account, which owns a new ontology and the mappings.
        status: "alpha", "beta", "production" or "retired".
        public: Whether everyone may see a new ontology.
        mappings: A mapping set to upload as well, as a dataset's name or a file.
        targets: The registry's acronym for each prefix that the mappings point to, if it is not
            the prefix in capitals.
        dry_run: Whether to check everything and list the steps, but change nothing.
        confirm: Consent to a submission that everyone will see: True, or a function that is
            given the warning and answers.
        timeout: The seconds to wait for the registry to parse the file.
        allow_http: Whether the key may go to another machine over plain `http`.

    Returns:
        The ontology's address, and the steps that were taken.

    Raises:
        ConflictError: If consent is lacking, or the registry has another file of this version.
        InputError: If the registry would reject the submission. Nothing is sent then.
        ServiceError: If the registry cannot be reached, or fails.

    Examples:
        >>> release = kg.build_release(graph, "microrna.ttl", "release", version="2025-01-31")
        >>> desk = "Curation desk <desk@example.org>"
        >>> kg.publish(graph, release.folder, contacts=desk, dry_run=True).steps  # doctest: +SKIP
        ['create MICRORNA if it is new', 'submit microrna.owl as OWL, version 2025-01-31']
    """
    place = Registry.named(registry, allow_http=allow_http)
    status = status.lower()
    people = parse_contacts([contacts] if isinstance(contacts, str) else contacts)
    with ExitStack() as stack:
        upload = inspect(_file(graph, source, stack.enter_context(draft_folder())))
        acronym, name = (acronym or upload.header.id).upper(), name or upload.header.title
        fields = upload.fields(description or upload.header.description, status)
        faults = [*upload.faults, *field_faults(acronym, name, status, has_contact=bool(people))]
        if place.address == PORTALS["agroportal"] and not {"description", "URI"} <= fields.keys():
            faults.append("AgroPortal needs a description and an ontology IRI.")
        if mappings and not user:
            faults.append("Mappings need their creator. Give your account's name with --user.")
        _refuse(source, faults)
        links = _links(graph, mappings, upload, acronym, targets or {}) if mappings else []
        address = f"{place.address}/ontologies/{acronym}"
        sending = (
            f"submit {upload.file.name} as {upload.language}, version {upload.version or 'none'}"
        )
        linking = [f"upload those of {counted(len(links), 'mapping')} that are new"] * bool(links)
        if dry_run and not place.key:
            log.warning("%s is not set, so the registry was not asked.", place.key_variable)
            return Publication(address, [f"create {acronym} if it is new", sending, *linking])

        portal = stack.enter_context(closing(Portal(place)))
        existing = portal.ontology(acronym)
        submission = None
        if existing is None:
            needs = {"your account's name with --user": user, "its name with --name": name}
            _refuse(source, [f"{acronym} is new: give {n}." for n, has in needs.items() if not has])
            is_public = public
        else:
            is_public = existing.get("viewingRestriction") != "private"
            if public and not is_public:
                raise ConflictError(
                    f"{acronym} is private. Make it public on the registry's pages."
                )
            submission = earlier_submission(portal, acronym, upload)
        visibility = "public" if is_public else "private"
        steps = [f"create {acronym} ({name}) as {visibility}"] * (existing is None)
        kept = f"keep submission {submission}, which is this very file"
        steps += [kept if submission else f"{sending}, to the {visibility} {acronym}", *linking]
        if dry_run:
            return Publication(address, steps, submission)
        if is_public and (links or not submission):
            _get_consent(confirm, f"{address} is public: everyone will see what you send.")

        if existing is None:
            portal.create(acronym, name, user or "", public=public)
            if (
                not public
                and (portal.ontology(acronym) or {}).get("viewingRestriction") != "private"
            ):
                raise ServiceError(
                    f"The registry did not make {acronym} private. No file was sent."
                )
        submission = submission or submit(portal, acronym, upload, fields, people)
        await_parsing(portal, acronym, submission, timeout, for_mappings=bool(links))
        sent = upload_links(portal, acronym, links, user or "")
        return Publication(address, steps, submission, sent)


def _refuse(source: File, faults: list[str]) -> None:
    if faults:
        heading = f"Nothing was sent, because the registry would reject {source}:"
        raise InputError("\n  ".join([heading, *faults]))


def _get_consent(confirm: bool | Callable[[str], bool], warning: str) -> None:
    if not (confirm(warning) if callable(confirm) else confirm):
        raise ConflictError(f"{warning} Nothing was sent. Confirm it, or pass --yes.")


def _file(graph: KnowledgeGraph, source: File, scratch: Path) -> Path:
    """The file to send: a folder's OWL, a dataset written as OWL, or a file unzipped."""
    path = Path(source)
    if (isinstance(source, str) and source in graph.view().datasets) or not path.exists():
        view, dataset = dataset_or_file(graph, source)
        graph.export(view.pick("ontology", dataset.name).name, file := scratch / f"{source}.owl")
        return file
    if path.is_dir():
        return released_owl(path)
    if path.suffix.lower() != ".gz":
        return path
    with open_bytes(path) as packed, (scratch / path.stem).open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return scratch / path.stem


def _links(
    graph: KnowledgeGraph,
    source: File,
    upload: InspectedFile,
    acronym: str,
    targets: Mapping[str, str],
) -> list[PortalMapping]:
    view, dataset = dataset_or_file(graph, source)
    found = list(from_triples(view.triples(view.pick("mappings", dataset.name))).mappings.values())
    # What the matcher proposed is a guess until someone accepts it.
    if dataset.method and (guesses := sum(mapping.status == PROPOSED for mapping in found)):
        log.warning("Left out %s that nobody has accepted yet.", counted(guesses, "mapping"))
        found = [mapping for mapping in found if mapping.status == ACCEPTED]
    return links_for(found, upload.terms, acronym, Prefixes(dataset.prefixes), targets)
