"""The SPARQL parser, and what it costs to make a query stoppable."""

import os
import signal
import threading
import time
from itertools import count, islice

import psutil
from rdflib.plugins.sparql.parser import parseQuery

import kg
from benchmarks.graph import APOPTOSIS, GO, HUMAN
from benchmarks.harness import Figure, python, store_with
from kg.store.sparql.parser import parse
from kg.store.sparql.query_files import query_names, query_text

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f FILTER (STR(?c) < STR(?f)) }"
LOOKUP = """
import collections.abc, functools, re, sys, typing, kg.errors
from time import process_time as clock
start = clock()
from kg.store.sparql import parser
spent = clock() - start

def timed(*text, parse=parser.parse):
    global spent
    start, tree = clock(), parse(*text)
    spent += clock() - start
    return tree

parser.parse = timed
from kg.cli.main import main
try:
    main(["--store", sys.argv[1], "term", sys.argv[2]])
finally:
    print(spent / clock())
"""


def seconds_each(work, items, clock=time.process_time):
    start = clock()
    for item in items:
        work(item)
    return (clock() - start) / len(items)


def family_cpu():
    children = psutil.Process().children()
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def quick_queries(graph):
    """Each is new to the parser's cache. Without a handler for Ctrl-C, nothing is forked."""
    texts = (f"SELECT ?l {{ {APOPTOSIS} ol:is_a/rdfs:label ?l }} # {n}" for n in count())

    def cost(handler, queries):
        signal.signal(signal.SIGINT, handler)
        return seconds_each(graph.query, list(islice(texts, queries)), family_cpu)

    cost(signal.SIG_DFL, 10)
    first = cost(signal.default_int_handler, 1)
    rounds = [(cost(signal.default_int_handler, 300), cost(signal.SIG_DFL, 300)) for _ in range(3)]
    return first, *(sum(way) / len(way) for way in zip(*rounds, strict=True))


def cpu_after_interrupt(graph):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        graph.query(ENDLESS)
    except KeyboardInterrupt:
        before = family_cpu()
        time.sleep(1)
        return family_cpu() - before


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
        "CPU time of importing it and of all parsing, on GO and human 2019",
    )
    graph = kg.KnowledgeGraph(store)
    first, forked, direct = quick_queries(graph)
    yield Figure(
        "A quick query that Ctrl-C can stop",
        f"{forked / direct:.2f} times the time ({forked * 1000:.2f} ms)",
        "1",
        "CPU time of both processes for a term's parents' labels by `graph.query`, against "
        "the same with no fork",
    )
    yield Figure(
        "The first such query after a commit",
        f"{first / direct:.0f} times the time ({first * 1000:.0f} ms)",
        "",
        "It forks, and the fork opens the store. A lookup of one pattern does not",
    )
    yield Figure(
        "CPU time in the second after Ctrl-C",
        f"{cpu_after_interrupt(graph):.2f} s",
        "0",
        "A Python session and its children, interrupted in a join of the store with itself",
    )
