"""The tab-separated lines that GO's annotation formats share."""

import re
from collections.abc import Iterator

from kg.errors import InputError
from kg.formats.files import File, open_text
from kg.formats.report import Report

MAX_COMMENTS = 200

_GENERATED = re.compile(r"generated:\s*(\d{4})-?(\d\d)-?(\d\d)", re.IGNORECASE)


def tabbed_lines(
    path: File, report: Report, *, least: int, whole: int = 0, comments: list[str] | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows of at least `least` cells. Shorter rows are reported and skipped.

    `whole` is how many a row should have, if that is more; it shows a last line that was cut.
    """
    found = width = 0
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if line[0] in "!#" or line.startswith('"!'):
                if not found and not report.version and (day := _GENERATED.search(line)):
                    report.version = "-".join(day.groups())
                if comments is not None and not found and len(comments) < MAX_COMMENTS:
                    comments.append(line.rstrip())
                continue
            cells = line.rstrip("\n ").split("\t")
            if " \t" in line or "\t " in line or line[0] == " ":
                cells = [cell.strip() for cell in cells]
            if '\t"' in line or line[0] == '"':
                cells = [_unquoted(cell) for cell in cells]
            if len(cells) < min(width, whole or least) and any(cells) and line[-1] != "\n":
                raise InputError(f"{path} is cut off in line {number}. Download it again.")
            if len(cells) >= least and any(cells):
                found, width = found + 1, len(cells)
                yield number, cells
            elif any(cells):
                problem = f"skipped rows with fewer than {least} tab-separated columns"
                report.warn(problem, line.strip(), line=number)
    if not found:
        raise InputError(f"{path} has no row of {least} or more tab-separated columns.")


def _unquoted(cell: str) -> str:
    """Spreadsheets quote cells that hold a comma or a quote."""
    inner = cell[1:-1]
    if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', ""):
        return inner.replace('""', '"')
    return cell
