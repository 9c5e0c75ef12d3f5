"""What XML 1.0 cannot hold: most control characters, not even as references."""

import re

NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


def well_formed(document: bytes) -> bytes:
    """UTF-8 from a library's XML writer, with U+FFFD for each character that XML forbids."""
    # Far quicker than the pattern, and nearly every document passes.
    if document.isascii() and len(document.translate(None, _CONTROLS)) == len(document):
        return document
    return NOT_XML.sub("\ufffd", document.decode()).encode()
