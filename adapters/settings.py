"""The settings, and loading them from a YAML file. docs/reference/settings.md lists every key."""

import difflib
import os
import re
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from pliant.adapters.databases.mapping import load_mapping
from pliant.adapters.feeds.registry import Feed, by_topic
from pliant.adapters.files.yaml_files import read_yaml
from pliant.adapters.teacher.settings import TeacherSettings
from pliant.models.dialogue.nlg.templates import Templates
from pliant.models.errors import InputError
from pliant.models.graph.roles import Role
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.policy.rule_policy import Share
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.streams.kafka.settings import KafkaSettings
from pliant.streams.log.topics import Topic, feed_topic
from pliant.streams.runtime.settings import WorkerSettings

CONFIG_VARIABLE = "PLIANT_CONFIG"
MAX_BYTES = 1_000_000

SECTION_FIELDS = {"controller": "steward", "joiner": "scorer"}
"""The sections with two names: the preferred one, and that of the field. A file may use either."""

_SECTION_NAMES = {field: section for section, field in SECTION_FIELDS.items()}
_UNKNOWN_KEY = re.compile(r"Object contains unknown field `(.*?)`(?: - at `\$(.*)`)?$", re.DOTALL)


class MetricsSettings(Struct, frozen=True, forbid_unknown_fields=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None


class ServerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535)] = 8080
    requests_a_second: Annotated[float, Meta(gt=0)] = 100
    open_dialogues: Annotated[int, Meta(ge=1)] = 20_000
    request_seconds: Annotated[float, Meta(gt=0)] = 20


class ReplySettings(Struct, frozen=True, forbid_unknown_fields=True):
    hand_off_share: Share = 0.2
    """The share of stock-reply turns that staff can take over."""
    network: str | None = None
    """The path of a network from `pliant train --replies`, to use instead of the shipped one."""
    domains: tuple[str, ...] | None = None
    """The domains whose replies may be given in any dialogue. By default all."""


class Settings(WorkerSettings, frozen=True, forbid_unknown_fields=True):
    """All settings of bots, workers and commands. Each argument is a key of the settings file.

    Args:
        encoder: The sentence encoder: `english`, `multilingual`, `static`, `ngram`, a folder, or
            `owner/model`.
        language: The language of the replies.
        timezone: The zone of times that name none.
        codec: The encoding of the events that Pliant publishes.
        retention_days: How long the topics that hold users' words are kept.
        kept_versions: How many of the latest version events are kept. With 0, all are.
        head: The dialogue policy. `rule` uses the rule even if a version has a learned policy.
            `query_policy` adds the shipped policy for whole queries.
        rule: The rule's thresholds for answering, clarifying and handing off.
        templates: The text of the replies.
        replies: Stock replies.
        scorer: The dialogue joiner's windows and rewards. It is also read as `joiner`.
        steward: When the controller refits and releases models. It is also read as `controller`.
        trainer: The length of a meta-training, and the patience of its simulated users.
        proposals: Link prediction (`pliant propose`).
        sparring: Adversarial training (`pliant spar`).
        kafka: Topic names, partitions and security.
        metrics: The address of a worker's Prometheus and health endpoints.
        server: The address and limits of `pliant serve`.
        feeds: Other systems' event streams, by a name of your choice.
        roles: Access rules, by a name of your choice.
        teacher: The language model to consult when the bot is unsure. By default there is none.

    >>> settings = Settings(encoder="ngram", language="zh")
    >>> settings.language, settings.rule.answer_above, settings.controller.release.approval
    ('zh', 0.72, False)
    """

    encoder: Annotated[str, Meta(min_length=1)] = "english"
    language: Literal["en", "zh"] = "en"
    head: Literal["learned", "rule", "query_policy"] = "learned"
    templates: Templates = Templates()
    replies: ReplySettings = ReplySettings()
    proposals: ProposalSettings = ProposalSettings()
    sparring: SparringSettings = SparringSettings()
    kafka: KafkaSettings = KafkaSettings()
    metrics: MetricsSettings = MetricsSettings()
    server: ServerSettings = ServerSettings()
    feeds: dict[str, Feed] = msgspec.field(default_factory=dict)
    roles: dict[str, Role] = msgspec.field(default_factory=dict)
    teacher: TeacherSettings = TeacherSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        taken = [self.kafka.name_of(topic) for topic in Topic]
        for name, feed in self.feeds.items():
            for topic in by_topic(feed):
                if topic in taken:
                    raise ValueError(f"the topic of feed `{name}`, {topic}, is already in use")
                taken.append(topic)

    @property
    def live_feeds(self) -> dict[str, Feed]:
        """The feeds that workers read from Kafka, keyed by their topic's name in a `Partition`."""
        return {
            feed_topic(topic): narrowed
            for feed in self.feeds.values()
            for topic, narrowed in by_topic(feed).items()
        }


