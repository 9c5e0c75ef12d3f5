"""Run the named areas, or all. Print every figure, and put the comparisons in docs/figures.md.

An area is a module with `figures(scratch)`, and perhaps a METHOD that holds for all its rows.
One whose rows are no `Figure`s names their COLUMNS.
"""

import importlib
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Comparison, table_row

COLUMNS = "Figure", "Ontoloom", "Peer", "Method"
HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "figures.md"


def measure(area: str, scratch: Path) -> None:
    module = importlib.import_module(f"benchmarks.{area}")
    method = getattr(module, "METHOD", "").strip()
    print(f"## {area}\n{method}", flush=True)
    if columns := getattr(module, "COLUMNS", None):
        print(f"\n{table_row(columns)}")
    rows = []
    for figure in module.figures(scratch):
        print(table_row(figure), flush=True)
        if isinstance(figure, Comparison):
            rows.append(table_row(figure[: len(COLUMNS)]))
    if rows:
        introduction = f"`python -m benchmarks {area}` measures these. {method}".strip()
        table = "\n".join([table_row(COLUMNS), "|---" * len(COLUMNS) + "|", *rows])
        replace_section(area.replace("_", " ").capitalize(), f"{introduction}\n\n{table}\n")


def replace_section(title: str, text: str) -> None:
    """A section keeps its place on the page, and a new one comes last."""
    head, *parts = re.split(r"\n## ", PAGE.read_text())
    sections = dict(part.split("\n", 1) for part in parts) | {title: f"\n{text}"}
    PAGE.write_text("\n## ".join([head, *map("\n".join, sections.items())]))


def main() -> None:
    areas = [
        file.stem for file in sorted(HERE.glob("*.py")) if "\ndef figures(" in file.read_text()
    ]
    if unknown := set(sys.argv[1:]) - set(areas):
        sys.exit(f"No such area: {', '.join(unknown)}. Choose from {', '.join(areas)}.")
    with tempfile.TemporaryDirectory() as scratch:
        for area in sys.argv[1:] or areas:
            measure(area, Path(scratch))


if __name__ == "__main__":
    main()
