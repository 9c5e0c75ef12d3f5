"""Run the named areas, or all, and rewrite their sections of docs/figures.md."""

import importlib
import re
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from benchmarks.harness import table_row

COLUMNS = "Figure", "Measured", "Target", "Method"
HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "figures.md"


def section(area: str, scratch: Path) -> str:
    """An area may have COLUMNS of its own, and a METHOD that holds for all its rows."""
    module = importlib.import_module(f"benchmarks.{area}")
    columns = getattr(module, "COLUMNS", COLUMNS)
    lines = [f"## {area}\n", f"`python -m benchmarks {area}`\n{getattr(module, 'METHOD', '')}"]
    lines += [table_row(columns), "|---" * len(columns) + "|"]
    for figure in module.figures(scratch):
        lines.append(table_row(figure))
        print(lines[-1], flush=True)
    return "\n".join(lines) + "\n"


def main() -> None:
    areas = [
        file.stem for file in sorted(HERE.glob("*.py")) if "\ndef figures(" in file.read_text()
    ]
    if unknown := set(sys.argv[1:]) - set(areas):
        sys.exit(f"No such area: {', '.join(unknown)}. Choose from {', '.join(areas)}.")
    with tempfile.TemporaryDirectory() as scratch:
        for area in sys.argv[1:] or areas:
            measured = section(area, Path(scratch))
            with FileLock(Path(tempfile.gettempdir()) / "ontoloom-figures.lock"):
                head, *parts = re.split(r"\n(?=## )", PAGE.read_text())
                sections = {part.split()[1]: part for part in [*parts, measured]}
                PAGE.write_text("\n".join([head, *(sections[a] for a in areas if a in sections)]))


main()
