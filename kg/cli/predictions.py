import typer

from kg.cli.options import Curator
from kg.cli.reviewing import Above, Ids, Note, PairFile, Review, SetName

REVIEW = Review(
    "PredictionSet", "a gene and a term for each prediction", "evidence", ".xlsx, .csv or .tsv"
)


def accept(
    context: typer.Context,
    name: SetName,
    ids: Ids = None,
    file: PairFile = None,
    above: Above = None,
    curator: Curator = None,
    note: Note = "",
) -> None:
    """Turn predictions, each a gene and a term, into axioms. They never become annotations."""
    REVIEW.decide(context, "accept", name, ids, file, above, curator=curator, note=note)


app = REVIEW.app("Review saved predictions.", accept)
