"""What a mapping can say of two terms, and the words by which a curator chooses it."""

import re

from kg.errors import InputError
from kg.formats.identifiers import USUAL
from kg.formats.owl.vocabulary import local_name
from kg.vocab import OWL, RDFS, SEMAPV, SKOS

CROSS_SPECIES = SEMAPV.crossSpeciesExactMatch
EQUIVALENCES = OWL.equivalentClass, OWL.equivalentProperty
# Accepted without a word about their predicate, these become equivalences.
LIKENESSES = SKOS.closeMatch, SKOS.exactMatch, OWL.sameAs
SAMENESS = *LIKENESSES, *EQUIVALENCES, CROSS_SPECIES
# The subject is below the object.
BELOW = SKOS.broadMatch, RDFS.subClassOf, RDFS.subPropertyOf

CHOICES = {
    "equivalent": OWL.equivalentClass,
    "cross-species": CROSS_SPECIES,
    "exact": SKOS.exactMatch,
    "close": SKOS.closeMatch,
    "broad": SKOS.broadMatch,
    "narrow": SKOS.narrowMatch,
    "related": SKOS.relatedMatch,
}
_INVERSES = dict.fromkeys(BELOW, SKOS.narrowMatch) | {SKOS.narrowMatch: SKOS.broadMatch}


def _fold(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


_SPELLINGS = {
    _fold(spelling): predicate
    for word, predicate in [
        *CHOICES.items(),
        ("equivalent property", OWL.equivalentProperty),
        ("broader", SKOS.broadMatch),
        ("narrower", SKOS.narrowMatch),
    ]
    for spelling in (word, predicate, local_name(predicate), USUAL.contract(predicate))
}


def predicate_named(name: str) -> str | None:
    """One of the choices, by its word, its CURIE or its IRI, in any letter case."""
    return _SPELLINGS.get(_fold(name))


def chosen_predicate(name: str) -> str:
    if not (predicate := predicate_named(name)):
        raise InputError(f"There is no predicate {name} to choose. Use {', '.join(CHOICES)}.")
    return predicate


def inverse(predicate: str) -> str:
    """What says the same with the subject and the object exchanged."""
    return _INVERSES.get(predicate, predicate)
