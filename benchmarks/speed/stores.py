"""Compares graph stores on loading dated facts, and on following one relation at a given time."""

import gc
import random
import statistics
import time
from collections.abc import Callable, Sized
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from typing import NamedTuple

import networkx as nx
from pyoxigraph import NamedNode, Quad, Store

from benchmarks.speed.graphs import FACTS_PER_ENTITY, TimedFact, make_facts, make_names
from benchmarks.speed.usage import resident_bytes
from benchmarks.targets import Target, at_least, at_most, under
from pliant.models.graph.elements import Fact
from pliant.models.graph.store import Graph
from pliant.models.time import Period

Hop = Callable[[str, str, int], Sized]

_HOPS = 5000
_ROUNDS = 3  # the stores take turns, since a shared machine's speed varies


class Cost(NamedTuple):
    facts_per_second: float
    bytes_per_fact: float
    first_hop_us: float
    """The median. Pliant puts a subject's facts in order when they are first read."""
    hop_us: float
    mean_hop_us: float
    """The mean, which hubs raise far more than the median."""


def pliant(facts: list[TimedFact]) -> Hop:
    graph = Graph()
    graph.update((1, Fact(*fact)) for fact in facts)
    return lambda subject, relation, at: graph.neighbours(subject, relation, Period(at, at + 1))


def networkx(facts: list[TimedFact]) -> Hop:
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for subject, relation, object_, start, end in facts:
        graph.add_edge(subject, object_, (relation, start), end=end)
    return lambda subject, relation, at: [
        object_
        for _, object_, (its_relation, start), edge in graph.out_edges(subject, True, keys=True)
        if its_relation == relation and start <= at < edge["end"]
    ]


def pyoxigraph(facts: list[TimedFact]) -> Hop:
    """Load the facts without their times, which pyoxigraph cannot hold. So it does less work."""
    store, node = Store(), cache(lambda name: NamedNode("x:" + name.replace(" ", "_")))
    store.bulk_extend(Quad(*map(node, fact[:3])) for fact in facts)
    return lambda subject, relation, _: list(
        store.quads_for_pattern(node(subject), node(relation), None)
    )


def cost_of(load: Callable[[list[TimedFact]], Hop], count: int) -> Cost:
    """Measure one store. This needs a process of its own, since it reads the resident memory."""
    facts = list(make_facts(count, make_names(count // FACTS_PER_ENTITY)))
    asked = random.Random(0).sample(facts, _HOPS)
    load(facts[:10])  # so that lazy imports are not measured
    gc.disable()  # which helps networkx the most
    size, started = resident_bytes(), time.process_time()
    hop = load(facts)
    seconds, size = time.process_time() - started, resident_bytes() - size
    rounds: list[list[float]] = [[], []]
    for micros in rounds:
        for subject, relation, _, start, _ in asked:
            started = time.perf_counter()
            found = hop(subject, relation, start)
            micros.append(1e6 * (time.perf_counter() - started))
            assert len(found)
    first, again = map(statistics.median, rounds)
    return Cost(count / seconds, size / count, first, again, statistics.fmean(rounds[1]))


def measure(count: int) -> list[Target]:
    print("| Store | Facts a second | Bytes a fact | µs a hop: first | again | mean |")
    loads = (pliant, networkx, pyoxigraph)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = [pool.submit(cost_of, load, count).result() for load in loads * _ROUNDS]
    costs = [Cost(*map(statistics.median, zip(*runs[n::3], strict=True))) for n in range(3)]
    for load, cost in zip(loads, costs, strict=True):
        print(f"| {load.__name__} | {' | '.join(f'{n:,.1f}' for n in cost)} |", flush=True)
    own, baseline, _ = costs
    speedup = own.facts_per_second / baseline.facts_per_second
    return [
        at_least("loading facts, times networkx's rate", speedup, 2),
        at_most("bytes a fact", own.bytes_per_fact, 150),
        under("one hop at a time, median µs, beside networkx", own.hop_us, baseline.hop_us),
    ]
