"""What is shown of topics."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import Response

from kg.errors import InputError, KgError, NotFoundError
from kg.formats.identifiers import normalise_term
from kg.graph.cache import fingerprint
from kg.web.pages.annotated import current_ontologies
from kg.web.pages.review.curating import recall_curve
from kg.web.pages.review.curating.seats import Seats
from kg.web.pages.site import CURATOR_COOKIE, Site, curator, download, number, page_of

if TYPE_CHECKING:
    from kg.curation.listings import AnswerCard
    from kg.curation.stored_topic import StoredTopic
    from kg.curation.topic import Topic

Show = Callable[[Site, Request], Response]

EXPORTS = ("tsv", "xlsx", "obo", "owl")
HITS, MOST_HITS = 12, 200
SKIPS_KEPT = 50
LATEST_ANSWERS, ANSWERS_A_PAGE = 5, 100


def topic_of(site: Site, request: Request) -> "Topic":
    from kg.curation.topic import Topic

    return Topic(site.graph, request.path_params["name"], curator=curator(request))


def stored_of(site: Site, request: Request) -> "StoredTopic":
    from kg.curation.stored_topic import StoredTopic

    return StoredTopic(site.graph.view(), request.path_params["name"])


def wording_of(card: "AnswerCard") -> str:
    from kg.curation.ledger.answering import wording_digest

    return wording_digest(card.label, card.definition)


def or_migration(show: Show) -> Show:
    def topic_page(site: Site, request: Request) -> Response:
        return (show if stored_of(site, request).is_current else migration)(site, request)

    return topic_page


def topics(site: Site, request: Request) -> Response:
    from kg.curation.releases import newer_release

    view = site.graph.view()
    return site.render(
        request,
        "topics.html",
        topics=[(topic, newer_release(view, topic)) for topic in view.of_kind("topic")],
        ontologies=[ontology.dataset.name for ontology in current_ontologies(view)],
        annotations=[dataset.name for dataset in view.of_kind("annotations")],
    )


def _asked_for(stored: "StoredTopic", asked: str) -> tuple[str, str]:
    """The live term that an address names, and what to say if that is not the id in it."""
    hierarchy = stored.state.hierarchy
    if not asked:
        return "", ""
    if not (places := hierarchy.live(asked)):
        return "", f"{asked} is not a live term of {hierarchy.release}, so the queue goes on."
    term = hierarchy.terms[places[0]]
    is_replaced = normalise_term(asked) in hierarchy.replacements
    return term, f"{asked} is merged or obsolete, and {term} takes its place." * is_replaced


def question(site: Site, request: Request, seats: Seats) -> Response:
    from kg.curation.ledger.history import signed
    from kg.curation.releases import newer_release

    topic, stored, given = topic_of(site, request), stored_of(site, request), request.query_params
    state, setup = stored.state, stored.ledger.setup
    skipped = [t for t in given.get("skip", "").split()[-SKIPS_KEPT:] if t in state.hierarchy.index]
    term, notice = _asked_for(stored, given.get("term", ""))
    unsure, why, problem, last = given.get("queue") == "unsure", "", "", None
    with seats.lock:
        others = seats.others(topic.name, topic.curator)
        if not term:
            try:
                if queue := topic.queue(1, skip=[*skipped, *others.values()], unsure=unsure):
                    term, why = queue.column("term")[0], queue.column("why")[0]
            except InputError as error:
                problem = str(error)
        # A script that keeps no cookie would take another seat with each request.
        if term and (CURATOR_COOKIE in request.cookies or "sec-fetch-dest" in request.headers):
            seats.take(topic.name, topic.curator, term)
    with suppress(NotFoundError):
        last = topic.last_step()
    card, status = topic.card(term) if term else None, topic.status()
    place = state.hierarchy.index.get(term, -1)
    return site.render(
        request,
        "topic.html",
        topic=topic,
        setup=setup,
        based_on=json.dumps(setup),
        keyword_hits=stored.keyword_hits(),
        newer=newer_release(stored.view, stored.dataset),
        notice=notice,
        card=card,
        wording=card and wording_of(card),
        why=why or state.waiting().get(place, ""),
        is_requeued=place in state.former,
        problem=problem,
        skipped=skipped,
        unsure=unsure,
        others=list(others),
        last=last,
        latest=signed(stored.ledger, stored.ledger.standing()[::-1][:LATEST_ANSWERS]),
        status=status,
        curve=recall_curve.draw(status),
        exports=EXPORTS,
        **_found(request, topic, stored),
    )


def _found(request: Request, topic: "Topic", stored: "StoredTopic") -> dict[str, Any]:
    text, state = request.query_params.get("find", "").strip(), stored.state
    limit = MOST_HITS if request.query_params.get("hits") else HITS
    hits = topic.search(text, limit=limit + 1).to_dict("records") if text else []
    # An answer that came between the two readings counts as unseen, which is the safe side.
    for hit in hits:
        standing = state.standing.get(state.hierarchy.index.get(hit["term"], -1), [])
        hit["seen"] = " ".join(decision.id for decision in standing)
    return {
        "text": text,
        "hits": hits[:limit],
        "more_hits": len(hits) > limit,
        "most_hits": MOST_HITS,
    }


def answers(site: Site, request: Request) -> Response:
    from kg.curation.ledger.history import signed

    ledger, given = stored_of(site, request).ledger, request.query_params
    history, text = signed(ledger, reversed(ledger.decisions)), given.get("find", "").strip()
    found = [
        a
        for a in history
        if text.casefold() in f"{a.term} {a.label} {a.curator} {a.note}".casefold()
    ]
    lists = {"standing": [answer for answer in found if not answer.withdrawn]}
    for word in "yes", "no", "unsure":
        lists[word] = [answer for answer in lists["standing"] if answer.answer == word]
    lists["history"] = found
    shown = given["show"] if given.get("show") in lists else "standing"
    return site.render(
        request,
        "topic_answers.html",
        name=request.path_params["name"],
        lists=lists,
        shown=shown,
        text=text,
        page=page_of(lists[shown], number(request, "start"), ANSWERS_A_PAGE),
    )


def migration_preview(topic: "Topic", stored: "StoredTopic", ontology: str) -> dict[str, Any]:
    """What moving to a release would do. `key` changes whenever that does."""
    from kg.curation.releases import newer_release

    named = stored.view.pick("ontology", ontology) if ontology else None
    release = named or newer_release(stored.view, stored.dataset)
    if release is None or release.as_input() == stored.inputs["ontology"]:
        return {"release": None}
    changes = topic.migrate(release.name, dry_run=True).to_dict("records")
    has_sample = stored.ledger.sample is not None
    return {
        "release": release,
        "changes": changes,
        "counts": Counter(
            action for _, action in {(c["term"], c["action"].partition(":")[0]) for c in changes}
        ),
        "is_compared": stored.is_current or stored.ledger.knows_its_yeses,
        "has_sample": has_sample,
        "key": fingerprint(release.key, has_sample, [list(row.values()) for row in changes]),
    }


def migration(site: Site, request: Request) -> Response:
    topic, stored = topic_of(site, request), stored_of(site, request)
    try:
        preview, problem = migration_preview(topic, stored, request.query_params.get("to", "")), ""
    except KgError as error:
        preview, problem = {"release": None}, str(error)
    return site.render(
        request,
        "migration.html",
        topic=topic,
        old=stored.inputs["ontology"],
        is_current=stored.is_current,
        ontologies=[dataset.name for dataset in stored.view.of_kind("ontology")],
        problem=problem,
        **preview,
    )


def export(site: Site, request: Request) -> Response:
    topic, kind = topic_of(site, request), request.path_params["kind"]
    if kind not in EXPORTS:
        raise InputError(f"Export one of {', '.join(EXPORTS)}.")
    return download(f"{topic.name}.{kind}", topic.export)
