"""Terms as people give them: an id in any spelling, which may be merged or obsolete."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kg.errors import AmbiguousError, NotFoundError
from kg.formats.identifiers import normalise_term


@dataclass(frozen=True)
class TermResolver:
    """`meaning` gives the live terms that an id stands for, and None if the ontology lacks it.

    A live term stands for itself, and an obsolete one may stand for several terms or for none.
    """

    meaning: Callable[[str], Sequence[str] | None]
    ontology: str = "The ontology"

    def find(self, identifier: str) -> tuple[str, Sequence[str]] | None:
        """The id as the ontology spells it, and its live terms."""
        if (terms := self.meaning(spelling := identifier.strip())) is None:
            terms = self.meaning(spelling := normalise_term(identifier))
        return None if terms is None else (spelling, terms)

    def require(self, identifier: str) -> tuple[str, Sequence[str]]:
        if found := self.find(identifier):
            return found
        raise NotFoundError(
            f"{self.ontology} has no term {identifier}. Search for it with `kg term TEXT`."
        )

    def live(self, identifier: str) -> Sequence[str]:
        """The live terms that an id stands for; none if it is unknown."""
        return found[1] if (found := self.find(identifier)) else ()

    def one(self, identifier: str) -> str:
        """The live term that an id stands for. None, or several, is an error."""
        _, terms = self.require(identifier)
        if len(terms) > 1:
            raise AmbiguousError(
                f"{identifier} is obsolete and was split. Use one of {', '.join(terms)}."
            )
        if not terms:
            raise NotFoundError(
                f"{identifier} is obsolete and has no replacement. See `kg term {identifier}`."
            )
        return terms[0]
