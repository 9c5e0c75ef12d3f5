"""`kg serve`: the W3C cases, the time of its pages, and its throughput beside two peers."""

import random
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx

import kg
from benchmarks.harness import KG, Comparison, Figure, Row, data, run, store_with
from benchmarks.web_clients import CLIENTS, Tally, hammer, server
from kg.formats.identifiers import gene_iri
from kg.formats.triples import ntriples, text
from kg.graph.view import View
from kg.store.sparql.query_files import query_text
from kg.store.sparql.text import bind
from kg.vocab import DEFINITION, OL, PART_OF, RDFS
from tests.web import w3c_cases

TOKEN = "the-benchmarks-own-token"
TIMEOUT = 3
SECONDS, ROUNDS = 5, 2
WARMING = 15
PAGES = 40

# `$gene` and `$start` are one gene and one of its terms, and `$label` is that term's label.
MIX = {
    "ancestors": query_text("ancestors"),
    "descendants": query_text("descendants"),
    "genes of a term": "SELECT DISTINCT ?g { $start (^ol:is_a)*/^ol:annotatedWith ?g } LIMIT 500",
    "terms of a gene": "SELECT ?t ?label { $gene ol:annotatedWith ?t . ?t rdfs:label ?label }",
    "term by label": "SELECT ?t ?text { ?t rdfs:label $label ; IAO:0000115 ?text }",
    "subsumption": "ASK { $start ol:is_a+ GO:0008152 }",
    "parents": "CONSTRUCT { ?t rdfs:label ?name } { $start ol:is_a ?t . ?t rdfs:label ?name }",
}
READ_BY_MIX = (RDFS.label, DEFINITION, OL.is_a, PART_OF, OL.annotatedWith)
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f }"
RDFLIB_ENDPOINT = """
import sys, rdflib, uvicorn
from rdflib_endpoint import SparqlEndpoint
app = SparqlEndpoint(graph=rdflib.Graph().parse(sys.argv[1]), path="/sparql")
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[2]), log_level="error")
"""


def figures(scratch: Path) -> Iterator[Row]:
    yield _w3c(scratch)
    shared = store_with(
        scratch,
        go="go/ontology/go_2019-01-27.obo.gz",
        human="go/annotations/goa_human_2019-01-14.gaf.gz",
    )
    store = Path(shutil.copytree(shared, scratch / "served"))
    yield from _throughput(scratch, store)
    yield from _pages(store)


def _ours(store: Path, *options: object) -> list[object]:
    return [*KG, "--store", store, "serve", "--port", "PORT", "--token", TOKEN, *options]


def _client(port: int) -> httpx.Client:
    return httpx.Client(
        base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False, follow_redirects=True
    )


def _w3c(scratch: Path) -> Figure:
    with (
        server(*_ours(scratch / "w3c", "--allow-host", w3c_cases.HOST)) as port,
        _client(port) as http,
    ):
        outcomes = w3c_cases.outcomes(data("formats/w3c-sparql11"), http, TOKEN)
    failed = [name for name, fault in outcomes.items() if fault]
    return Figure(
        "W3C protocol and graph-store cases",
        f"{len(outcomes) - len(failed)} of {len(outcomes)} {' '.join(failed)}".strip(),
        "all",
        "Sent with the token, to a server that allows the cases' host name.",
    )


def _annotations(view: View, count: int) -> list[tuple[str, str, str]]:
    """Random genes, each with one of its terms and that term's label."""
    draw = random.Random(0)
    matrix = view.annotations("human").matrix(hierarchy := view.ontology("go").hierarchy())
    annotated = [place for place, size in enumerate(matrix.direct.sum(axis=1)) if size]
    genes = draw.choices(annotated, k=count)
    terms = [draw.choice(matrix.direct[[gene]].indices) for gene in genes]
    return [
        (matrix.genes[gene], hierarchy.terms[term], hierarchy.labels[term])
        for gene, term in zip(genes, terms, strict=True)
    ]


