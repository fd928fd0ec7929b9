"""The settings file. docs/reference/settings.md lists every key."""

import difflib
import os
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml
from msgspec import Meta, Struct

from pliant.adapters.feeds.registry import Feed
from pliant.models.dialogue.nlg.templates import Templates
from pliant.models.errors import InputError
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.policy.rule_policy import Share
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.streams.kafka.settings import KafkaSettings
from pliant.streams.log.topics import Topic, feed_topic
from pliant.streams.runtime.settings import WorkerSettings

CONFIG_VARIABLE = "PLIANT_CONFIG"
MAX_BYTES = 1_000_000

SECTION_FIELDS = {"controller": "steward", "joiner": "scorer"}
"""The sections that were renamed, with the released name that their fields keep."""

_UNKNOWN_KEY = re.compile(r"Object contains unknown field `(.*?)`(?: - at `\$(.*)`)?$", re.DOTALL)


class MetricsSettings(Struct, frozen=True, forbid_unknown_fields=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None


class ServerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535)] = 8080
    requests_a_second: Annotated[float, Meta(gt=0)] = 100
    open_dialogues: Annotated[int, Meta(ge=1)] = 20_000


class ReplySettings(Struct, frozen=True, forbid_unknown_fields=True):
    hand_off_share: Share = 0.2
    network: str | None = None


class Settings(WorkerSettings, frozen=True, forbid_unknown_fields=True):
    encoder: Annotated[str, Meta(min_length=1)] = "english"
    language: Literal["en", "zh"] = "en"
    head: Literal["learned", "rule"] = "learned"
    templates: Templates = Templates()
    replies: ReplySettings = ReplySettings()
    proposals: ProposalSettings = ProposalSettings()
    sparring: SparringSettings = SparringSettings()
    kafka: KafkaSettings = KafkaSettings()
    metrics: MetricsSettings = MetricsSettings()
    server: ServerSettings = ServerSettings()
    feeds: dict[str, Feed] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        taken = [self.kafka.name_of(topic) for topic in Topic]
        for name, feed in self.feeds.items():
            if feed.topic in taken:
                raise ValueError(f"the topic of feed `{name}`, {feed.topic}, is already in use")
            taken += [feed.topic] if feed.topic else []

    @property
    def live_feeds(self) -> dict[str, Feed]:
        """By the name that a log knows each one's topic under."""
        return {feed_topic(feed.topic): feed for feed in self.feeds.values() if feed.topic}


def load_settings(path: str | os.PathLike[str] | None) -> Settings:
    """From the file given, else the one that PLIANT_CONFIG names, else the defaults."""
    path = path or os.environ.get(CONFIG_VARIABLE)
    if not path:
        return Settings()
    try:
        with Path(path).open("rb") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
        document = _with_field_names(yaml.load(text, _Loader) or {})
        document = _without_empty_keys(document, Settings())
        return msgspec.convert(document, Settings, strict=False)
    except OSError as error:
        raise InputError(f"cannot read the settings {path}: {error.strerror}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {_explain(error)}") from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None


class _Loader(yaml.SafeLoader):
    """PyYAML would let the second of two equal keys silently replace the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        if repeated := [key for key, count in keys.items() if count > 1]:
            raise ValueError(f"duplicate key `{repeated[0]}`")
        return super().construct_mapping(node, deep)


def _with_field_names(document: Any) -> Any:
    """Return the document with each renamed section under the name of its field."""
    if not isinstance(document, dict):
        return document
    for section, field in SECTION_FIELDS.items():
        if section in document and field in document:
            raise ValueError(f"`{section}` and `{field}` are two names for one section; keep one")
    return {SECTION_FIELDS.get(key, key): value for key, value in document.items()}


def _without_empty_keys(document: Any, defaults: object) -> Any:
    """A section whose lines are all commented out reads as null, and means the defaults."""
    if not (isinstance(document, dict) and isinstance(defaults, Struct)):
        return document
    return {
        key: _without_empty_keys(value, getattr(defaults, str(key), None))
        for key, value in document.items()
        if value is not None or key not in defaults.__struct_fields__
    }


def _explain(error: msgspec.ValidationError) -> str:
    unknown = _UNKNOWN_KEY.match(str(error))
    if not unknown:
        return str(error).replace("`$.", "`")
    sections = (unknown[2] or "").split(".")[1:]
    if "[" in (unknown[2] or ""):
        return f"unknown key `{unknown[1]}` under `{sections[0].partition('[')[0]}`"
    section: Struct = Settings()
    for name in sections:
        section = getattr(section, name)
    keys = section.__struct_fields__
    close = difflib.get_close_matches(unknown[1], keys, n=1)
    hint = f"did you mean `{close[0]}`?" if close else f"the keys here are {', '.join(keys)}"
    return f"unknown key `{'.'.join([*sections, unknown[1]])}`; {hint}"
