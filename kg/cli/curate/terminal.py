"""Labelling in the terminal, one key a term."""

from collections.abc import Sequence
from typing import Any

import typer
from rich.console import Console
from rich.text import Text

from kg.cli.output import printable
from kg.curation.ledger.answering import Contradiction, UnseenAnswers
from kg.curation.listings import AnswerCard, Named
from kg.curation.setups import rule_number
from kg.curation.topic import Topic
from kg.errors import KgError
from kg.progress import counted

ANSWERS = {"y": "yes", "n": "no", "u": "unsure"}
KEYS = "y yes  n no  u unsure  z undo  s skip  d below  r rule  c note  / search  q quit"
COVERS_SHOWN = 8
HITS = 9


class Session:
    def __init__(self, topic: Topic) -> None:
        self._topic, self._console = topic, Console(highlight=False)
        self._skipped: list[str] = []
        # The rule and the note that were typed for a term wait for its answer.
        self._reasons: dict[str, dict[str, Any]] = {}

    def run(self) -> None:
        """Ask until the curator quits or nothing is left. Each answer is saved at once."""
        chosen: tuple[str, str] | None = None
        try:
            while chosen := chosen or self._suggestion():
                chosen = self._ask(*chosen)
            self._say("No unread term is left.")
        except (KeyboardInterrupt, EOFError):
            pass
        status = self._topic.status()
        answers = counted(status.answers, "answer")
        self._say(f"\n{status.yes:,} yes and {status.no:,} no, from {answers}.")

    def _suggestion(self) -> tuple[str, str] | None:
        queue = self._topic.queue(1, skip=self._skipped)
        return (queue.column("term")[0], queue.column("why")[0]) if queue else None

    def _ask(self, term: str, why: str) -> tuple[str, str] | None:
        """Deal with one term. Returns the next, if the curator chose it."""
        card = self._topic.card(term)
        reasons = self._reasons.setdefault(card.term, {})
        self._draw(card, why)
        while True:
            try:
                match key := self._key(KEYS):
                    case "y" | "n" | "u":
                        if self._answer({ANSWERS[key]: term, **reasons}, card):
                            self._reasons.pop(card.term)
                            return None
                    case "z":
                        undone = self._topic.undo((last := self._topic.last_step()).number)
                        self._say(f"Took back {last.summary}.")
                        return (undone[0], "your last answer, undone") if len(undone) == 1 else None
                    case "s":
                        self._skipped.append(term)
                        return None
                    case "d":
                        self._list(card.covers)
                    case "r":
                        reasons["rule"] = self._rule()
                    case "c":
                        reasons["note"] = input("Note: ")
                    case "/":
                        if found := self._search():
                            return found, "your search"
                    case "q":
                        raise EOFError
            except KgError as error:
                self._say(str(error), "red")

    def _answer(self, answer: dict[str, Any], card: AnswerCard) -> bool:
        shown, overrule = card.standing, False
        while True:
            try:
                seen = [earlier.id for earlier in shown]
                outcome = self._topic.label(**answer, overrule=overrule, seen=seen)
                break
            except Contradiction as refusal:
                self._say("\n".join(refusal.explanation), "red")
            except UnseenAnswers:
                self._say("Nothing was recorded, because answers were given meanwhile.", "red")
            shown = list(
                self._topic.label(**answer, overrule=True, seen=seen, dry_run=True).replaced
            )
            self._say("\n  ".join(["Overruling withdraws:", *map(str, shown)]))
            if not (overrule := self._key("o overrule the earlier answer  k keep it") == "o"):
                return False
        self._say(f"Recorded {outcome}", "green")
        if (now := self._topic.card(card.term)).inherited_from:
            self._say(f"The term stays {now.answer}, inherited from {now.inherited_from}.")
        return True

    def _rule(self) -> str | None:
        rules = self._topic.setup.rules
        for number, rule in enumerate(rules, 1):
            self._say(f"{number:3}. {rule}")
        if not rules:
            self._say("The topic has no rules. Add them with `kg curate edit`.")
        number = rule_number(input("Rule number: "), rules) if rules else 0
        # By its text, which a colleague's new rule does not shift.
        return rules[number - 1] if number else None

    def _search(self) -> str | None:
        text = input("Search: ").strip()
        hits = self._topic.search(text, limit=HITS).values.tolist() if text else []
        for number, (term, label, _, answer, *_) in enumerate(hits, 1):
            self._say(f"  {number}  {term}  {label}" + f"  ({answer})" * bool(answer))
        if not hits:
            self._say("Nothing found.")
            return None
        terms = {str(number): hit[0] for number, hit in enumerate(hits, 1)}
        return terms.get(self._key("Press a number, or another key to go back"))

    def _draw(self, card: AnswerCard, why: str) -> None:
        self._console.rule(Text(printable(f"{card.term} {card.aspect}".strip())), align="left")
        for text, style in (card.label, "bold"), (card.definition, ""):
            pieces = self._topic.marked(printable(text))
            marked = ((piece, "reverse" if keyword else "") for piece, keyword in pieces)
            self._console.print(Text.assemble(*marked, style=style))
        source = f", inherited from {card.inherited_from}" * bool(card.inherited_from)
        facts = {
            "Synonyms": "; ".join(card.synonyms[:5]),
            "Is a": "; ".join(parent.label for parent in card.parents),
            "Label so far": card.answer + source,
            "Why": why,
        }
        for name, fact in facts.items():
            if fact:
                self._say(f"{name}: {fact}", "dim")
        for earlier in card.history:
            self._say(f"Answered {earlier}" + f" ({earlier.fate})" * bool(earlier.fate), "dim")
        if card.covers:
            self._say(f"A yes also settles {len(card.covers):,}:")
            self._list(card.covers[:COVERS_SHOWN])
            if len(card.covers) > COVERS_SHOWN:
                self._say("  ... press d for all", "dim")

    def _list(self, terms: Sequence[Named]) -> None:
        lines = [printable(f"  {term}  {label}") for term, label in terms]
        typer.echo("\n".join(lines) or "No open term lies below it.")

    def _key(self, prompt: str) -> str:
        self._say(prompt, "cyan")
        return typer.getchar().lower()

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(Text("\n".join(map(printable, text.split("\n"))), style))
