"""One submission, made once however often it is tried, and followed until it is parsed."""

import re
import time
from collections.abc import Mapping
from itertools import islice
from typing import Any

from kg.errors import ConflictError, ServiceError
from kg.progress import log, working
from kg.release.checksums import sha256
from kg.release.publishing.ontoportal import Portal, UnansweredError, pauses
from kg.release.publishing.preflight import InspectedFile

LOG_LINES = 40
LOG_WIDTH = 2000
# A line of a Java or a Ruby stack trace.
_FRAME = re.compile(
    r"at [\w.$/<>]+\(.*\)|\.\.\. \d+ (more|common frames omitted)|\S+:\d+:in [`'].*'"
)
# How often to look for an upload whose answer was lost.
LOOKS = 5


def earlier_submission(portal: Portal, acronym: str, upload: InspectedFile) -> int | None:
    """The submission that already holds this file. Another file of its version is a conflict."""
    submissions, checksum = portal.submissions(acronym), sha256(upload.file)

    def has_version(submission: Mapping[str, Any]) -> bool:
        # On parsing, a registry may put the file's own spelling of the version in place of ours.
        theirs = str(submission.get("version") or "")
        return bool(upload.version) and upload.version in (theirs, *theirs.split("/"))

    candidates = [s for place, s in enumerate(submissions) if place == 0 or has_version(s)]
    for submission in candidates:
        if portal.checksum(acronym, submission["submissionId"]) == checksum:
            return submission["submissionId"]
    for submission in filter(has_version, candidates):
        if "ERROR_RDF" not in (submission.get("submissionStatus") or ()):
            raise ConflictError(
                f"Submission {submission['submissionId']} of {acronym} is another file with the "
                f"version {upload.version}. Give this one a version of its own."
            )
    return None


def submit(
    portal: Portal,
    acronym: str,
    upload: InspectedFile,
    fields: Mapping[str, str],
    contacts: Mapping[str, str],
) -> int:
    try:
        with working(f"Uploading {upload.file.name}"):
            return portal.submit(acronym, upload.file, fields, contacts)
    except UnansweredError as error:
        log.warning("The upload got no clear answer. Looking whether it arrived.")
        for pause in islice(pauses(), LOOKS):
            time.sleep(pause)
            if (arrived := earlier_submission(portal, acronym, upload)) is not None:
                return arrived
        raise ServiceError(
            f"{error} The file has not arrived. Run the command again in a few minutes: "
            "it sends the file only if the registry still lacks it."
        ) from error


def await_parsing(
    portal: Portal, acronym: str, submission: int, timeout: float, *, for_mappings: bool = False
) -> None:
    # Earlier mappings reach a new submission with its labels. Until then they would seem missing.
    awaited = "RDF_LABELS" if for_mappings and submission > 1 else "RDF"
    deadline = time.monotonic() + timeout
    with working("Waiting for the registry to parse it"):
        for pause in pauses():
            status = portal.status(acronym, submission)
            if {"ERROR_RDF", "ERROR_UPLOADED", f"ERROR_{awaited}"} & set(status):
                shown = _causes(portal.parse_log(acronym))
                raise ServiceError(
                    f"The registry could not parse submission {submission} of {acronym}. "
                    + (f"Its log says:\n{shown}" if shown else "It shows no log.")
                )
            # A parsed submission is archived when newer ones arrive.
            if {awaited, "ARCHIVED"} & set(status):
                for step in (step for step in status if step.startswith("ERROR_")):
                    log.warning("The registry parsed the file, but reports %s.", step)
                return
            if (left := deadline - time.monotonic()) <= 0:
                raise ServiceError(
                    f"Submission {submission} of {acronym} is uploaded, but not yet parsed. "
                    "Run the command again to go on waiting: it will not upload twice."
                )
            time.sleep(min(pause, left))


def _causes(parse_log: str) -> str:
    """A log without its stack traces. What is too long loses its middle: causes come last."""
    printable = ("".join(filter(str.isprintable, line)).strip() for line in parse_log.splitlines())
    lines = [line for line in dict.fromkeys(printable) if line and not _FRAME.fullmatch(line)]
    if len(lines) > LOG_LINES:
        lines[LOG_LINES // 2 : -LOG_LINES // 2] = ["..."]
    half = LOG_WIDTH // 2
    return "\n".join(
        line if len(line) <= LOG_WIDTH else f"{line[:half]} ... {line[-half:]}" for line in lines
    )
