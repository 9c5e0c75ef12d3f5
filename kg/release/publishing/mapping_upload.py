"""Mappings as a registry takes them: two classes, each with its ontology's acronym."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from collections.abc import Mapping as Table
from functools import cache
from typing import Any, NamedTuple

from kg.errors import InputError, ServiceError
from kg.formats.identifiers import Prefixes
from kg.formats.mappings.record import REJECTED, Mapping
from kg.progress import counted, log, track
from kg.release.publishing.ontoportal import MappedClass, Portal
from kg.release.publishing.preflight import ACRONYM
from kg.vocab import SSSOM

REFUSALS_SHOWN = 10


class PortalMapping(NamedTuple):
    """`classes` gives each IRI its acronym, subject first. `other` is the one that is not ours."""

    classes: dict[str, str]
    other: str
    relation: str
    comment: str


def links_for(
    mappings: Iterable[Mapping],
    terms: Container[str],
    acronym: str,
    prefixes: Prefixes,
    acronyms: Table[str, str],
) -> list[PortalMapping]:
    """Another ontology's acronym is its CURIE prefix in capitals, unless `acronyms` has it."""
    links: dict[tuple[str, ...], PortalMapping] = {}
    skipped: Counter[str] = Counter()
    for mapping in mappings:
        ends = mapping.subject, mapping.object
        if mapping.status == REJECTED or SSSOM.NoTermFound in ends:
            skipped["a statement that there is no match"] += 1
        elif sum(end in terms for end in ends) != 1:
            skipped[f"not between a term of {acronym} and another ontology"] += 1
        else:
            curie = prefixes.contract(next(end for end in ends if end not in terms))
            prefix, _, local = curie.partition(":")
            given = next((name for start, name in acronyms.items() if curie.startswith(start)), "")
            other = acronyms.get(prefix) or (given if local.startswith("//") else prefix.upper())
            if not ACRONYM.fullmatch(other):
                raise InputError(
                    f"Cannot tell which of the registry's ontologies holds {curie}. "
                    "Say so with --target PREFIX=ACRONYM; the prefix may be the start of an IRI."
                )
            classes = {end[1:-1]: acronym if end in terms else other for end in ends}
            links[mapping[:3]] = PortalMapping(
                classes, other, mapping.predicate[1:-1], mapping.comment
            )
    for why, count in skipped.items():
        log.warning("Left out %s: %s.", counted(count, "mapping"), why)
    return list(links.values())


def upload_links(portal: Portal, acronym: str, links: Sequence[PortalMapping], user: str) -> int:
    """Send those that the registry lacks, and count them. A refusal does not stop the rest."""
    ontology_iri, has_class = cache(portal.ontology_iri), cache(portal.has_class)

    def send(link: PortalMapping) -> str:
        if ontology_iri(link.other) is None:
            return f"it has no parsed ontology {link.other} (see --target)"
        ends = [MappedClass(c, held, ontology_iri(held) or "") for c, held in link.classes.items()]
        # For an unknown class BioPortal fails, and AgroPortal stores an external mapping, which
        # it does not list between the two ontologies: every run would add it again.
        for end in ends:
            if end.acronym == link.other and not has_class(end.acronym, end.address):
                return f"its {end.acronym} has no class {end.address}"
        fields = {"relation": link.relation, "creator": user, "source_name": "Ontoloom"}
        return portal.add_mapping(
            ends, fields | ({"comment": link.comment} if link.comment else {})
        )

    present = {
        key
        for other in sorted({link.other for link in links})
        if ontology_iri(other) is not None
        for held in portal.mappings_between(acronym, other)
        for key in _keys(held)
    }
    # The registry lists a mapping from both ends, so its mirror image is the same one.
    keyed = {(frozenset(link.classes), link.relation): link for link in links}
    new = [link for key, link in keyed.items() if key not in present]
    refusals = [
        f"{' to '.join(link.classes)}: {refusal}"
        for link in track(new, "Uploading mappings")
        if (refusal := send(link))
    ]
    if refusals:
        heading = (
            f"The registry took {counted(len(new) - len(refusals), 'mapping')} and refused "
            f"{len(refusals):,}. Running the command again sends only those, such as:"
        )
        raise ServiceError("\n  ".join([heading, *refusals[:REFUSALS_SHOWN]]))
    return len(new)


def _keys(held: Table[str, Any]) -> list[tuple[frozenset[str], str]]:
    """The mappings that the registry computes itself have no `process`."""
    relations = (held.get("process") or {}).get("relation") or []
    pair = frozenset(found.get("@id") for found in held.get("classes", ()))
    return [(pair, r) for r in ([relations] if isinstance(relations, str) else relations)]
