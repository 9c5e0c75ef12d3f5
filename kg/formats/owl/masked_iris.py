"""Stand-ins for the valid IRIs that Horned-OWL's grammars refuse.

Those are the ones whose host is in brackets or starts like an IPv4 address, as `10.0.0.1.nip.io`
does, and those with nothing but a query or a fragment after the scheme.
"""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote

_MASK = "x-ontoloom-masked:"
_REFUSED = r"<[A-Za-z][A-Za-z0-9+.-]*+:(?://(?:[^/?#@<>\s]*+@)?(?:\[|\d++\.\d++\.)|(?=[?#>]))"
_ANY_REFUSED = re.compile(_REFUSED, re.ASCII)
_TOKEN = re.compile(rf'"(?:[^"\\]++|\\(?s:.))*+"?|({_REFUSED}[^<>\s]*+>)|<[^<>\s]*+>|#.*', re.ASCII)
# The slash ends the mask, so that a prefix's local names may follow it.
_MASKED = re.compile(rf"{_MASK}([\w.~%-]*+)/", re.ASCII)


def masked(document: str) -> str:
    """Functional or Manchester syntax with each such IRI replaced, outside strings and comments."""
    if not _ANY_REFUSED.search(document):
        return document
    return _TOKEN.sub(
        lambda token: f"<{_MASK}{quote(token[1][1:-1], safe='')}/>" if token[1] else token[0],
        document,
    )


def unmasked(text: str, escape: Callable[[str], str] = str) -> str:
    if _MASK not in text:
        return text
    return _MASKED.sub(lambda found: escape(unquote(found[1])), text)
