"""Every reader of episodes goes by a dialogue's newest revision, in any order of delivery."""

from pliant.adapters.http.event_cache import EventCache
from pliant.adapters.link_prediction.unanswered_questions import unanswered
from pliant.adapters.model_provider import subscribe
from pliant.models.dialogue.episodes import Episode
from pliant.streams.client import episodes
from pliant.streams.client.annotation import relabel, unresolved
from pliant.streams.client.dialogue_stats import DialogueStats
from pliant.streams.client.episodes import EpisodeReader
from pliant.streams.events.internal import EpisodeEntry
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output
from pliant.streams.log.topics import LEARNING, Topic

QUESTION = "how heavy is it"
FAILED = Episode("answer", QUESTION, entity="bike", success=False)
MISREAD = Episode("answer", QUESTION, entity="bike", label="weight", success=False)
SUCCEEDED = Episode("answer", QUESTION, entity="bike", label="price", success=True)


def write(log, *revisions):
    """Append one record for each (dialogue, revision, episode)."""
    for revision in revisions:
        publish(log, [Output(Topic.LEARNING_LOG, "", EpisodeEntry(*revision))])


def read(reader):
    return [(entry.dialogue, entry.revision) for entry, _ in reader.catch_up()]


def test_only_newer_revisions_are_read_and_expired_records_are_skipped(system):
    reader = EpisodeReader(system.log)
    write(system.log, ("a", 1, FAILED), ("a", 0, FAILED), ("b", 0, FAILED))
    assert read(reader) == [("a", 1), ("b", 0)]
    write(system.log, ("expired", 0, FAILED), ("a", 1, FAILED), ("b", 1, FAILED))
    system.log.truncate(LEARNING, 4)
    assert read(reader) == [("b", 1)]


def test_only_the_most_recently_updated_dialogues_are_remembered(system, monkeypatch):
    monkeypatch.setattr(episodes, "_REMEMBERED_DIALOGUES", 2)
    reader = EpisodeReader(system.log)
    write(system.log, ("a", 0, FAILED), ("b", 0, FAILED), ("a", 1, FAILED), ("c", 0, FAILED))
    read(reader)
    write(system.log, ("a", 1, FAILED), ("b", 0, FAILED))
    assert read(reader) == [("b", 0)]


def test_a_repeated_old_revision_changes_no_count_of_unanswered_questions(system):
    write(system.log, ("a", 0, MISREAD), ("a", 1, SUCCEEDED), ("a", 0, MISREAD))
    graph = subscribe(system.log, "ngram").graph
    assert unanswered(system.log, graph, (), 0) == {}
    write(system.log, ("b", 0, SUCCEEDED), ("b", 1, MISREAD), ("b", 0, SUCCEEDED))
    assert unanswered(system.log, graph, (), 0) == {("bike", "weight", False): 1}


def test_a_repeated_old_revision_does_not_bring_back_a_withdrawn_phrasing(system):
    write(system.log, ("a", 0, SUCCEEDED))
    assert EventCache(system.log, trust_anonymous=True).phrasings("price", ()) == [QUESTION]
    write(system.log, ("a", 1, FAILED), ("a", 0, SUCCEEDED))
    assert EventCache(system.log, trust_anonymous=True).phrasings("price", ()) == []


def test_a_label_from_staff_is_final_for_review_and_invisible_to_statistics(system):
    write(system.log, ("a", 0, FAILED))
    assert unresolved(system.log, {"weight"}) == {"a": FAILED}
    relabel(system.log, [("a", FAILED, "weight")])
    write(system.log, ("a", 1, SUCCEEDED))  # late feedback, with a relation that is not declared
    assert unresolved(system.log, {"weight"}) == {}
    stats = DialogueStats(system.log)
    stats.catch_up(forgotten=())
    assert [(curve["task"], curve["success"]) for curve in stats.curves()] == [("price", 1)]
