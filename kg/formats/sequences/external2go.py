"""GO's mappings from other vocabularies: ec2go, interpro2go, pfam2go, keywords and the like."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from kg.errors import InputError
from kg.formats.files import File, open_text
from kg.formats.identifiers import USUAL
from kg.formats.report import Report
from kg.formats.sequences.xrefs import normalise_xref
from kg.formats.triples import Triple, text
from kg.vocab import OL, RDFS

_MAPPING = re.compile(r"([\w.-]++:[^\s>]++)(.*?)>\s*+GO:")
_TERM = re.compile(r";\s*+(GO:\d{7})$")
_DATE = re.compile(r"(?i:date|generated).{0,80}?(\d{4})[/-](\d\d)[/-](\d\d)")


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    with open_text(path) as stream:
        for number, line in enumerate(map(str.strip, stream), 1):
            if line.startswith("!"):
                if not report.version and (date := _DATE.search(line)):
                    report.version = "-".join(date.groups())
            elif (found := _MAPPING.match(line)) and (term := _TERM.search(line)):
                xref = normalise_xref(found[1])
                node = OL[f"xref/{quote(xref, safe=':')}"]
                report.read["mappings"] += 1
                yield node, OL.externalId, text(xref)
                yield node, OL.translatesTo, USUAL.expand(term[1])
                if name := found[2].strip():
                    yield node, RDFS.label, text(name)
            elif line:
                report.warn("skipped lines that are no mapping", line, line=number)
    if not report.read["mappings"]:
        raise InputError(
            f"{path} has no line like `EC:1 > GO:oxidoreductase activity ; GO:0016491`."
        )
