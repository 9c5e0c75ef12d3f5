"""The writes of a topic's pages. Each names what it was based on, and says what it did."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from starlette.requests import Request

from kg.errors import InputError, NotFoundError
from kg.progress import counted
from kg.web.pages.review.curating.pages import migration_preview, stored_of, topic_of, wording_of
from kg.web.pages.review.curating.seats import Seats
from kg.web.pages.site import Form, Site, url

if TYPE_CHECKING:
    from kg.curation.ledger.history import SignedAnswer
    from kg.curation.ledger.record import TopicSetup
    from kg.curation.listings import LabelOutcome
    from kg.curation.topic import Topic

Outcome = dict[str, Any]
Action = Callable[[Site, Request, Form], Outcome]

ANSWERS = ("yes", "no", "unsure", "clear")
ANSWERS_NAMED = 3


def _failed(message: str, **parameters: str) -> Outcome:
    return {"failed": True, "message": message, "parameters": parameters}


def if_current(act: Action) -> Action:
    def checked(site: Site, request: Request, form: Form) -> Outcome:
        from kg.curation.stored_topic import OutdatedTopic

        try:
            return act(site, request, form)
        except OutdatedTopic:
            return _failed("Nothing was saved: the ontology has changed. Carry the answers over.")

    return checked


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _keywords(form: Form, lines: Sequence[str], kept: Sequence[str] = ()) -> list[str]:
    """New keywords without marks match as the form says. Those that the topic has stay the same."""
    from kg.curation.ranking.keywords import FORMS, Keyword

    if (place := form.get("matching", "anywhere")) not in FORMS:
        raise InputError(f"Keywords match one of {', '.join(FORMS)}.")
    return [w.casefold() if w.casefold() in kept else str(Keyword.read(w, place)) for w in lines]


def create(site: Site, request: Request, form: Form) -> Outcome:
    from kg.curation.topic import Topic

    topic = Topic.create(
        site.graph,
        form.get("name", "").strip(),
        keywords=_keywords(form, _lines(form.get("keywords", "").replace(",", "\n"))),
        rules=_lines(form.get("rules", "")),
        ontology=form.get("ontology") or None,
        annotations=form.get("annotations") or False,
    )
    return {"location": url(request, "topics", topic.name)}


def answer(site: Site, request: Request, form: Form, seats: Seats) -> Outcome:
    from kg.curation.ledger.answering import Contradiction, UnseenAnswers

    topic, given = topic_of(site, request), form.get("answer", "")
    if given not in ANSWERS:
        raise InputError(f"An answer is one of {', '.join(ANSWERS)}.")
    try:
        card = topic.card(form.get("term", ""))
    except NotFoundError:
        return _failed("Nothing was saved: the topic's release does not have that term.", term="")
    if form.get("wording") not in (None, "", wording_of(card)):
        return _failed(
            "Nothing was saved: the term has been reworded. Read it again.", term=card.term
        )
    # A rule is cited by its text, which a colleague's new rule does not shift.
    if (rule := form.get("rule", "")) and not rule.isdecimal() and rule not in topic.setup.rules:
        message = f"Nothing was saved: the rule “{rule}” has just been changed. Cite it again."
        return _failed(message, term=card.term)
    new: dict[str, Any] = {given: [card.term], "rule": rule, "note": form.get("note", "")}
    new["seen"] = form.get("seen", "").split()
    try:
        outcome = topic.label(**new, overrule=bool(form.get("overrule")))
    except (Contradiction, UnseenAnswers) as refusal:
        preview = topic.label(**new, overrule=True, dry_run=True)
        dialog = site.html(
            request,
            "conflict.html",
            topic=topic,
            card=card,
            form=form,
            is_stale=isinstance(refusal, UnseenAnswers),
            replaced=preview.replaced,
            effects=_effects(preview, card.term, "would become"),
        )
        return {"dialog": dialog, "parameters": {} if form.get("aside") else {"term": card.term}}
    # Not before the commit, or the term would be handed to a colleague while it is being saved.
    seats.free(topic.name, card.term)
    message = _what_happened(given, outcome, topic, card.term)
    return {"message": message, "parameters": {} if form.get("aside") else {"term": ""}}


def _effects(outcome: "LabelOutcome", term: str, verb: str) -> str:
    others = [after or "unread" for other, _, _, after in outcome.changes if other != term]
    counts = {word: others.count(word) for word in ("yes", "no", "unsure", "unread")}
    return ", ".join(f"{counted(n, 'other term')} {verb} {w}" for w, n in counts.items() if n)


def _whose(answers: Sequence["SignedAnswer"], curator: str) -> str:
    if len(answers) > ANSWERS_NAMED:
        return counted(len(answers), "answer")
    return " and ".join(
        f"your {a.answer}" if a.curator == curator else f"the {a.answer} of {a.curator}"
        for a in answers
    )


def _what_happened(given: str, outcome: "LabelOutcome", topic: "Topic", term: str) -> str:
    card = topic.card(term)
    if not outcome.recorded and not outcome.withdrawn:
        has = "no answer of its own" if given == "clear" else f"your {given} already"
        return f"Nothing changed: “{card.label}” has {has}."
    said = [f"{'Cleared' if given == 'clear' else given.capitalize()}: {card.label}"]
    if card.inherited_from:
        done = "The answer is cleared" if given == "clear" else f"Your {given} is noted"
        verb = "becomes" if term in outcome.changes.column("term") else "stays"
        source = topic.card(card.inherited_from).label
        said = [f"{done}, but “{card.label}” {verb} {card.answer}, by the answer to “{source}”"]
    said.append(_effects(outcome, term, "became"))
    own = [old for old in outcome.replaced if old.term == term]
    if own and own[0].answer == given:
        said.append("Your reasons are updated")
    elif own:
        said.append(f"That withdraws {_whose(own, topic.curator)}")
    if overruled := len(outcome.replaced) - len(own):
        said.append(f"It overrules {counted(overruled, 'other answer')}")
    for other in card.standing:
        if other.curator != topic.curator:
            said.append(f"{other.curator} said so too" + f": “{other.note}”" * bool(other.note))
    return " ".join(f"{sentence}." for sentence in said if sentence)


def undo(site: Site, request: Request, form: Form) -> Outcome:
    topic, step = topic_of(site, request), form.get("step")
    try:
        last = topic.last_step()
        if step not in (None, str(last.number)):
            return _failed(f"Nothing was taken back, because your last step is now {last.summary}.")
        terms = topic.undo(last.number)
    except NotFoundError as error:
        return _failed(str(error))
    message = f"Took back {last.summary}."
    if not terms:
        return {"message": message}
    if standing := topic.card(terms[0]).standing:
        message += f" What stands is {_whose(standing, topic.curator)}."
    return {"message": message, "parameters": {"term": terms[0]}}


def sample(site: Site, request: Request, form: Form) -> Outcome:
    if not (size := form.get("size", "")).isdecimal() or len(size) > 7:
        raise InputError("Give the number of terms to draw.")
    topic, more = topic_of(site, request), form.get("more")
    last = stored_of(site, request).ledger.sample
    if more and not last:
        return _failed("The topic no longer has a sample to add to. Draw a new one.")
    if last and not more and form.get("discard") != str(last.step):
        shown = {"topic": topic, "status": topic.status(), "size": size, "discard": last.step}
        return {"dialog": site.html(request, "topic_resampling.html", **shown)}
    topic.sample(int(size), more=bool(more))
    unread = counted(topic.status().sample_unread, "term")
    return {
        "message": f"The sample comes first, with {unread} to read.",
        "parameters": {"term": ""},
    }


def _setup_in(form: Form) -> "TopicSetup":
    from kg.curation.ledger.record import TopicSetup

    try:
        keywords, rules, method, features = json.loads(form.get("based_on", ""))
        queries = tuple((name, query) for name, query in features)
        return TopicSetup(tuple(map(str, keywords)), tuple(map(str, rules)), method, queries)
    except (ValueError, TypeError, RecursionError):
        raise InputError("The form does not say which rules it changes. Reload the page.") from None


def edit(site: Site, request: Request, form: Form) -> Outcome:
    from kg.curation.ledger.rules import StaleSetup, differences, merged

    topic, base = topic_of(site, request), _setup_in(form)
    keywords = _keywords(form, _lines(form.get("keywords", "")), base.keywords)
    rules = _lines(form.get("rules", ""))
    try:
        topic.edit(keywords=keywords, rules=rules, based_on=base)
    except StaleSetup as stale:
        mine, theirs = set(keywords), set(stale.current.keywords)
        dialog = site.html(
            request,
            "topic_rules_conflict.html",
            topic=topic,
            changes=stale.changes,
            based_on=json.dumps(stale.current),
            rules=merged(base.rules, rules, stale.current.rules),
            keywords=sorted((mine & theirs) | (mine ^ theirs) - set(base.keywords)),
        )
        return {"dialog": dialog}
    changes = differences(base, topic.setup)
    return {"message": "\n".join(["Saved.", *changes]) if changes else "Nothing was changed."}


def migrate(site: Site, request: Request, form: Form) -> Outcome:
    topic = topic_of(site, request)
    preview = migration_preview(topic, stored_of(site, request), form.get("to", ""))
    if preview["release"] is None:
        return _failed("The answers have been carried over already.")
    if form.get("key") not in (None, preview["key"]):
        return _failed("Nothing was carried over, because the list has changed. Read it again.")
    topic.migrate(preview["release"].name)
    waiting = counted(topic.status().reviews, "term is", "terms are")
    return {"message": f"The answers are carried over, and {waiting} to be read again."}
