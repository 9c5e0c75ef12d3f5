"""Queries as people write them, beside their hand-ordered forms and beside two other servers."""

import os
import shutil
import sys
import time
import tomllib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import geometric_mean

import httpx

import kg
from benchmarks.graph import GO, HUMAN
from benchmarks.harness import KG, Figure, data, run, store_with
from benchmarks.web import MIX, lookups
from benchmarks.web_clients import CLIENTS, Tally, hammer, server
from kg.store.local.generation import Generation
from tests.servers import Server

QUESTIONS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text())
CAP, TRIES = 3, 3
CHEAP = ("ancestors", "terms of a gene", "term by label", "subsumption", "parents")
METHOD = f"""
The {len(QUESTIONS)} questions are in `benchmarks/questions.toml`, and run on GO and human 2019.
"""
_NUMBERS = count()


def figures(scratch: Path) -> Iterator[Figure]:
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


def _asked(url: str, query: str, **options: str) -> tuple[float, object]:
    """The quickest of a few tries, and the answer's size: `capped` or `error` if there is none."""
    times, is_graph = [], "CONSTRUCT" in query
    accept = {"accept": "application/n-triples" if is_graph else "application/sparql-results+json"}
    with httpx.Client(timeout=CAP, trust_env=False, headers=accept) as http:
        while len(times) < TRIES and sum(times) < CAP:
            # A numbered comment keeps every server from answering out of a cache.
            start, parameters = time.perf_counter(), {"query": f"{query} #{next(_NUMBERS)}"}
            try:
                response = http.get(url, params=parameters | options)
            except httpx.HTTPError:
                return CAP, "capped"
            times.append(time.perf_counter() - start)
            if times[-1] >= CAP or "x-sql-state" in response.headers:
                return CAP, "capped"
            if response.is_error:
                return times[-1], "error"
    if is_graph:
        return min(times), len(set(response.text.splitlines()))
    answer = response.json()
    return min(times), answer["boolean"] if "boolean" in answer else len(
        answer["results"]["bindings"]
    )


def _beside(peer: str, target: str, ours: list, theirs: list) -> Figure:
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if b[1] in (a[1], "capped")]
    mine, its = (geometric_mean(pair[side][0] for pair in pairs) for side in (0, 1))
    capped = sum(size == "capped" for _, size in theirs)
    return Figure(
        f"The questions through HTTP against {peer}",
        f"{'at least ' * bool(capped)}{its / mine:.1f}x as fast ({mine * 1000:.0f} ms against "
        f"{its * 1000:.0f})",
        target,
        f"Geometric mean of the best of {TRIES}, with one client. The peer was stopped at {CAP} s "
        f"on {capped}, which count as {CAP} s. Left out are {len(ours) - len(pairs)} on which it "
        "gave an error or another number of rows.",
    )


def _http(scratch: Path, store: Path) -> Iterator[Figure]:
    view = kg.KnowledgeGraph(store).view()
    queries = [view.complete(forms["written"]) for forms in QUESTIONS.values()]
    assert isinstance(view.snapshot, Generation)
    shutil.rmtree(bare := scratch / "bare-planning", ignore_errors=True)
    shutil.copytree(view.snapshot.folder, bare)
    oxigraph = (
        Path(sys.executable).with_name("oxigraph"), "serve-read-only", "--location", bare,
        "--union-default-graph", "--timeout-s", CAP, "--bind", "127.0.0.1:PORT",
    )  # fmt: skip
    with server(*KG, "--store", store, "serve", "--port", "PORT") as own:
        with server(*oxigraph) as peer:
            yield _cheap(own, peer, lookups(view, 7000, {kind: MIX[kind] for kind in CHEAP}))
        ours = [_asked(f"http://127.0.0.1:{own}/sparql", query) for query in queries]
        assert not {"capped", "error"} & {size for _, size in ours}
        again, new = (hammer(own, queries, 5, repeats=repeats) for repeats in (True, False))
    yield Figure(
        "Questions a second when clients repeat them, against when they never do",
        f"{again.rate / new.rate:.1f}x ({again.rate:,.0f} against {new.rate:,.0f})",
        "at least 2x",
        f"{CLIENTS} clients. This is what keeping small answers earns.",
    )
    theirs = []
    for query in queries:  # A new server each time, since a stopped query may run on.
        with server(*oxigraph) as peer:
            theirs.append(_asked(f"http://127.0.0.1:{peer}/query", query))
    yield _beside("the oxigraph server", "at least 20x", ours, theirs)
    is_loaded = (scratch / "virtuoso-planning").exists()
    with Server("virtuoso", scratch / "virtuoso-planning", row_limit=1_000_000) as virtuoso:
        login = {"KG_USER": "dba", "KG_PASSWORD": "dba", "KG_CACHE": os.fspath(scratch / "cache")}
        for file in () if is_loaded else (GO, HUMAN):
            run(*KG, "--store", virtuoso.url, "load", data(file), environment=login)
        theirs = [_asked(virtuoso.url, query, timeout=str(CAP * 1000)) for query in queries]
    yield _beside("Virtuoso", "at least 2x", ours, theirs)


def _cheap(own: int, peer: int, queries: list[str]) -> Figure:
    ours, theirs = Tally(), Tally()
    for port in (own, peer):
        hammer(port, queries[::-1], 4)
    for _ in range(4):
        hammer(own, queries, 2, ours)
        hammer(peer, queries, 2, theirs)
    assert not ours.errors
    return Figure(
        "Cheap lookups a second against the oxigraph server",
        f"{ours.rate / theirs.rate:.2f}x ({ours.rate:,.0f} against {theirs.rate:,.0f})",
        "at least 0.7x",
        f"{CLIENTS} clients, none sending the same text twice: {', '.join(CHEAP)}.",
    )
