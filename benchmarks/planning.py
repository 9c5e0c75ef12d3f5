"""Queries as people write them, beside their hand-ordered forms and beside two other servers."""

import os
import sys
import time
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count
from math import inf
from pathlib import Path
from statistics import geometric_mean

import httpx

import kg
from benchmarks.graph import GO, HUMAN
from benchmarks.harness import KG, Comparison, Figure, Row, data, race, run, store_with
from benchmarks.web import MIX, lookups
from benchmarks.web_clients import CLIENTS, PIDS, Tally, hammer, server
from kg.store.local.generation import Generation
from tests.servers import Server

QUESTIONS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text())
CAP, TRIES = 2, 3
CHEAP = ("ancestors", "terms of a gene", "term by label", "subsumption", "parents")
METHOD = f"""
The {len(QUESTIONS)} questions are in `benchmarks/questions.toml`, and run on GO and human 2019.
"""
_NUMBERS = count()


def figures(scratch: Path) -> Iterator[Row]:
    store = store_with(scratch, go=GO, human=HUMAN)
    yield from _command_line(store)
    yield from _http(scratch, store)


def _command_line(store: Path) -> Iterator[Figure]:
    first, later = {}, {}
    for name, forms in QUESTIONS.items():
        cold, ordered, warm = (
            run(*KG, "--store", store, "query", forms[form]).cpu
            for form in ("written", "ordered", "written")
        )
        first[name], later[name] = cold / ordered, warm / ordered
        if name in ("rows_by_evidence_code", "commonest_terms"):
            yield Figure(
                f"`kg query`: {name.replace('_', ' ')}",
                f"{warm:.1f} s, against {ordered:.1f} s by hand",
                "none",
                "CPU time with start-up",
            )
    for when, ratios in ("", later), (", the first time", first):
        worst = max(ratios, key=ratios.__getitem__)
        yield Figure(
            f"`kg query` as written against ordered by hand{when}",
            f"{sum(ratio <= 2 for ratio in ratios.values())} of {len(ratios)} within 2x; geometric "
            f"mean {geometric_mean(ratios.values()):.2f}x, worst {ratios[worst]:.2f}x ({worst})",
            "each within 2x",
            "CPU time with start-up" + when.replace("time", "time: properties are counted then"),
        )


def _cpu(pid: int) -> float:
    """The CPU time of a process and its children so far, from Linux's clock for each."""
    files = Path(f"/proc/{pid}/task").glob("*/children")
    children = []
    for file in files:
        with suppress(OSError):  # The thread has ended.
            children += map(int, file.read_text().split())
    return time.clock_gettime(~pid << 3 | 2) + sum(map(_cpu, children))


def _asked(url: str, pid: int, query: str, cap: float = CAP) -> tuple[float, object]:
    """A server's least CPU time in a few tries, and the answer's size, `capped` or `error`."""
    times, is_graph = list[float](), "CONSTRUCT" in query
    accept = {"accept": "application/n-triples" if is_graph else "application/sparql-results+json"}
    http = httpx.Client(timeout=None, trust_env=False, verify=False, headers=accept)
    while len(times) < TRIES and sum(times) < CAP / 2:
        # A numbered comment keeps every server from answering out of a cache.
        start, parameters = _cpu(pid), {"query": f"{query} #{next(_NUMBERS)}"}
        asking = ThreadPoolExecutor(1).submit(http.get, url, params=parameters)
        while not wait([asking], 0.1).done:
            if _cpu(pid) - start > cap:
                return CAP, "capped"
        times.append(_cpu(pid) - start)
        if asking.exception() or (response := asking.result()).is_error:
            return times[-1], "error"
    if is_graph:
        return min(times), len(set(response.text.splitlines()))
    answer = response.json()
    return min(times), answer.get("boolean", len(answer.get("results", {}).get("bindings", ())))