def lookups(view: View, count: int, mix: dict[str, str] = MIX) -> list[str]:
    templates, queries = [view.complete(query) for query in mix.values()], []
    for number, (gene, term, label) in enumerate(_annotations(view, count)):
        values = {"gene": gene_iri(gene), "start": view.prefixes.expand(term), "label": text(label)}
        template = templates[number % len(templates)]
        queries.append(bind(template, {n: v for n, v in values.items() if f"${n}" in template}))
    return queries


def _sizes(port: int, queries: list[str]) -> list[object]:
    with _client(port) as http:
        accept = {"accept": "application/sparql-results+json"}
        answers = [
            http.get("/sparql", params={"query": query}, headers=accept).raise_for_status().json()
            for query in queries
            if "CONSTRUCT" not in query
        ]
    return [a["boolean"] if "boolean" in a else len(a["results"]["bindings"]) for a in answers]


def _disturbed(port: int, queries: list[str], store: Path, tally: Tally) -> int:
    """A round with a runaway query and a load. Returns the runaway's status."""

    def runaway() -> int:
        with _client(port) as http, suppress(httpx.HTTPError):
            return http.get("/sparql", params={"query": RUNAWAY}, timeout=SECONDS).status_code
        return 0

    with ThreadPoolExecutor() as threads:
        stopped = threads.submit(runaway)
        load = threads.submit(
            run, *KG, "--store", store, "load", data("align/ontologies/sbo.obo.gz")
        )
        hammer(port, queries, SECONDS, tally)
        while not load.done():  # The commit itself must fall among the queries.
            hammer(port, queries[::-1], 2, tally)
        load.result()
    return stopped.result()


def _throughput(scratch: Path, store: Path) -> Iterator[Row]:
    view = kg.KnowledgeGraph(store).view()
    queries, bare, subset = lookups(view, 7000), scratch / "bare", scratch / "subset.nt"
    shutil.copytree(view.snapshot.folder, bare)  # type: ignore[attr-defined]
    with subset.open("wb") as stream:
        for predicate in READ_BY_MIX:
            pairs = view.solve("values", list(view.datasets.values()), property=predicate).rows
            stream.writelines(ntriples((subject, predicate, value) for subject, value in pairs))
    oxigraph = Path(sys.executable).with_name("oxigraph"), "serve-read-only", "--location", bare
    peer_options = "--union-default-graph", "--timeout-s", TIMEOUT, "--bind", "127.0.0.1:PORT"
    ours, theirs, ours_disturbed, theirs_disturbed = (Tally() for _ in range(4))
    with (
        server(*_ours(store, "--timeout", TIMEOUT)) as own,
        server(*oxigraph, *peer_options) as peer,
    ):
        expected = _sizes(own, queries[:70])
        assert _sizes(peer, queries[:70]) == expected
        cold, peer_cold = (hammer(port, queries[::-1], WARMING) for port in (own, peer))
        for _ in range(ROUNDS):
            hammer(own, queries, SECONDS, ours)
            hammer(peer, queries, SECONDS, theirs)
        stopped = {_disturbed(own, queries, store, ours_disturbed) for _ in range(ROUNDS)}
        for _ in range(ROUNDS):  # It cannot take a load, which only costs it the same processor.
            _disturbed(peer, queries, store, theirs_disturbed)
    with server(sys.executable, "-c", RDFLIB_ENDPOINT, subset, "PORT") as port:
        assert _sizes(port, queries[:70]) == expected
        slow = hammer(port, queries, SECONDS * ROUNDS)
    mix = f"{CLIENTS} clients on GO and human 2019, {len(MIX)} kinds of query, none sent twice."
    during = "while `kg load` commits and a runaway query is killed"
    for name, tally, bare_tally, target in (
        (f", in the first {WARMING} s", cold, peer_cold, "none"),
        (", after that", ours, theirs, "at least 0.7x"),
        (f", {during}", ours_disturbed, theirs, "at least 0.7x"),
    ):
        yield Figure(
            f"Queries a second against the oxigraph server{name}",
            _ratio(tally, bare_tally),
            target,
            f"{mix} The peer is undisturbed, on the same files, with --union-default-graph.",
        )
    yield Figure(
        "The same, with the oxigraph server disturbed alike",
        _ratio(ours_disturbed, theirs_disturbed),
        "at least 0.7x",
        f"Each {SECONDS} s bring one load and one runaway query, with a limit of {TIMEOUT} s.",
    )
    for name, tally in ("", ours), (f", {during}", ours_disturbed):
        yield Comparison(
            f"Queries a second{name}",
            f"{tally.rate:,.0f}",
            f"rdflib-endpoint: {slow.rate:,.0f}; Oxigraph's server: {theirs.rate:,.0f}",
            f"{mix} The peers are undisturbed, and rdflib holds only the triples that are read",
            "5 times rdflib-endpoint",
        )
    yield Figure(
        "Errors under that load",
        f"{ours.errors + ours_disturbed.errors} in {ours.answered + ours_disturbed.answered:,}",
        "none",
        f"The runaway queries got status {', '.join(map(str, stopped))} at {TIMEOUT} s.",
    )


