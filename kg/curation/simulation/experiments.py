"""Many simulated runs at once: effort by method and start, and the paper's whole study."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product, repeat
from typing import NamedTuple

import numpy as np
import pandas as pd

from kg.curation import listings
from kg.curation.ledger.inheritance import NO, UNREAD, YES, Labels, contradictions, settle
from kg.curation.ledger.record import METHODS, TopicSetup
from kg.curation.ranking.corpus import Corpus
from kg.curation.ranking.ranker import Ranker
from kg.curation.ranking.stopping import SAMPLE_SIZE, draw, estimate
from kg.curation.ranking.svm import BATCHES, SINGLE_PASS_BATCHES, SvmRanker
from kg.curation.sheets import read_key
from kg.curation.simulation import paper as study
from kg.curation.simulation.curator import (
    STARTS,
    Run,
    paper_start,
    random_start,
    simulate,
    subtree_start,
)
from kg.errors import InputError
from kg.formats.files import File
from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.blocks import run_blocks
from kg.learning.names import Names

# One of the paper's six by number; so many yeses and noes, as (5, 20) or "5/20"; or a file of
# terms whose subtrees are known.
Start = int | tuple[int, int] | File
KEYWORDS_ONLY = "keywords"


class _Job(NamedTuple):
    ranker: Ranker
    start: Labels
    batches: Sequence[int] | int
    iterative: bool = True
    keep_negative: bool = True
    until: float = 1.0
    scores_after: Sequence[int] = ()


def _run(hierarchy: Hierarchy, key: Labels, job: _Job) -> Run:
    ranker, start, batches, *_ = job
    options = {name: getattr(job, name) for name in job._fields[3:]}
    sizes = repeat(batches) if isinstance(batches, int) else batches
    return simulate(hierarchy, ranker, key, start, sizes, **options)


class Simulator:
    """Simulated curation of one topic. Rankers get its keywords, and never the key."""

    def __init__(
        self, corpus: Corpus, setup: TopicSetup, answers: Labels, ranker: Callable[[str], Ranker]
    ) -> None:
        self._corpus, self._setup, self._ranker = corpus, setup, ranker
        self._hierarchy = corpus.hierarchy
        # A term that the key leaves out stays unknown, unless it lies below a yes.
        self._key = np.where(answers == NO, answers, settle(corpus.hierarchy, answers) == YES)
        if min(np.count_nonzero(self._key == answer) for answer in (YES, NO)) < 2:
            raise InputError(
                "A simulation needs a key with at least two yeses and two noes. "
                "Give a table of term and answer with --truth, or label more terms first."
            )

    def _method(self, method: str) -> Ranker:
        if method == KEYWORDS_ONLY:
            return SvmRanker(replace(self._corpus, annotations=None), self._setup.keywords)
        if method not in METHODS:
            raise InputError(f"There is no method {method}. Choose default, svm or keywords.")
        return self._ranker(method)

    def _start(self, start: Start, seed: int) -> Labels:
        counts = start if isinstance(start, tuple) else str(start).split("/")
        if all(str(count).isdecimal() for count in counts):
            match [int(count) for count in counts]:
                case [number] if number in (1, *STARTS):
                    return paper_start(self._hierarchy, self._key, number, seed)
                case [yes, no]:
                    return random_start(self._key, yes, no, seed)
        elif isinstance(start, str | os.PathLike):
            answers = subtree_start(self._hierarchy, read_key(start, self._hierarchy))
            known = np.where(self._key == UNREAD, answers, self._key)
            yes_no = (np.flatnonzero((known == x) | (answers == x)) for x in (YES, NO))
            for upper, lower in contradictions(self._hierarchy, *yes_no):
                terms = self._hierarchy.terms
                raise InputError(
                    f"{start} and the key disagree: "
                    f"{terms[upper]} cannot be yes while {terms[lower]} is no."
                )
            return answers
        raise InputError(f"{start} is no start. Give 1 to 6, counts such as 5/20, or a file.")

    def _runs(self, jobs: Sequence[_Job]) -> list[Run]:
        return list(run_blocks(partial(_run, self._hierarchy, self._key), jobs, "Simulating"))

    def effort(
        self,
        *,
        methods: Iterable[str] | None = None,
        starts: Iterable[Start] = (2,),
        runs: int = 5,
        batch: int = 100,
        recall: float = 0.9,
        single_pass: bool = False,
    ) -> pd.DataFrame:
        """Measure how many terms must be read to reach a recall.

        Args:
            methods: `default`, `svm`, or `keywords` for the SVM without its gene scores. The
                default is the topic's.
            starts: Each is one of the paper's starts from 1 to 6, counts of yeses and noes such
                as `5/20`, or a file.
            runs: How many seeds to try.
            batch: How many terms are read between two rankings.
            recall: The share of the yeses to find.
            single_pass: Whether to rank only once.

        Returns:
            `method start seed hidden read found precision read_for_half`.

        Examples:
            >>> simulator = kg.Topic.create(graph, "lipid", template="lipid").simulator()
            >>> simulator.effort(starts=["1/1"], runs=2).seed.tolist()
            [0, 1]
        """
        if not 0 < recall <= 1 or min(runs, batch) < 1:
            raise InputError("Recall lies above 0 and up to 1, and runs and batch are at least 1.")
        rankers = {name: self._method(name) for name in methods or [self._setup.method]}
        cases = list(product(rankers, starts, range(runs)))
        jobs = [
            _Job(rankers[m], self._start(s, seed), batch, not single_pass, until=recall)
            for m, s, seed in cases
        ]
        rows = []
        for (method, start, seed), run in zip(cases, self._runs(jobs), strict=True):
            read = run.effort(recall) or 0
            hits, misses = (run.hits[read - 1], run.misses[read - 1]) if read else (0, 0)
            name = "/".join(map(str, start)) if isinstance(start, tuple) else str(start)
            precision = hits / (hits + misses) if read else None
            rows.append(
                (method, name, seed, run.hidden, read, hits, precision, run.effort(recall / 2))
            )
        columns = "method start seed hidden read found precision read_for_half"
        return pd.DataFrame(rows, columns=columns.split())

    def stopping(
        self,
        *,
        method: str | None = None,
        start: Start = 2,
        recalls: Iterable[float] = (0.5, 0.75, 0.9),
        runs: int = 5,
        samples: int = 20,
        size: int = SAMPLE_SIZE,
        batch: int = 100,
    ) -> pd.DataFrame:
        """Stop runs early, draw samples, and tell whether the interval holds the truth.

        Only terms that the key answers can be drawn or counted.

        Args:
            method: The ranker, if not the topic's.
            start: One of the paper's starts from 1 to 6, counts of yeses and noes such as `5/20`,
                or a file.
            recalls: The recalls at which to stop.
            runs: How many seeds to try.
            samples: How many samples to draw at each stop.
            size: How many terms a sample has.
            batch: How many terms are read between two rankings.

        Returns:
            `stopped_at seed sample truth remaining low high covered`.

        Examples:
            >>> simulator = kg.Topic.create(graph, "lipid", template="lipid").simulator()
            >>> simulator.stopping(start="1/1", recalls=[0.5], runs=1, samples=2).shape
            (2, 8)
        """
        ranker = self._method(method or self._setup.method)
        cases = list(product(recalls, range(runs)))
        jobs = [
            _Job(ranker, self._start(start, seed), batch, until=recall) for recall, seed in cases
        ]
        rows = []
        for number, ((recall, seed), run) in enumerate(zip(cases, self._runs(jobs), strict=True)):
            population = (run.labels == UNREAD) & (self._key != UNREAD)
            for sample in range(samples):
                drawn = draw(population, size, number * samples + sample)
                answers = run.answers.copy()
                answers[drawn] = self._key[drawn]
                labels = np.where(self._key == UNREAD, NO, settle(self._hierarchy, answers))
                truth = np.count_nonzero((self._key == YES) & (labels != YES))
                if left := estimate(labels, population, drawn):
                    rows.append(
                        (recall, seed, sample, truth, *left, left.low <= truth <= left.high)
                    )
        columns = "stopped_at seed sample truth remaining low high covered"
        return pd.DataFrame(rows, columns=columns.split())

    def paper(
        self,
        *,
        method: str = "svm",
        start: Start = 1,
        seed: int = 0,
        cross_check: Names | None = None,
    ) -> study.PaperResults:
        """Repeat the study of Fan et al., with their batches.

        Args:
            method: The ranker.
            start: What stands for the paper's start 1, such as a file of answers.
            seed: Makes the random starts repeatable.
            cross_check: An outside list of terms to compare with the key.

        Returns:
            The study, with a DataFrame in `tables` for each of the paper's tables and figures.

        Examples:
            >>> simulator = kg.Topic.create(graph, "lipid", template="lipid").simulator()
            >>> sorted(simulator.paper(start="1/1").tables)
            ['curves', 'table2', 'table4', 'table5', 'table6']
        """
        ranker, keywords = self._method(method), self._method(KEYWORDS_ONLY)
        starts = {1: self._start(start, seed)} | {n: self._start(n, seed) for n in STARTS}
        tables: dict[str, pd.DataFrame] = {}
        if cross_check is not None:
            checked = listings.cross_check(self._hierarchy, self._key, cross_check)
            tables["cross_check"] = checked.frame()
        jobs: dict[study.Case, _Job] = {}
        for case in study.cases():
            jobs[case] = _Job(
                keywords if case.features == KEYWORDS_ONLY else ranker,
                starts[case.start],
                BATCHES if case.iterative else SINGLE_PASS_BATCHES,
                case.iterative,
                case.keep_negative,
                scores_after=study.RANK_TEST_ROUNDS if case == study.RANK_TEST_CASE else (),
            )
        runs = dict(zip(jobs, self._runs(list(jobs.values())), strict=True))
        tables = study.tables(self._corpus, self._setup.keywords, self._key, starts, runs) | tables
        return study.PaperResults(tables)
