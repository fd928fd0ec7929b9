"""What a version changed for users: recent questions, asked again of it and of its predecessor."""

from collections import Counter
from collections.abc import Collection, Container
from typing import Any, Literal, NamedTuple

from pliant.adapters.bot import context_of
from pliant.adapters.model_provider import BundledModels
from pliant.adapters.settings import Settings
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.readings import Question, describe_context, first_reply, question_in
from pliant.models.graph.paths import path_of
from pliant.models.nlu.labels import ParserLabel
from pliant.models.nlu.parser import RANKING_BUDGET
from pliant.models.online.user_quotas import user_key
from pliant.models.query.executor import Executor
from pliant.models.query.query import lookup
from pliant.models.query.validation import convert_query, dump_query
from pliant.models.registry.manifest import PARSER_KEY
from pliant.models.text import ERASED
from pliant.models.time import Instant
from pliant.models.training.parser.evidence import Judge
from pliant.streams.client.episodes import EpisodeReader
from pliant.streams.client.inspection import read_turns
from pliant.streams.client.model_store import BundleLoader, fetch_version
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.interface import Log
from pliant.streams.runtime.clock import now

MAX_REPLAYED = 60

_MAX_AFFECTED = 40  # the other questions show whether the version harmed what it was not about
_RECENT_DIALOGUES = 5000
_MAX_TEXT_LENGTH = 300

Result = Literal["right", "wrong", "unjudged", "asked_back", "handed_off"]


class _Logged(NamedTuple):
    dialogue: str
    episode: Episode
    logged_at: Instant


class _Replied(NamedTuple):
    result: Result
    query: dict[str, Any] | None
    text: str

    def row(self) -> dict[str, str]:
        return {"result": self.result, "text": self.text[:_MAX_TEXT_LENGTH]}


def changed_answers(
    log: Log,
    subscription: Subscription,
    settings: Settings,
    versions: tuple[int, int],
    released_at: Instant,
    ignored: Container[str],
) -> dict[str, Any]:
    """Compare the first replies of two versions, the earlier first, on today's graph.

    A question that was labelled before `released_at` may have been trained on, and so flatters the
    later version. The others are also counted apart, under `unseen`.
    """
    loader = BundleLoader(log, BundledModels(settings.encoder))
    manifests = [fetch_version(log, number) for number in versions]
    contexts = [
        context_of(subscription, settings, bundle=loader.load(number, manifest))
        for number, manifest in zip(versions, manifests, strict=True)
    ]
    recent = _recent(log, ignored)
    trained = {e.question for _, e, at in recent if at < released_at and (e.label or e.parse)}
    chosen = _choose(recent, manifests[0].changed_tasks(manifests[1]))
    turns = read_turns(log, {logged.dialogue for logged in chosen})
    executor = Executor(subscription.graph, now(), settings.zone, RANKING_BUDGET)
    outcomes = []
    changed: list[dict[str, Any]] = []
    for dialogue, episode, _ in chosen:
        known = question_in(turns.get(dialogue, ())) or episode.parse or ParserLabel()
        question = Question(episode.question or "", known.topic, known.previous)
        judge = Judge(_label_of(episode), executor)
        before, after = (_reply(context, question, judge) for context in contexts)
        is_unseen = question.text not in trained
        outcomes.append((before.result, after.result, is_unseen))
        if (before.result, before.query) != (after.result, after.query):
            about = {"question": question.text, "context": describe_context(contexts[1], question)}
            replies = {"before": before.row(), "after": after.row()}
            changed.append(about | replies | {"is_unseen": is_unseen})
    changed.sort(key=lambda row: (row["before"]["result"] != "right", not row["is_unseen"]))
    return {
        "before": versions[0],
        "after": versions[1],
        "all": _tally([outcome[:2] for outcome in outcomes]),
        "unseen": _tally([outcome[:2] for outcome in outcomes if outcome[2]]),
        "changed": changed,
    }


def _recent(log: Log, ignored: Container[str]) -> list[_Logged]:
    """Return the latest revision of each recent question, newest first."""
    latest: dict[str, _Logged] = {}
    for entry, logged_at in EpisodeReader(log, records_back=2 * _RECENT_DIALOGUES).catch_up():
        latest.pop(entry.dialogue, None)
        episode = entry.episode
        if episode.question not in (None, ERASED) and user_key(episode.user or "") not in ignored:
            latest[entry.dialogue] = _Logged(entry.dialogue, episode, logged_at)
    return list(reversed(latest.values()))[:_RECENT_DIALOGUES]


def _choose(recent: list[_Logged], tasks: Collection[str]) -> list[_Logged]:
    """Choose different questions: first those of the changed tasks, and labelled ones first."""

    def is_affected(episode: Episode) -> bool:
        if PARSER_KEY in tasks and episode.parse and not episode.is_parse_inferred:
            return episode.is_staff_correction or not episode.is_lookup
        return any(key in tasks for key in (episode.label, episode.answered, episode.proposed))

    by_text: dict[str | None, _Logged] = {}
    for logged in sorted(recent, key=lambda logged: not _label_of(logged.episode).query):
        by_text.setdefault(logged.episode.question, logged)
    affected = [logged for logged in by_text.values() if is_affected(logged.episode)]
    others = [logged for logged in by_text.values() if not is_affected(logged.episode)]
    return [*affected[:_MAX_AFFECTED], *others, *affected[_MAX_AFFECTED:]][:MAX_REPLAYED]


def _label_of(episode: Episode) -> ParserLabel:
    if not (episode.parse and episode.parse.query) and episode.label and episode.entity:
        return ParserLabel(dump_query(lookup(episode.entity, path_of(episode.label))))
    return episode.parse or ParserLabel()


def _reply(context: DialogueContext, question: Question, judge: Judge) -> _Replied:
    reply = first_reply(context, question, now())
    result: Result = "handed_off" if reply.action == "hand_off" else "asked_back"
    if reply.action == "answer":
        query = convert_query(reply.query) if reply.query else None
        if query and judge.is_right(query):
            result = "right"
        elif query and (judge.query or judge.knows_answer or query in judge.refused):
            result = "wrong"
        else:
            result = "unjudged"
    return _Replied(result, reply.query, reply.text)


def _tally(results: list[tuple[Result, Result]]) -> dict[str, Any]:
    return {
        "questions": len(results),
        "before": Counter(before for before, _ in results),
        "after": Counter(after for _, after in results),
    }