def load_settings(path: str | os.PathLike[str] | None) -> Settings:
    """Read the given file, or else the one in PLIANT_CONFIG. With neither, return the defaults."""
    path = path or os.environ.get(CONFIG_VARIABLE)
    if not path:
        return Settings()
    document = read_yaml(path, MAX_BYTES, "the settings") or {}
    try:
        fields = _without_empty_keys(_with_field_names(document, path), Settings())
        return msgspec.convert(_with_mappings(fields, Path(path).parent), Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {_describe(error, document)}") from None


def _with_mappings(document: Any, folder: Path) -> Any:
    """Load each feed's `mapping` that is a path, which is relative to `folder`."""
    feeds = document.get("feeds") if isinstance(document, dict) else None
    for feed in feeds.values() if isinstance(feeds, dict) else ():
        if isinstance(feed, dict) and isinstance(feed.get("mapping"), str):
            feed["mapping"] = load_mapping(folder / feed["mapping"])
    return document


def _with_field_names(document: Any, path: str | os.PathLike[str]) -> Any:
    """Return the document with each section under the name of its field."""
    if not isinstance(document, dict):
        return document
    for section, field in SECTION_FIELDS.items():
        if section in document and field in document:
            raise InputError(
                f"{path}: `{section}` and `{field}` are two names for the same section; "
                f"put all its keys under `{section}`"
            )
    return {SECTION_FIELDS.get(key, key): value for key, value in document.items()}


def _without_empty_keys(document: Any, defaults: object) -> Any:
    """Drop the known keys that are null, such as a section whose lines are all commented out."""
    if not (isinstance(document, dict) and isinstance(defaults, Struct)):
        return document
    return {
        key: _without_empty_keys(value, getattr(defaults, str(key), None))
        for key, value in document.items()
        if value is not None or key not in defaults.__struct_fields__
    }


def _describe(error: msgspec.ValidationError, document: Any) -> str:
    """Reword a validation error, naming each section as the document does."""
    written = document if isinstance(document, dict) else {}
    spellings = {field: name for field, name in _SECTION_NAMES.items() if name in written}
    unknown = _UNKNOWN_KEY.match(str(error))
    if not unknown:
        return re.sub(r"`\$\.(\w*)", lambda at: f"`{spellings.get(at[1], at[1])}", str(error))
    key, location = unknown[1], unknown[2] or ""
    fields = location.split(".")[1:]
    if "[" in location:  # inside a list or a mapping, which has no default to take keys from
        field = fields[0].partition("[")[0]
        return f"unknown key `{key}` under `{spellings.get(field, field)}`"
    parents = [spellings.get(field, field) for field in fields]
    section = reduce(getattr, fields, Settings())
    return f"unknown key `{'.'.join([*parents, key])}`; {_hint(key, section)}"


def _hint(key: str, section: Struct) -> str:
    """Suggest the section's nearest key, or else list all its keys, by their preferred names."""
    preferred = {field: _SECTION_NAMES.get(field, field) for field in section.__struct_fields__}
    if close := difflib.get_close_matches(key, {*preferred, *preferred.values()}, n=1):
        return f"did you mean `{preferred.get(close[0], close[0])}`?"
    return f"the keys here are {', '.join(preferred.values())}"
