"""Following `owl:imports` to local files. Nothing is ever downloaded."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from kg.errors import InputError
from kg.formats import ontologies
from kg.formats.files import File, extension, open_bytes
from kg.formats.obo.ids import UNNAMED, ontology_iri
from kg.formats.rdf.reader import COUNTED_AS
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.formats.xml_input import plain_xml
from kg.vocab import OWL, RDF

CATALOG = "catalog-v001.xml"
HOW_TO_SUPPLY = (
    f"Put it beside your file or list it in {CATALOG}, and load a stored ontology again."
)

_SUFFIXES = (".owl", ".obo", ".ttl", ".rdf", ".ofn", ".owx")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


@dataclass
class Imported:
    """What an ontology's imports bring: their statements, and the IRI terms of those found."""

    triples: list[Triple] = field(default_factory=list)
    found: list[str] = field(default_factory=list)


def read_with_imports(
    path: File, format: str, report: Report, *, catalog: File | None = None
) -> Iterator[Triple]:
    """An ontology and all that it imports as one, under its own header.

    An import that is not found is reported, and its `owl:imports` statement stays.
    """
    imported, statements = Imported(), []
    for triple in read_apart(path, format, report, imported, catalog=catalog):
        if triple[1] == OWL.imports:
            statements.append(triple)
        else:
            yield triple
    yield from merged(statements, imported.triples, imported.found)


def merged(
    own: Iterable[Triple], imported: Iterable[Triple], found: Iterable[str]
) -> Iterator[Triple]:
    """Both as one ontology, which no longer imports what it holds."""
    imports, held = OWL.imports, set(found)
    yield from (triple for triple in own if triple[1] != imports or triple[2] not in held)
    yield from imported


def read_apart(
    path: File, format: str, report: Report, into: Imported, *, catalog: File | None = None
) -> Iterator[Triple]:
    """The file's own statements. Once they are used up, `into` has those of its imports."""
    root = Path(path)
    mapped = _Catalog(Path(catalog)) if catalog else None
    waiting: list[tuple[str, str, Path]] = []
    imports, declarations = OWL.imports, []
    for triple in ontologies.read(path, format, report):
        if triple[2] in COUNTED_AS:
            declarations.append(triple)
        elif triple[1] == imports and triple[2][0] == "<":
            waiting.append((triple[0], triple[2], root))
        yield triple
    if waiting and not mapped and root.with_name(CATALOG).is_file():
        mapped = _Catalog(root.with_name(CATALOG))
    waiting.sort()
    seen = {ontology for ontology, _, _ in waiting}
    files, missing = {root.resolve(): set(seen)}, set()
    for ontology, imported, importer in waiting:
        if imported in seen:
            continue
        seen.add(imported)
        for file, certain in _candidates(imported[1:-1], importer.parent, mapped):
            if file.resolve() in files:
                if certain or _answers_to(imported, files[file.resolve()]):
                    break
                continue
            own = Report(needs_sources=report.needs_sources)
            triples = list(ontologies.read(file, detect(file).name, own))
            headers = {s for s, p, o in triples if o == OWL.Ontology and p == RDF.type}
            names = headers | {o for s, p, o in triples if p == OWL.versionIRI and s in headers}
            if certain or ontology_iri(UNNAMED) in names or _answers_to(imported, names):
                files[file.resolve()] = names
                seen |= names
                waiting += [(ontology, o, file) for _, p, o in triples if p == imports]
                into.triples += _body(triples, headers, f"_:i{len(into.triples)}")
                _add(own, report, file)
                break
        else:
            problem = f"did not find an import; put it beside the file or list it in {CATALOG}"
            report.warn(problem, imported[1:-1])
            missing.add(imported)
            into.triples += [(ontology, imports, imported)] * (importer != root)
    into.found += sorted({imported for _, imported, _ in waiting} - missing)
    if report.read["imports"]:
        _recount(report, chain(declarations, into.triples))


def _recount(report: Report, triples: Iterable[Triple]) -> None:
    """Several files may declare one entity."""
    named = {(COUNTED_AS[o], s) for s, p, o in triples if o in COUNTED_AS and p == RDF.type}
    counts = Counter(noun for noun, entity in named if entity[0] == "<")
    report.read = counts + Counter(imports=report.read["imports"])


