"""The `kafka` section of the settings."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pliant.streams.log.topics import FEED_PREFIX, Topic

_LEGAL_NAME = re.compile(r"[A-Za-z0-9._-]{1,249}")


_VITAL_CONFIGS = ("cleanup.policy", "retention.ms", "retention.bytes")


class OAuthSettings(Struct, frozen=True, forbid_unknown_fields=True):
    token_url: Annotated[str, Meta(pattern=r"^(https://|http://(localhost|127\.0\.0\.1)[:/])")]
    scope: str | None = None
    extensions: dict[str, str] = {}


class KafkaSettings(Struct, frozen=True, forbid_unknown_fields=True):
    prefix: str = ""
    topics: dict[Topic, str] = {}
    """Names to use for single topics. `prefix` is not added to them."""
    group: str | None = None
    partitions: Annotated[int, Meta(ge=1, le=256)] = 4
    replication: Annotated[int, Meta(ge=1)] | None = None
    create_topics: bool = True
    session_seconds: Annotated[float, Meta(ge=1, le=300)] = 7
    tls: bool = False
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = None
    oauth: OAuthSettings | None = None
    topic_configs: dict[str, str | int | None] = {}
    """Settings for every topic that Pliant creates. With None, the cluster's default applies."""

    def __post_init__(self) -> None:
        names = [self.name_of(topic) for topic in Topic]
        for name in names:
            if not _LEGAL_NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not a legal topic name")
            if names.count(name) > 1:
                raise ValueError(f"two topics are both named {name}")
        if (self.ca_file or self.cert_file or self.key_file) and not self.tls:
            raise ValueError("a certificate is given, but `tls` is not true")
        if (self.sasl == "OAUTHBEARER") != (self.oauth is not None):
            raise ValueError("`sasl: OAUTHBEARER` and `oauth` need each other")
        if vital := [key for key in _VITAL_CONFIGS if key in self.topic_configs]:
            raise ValueError(f"`topic_configs` cannot change {vital[0]}, or data would be lost")

    @property
    def group_id(self) -> str:
        return self.group or f"{self.prefix}pliant"

    def name_of(self, topic: str) -> str:
        """Return the name on the cluster of a `Topic` or a `feed_topic`."""
        if topic.startswith(FEED_PREFIX):
            return topic.removeprefix(FEED_PREFIX)
        return self.topics.get(Topic(topic)) or self.prefix + topic
