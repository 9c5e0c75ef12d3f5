"""Oxigraph writes literals into XML as they are, even where no parser could read them back."""

from typing import Any

from pyoxigraph import QueryResultsFormat, RdfFormat

from kg.formats.xml_output import well_formed
from kg.web.endpoint.reply import Reply
from kg.web.limits import RefusalError

# How Oxigraph starts the element of an IRI that has no XML name.
_NAMELESS = (b"<oxprefix: ", b"<xmlns:")


def output(reply: Reply, format: QueryResultsFormat | RdfFormat) -> Any:
    """The file that Oxigraph is to write this format to."""
    return _XmlOutput(reply) if format in (QueryResultsFormat.XML, RdfFormat.RDF_XML) else reply


class _XmlOutput:
    """Passes text on up to the last `>`, so that no tag or character is seen in halves."""

    def __init__(self, reply: Reply) -> None:
        self._reply, self._held = reply, bytearray()

    def write(self, data: bytes) -> int:
        if end := data.rfind(b">") + 1:
            piece, self._held = b"".join([self._held, data[:end]]), bytearray()
            if any(start in piece for start in _NAMELESS):
                raise RefusalError(
                    406,
                    "RDF/XML has no way to name a property or class of this result, as when an "
                    "IRI ends in /123. Ask for Turtle, N-Triples or JSON-LD.",
                )
            # A parser reads a bare carriage return as a line feed.
            self._reply.write(well_formed(piece).replace(b"\r", b"&#13;"))
        self._held += data[end:]
        return len(data)

    def flush(self) -> None:
        """A document ends with `>`, so nothing is held by then."""
