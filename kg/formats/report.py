"""What a reader or writer found on its way: counts, warnings and the file's own metadata."""

from collections import Counter
from dataclasses import dataclass, field

from kg.progress import log

EXAMPLES = 3


@dataclass(frozen=True)
class Spelling:
    """What a file in functional syntax chose and its triples do not show, for writing it again.

    `typed_lines` maps a line to the same with its `^^xsd:string`. `undeclared` has the entities
    that it uses without declaring them.
    """

    default_prefix: str = ""
    typed_lines: dict[str, str] = field(default_factory=dict)
    undeclared: frozenset[str] = frozenset()


@dataclass
class Report:
    """`prefixes` are those that the file declares or, for a writer, should declare.

    Without `needs_sources`, a reader may skip the xrefs of definitions and synonyms, to save time.
    """

    file: str = ""
    version: str = ""
    prefixes: dict[str, str] = field(default_factory=dict)
    needs_sources: bool = True
    read: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)
    spelling: Spelling = field(default_factory=Spelling, repr=False)

    def warn(self, problem: str, example: str = "", *, line: int | None = None) -> None:
        """Count one case of a problem, worded to say what was done: "skipped, no term"."""
        self.problems[problem] += 1
        examples = self.examples.setdefault(problem, [])
        if len(examples) < EXAMPLES:
            place = "" if line is None else f"line {line}"
            if (shown := ": ".join(filter(None, [place, example[:80]]))) not in examples:
                examples.append(shown)

    def warnings(self) -> list[str]:
        lines = []
        for problem, count in self.problems.items():
            examples = "; ".join(filter(None, self.examples[problem]))
            lines.append(f"{problem} ({count:,})" + (f", as in {examples}" if examples else ""))
        return lines

    def messages(self) -> list[str]:
        return [f"{self.file}: {line}" if self.file else line for line in self.warnings()]

    def tell(self) -> None:
        for message in self.messages():
            log.warning("%s", message)
