"""Which terms are an ontology's own, rather than borrowed from others.

The file that a statement is in does not tell: an edit file imports components that hold its own
terms, and a release has merged what it borrows.
"""

import re
from collections.abc import Iterable

from kg.vocab import OBO

_FILE_ENDING = re.compile(r"(\.(owl|obo|ttl|rdf|ofn|owx|json))+$")


def own_terms(ontology: str, terms: Iterable[str]) -> set[str]:
    """Those of the IRI terms that are in the id space of the ontology with this address.

    For `obo:plana.owl` and `obo:plana/plana-base.owl` they are `obo:PLANA_…`, and what lies under
    `obo:plana#` and `obo:plana/`. If none is, the address tells nothing, and all count as its own.
    """
    terms = set(terms)
    home = _FILE_ENDING.sub("", ontology.rstrip("/#"))
    if home.startswith(OBO.base):
        home = OBO.base + re.sub(r"-edit$|/.*", "", home.removeprefix(OBO.base))
    name = re.escape(home.rpartition("/")[2].removesuffix("-edit"))
    is_own = re.compile(rf"<{re.escape(home)}(\.\w+)?[/#]|<.*[/#]{name}_\w+>", re.IGNORECASE).match
    return (set(filter(is_own, terms)) if home else None) or terms
