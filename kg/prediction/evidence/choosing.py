"""Which of a store's datasets can be evidence for a study."""

from collections import Counter

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice, choices
from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.annotations.gene_ids import species_of
from kg.graph.dataset import Dataset
from kg.learning.study import Study
from kg.progress import log

KINDS = ("annotations", "orthologues", "interactions", "xrefs", "sequences")

# A release of one organism may have a few genes of its viruses.
_MOSTLY = 0.9


def own_species(study: Study) -> set[str]:
    taxa = study.annotation_set.all_genes().column("taxon")
    return set(map(species_of, study.taxon or {*taxa, study.assumed_taxon})) - {""}


def other_organisms(study: Study, dataset: Dataset) -> list[str]:
    """The taxa in a set of annotations that are not the study's. An unknown one is empty."""
    ours, held = own_species(study), set(study.annotation_set.index(study.taxon).genes)
    genes = AnnotationSet(study.view, dataset).all_genes()
    foreign = Counter(t for gene, _, t in genes if gene not in held and species_of(t) not in ours)
    if not any(foreign):  # Without taxa, only the ids tell.
        return [""] * (2 * foreign.total() > len(genes))
    if foreign.total() <= (1 - _MOSTLY) * len(genes):
        return []
    return sorted(foreign)


def chosen(study: Study, also: Choice) -> list[Dataset]:
    """The datasets of these names. Any that is no fair evidence is refused."""
    datasets = [study.view.dataset(name) for name in sorted(set(choices(also)))]
    own = study.annotation_set.dataset
    for dataset in datasets:
        if dataset.kind not in KINDS:
            raise InputError(
                f"{dataset.name} is a dataset of kind {dataset.kind}, which is no evidence. "
                f"--also takes {', '.join(KINDS)}."
            )
        if dataset.kind == "annotations" and not other_organisms(study, dataset):
            if dataset.date > own.date > "":
                raise InputError(
                    f"{dataset.release} is a later release for the organism of {own.release}, so "
                    f"it holds the answers. To predict from it, give --annotations {dataset.name}."
                )
            raise InputError(
                f"{dataset.name} annotates the same organism as {own.name}, so it is no further "
                "evidence. To learn from two files, load them under one --name."
            )
    kinds = {dataset.kind for dataset in datasets}
    if "orthologues" in kinds and "annotations" not in kinds:
        raise InputError("Orthologues need the other organism's annotations: --also names both.")
    return datasets


def tell_of_unused(study: Study, used: list[Dataset]) -> None:
    unused = [
        dataset.name
        for dataset in study.view.datasets.values()
        if dataset.kind in KINDS
        and dataset.kind != "orthologues"
        and dataset not in (*used, study.annotation_set.dataset)
        and (dataset.kind != "annotations" or other_organisms(study, dataset))
    ]
    if unused:
        options = " ".join(f"--also {name}" for name in unused)
        log.info("The store has more that could be evidence. To use it, give %s.", options)