def _ratio(ours: Tally, peer: Tally) -> str:
    return f"{ours.rate / peer.rate:.2f}x ({ours.rate:,.0f} against {peer.rate:,.0f})"


def _pages(store: Path) -> Iterator[Figure]:
    graph = kg.KnowledgeGraph(store)
    picks = _annotations(graph.view(), PAGES + 1)
    kg.Topic.create(graph, "lipid", template="lipid", ontology="go")
    genes = [gene for gene, _, _ in picks]
    graph.save(kg.predict(graph, genes, method="itss", min_score=0.5, ontology="go"), "calls")
    graph.load(data("align/ontologies/gro.owl.gz"), name="gro")
    graph.save(kg.align(graph, "gro", "sbo"), "pairs")
    pages: dict[str, Callable[[int, str, str, str], str]] = {
        "suggestions": lambda n, gene, term, label: f"/suggest?q={label[: 3 + n % 9]}",
        "search": lambda n, gene, term, label: f"/search?q={' '.join(label.split()[:2])}",
        "term": lambda n, gene, term, label: f"/term/{term}",
        "gene": lambda n, gene, term, label: f"/gene/{gene}",
        "similar genes": lambda n, gene, term, label: f"/similar/{gene}",
        "a gene's ITSS predictions": lambda n, gene, term, label: f"/predicted/{gene}?method=itss",
        "curation": lambda n, gene, term, label: "/topics/lipid",
        "mapping review": lambda n, gene, term, label: f"/mappings/pairs?at={n}",
        "prediction review": lambda n, gene, term, label: f"/predictions/calls?at={n}",
    }
    with server(*_ours(store)) as port, _client(port) as http:
        for name, path in pages.items():
            times = [_timed(http.get, path(n, *pick)) for n, pick in enumerate(picks)]
            yield _latency(f"Page: {name}", times[1:], "under 100 ms", "after a first request")
        http.headers["authorization"] = f"Bearer {TOKEN}"
        times = [_answer_one(http, "yes" if n % 2 else "unsure") for n in range(PAGES // 2)]
        yield _latency(
            "From a curator's key to the next term", times, "none", "commit and refit included"
        )


def _timed(request: Callable[..., httpx.Response], path: str, **options: object) -> float:
    start = time.perf_counter()
    assert request(path, **options).status_code in (200, 409), path
    return time.perf_counter() - start


def _answer_one(http: httpx.Client, answer: str) -> float:
    term = http.get("/topics/lipid").text.partition('name="term" value="')[2].partition('"')[0]
    saving = _timed(http.post, "/topics/lipid/answer", json={"term": term, "answer": answer})
    return saving + _timed(http.get, "/topics/lipid")


def _latency(name: str, times: list[float], target: str, note: str) -> Figure:
    value = f"{statistics.median(times) * 1000:.0f} ms (slowest {max(times) * 1000:.0f})"
    return Figure(name, value, target, f"Median of {len(times)} on GO and human 2019, {note}.")
