"""Sheets that curators fill in: which rows a verdict takes, and what must not be written over."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kg.errors import ConflictError, InputError
from kg.formats.files import File, extension
from kg.formats.mappings.record import ACCEPTED, PROPOSED, REJECTED, UNDECIDED
from kg.formats.mappings.sssom import ANSWERS, NOTE, NOTE_HEADINGS, STATUS_HEADINGS, filled
from kg.formats.tables.reader import HEADER_WITHIN, read_cells
from kg.graph.review.history import Trail, in_force
from kg.progress import counted, log

SHEET_EXTENSIONS = "", ".tsv", ".csv", ".txt", ".md", ".xlsx"
_ANSWER_HEADINGS = *STATUS_HEADINGS, *NOTE_HEADINGS, NOTE, "comment"
_LEFT_OUT = {
    ACCEPTED: "marked for `accept`",
    REJECTED: "marked for `reject`",
    UNDECIDED: "without a verdict",
    PROPOSED: "unmarked, or with a predicate that is no match",
}


class Answer(NamedTuple):
    """A pair as a curator hands it in, with what its row says of it.

    Where no row is marked, each is `PROPOSED`. The open rows of a marked sheet are `UNDECIDED`.
    `is_chosen` says that the answer itself names the `predicate`.
    """

    first: str
    second: str
    status: str = PROPOSED
    note: str = ""
    curator: str = ""
    predicate: str = ""
    is_chosen: bool = False
    is_acceptable: bool = True


def answers_meant(given: Sequence[Answer], status: str, *, is_file: bool) -> Sequence[Answer]:
    """A file that marks its rows can be given to accept, reject and reopen: each takes its own."""
    meant: Sequence[Answer]
    if status == ACCEPTED:
        meant = [row for row in given if row.status in (ACCEPTED, PROPOSED) and row.is_acceptable]
    elif status == REJECTED:
        is_sheet = is_file and any(row.status != PROPOSED for row in given)
        meant = [row for row in given if row.status == REJECTED] or ([] if is_sheet else given)
    else:
        meant = [row for row in given if row.status == UNDECIDED] or given
    left = Counter(row.status for row in given) - Counter(row.status for row in meant)
    if left:
        kinds = ", ".join(f"{count:,} {_LEFT_OUT[kind]}" for kind, count in left.items())
        log.warning(
            "Left out %s of %s: %s.", f"{left.total():,}", counted(len(given), "pair"), kinds
        )
    return meant


def is_overtaken(trail: Trail, answer: Answer, status: str) -> bool:
    """Whether a sheet's row is only a copy of a verdict that has since been replaced."""
    if not answer.curator or in_force(trail).status == status:
        return False
    signed = (entry.verdict for entry in trail if entry.verdict.curator == answer.curator)
    return {v.status for v in signed if v.note.split() == answer.note.split()} == {status}


def warn_overtaken(count: int) -> None:
    if count:
        log.warning(
            "Left out %s whose verdict has since been replaced. To give it again, empty the "
            "curator's cell.",
            counted(count, "row"),
        )


def status_marked(cell: str) -> str:
    """The status that a sheet's cell spells. Other words stay as they are, and `proposed` goes."""
    if (status := ANSWERS.get(cell.lower())) in (ACCEPTED, REJECTED):
        return status
    return "" if cell.lower() == PROPOSED else filled(cell)


def protect_answers(path: File, unrecorded: Callable[[], Iterable[object]], command: str) -> None:
    """Refuse to write over a sheet that has answers which the store does not.

    `unrecorded` reads those from the file, and `command` is the one that would record them.
    """
    if not Path(path).is_file() or extension(path) not in SHEET_EXTENSIONS:
        return
    try:
        lost = len(list(unrecorded()))
    except InputError as error:
        if _is_plainly_no_sheet(path):
            return
        raise ConflictError(
            f"{error} It may hold answers, so delete it or write to another file."
        ) from None
    if lost:
        raise ConflictError(
            f"{path} has {counted(lost, 'answer')} not yet recorded. "
            f"Use {command}, or write to another file."
        )


def protect_any_answers(path: File) -> None:
    """For a job's results, which bring no answers back: refuse a sheet that has any."""
    if not Path(path).is_file() or extension(path) not in SHEET_EXTENSIONS:
        return
    try:
        rows = [row for _, row in read_cells(path)]
    except InputError:  # What cannot be read as a table is no sheet.
        return
    for start, header in enumerate(rows[:HEADER_WITHIN], 1):
        if places := [p for p, cell in enumerate(header) if cell.lower() in _ANSWER_HEADINGS]:
            answered = sum(
                any(status_marked(row[p]) for p in places if p < len(row)) for row in rows[start:]
            )
            if answered:
                raise ConflictError(
                    f"{path} has answers or notes in {counted(answered, 'row')}. "
                    "Write to another file, or delete it."
                )


def _is_plainly_no_sheet(path: File) -> bool:
    """A damaged sheet, or one of another kind, still has a heading for its answers."""
    try:
        lines = read_cells(path)[:HEADER_WITHIN]
    except InputError:
        return False
    cells = (cell for _, row in lines for cell in re.split(r"[\t,;]", "\t".join(row).lower()))
    return set(STATUS_HEADINGS).isdisjoint(cells)