def _candidates(
    address: str, folder: Path, catalog: "_Catalog | None"
) -> Iterator[tuple[Path, bool]]:
    """Files that may be the import, and whether the user said so or it is only our guess."""
    if catalog and (file := catalog.locate(address)) and _exists(file):
        yield file, True
    location = unquote(urlsplit(address).path)
    name = location.rstrip("/").rpartition("/")[2]
    places = [folder / name, folder / "imports" / name]
    if local := address.startswith("file:"):
        places = [folder / location.lstrip("/"), folder / location, *places]
    for place in places:
        stem = re.sub(r"\.(owl|obo)$", "", str(place))
        for plain in dict.fromkeys([str(place), *(stem + suffix for suffix in _SUFFIXES)]):
            yield from ((f, local) for f in (Path(plain), Path(f"{plain}.gz")) if _exists(f))
    quoted = re.escape(address)
    names_itself = re.compile(
        rf"""(Ontology\s+rdf:about|ontologyIRI)=["']{quoted}["']|Ontology\(\s*<{quoted}>"""
        rf"|<{quoted}>\s+(a|rdf:type)\s+owl:Ontology".encode()
    )
    for file in sorted(folder.iterdir()):
        if extension(file) in _SUFFIXES and file.is_file() and names_itself.search(_head(file)):
            yield file, False


def _exists(file: Path) -> bool:
    try:
        return file.is_file()
    except OSError:
        return False


def _head(file: Path) -> bytes:
    try:
        with open_bytes(file) as stream:
            return stream.read(1 << 16)
    except InputError:
        return b""


def _answers_to(imported: str, iris: set[str]) -> bool:
    """Whether a file with these IRIs is the ontology meant, or does not say which it is."""
    names = [name for name in iris if name[0] == "<"]
    stems = [re.sub(r"^<https?|(\.\w+|[/#])?>$", "", name) for name in (imported, *names)]
    return not names or stems[0] in stems[1:]


def _body(triples: list[Triple], headers: set[str], label: str) -> Iterator[Triple]:
    dropped = headers | {s for s, p, o in triples if p == OWL.annotatedSource and o in headers}
    for s, p, o in triples:
        if s not in dropped:
            yield label + s[2:] if s[0] == "_" else s, p, label + o[2:] if o[0] == "_" else o


def _add(own: Report, report: Report, file: Path) -> None:
    report.read["imports"] += 1
    for prefix, base in own.prefixes.items():
        report.prefixes.setdefault(prefix, base)
    for problem, count in own.problems.items():
        report.problems[f"in {file.name}, {problem}"] += count
        report.examples[f"in {file.name}, {problem}"] = own.examples[problem]


class _Catalog:
    """An OASIS XML catalog, as Protégé and ROBOT use: `uri`, `rewriteURI` and `nextCatalog`."""

    def __init__(self, path: Path) -> None:
        self.files: dict[str, Path] = {}
        self.folders: dict[str, Path] = {}
        self._seen: set[Path] = set()
        self._load(path)

    def _load(self, path: Path) -> None:
        self._seen.add(path.resolve())
        try:
            with plain_xml(path) as stream:
                root = ElementTree.parse(stream).getroot()
        except ElementTree.ParseError as error:
            raise InputError(f"{path} is not a sound XML catalog ({error}).") from error
        if root.tag.rpartition("}")[2] != "catalog":
            raise InputError(f"{path} is not an XML catalog such as Protégé's {CATALOG}.")
        self._visit(root, path.parent)

    def _visit(self, element: ElementTree.Element, folder: Path) -> None:
        folder /= _local(element.get(_XML_BASE, ""))
        kind, get = element.tag.rpartition("}")[2], element.attrib.get
        if kind == "uri":
            name = get("name", "").removeprefix("duplicate:")
            self.files.setdefault(name, folder / _local(get("uri", "")))
        elif kind == "rewriteURI":
            self.folders[get("uriStartString", "")] = folder / _local(get("rewritePrefix", ""))
        elif kind == "nextCatalog":
            following = folder / _local(get("catalog", ""))
            if _exists(following) and following.resolve() not in self._seen:
                self._load(following)
        for child in element:
            self._visit(child, folder)

    def locate(self, address: str) -> Path | None:
        start = max(filter(address.startswith, self.folders), key=len, default=None)
        if address in self.files or start is None:
            return self.files.get(address)
        return self.folders[start] / unquote(address.removeprefix(start)).lstrip("/")


def _local(reference: str) -> str:
    """On Windows, people write backslashes."""
    return unquote(re.sub("^file:(//)?", "", reference)).replace("\\", "/")
