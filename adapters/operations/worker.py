"""Building a worker from the settings, and running it on the embedded or the Kafka runtime."""

import threading

from pliant.adapters.cache_folder import graph_cache
from pliant.adapters.encoders.loading import full_name
from pliant.adapters.feeds.reader import FeedReader
from pliant.adapters.files.question_tables import read_golden_set
from pliant.adapters.log_factory import Address, open_log
from pliant.adapters.model_provider import BundledModels
from pliant.adapters.settings import Settings
from pliant.streams.client.presence import HeartbeatSender
from pliant.streams.embedded import runtime as embedded
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.runtime.worker import Mode, Worker


def make_worker(address: Address, settings: Settings, mode: Mode) -> Worker:
    # A misspelt encoder or network should stop the worker now, and not fail its first job.
    full_name(settings.encoder)
    provider = BundledModels(settings.encoder, settings.replies.network)
    if settings.replies.network:
        provider.reply_network()
    feeds = {topic: FeedReader(feed) for topic, feed in settings.live_feeds.items()}
    golden_set = read_golden_set(settings.controller.release.trusted_questions)
    return Worker(
        lambda: open_log(address, settings),
        settings,
        provider,
        feeds,
        mode,
        golden_set,
        graph_cache,
    )


def run_worker(worker: Worker, stop: threading.Event) -> None:
    """Run the worker until `stop` is set (or, if its mode says so, until idle), then close it."""
    heartbeats = HeartbeatSender(worker.log, "worker", active_at=lambda: worker.active_at)
    try:
        if isinstance(worker.log, SqliteLog):
            embedded.run(worker, worker.log, stop)
        else:
            from pliant.streams.kafka import runtime as kafka  # Faust is slow to import
            from pliant.streams.kafka.log import KafkaLog

            assert isinstance(worker.log, KafkaLog)
            kafka.run(worker, worker.log, stop)
        if worker.mode.until_idle:
            worker.finish()
    finally:
        heartbeats.stop()
        worker.close()
