"""Supplying `streams`, which reads no files, with encoders and the shipped weights."""

from functools import cache
from importlib.resources import files

from pliant.adapters.cache_folder import graph_cache
from pliant.adapters.encoders.loading import ALIASES, full_name, load_encoder
from pliant.adapters.files.source import Source
from pliant.models.embeddings import NGRAM, Encoder, Vectors
from pliant.models.nlu.parser import Parser
from pliant.models.relations.base_model import BaseModel
from pliant.models.responses.selector import ResponseNetwork
from pliant.models.serialization import load_tensors
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.interface import Log

SHIPPED = (NGRAM, *ALIASES)
"""The encoders for which the package has a pretrained base model."""

_MAX_NETWORK_BYTES = 50_000_000


class BundledModels:
    """The shipped models for an encoder. Where none was shipped, it gives an untrained one."""

    def __init__(self, encoder_setting: str, network_file: str | None = None) -> None:
        self._setting = encoder_setting
        self._network_file = network_file

    def encoder(self, name: str) -> Encoder:
        return load_encoder(name)

    def built_in_base(self) -> BaseModel:
        if stored := self._shipped("{}.safetensors"):
            return BaseModel.from_bytes(stored)
        name = full_name(self._setting)
        return BaseModel.untrained(name, load_encoder(name).width)

    def reply_network(self) -> ResponseNetwork:
        if self._network_file:
            with Source(self._network_file).binary() as file:
                return ResponseNetwork.from_bytes(file.read(_MAX_NETWORK_BYTES))
        if stored := self._shipped("{}-replies.safetensors"):
            return ResponseNetwork.from_bytes(stored)
        return ResponseNetwork.untrained(load_encoder(full_name(self._setting)))

    def parser(self) -> Parser:
        return _shipped_parser()

    def query_policy(self) -> Vectors:
        return _shipped_query_policy()

    def _shipped(self, pattern: str) -> bytes | None:
        """Read the file whose name is `pattern` with the encoder's alias, if there is one."""
        for alias in SHIPPED:
            stored = files("pliant.adapters") / "bases" / pattern.format(alias)
            if full_name(alias) == full_name(self._setting) and stored.is_file():
                return stored.read_bytes()
        return None


@cache
def _shipped_parser() -> Parser:
    folder = files("pliant.adapters") / "bases"
    network, vectors = folder / "parser.safetensors", folder / "word-vectors.safetensors"
    replay = folder / "parser-replay.xz"
    return Parser.from_bytes(network.read_bytes(), vectors.read_bytes(), replay.read_bytes)


@cache
def _shipped_query_policy() -> Vectors:
    stored = (files("pliant.adapters") / "bases" / "query-policy.safetensors").read_bytes()
    return load_tensors(stored, "the query policy")[0]["weights"]


@cache
def shipped_switch(encoder: str) -> Vectors:
    """Return the switch for domains that use this encoder. All but `ngram` share one."""
    stored = (files("pliant.adapters") / "bases" / "switch.safetensors").read_bytes()
    return load_tensors(stored, "the switch")[0][NGRAM if encoder == NGRAM else "english"]


def subscribe(log: Log, encoder_setting: str) -> Subscription:
    """Return a subscription that has read the graph and the versions to their end."""
    subscription = Subscription(log, BundledModels(encoder_setting), graph_cache(log))
    subscription.catch_up()
    return subscription
