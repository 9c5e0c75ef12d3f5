"""A ledger as triples, and back. `shapes/topic.ttl` describes the same layout."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from urllib.parse import quote

from kg.curation.ledger.record import Decision, Ledger, Record, Review, Sample, Step, TopicSetup
from kg.formats.identifiers import Prefixes
from kg.formats.triples import Triple, literal, text, value_of
from kg.vocab import DCTERMS, OL, PROV, RDF, RDFS, XSD

# A standing yes or no is also one triple from the term to the topic, for property paths.
_SAYS = {"yes": OL.inTopic, "no": OL.outsideTopic, "unsure": OL.unsureForTopic}


class LedgerTriples:
    def __init__(self, name: str, prefixes: Prefixes) -> None:
        self._name, self._prefixes = name, prefixes
        self.topic = OL[f"topic/{name}"]

    def _node(self, *path: object) -> str:
        return f"{self.topic[:-1]}/{'/'.join(map(str, path))}>"

    def write(self, records: Iterable[Record]) -> set[Triple]:
        return {triple for record in records for triple in self._triples(record)}

    def _triples(self, record: Record) -> Iterator[Triple]:
        if isinstance(record, TopicSetup):
            yield from self._setup(record)
            return
        step, expand = self._node("step", record[0]), self._prefixes.expand
        match record:
            case Step(number, action, curator, time):
                node = step
                facts = [
                    (RDF.type, OL.CurationStep),
                    (OL.topic, self.topic),
                    (OL.position, literal(number)),
                    (OL.action, text(action)),
                    (DCTERMS.creator, text(curator)),
                    (PROV.atTime, literal(time, XSD.dateTime)),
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
                ]
                if record.withdrawn_in:
                    facts.append((OL.withdrawnIn, self._node("step", record.withdrawn_in)))
                else:
                    yield expand(record.term), _SAYS[record.answer], self.topic
        yield from ((node, predicate, value) for predicate, value in facts if value)

    def _setup(self, setup: TopicSetup) -> Iterator[Triple]:
        yield self.topic, RDF.type, OL.Topic
        yield self.topic, OL.name, text(self._name)
        yield self.topic, OL.ranker, text(setup.method)
        for keyword in setup.keywords:
            yield self.topic, OL.keyword, text(keyword)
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
        several = {OL.keyword, OL.drawn, OL.featureQuery, OL.curationRule}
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
        setup = TopicSetup(
            tuple(sorted(map(value_of, lists[self.topic, OL.keyword]))),
            tuple(word(rule, RDFS.comment) for rule in rules),
            word(self.topic, OL.ranker),
            tuple(sorted((word(node, OL.name), word(node, OL.sparql)) for node in features)),
        )
        steps = (
            Step(
                position(node), *(word(node, p) for p in (OL.action, DCTERMS.creator, PROV.atTime))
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
        return Ledger(setup, sorted(steps), sorted(decisions), sorted(reviews), sorted(samples))
