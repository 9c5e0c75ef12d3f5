"""A ledger as triples, and back. `shapes/topic.ttl` describes the same layout."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from urllib.parse import quote

from kg.curation.ledger.record import (
    Branch,
    Decision,
    Label,
    Ledger,
    Record,
    Review,
    Sample,
    Step,
    TopicSetup,
)
from kg.curation.ranking.keywords import Keyword
from kg.formats.identifiers import Prefixes
from kg.formats.triples import Triple, literal, text, value_of
from kg.vocab import DCTERMS, OL, PROV, RDF, RDFS, XSD

# A standing yes or no is also one triple from the term to the topic, for property paths.
_SAYS = {"yes": OL.inTopic, "no": OL.outsideTopic, "unsure": OL.unsureForTopic}
_KEYWORDS = {"anywhere": OL.keyword, "start": OL.wordStartKeyword, "word": OL.wholeWordKeyword}


class LedgerTriples:
    def __init__(self, name: str, prefixes: Prefixes) -> None:
        self._name, self._prefixes = name, prefixes
        self.topic = OL[f"topic/{name}"]

    def _node(self, *path: object) -> str:
        return f"{self.topic[:-1]}/{'/'.join(map(str, path))}>"

    def write(self, records: Iterable[Record]) -> set[Triple]:
        return {triple for record in records for triple in self._triples(record)}

    def _triples(self, record: Record) -> Iterator[Triple]:
        match record:
            case TopicSetup():
                yield from self._setup(record)
            case Label(term, answer):
                yield self._prefixes.expand(term), _SAYS[answer], self.topic
            case Branch(terms):
                yield self.topic, OL.yesBranch, text(terms)
            case _:
                yield from self._stepwise(record)

    def _stepwise(self, record: Step | Sample | Review | Decision) -> Iterator[Triple]:
        step, expand = self._node("step", record[0]), self._prefixes.expand
        match record:
            case Step(number, action, curator, time, undoes, note):
                node = step
                facts = [
                    (RDF.type, OL.CurationStep),
                    (OL.topic, self.topic),
                    (OL.position, literal(number)),
                    (OL.action, text(action)),
                    (DCTERMS.creator, text(curator)),
                    (PROV.atTime, literal(time, XSD.dateTime)),
                    (OL.undoes, self._node("step", undoes) if undoes else ""),
                    (RDFS.comment, note and text(note)),
                ]
            case Sample(number, since, population, terms):
                node = self._node("sample", number)
                facts = [
                    (RDF.type, OL.RandomSample),
                    (OL.step, step),
                    (OL.unreadBefore, self._node("step", since)),
                    (OL.population, literal(population)),
                    *((OL.drawn, expand(term)) for term in terms),
                ]
            case Review(number, position, term, former, reason):
                node = self._node("review", number, position)
                facts = [
                    (RDF.type, OL.Review),
                    (OL.step, step),
                    (OL.position, literal(position)),
                    (OL.aboutTerm, expand(term)),
                    (OL.formerAnswer, text(former)),
                    (RDFS.comment, text(reason)),
                ]
            case Decision():
                node = self._node("decision", record.step, record.position)
                facts = [
                    (RDF.type, OL.Decision),
                    (OL.step, step),
                    (OL.position, literal(record.position)),
                    (OL.aboutTerm, expand(record.term)),
                    (OL.answer, text(record.answer)),
                    (OL.nameAsRead, text(record.name)),
                    (OL.wordingDigest, text(record.wording)),
                    (OL.byRule, self._node("rule", record.rule) if record.rule else ""),
                    (RDFS.comment, record.note and text(record.note)),
                    (OL.ruleAsRead, record.rule_as_read and text(record.rule_as_read)),
                ]
                if record.withdrawn_in:
                    facts.append((OL.withdrawnIn, self._node("step", record.withdrawn_in)))
        yield from ((node, predicate, value) for predicate, value in facts if value)

    def _setup(self, setup: TopicSetup) -> Iterator[Triple]:
        yield self.topic, RDF.type, OL.Topic
        yield self.topic, OL.name, text(self._name)
        yield self.topic, OL.ranker, text(setup.method)
        for keyword in map(Keyword.read, setup.keywords):
            yield self.topic, _KEYWORDS[keyword.place], text(keyword.text)
        for number, rule in enumerate(setup.rules, 1):
            yield self.topic, OL.curationRule, (node := self._node("rule", number))
            yield node, RDF.type, OL.CurationRule
            yield node, OL.position, literal(number)
            yield node, RDFS.comment, text(rule)
        for name, query in setup.features:
            yield self.topic, OL.featureQuery, (node := self._node("feature", quote(name, safe="")))
            yield node, OL.name, text(name)
            yield node, OL.sparql, text(query)

    def read(self, triples: Iterable[Triple]) -> Ledger:
        facts: dict[str, dict[str, str]] = defaultdict(dict)
        lists: dict[tuple[str, str], list[str]] = defaultdict(list)
        several = {*_KEYWORDS.values(), OL.yesBranch, OL.drawn, OL.featureQuery, OL.curationRule}
        for subject, predicate, term in triples:
            if predicate in several:
                lists[subject, predicate].append(term)
            elif predicate == RDF.type:
                lists[term, predicate].append(subject)
            else:
                facts[subject][predicate] = term
        contract = self._prefixes.contract

        def word(node: str, predicate: str) -> str:
            return value_of(facts[node].get(predicate, '""'))

        @cache
        def position(node: str) -> int:
            return int(word(node, OL.position) or 0)

        def number(node: str, predicate: str) -> int:
            return position(facts[node].get(predicate, ""))

        def about(node: str) -> tuple[int, int, str]:
            return number(node, OL.step), position(node), contract(facts[node][OL.aboutTerm])

        rules = sorted(lists[self.topic, OL.curationRule], key=position)
        features = lists[self.topic, OL.featureQuery]
        keywords = (
            Keyword(value_of(keyword), place)
            for place, predicate in _KEYWORDS.items()
            for keyword in lists[self.topic, predicate]
        )
        setup = TopicSetup(
            tuple(sorted(map(str, keywords))),
            tuple(word(rule, RDFS.comment) for rule in rules),
            word(self.topic, OL.ranker),
            tuple(sorted((word(node, OL.name), word(node, OL.sparql)) for node in features)),
        )
        steps = (
            Step(
                position(node),
                word(node, OL.action),
                word(node, DCTERMS.creator),
                word(node, PROV.atTime),
                number(node, OL.undoes),
                word(node, RDFS.comment),
            )
            for node in lists[OL.CurationStep, RDF.type]
        )
        decisions = (
            Decision(
                *about(node),
                word(node, OL.answer),
                word(node, OL.nameAsRead),
                word(node, OL.wordingDigest),
                number(node, OL.byRule),
                word(node, RDFS.comment),
                number(node, OL.withdrawnIn),
                word(node, OL.ruleAsRead),
            )
            for node in lists[OL.Decision, RDF.type]
        )
        reviews = (
            Review(*about(node), word(node, OL.formerAnswer), word(node, RDFS.comment))
            for node in lists[OL.Review, RDF.type]
        )
        samples = (
            Sample(
                number(node, OL.step),
                number(node, OL.unreadBefore),
                int(word(node, OL.population)),
                tuple(sorted(map(contract, lists[node, OL.drawn]))),
            )
            for node in lists[OL.RandomSample, RDF.type]
        )
        branches = sorted(Branch(value_of(terms)) for terms in lists[self.topic, OL.yesBranch])
        return Ledger(
            setup, sorted(steps), sorted(decisions), sorted(reviews), sorted(samples), branches
        )
