"""What a question costs beside the encoder, and how soon feedback reaches a running bot."""

import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.queries.deployment import deployed
from benchmarks.queries.graphs import SPIDER, QuestionSet, question_sets
from benchmarks.queries.scripts import acceptance
from benchmarks.questions import TEST, Shape, World
from benchmarks.targets import Target, at_least, at_most, under
from pliant import Bot
from pliant.adapters.encoders.loading import ENGLISH, OnnxEncoder
from pliant.adapters.log_factory import open_log
from pliant.streams.client.lag import is_idle
from pliant.streams.client.model_store import published_versions
from pliant.streams.log.interface import Log
from tests.harness.processes import running_worker, wait_for

SETTINGS = "encoder: english"
WARM_UP = 3
FEEDBACK_SECONDS = 2

Deltas = list[dict[str, Any]]


class Timing(NamedTuple):
    """The seconds that one question took."""

    reply: float
    encoder: float


def seconds_of(call: Callable[[str], object], questions: Sequence[str]) -> list[float]:
    """Time the call on each question but the first few, which warm it up."""
    seconds = []
    for question in questions:
        started = time.perf_counter()
        call(question)
        seconds.append(time.perf_counter() - started)
    return seconds[WARM_UP:]


def time_questions(deltas: Deltas, questions: Sequence[str]) -> list[Timing]:
    """Time a Bot's first reply to each different question, and then the encoder alone.

    The encoder is a new instance, so it shares no cached vector with the Bot. It has a pass of its
    own, because taking turns with the Bot would evict its weights from the CPU's cache.
    """
    distinct = list(dict.fromkeys(questions))
    with (
        deployed(deltas, SETTINGS) as (address, config),
        Bot(address, config=config, record=False) as bot,
    ):
        replies = seconds_of(lambda question: bot.start().say(question), distinct)
    encoder = OnnxEncoder(ENGLISH)
    encodings = seconds_of(lambda question: encoder.encode([question]), distinct)
    return list(map(Timing, replies, encodings))


def ratio_target(name: str, timings: Sequence[Timing], bound: float) -> Target:
    """Set the median over questions of reply time / encoder time against its bound."""
    replies = [1000 * timing.reply for timing in timings]
    encoder = statistics.median(1000 * timing.encoder for timing in timings)
    print(
        f"speed, {name}: {len(timings)} questions, median {statistics.median(replies):.1f} ms, "
        f"slowest {max(replies):.0f} ms; encoder {encoder:.1f} ms",
        flush=True,
    )
    ratio = statistics.median(timing.reply / timing.encoder for timing in timings)
    return at_most(f"speed, {name}: median time over the encoder's", ratio, bound)


def lookup_timings(data: Path, quick: bool) -> list[Timing]:
    """Time SimpleQuestions' one-hop questions, on the graph of the arrivals benchmark."""
    world = World(data / TEST, 0, Shape(known=30, new=5) if quick else Shape())
    deltas = world.entity_deltas() + world.deltas(world.known)
    return time_questions(deltas, [asked.text for asked in world.old_probes])


def spider_deltas(data: Path, graph: str) -> Deltas:
    """Return a Spider database as the acceptance script converts it."""
    with tempfile.TemporaryDirectory() as scratch:
        return list(acceptance(data, "questions").graph_of(data / "spider", graph, Path(scratch)))


def turns_of(question_set: QuestionSet, use: str) -> list[dict[str, Any]]:
    """Return the `past` or the `probe` questions of a graph, with their answers."""
    return [talk["turns"][0] for talk in question_set.conversations if talk["use"] == use]


def seconds_to_swap(bot: Bot, log: Log, before: int, started: float) -> float | None:
    """Return how long after `started` the Bot left version `before`. None if no version came."""
    wait_for(lambda: bot.version != before or is_idle(log), "the worker", seconds=300, pause=0.01)
    if published_versions(log)[-1].live == before:
        return None
    wait_for(lambda: bot.version != before, "the swap", pause=0.005)
    return time.monotonic() - started


def feedback_targets(data: Path, question_set: QuestionSet, swaps: int) -> list[Target]:
    """Have staff give the answers to questions that the Bot fails, one at a time.

    The clock starts before the dialogue is closed and the feedback is given. Feedback after which
    no version goes live is counted but not timed, since a task may need several labels to shift.
    """
    script, deltas = acceptance(data, "questions"), spider_deltas(data, question_set.graph)
    names = {delta["entity"]: delta["name"] for delta in deltas if delta["op"] == "entity"}
    delays: list[float] = []
    taught = learned = 0
    with (
        deployed(deltas, SETTINGS) as (address, config),
        running_worker(address, config, config.with_name("worker.log")),
        Bot(address, config=config) as bot,
        Bot(address, config=config, record=False) as silent,
        closing(open_log(address, bot.settings)) as log,
    ):

        def is_right(turn: dict[str, Any]) -> bool:
            wait_for(lambda: silent.version == bot.version, "both bots")
            return bool(script.is_right(silent.start().say(turn["question"]), turn["rows"], names))

        for turn in turns_of(question_set, "past"):
            wait_for(lambda: is_idle(log), "the worker", seconds=300)
            wait_for(lambda: bot.version == published_versions(log)[-1].live, "the last version")
            if len(delays) == swaps:
                break
            if is_right(turn):
                continue
            talk = script.Talk(bot)
            talk.move(turn["question"])
            before, started = bot.version, time.monotonic()
            talk.close(turn, names)
            bot.flush()
            taught += 1
            if (delay := seconds_to_swap(bot, log, before, started)) is not None:
                delays.append(delay)
                learned += is_right(turn)
    print(f"speed, feedback: {taught} taught; swaps after {[round(s, 2) for s in delays]} s")
    name = "speed: staff's feedback to a running bot's new version, median s"
    return [
        under(name, statistics.median(delays), FEEDBACK_SECONDS)
        if delays
        else Target(f"{name} (none came)", 0, f"< {FEEDBACK_SECONDS}", False),
        at_least("speed: swaps after which the taught question is right at once", learned, 1),
    ]


def measure(data: Path, quick: bool) -> list[Target]:
    """Measure in one process whatever `--jobs` is, so that timings do not compete for a core."""
    conversations = acceptance(data, "questions").lines(data / "spider" / "questions.jsonl.gz")
    sets = question_sets(conversations, SPIDER.split)[: 1 if quick else None]
    targets = [ratio_target("plain lookups", lookup_timings(data, quick), 2)]
    timings = []
    for question_set in sets:
        questions = [turn["question"] for turn in turns_of(question_set, "probe")]
        timings += time_questions(spider_deltas(data, question_set.graph), questions)
    targets.append(ratio_target("Spider validation", timings, 6))
    return targets + feedback_targets(data, sets[0], swaps=3 if quick else 9)
