"""Starting a worker on the runtime that its address calls for."""

import threading
from functools import partial

from pliant.adapters.encoders.loading import full_name
from pliant.adapters.feeds.registry import translate
from pliant.adapters.files.question_tables import read_trusted
from pliant.adapters.log_factory import Address, open_log
from pliant.adapters.model_provider import BundledModels
from pliant.adapters.settings import Settings
from pliant.streams.embedded import runtime as embedded
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.runtime.worker import Mode, Worker


def make_worker(address: Address, settings: Settings, mode: Mode) -> Worker:
    full_name(settings.encoder)  # a misspelt one should stop the worker, not fail its first job
    provider = BundledModels(settings.encoder, settings.replies.network)
    if settings.replies.network:
        provider.reply_network()
    feeds = {topic: partial(translate, feed) for topic, feed in settings.live_feeds.items()}
    trusted = read_trusted(settings.controller.release.trusted_questions)
    return Worker(lambda: open_log(address, settings), settings, provider, feeds, mode, trusted)


def run_worker(worker: Worker, stop: threading.Event) -> None:
    """Until `stop` is set, or the worker is idle if its mode says so. Closes the worker."""
    try:
        if isinstance(worker.log, SqliteLog):
            embedded.run(worker, worker.log, stop)
        else:
            from pliant.streams.kafka import runtime as kafka  # Faust is slow to import
            from pliant.streams.kafka.log import KafkaLog

            assert isinstance(worker.log, KafkaLog)
            kafka.run(worker, worker.log, stop)
    finally:
        worker.close()
