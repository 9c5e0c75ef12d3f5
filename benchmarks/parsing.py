"""The SPARQL parser, and what it costs to make a query stoppable."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
from rdflib.plugins.sparql.parser import parseQuery

import kg
from benchmarks.graph import APOPTOSIS, GO, HUMAN
from benchmarks.harness import Figure, python, store_with
from kg.store.sparql.parser import parse
from kg.store.sparql.query_files import query_names, query_text

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f FILTER (STR(?c) < STR(?f)) }"
LOOKUP = """
import cProfile, pstats, sys
def lookup():
    from kg.cli.main import main
    try:
        main(["--store", sys.argv[1], "term", sys.argv[2]])
    except SystemExit:
        pass
profile = cProfile.Profile(__import__("time").process_time)
profile.runcall(lookup)
spent = {key: value[3] for key, value in pstats.Stats(profile).stats.items()}
own = sum(t for (file, _, name), t in spent.items()
          if file.endswith("sparql/parser.py") and name in ("<module>", "parse"))
print(own / max(spent.values()))
"""


def seconds_each(work, items, clock=time.process_time):
    start = clock()
    for item in items:
        work(item)
    return (clock() - start) / len(items)


def quick_queries(graph):
    """Each is new to the parser's cache. A thread of its own keeps a query in this process."""

    def in_thread(text):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(graph.query, text).result()

    times = {graph.query: [], in_thread: []}
    for number in range(600):
        for way, ask in enumerate(times):
            text = f"SELECT ?label {{ {APOPTOSIS} rdfs:label ?label }} # {number} {way}"
            times[ask].append(seconds_each(ask, [text], time.perf_counter))
    return [sorted(each)[len(each) // 2] for each in times.values()]


def cpu_after_interrupt(graph):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        graph.query(ENDLESS)
    except KeyboardInterrupt:
        family = [psutil.Process(), *psutil.Process().children()]
        before = sum(sum(process.cpu_times()[:2]) for process in family)
        time.sleep(1)
        return sum(sum(process.cpu_times()[:2]) for process in family) - before


def figures(scratch):
    texts = [query_text(name) + " " for name in query_names()]
    ours, theirs = seconds_each(parse, texts), seconds_each(parseQuery, texts)
    yield Figure(
        "Parse a query",
        f"{theirs / ours:.0f} times as fast as rdflib ({ours * 1000:.2f} ms)",
        "2 times",
        "CPU time for each file of `queries/`",
    )
    store = store_with(scratch, go=GO, human=HUMAN)
    share = float(python(LOOKUP, store, APOPTOSIS, repeat=3).output.split()[-1])
    yield Figure(
        "The parser's share of `kg term`",
        f"{share:.1%}",
        "",
        "Importing it and all parsing, in a profile of CPU time on GO and human 2019",
    )
    graph = kg.KnowledgeGraph(store)
    forked, threaded = quick_queries(graph)
    yield Figure(
        "A quick query that Ctrl-C can stop",
        f"{forked / threaded:.2f} times the time ({forked * 1000:.2f} ms)",
        "1",
        "Median of 600 label lookups by `graph.query`, against the same in a thread",
    )
    yield Figure(
        "CPU time in the second after Ctrl-C",
        f"{cpu_after_interrupt(graph):.2f} s",
        "0",
        "A Python session and its children, interrupted in a join of the store with itself",
    )
