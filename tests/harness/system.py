"""A whole deployment for a test: a real log, settings, workers, bots and commands."""

import json
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from functools import cached_property

import yaml

from pliant import Bot
from pliant.adapters.demo.dataset import load_world
from pliant.adapters.demo.simulated_user import as_past_dialogues
from pliant.adapters.log_factory import is_kafka, open_log
from pliant.adapters.operations.worker import make_worker, run_worker
from pliant.adapters.settings import load_settings
from pliant.streams.client.inspection import tail
from pliant.streams.client.lag import is_idle
from pliant.streams.client.model_store import fetch_manifest, published_versions
from pliant.streams.events.internal import ConversationEvent
from pliant.streams.log.producer import check, publish, send
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.worker import Mode
from tests.harness.processes import PLIANT, settle, start_worker, wait_for

SHOP = load_world()


class System(ExitStack):
    def __init__(self, folder, address=None, **settings):
        super().__init__()
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.address = address or str(folder / "log")
        self.config = folder / "pliant.yaml"
        self.output = folder / "worker.log"
        self._document = {"encoder": "ngram"}
        self.configure(**settings)

    def configure(self, **settings):
        self._document |= settings
        self.config.write_text(yaml.safe_dump(self._document))
        self.settings = load_settings(self.config)

    @cached_property
    def log(self):
        log = open_log(self.address, self.settings)
        self.callback(log.close)
        return log

    def send(self, topic, events):
        send(self.log, [check(topic, event, self.settings.zone) for event in events])

    def send_graph(self, *deltas):
        self.send(Topic.GRAPH_DELTAS, deltas)

    def send_dialogues(self, needs, prefix="", **fields):
        topics = (Topic.DIALOGUE_TURNS, Topic.FEEDBACK)
        for topic, events in zip(topics, as_past_dialogues(needs), strict=True):
            named = (event | {"dialogue": prefix + event["dialogue"]} for event in events)
            self.send(topic, [event | fields for event in named])

    def send_conversation_event(self):
        """Send small talk from another bot's log, so that the sessionizer has some state too."""
        event = ConversationEvent("c", 0, "aside", 0)
        publish(self.log, [Output(Topic.CONVERSATION_LOG, "c", event)])

    def send_shop(self):
        """Send the demo's bike shop: its graph, and labelled dialogues about its relations."""
        self.send_graph(*SHOP.entities(), *(d for each in SHOP.known for d in SHOP.deltas(each)))
        self.send_dialogues(need for each in SHOP.known for need in SHOP.needs(each, each.asked))

    def open_shop(self):
        self.send_shop()
        self.settle()

    def make_worker(self, until_idle=True, accept_loss=False):
        return make_worker(self.address, self.settings, Mode(until_idle, accept_loss))

    def settle(self):
        """Run a worker until idle. Each call starts a new one, and so tests recovery too."""
        if is_kafka(self.address):
            settle(self.address, self.config)
        else:
            run_worker(self.make_worker(), threading.Event())

    @contextmanager
    def running(self):
        """Run one worker on a thread, for the embedded log."""
        stop = threading.Event()
        thread = threading.Thread(target=run_worker, args=(self.make_worker(False), stop))
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def start_worker(self, *flags, **options):
        worker = start_worker(self.address, self.config, self.output, *flags, **options)
        self.callback(worker.wait)
        self.callback(worker.kill)
        return worker

    def wait_until_idle(self):
        wait_for(lambda: is_idle(self.log), "the processors to finish")

    def bot(self, **options):
        return self.enter_context(Bot(self.address, config=self.config, **options))

    def tail(self, topic):
        return list(tail(self.log, topic))

    def versions(self):
        return published_versions(self.log)

    def manifest(self):
        return fetch_manifest(self.log, self.versions()[-1].live_manifest)

    def cli(self, *words, stdin="", check=True):
        command = [*PLIANT, *map(str, words), "--log", self.address, "--config", self.config]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in done.stderr
        assert not (check and done.returncode), done.stderr
        return done

    def cli_json(self, *words, **options):
        return [
            json.loads(line) for line in self.cli(*words, "--json", **options).stdout.splitlines()
        ]