def _beside(peer: str, target: str, ours: list, theirs: list) -> Comparison:
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if b[1] in (a[1], "capped")]
    mine, its = (geometric_mean(pair[side][0] for pair in pairs) for side in (0, 1))
    capped = sum(size == "capped" for _, size in theirs)
    return race(
        "A question through HTTP",
        mine,
        peer,
        its,
        f"Geometric mean of the server's CPU time, best of up to {TRIES}. The peer was stopped at "
        f"{CAP} s on {capped}, which count as {CAP} s. Left out are {len(ours) - len(pairs)} on "
        "which it gave an error or another number of rows",
        target,
    )


def _http(scratch: Path, store: Path) -> Iterator[Row]:
    view = kg.KnowledgeGraph(store).view()
    queries = [view.complete(forms["written"]) for forms in QUESTIONS.values()]
    assert isinstance(view.snapshot, Generation)
    oxigraph = (
        Path(sys.executable).with_name("oxigraph"), "serve-read-only", "--location",
        view.snapshot.folder, "--union-default-graph", "--bind", "127.0.0.1:PORT",
    )  # fmt: skip

    def of_oxigraph(query: str) -> tuple[float, object]:
        with server(*oxigraph) as port:  # A new server each time, to end a query that is capped.
            return _asked(f"http://127.0.0.1:{port}/query", PIDS[port], query)

    with ThreadPoolExecutor(4) as threads:
        virtuoso = threads.submit(_of_virtuoso, scratch, queries)
        bare = threads.map(of_oxigraph, queries)
        with server(*KG, "--store", store, "serve", "--port", "PORT", "--timeout", 600) as own:
            url = f"http://127.0.0.1:{own}/sparql"
            ours = [_asked(url, PIDS[own], query, cap=inf) for query in queries]
            assert "error" not in {size for _, size in ours}
            yield _beside("Oxigraph's server", "at least 20x", ours, list(bare))
            yield _beside("Virtuoso", "at least 2x", ours, virtuoso.result())
            hammer(own, queries, 10, repeats=True)
            again, new = (hammer(own, queries, 5, repeats=repeats) for repeats in (True, False))
            yield Figure(
                "Questions a second when clients repeat them, against when they never do",
                f"{again.rate / new.rate:.1f}x ({again.rate:,.0f} against {new.rate:,.0f})",
                "at least 2x",
                f"{CLIENTS} clients. This is what keeping small answers earns.",
            )
            with server(*oxigraph) as peer:
                yield _cheap(own, peer, lookups(view, 7000, {kind: MIX[kind] for kind in CHEAP}))


def _of_virtuoso(scratch: Path, queries: list[str]) -> list[tuple[float, object]]:
    is_loaded, found = (scratch / "virtuoso-planning").exists(), []
    with Server("virtuoso", scratch / "virtuoso-planning", row_limit=1_000_000) as virtuoso:
        login = {"KG_USER": "dba", "KG_PASSWORD": "dba", "KG_CACHE": os.fspath(scratch / "cache")}
        for file in () if is_loaded else (GO, HUMAN):
            run(*KG, "--store", virtuoso.url, "load", data(file), environment=login)
        for query in queries:
            found.append(_asked(virtuoso.url, virtuoso.process.pid, query))
            if found[-1][1] == "capped":
                virtuoso.kill()
                virtuoso.start()
    return found


def _cheap(own: int, peer: int, queries: list[str]) -> Comparison:
    tallies, spent = {own: Tally(), peer: Tally()}, {own: 0.0, peer: 0.0}
    for port in tallies:
        hammer(port, queries[::-1], 15)
    for port in [*tallies] * 3:
        start = _cpu(PIDS[port])
        hammer(port, queries, 4, tallies[port])
        spent[port] += _cpu(PIDS[port]) - start
    assert not tallies[own].errors
    ours, theirs = (tallies[port].answered / spent[port] for port in tallies)
    return Comparison(
        "Cheap lookups in a second of CPU time",
        f"{ours:,.0f}",
        f"Oxigraph's server: {theirs:,.0f}",
        f"{CLIENTS} clients, none sending the same text twice: {', '.join(CHEAP)}",
        f"at least 0.7x; by the clock it is {tallies[own].rate / tallies[peer].rate:.2f}x",
    )
