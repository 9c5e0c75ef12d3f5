"""A mapping that a curator knows and no matcher proposed."""

from collections.abc import Sequence
from itertools import product

from kg.errors import AmbiguousError, NotFoundError
from kg.formats.mappings.record import Mapping
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.view import View
from kg.vocab import SEMAPV


def curated_mapping(
    view: View, mappings: Dataset, names: Sequence[str], prefixes: dict[str, str]
) -> tuple[str, str, Mapping]:
    """The IRI terms of two ids or labels, and their mapping, which runs as the set's others do.

    They are looked for in the ontologies that the set was made from, or else in all.
    """
    stored = [dataset.name for dataset in view.ontologies_behind(mappings)]
    homes = [used.name for used in mappings.inputs if used.name in stored] or [
        dataset.name for dataset in visible(view.of_kind("ontology"))
    ]
    firsts, seconds = (_terms_named(view, homes, name, prefixes) for name in names)
    pairs = {
        frozenset((first, second)): (first, second, one < other)
        for (one, first), (other, second) in product(firsts, seconds)
        if one != other and first != second
    }
    if not pairs:
        raise NotFoundError("A new pair needs a term from each of two loaded ontologies.")
    if len(pairs) > 1:
        raise AmbiguousError(f"{' and '.join(names)} could be several pairs. Give their ids.")
    [(first, second, is_in_order)] = pairs.values()
    subject, object = (first, second) if is_in_order else (second, first)
    labels = {
        term: label
        for home in homes
        for term, label in view.ontology(home).labels([first, second]).items()
        if label
    }
    return (
        first,
        second,
        Mapping(
            subject,
            object,
            justification=SEMAPV.ManualMappingCuration,
            subject_label=labels.get(subject, ""),
            object_label=labels.get(object, ""),
            comment="added by a curator",
        ),
    )


def _terms_named(
    view: View, homes: list[str], name: str, prefixes: dict[str, str]
) -> list[tuple[int, str]]:
    """Each with the place of its ontology among the `homes`."""
    # A set has prefixes even for the ontologies that declare none.
    prefix, colon, local = (text := name.strip(" <>")).partition(":")
    if colon and prefix in prefixes:
        text = prefixes[prefix] + local
    found = []
    for place, home in enumerate(homes):
        try:
            ontology, identifier = view.find_term(text, home)
            found.append((place, ontology.resolve(identifier)))
        except NotFoundError:
            continue
    if not found:
        where = " or ".join(homes) or "a loaded ontology"
        raise NotFoundError(f"It cannot be added, because {name} is no term of {where}.")
    return found
