"""Curating a topic, one key a term."""

import threading
import time
from typing import TYPE_CHECKING, Any, NamedTuple

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kg.errors import ConflictError, InputError
from kg.progress import counted
from kg.web.pages.annotated import current_ontologies
from kg.web.pages.review import recall_curve
from kg.web.pages.site import CURATOR_COOKIE, Form, Site, curator, download, url

if TYPE_CHECKING:
    from kg.curation.topic import Topic

ANSWERS = ("yes", "no", "unsure", "clear")
EXPORTS = ("tsv", "xlsx", "obo", "owl")
HITS = 12
SKIPS_KEPT = 50
HELD_FOR = 600


class _Seat(NamedTuple):
    term: str
    since: float


class Seats:
    """Which term each curator has on screen, so that two are not given the same."""

    def __init__(self) -> None:
        self._seats: dict[tuple[str, str], _Seat] = {}
        self.lock = threading.Lock()

    def others(self, topic: "Topic") -> dict[str, str]:
        """The term of each other curator who is at work."""
        oldest = time.monotonic() - HELD_FOR
        self._seats = {key: seat for key, seat in self._seats.items() if seat.since > oldest}
        return {
            who: seat.term
            for (name, who), seat in self._seats.items()
            if name == topic.name and who != topic.curator
        }

    def take(self, topic: "Topic", term: str) -> None:
        self._seats[topic.name, topic.curator] = _Seat(term, time.monotonic())

    def free(self, topic: str, term: str) -> None:
        """The term has been answered, perhaps by a curator who has changed their name."""
        with self.lock:
            self._seats = {
                key: seat
                for key, seat in self._seats.items()
                if (key[0], seat.term) != (topic, term)
            }


def routes(site: Site) -> list[Route]:
    seats = Seats()

    def topic_page(site: Site, request: Request) -> Response:
        try:
            return _topic_page(site, request, seats)
        except ConflictError:
            topic = _topic(site, request)
            changes = topic.migrate(dry_run=True).to_dict("records")
            return site.render(request, "migration.html", topic=topic, changes=changes)

    def answer(site: Site, request: Request, form: Form) -> dict[str, Any]:
        seats.free(request.path_params["name"], form.get("term", ""))
        return _answer(site, request, form)

    actions = answer, undo, sample, edit, migrate
    return [
        site.page("/topics", topics),
        site.action("/topics", create),
        site.page("/topics/{name}", topic_page),
        site.page("/topics/{name}/export/{kind}", export),
        *(site.action(f"/topics/{{name}}/{a.__name__}", a) for a in actions),
    ]


def _topic(site: Site, request: Request) -> "Topic":
    from kg.curation.topic import Topic

    return Topic(site.graph, request.path_params["name"], curator=curator(request))


def topics(site: Site, request: Request) -> Response:
    view = site.graph.view()
    return site.render(
        request,
        "topics.html",
        topics=view.of_kind("topic"),
        ontologies=[ontology.dataset.name for ontology in current_ontologies(view)],
        annotations=[dataset.name for dataset in view.of_kind("annotations")],
    )


def _topic_page(site: Site, request: Request, seats: Seats) -> Response:
    topic, given = _topic(site, request), request.query_params
    skipped, unsure = given.get("skip", "").split()[-SKIPS_KEPT:], given.get("queue") == "unsure"
    term, why, problem = given.get("term", ""), "", ""
    with seats.lock:
        others = seats.others(topic)
        if not term:
            try:
                queue = topic.queue(1, skip=[*skipped, *others.values()], unsure=unsure)
                if queue:
                    term, why = queue.column("term")[0], queue.column("why")[0]
            except InputError as error:
                problem = str(error)
        card = topic.card(term) if term else None
        # A script that keeps no cookie would take another seat with each request.
        if card and (CURATOR_COOKIE in request.cookies or "sec-fetch-dest" in request.headers):
            seats.take(topic, card.term)
    text, status = given.get("find", "").strip(), topic.status()
    return site.render(
        request,
        "topic.html",
        topic=topic,
        setup=topic.setup,
        card=card,
        earlier=topic.search(card.term, limit=1).iloc[0] if card and card.answer else None,
        why=why,
        problem=problem,
        skipped=skipped,
        unsure=unsure,
        others=list(others),
        text=text,
        hits=topic.search(text, limit=HITS).to_dict("records") if text else [],
        status=status,
        curve=recall_curve.draw(status),
        exports=EXPORTS,
    )


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def create(site: Site, request: Request, form: Form) -> dict[str, Any]:
    from kg.curation.topic import Topic

    topic = Topic.create(
        site.graph,
        form.get("name", "").strip(),
        keywords=_lines(form.get("keywords", "").replace(",", "\n")),
        rules=_lines(form.get("rules", "")),
        ontology=form.get("ontology") or None,
        annotations=form.get("annotations") or False,
    )
    return {"location": url(request, "topics", topic.name)}


def _answer(site: Site, request: Request, form: Form) -> dict[str, Any]:
    from kg.curation.ledger.answering import Contradiction

    topic, term, given = _topic(site, request), form.get("term", ""), form.get("answer", "")
    if given not in ANSWERS:
        raise InputError(f"An answer is one of {', '.join(ANSWERS)}.")
    card, overrule = topic.card(term), bool(form.get("overrule"))
    shown = {"topic": topic, "card": card, "form": form}
    meanwhile = not card.inherited_from and card.answer not in ("", form.get("seen", ""), given)
    if meanwhile and not overrule:
        return {"dialog": site.html(request, "conflict.html", conflicts=[], **shown)}
    reasons: dict[str, Any] = {"rule": form.get("rule") or None, "note": form.get("note", "")}
    try:
        outcome = topic.label(**{given: [term]}, **reasons, overrule=overrule)  # type: ignore[arg-type]
    except Contradiction as refusal:
        return {"dialog": site.html(request, "conflict.html", conflicts=refusal.conflicts, **shown)}
    others = len(outcome.changes) - 1
    settled = f", with {counted(others, 'other term')}" if others > 0 else ""
    said = "Cleared" if given == "clear" else given.capitalize()
    return {"message": f"{said}: {card.label}{settled}.", "parameters": {"term": ""}}


def undo(site: Site, request: Request, form: Form) -> dict[str, Any]:
    terms = _topic(site, request).undo()
    again = terms[0] if len(terms) == 1 else ""
    message = f"Took back {counted(len(terms), 'answer')}."
    return {"message": message, "parameters": {"term": again}}


def sample(site: Site, request: Request, form: Form) -> dict[str, Any]:
    if not (size := form.get("size", "")).isdecimal() or len(size) > 7:
        raise InputError("Give the number of terms to draw.")
    _topic(site, request).sample(int(size), more=bool(form.get("more")))
    return {"message": "The sample now comes first in the queue.", "parameters": {"term": ""}}


def edit(site: Site, request: Request, form: Form) -> dict[str, Any]:
    keywords, rules = (_lines(form.get(name, "")) for name in ("keywords", "rules"))
    _topic(site, request).edit(keywords=keywords, rules=rules)
    return {"message": "Saved the keywords and the rules."}


def migrate(site: Site, request: Request, form: Form) -> dict[str, Any]:
    _topic(site, request).migrate()
    return {"message": "The answers are carried over."}


def export(site: Site, request: Request) -> Response:
    topic, kind = _topic(site, request), request.path_params["kind"]
    if kind not in EXPORTS:
        raise InputError(f"Export one of {', '.join(EXPORTS)}.")
    return download(f"{topic.name}.{kind}", topic.export)
