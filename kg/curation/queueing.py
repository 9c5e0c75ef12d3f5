"""The terms to read next: what waits for review or belongs to the sample, and then the ranking."""

from collections.abc import Iterable, Sequence
from typing import Any

from kg.curation.ledger.inheritance import UNREAD, UNSURE, YES
from kg.curation.listings import covered
from kg.curation.ranking.ranker import Pick
from kg.curation.ranking.svm import batch_after
from kg.curation.stored_topic import StoredTopic
from kg.errors import InputError
from kg.formats.tables.rows import Rows

BATCH = 50
COVERS_SHOWN = 10
QUEUE = ("term", "label", "score", "chance", "settles", "why", "definition", "covers")
# What a curator reads to decide stands beside the cells to fill in.
SHEET = (
    "term", "label", "score", "answer", "rule", "note",
    "definition", "covers", "why", "settles", "chance",
)  # fmt: skip


def queue(
    topic: StoredTopic, estimator: Any, limit: int | None, skip: Iterable[str], *, unsure: bool
) -> Rows:
    state, definitions = topic.state, topic.definitions
    setup, hierarchy = state.ledger.setup, state.hierarchy
    waiting = {} if unsure else state.waiting()
    if limit is not None and limit < 1:
        raise InputError(f"Ask for at least one term, not {limit}.")
    if not (setup.keywords or setup.features or waiting or unsure or YES in state.answers):
        raise InputError(
            "The topic has nothing to start from. Label a term yes with `kg curate label`, "
            "or add a keyword with `kg curate edit`."
        )
    as_in_paper = limit is None and setup.method == "svm" and not unsure
    count = limit or (batch_after(len(state.decisions)) if as_in_paper else BATCH)
    ranking = topic.ranking(estimator)
    skipped = {place for term in skip for place in hierarchy.live(term)}
    offered = state.labels == (UNSURE if unsure else UNREAD)
    offered[[*skipped, *waiting]] = False
    first = [term for term in waiting if term not in skipped][:count]
    picks = [Pick(term, float(ranking.scores[term])) for term in first]
    ranked = ranking.first(count - len(picks), offered)
    picks += [pick for pick in ranked if pick.score >= 0 or not as_in_paper]
    rows = []
    for term, score, exploring in picks:
        below = covered(state, term)
        names = [hierarchy.labels[other] for other in below[:COVERS_SHOWN]]
        if more := len(below) - len(names):
            names.append(f"and {more:,} more")
        why = waiting.get(term) or ("exploring; " if exploring else "") + ranking.why(term)
        chance = None if ranking.chances is None else round(float(ranking.chances[term]), 4)
        about = hierarchy.terms[term], hierarchy.labels[term], float(f"{score:.4g}"), chance
        rows.append((*about, len(below) + 1, why, definitions[term], "; ".join(names)))
    return Rows(QUEUE, rows)


def columns_of(rows: Rows, columns: Sequence[str]) -> Rows:
    """These columns of a table, empty where it lacks one."""
    cells = [rows.column(name) if name in rows.columns else [None] * len(rows) for name in columns]
    return Rows(columns, list(zip(*cells, strict=True)))
