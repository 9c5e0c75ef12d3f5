"""A topic from another store, as `kg export` wrote it."""

from collections import defaultdict

from kg.curation.ledger.inheritance import CODES
from kg.curation.ledger.record import METHODS, Ledger
from kg.curation.ledger.triples import LedgerTriples
from kg.errors import InputError
from kg.formats.files import File
from kg.formats.identifiers import Prefixes
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.formats.triples import value_of
from kg.graph.updates.confinement import stays_inside
from kg.vocab import OL, PROV, RDF


class TopicFile:
    """`name` is the topic's, and `checksums` are those of its inputs by their kind."""

    def __init__(self, path: File) -> None:
        self._path, format = path, detect(path)
        self._triples = (
            list(format.read(path, Report(str(path)))) if format.kind == "ontology" else []
        )
        facts: dict[str, dict[str, str]] = defaultdict(dict)
        for subject, predicate, term in self._triples:
            facts[subject][predicate] = term
        topics = [
            s for s, predicate, term in self._triples if (predicate, term) == (RDF.type, OL.Topic)
        ]
        if len(set(topics)) != 1 or OL.name not in facts[topics[0]]:
            raise InputError(
                f"{path} does not hold one topic. Write it with `kg export TOPIC -o FILE.owl`; "
                "`kg curate export` writes only its terms."
            )
        self.name = value_of(facts[topics[0]][OL.name])
        inputs = (facts[term] for _, predicate, term in self._triples if predicate == PROV.used)
        self.checksums = {
            value_of(used.get(OL.kind, '""')): value_of(used.get(OL.checksum, '""'))
            for used in inputs
        }

    def ledger(self, prefixes: Prefixes) -> Ledger:
        try:
            ledger = LedgerTriples(self.name, prefixes).read(self._triples)
        except (KeyError, ValueError):
            ledger = None
        if ledger is None or not _is_whole(ledger):
            raise InputError(f"{self._path} has been edited or cut short. Export the topic again.")
        for name, query in ledger.setup.features:
            # It would send this store's data wherever the file's author chose.
            if "{" not in query or not stays_inside(query):
                raise InputError(
                    f"The feature {name} of {self._path} may read from outside the store. "
                    f"Have it removed with `kg curate edit --remove {name}`, and exported again."
                )
        return ledger


def _is_whole(ledger: Ledger) -> bool:
    steps, standing = {step.number for step in ledger.steps}, ledger.standing()
    return (
        ledger.setup.method in METHODS
        and len(steps) == len(ledger.steps)
        and len({d.term for d in standing}) == len({(d.term, d.answer) for d in standing})
        and len({(d.term, ledger.numbered.get(d.step)) for d in standing}) == len(standing)
        and all(
            record[0] in steps for record in (*ledger.decisions, *ledger.reviews, *ledger.samples)
        )
        and all(0 <= decision.rule <= len(ledger.setup.rules) for decision in ledger.decisions)
        and all(decision.answer in CODES for decision in ledger.decisions)
    )
