"""What a user may choose for an enrichment, and the record of what was chosen."""

from collections.abc import Mapping
from dataclasses import dataclass

from kg.analysis.slim_source import Slim
from kg.analysis.statistics import ALTERNATIVES, check_level
from kg.errors import InputError
from kg.formats.files import File
from kg.learning.names import Names
from kg.progress import log

DIRECTIONS = ("both", "up", "down", "either")


@dataclass(frozen=True)
class Options:
    """The arguments of `kg.enrich`, which describes them."""

    background: Names | None = None
    sets: File | Mapping[str, Names] | None = None
    slim: Slim | None = None
    ranked: bool | None = None
    cutoff: float = 0.05
    min_change: float = 0
    direction: str | None = None
    columns: Mapping[str, str] | None = None
    sheet: str | None = None
    min_size: int | None = None
    max_size: int | None = None
    unannotated: bool | None = None
    alpha: float = 0.05
    alternative: str = "two-sided"
    all_terms: bool = False
    fold: bool = True
    skip_unknown: bool = False

    def __post_init__(self) -> None:
        check_level(self.alpha)
        check_level(self.cutoff)
        for kind, value, allowed in (
            ("direction", self.direction or "both", DIRECTIONS),
            ("alternative", self.alternative, ALTERNATIVES),
        ):
            if value not in allowed:
                raise InputError(f"There is no {kind} {value!r}. Use one of {', '.join(allowed)}.")
        if self.sets is not None and self.slim is not None:
            raise InputError("A slim is part of an ontology. Give --slim or --sets, not both.")
        if min(self.min_change, self.min_size or 0, self.max_size or 0) < 0:
            raise InputError("--min-change, --min-size and --max-size cannot be negative.")
        if self.max_size and (self.min_size or 0) > self.max_size:
            raise InputError("--min-size is greater than --max-size. Swap them.")


class Choices(dict[str, str]):
    """A sentence for each thing that was chosen, by its subject."""

    def tell(self, subject: str, sentence: str) -> None:
        self[subject] = sentence
        log.info("%s: %s.", subject.capitalize(), sentence)
