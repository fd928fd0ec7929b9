"""The feed formats. A feed is another system's event stream, named under `feeds` in the settings.

To add a format:

1. Write a module in this package with a frozen struct, as `neo4j.Neo4jFeed` is. Its `tag` is the
   value of `format` in the settings, and its fields are the feed's other keys. Subclass
   `mapping.GraphFeed` if the events change the graph. Otherwise follow `rasa.RasaFeed`.
2. Give the struct a method `translate(event)`, which turns one decoded event into events for its
   `output_topic`. The method must do no I/O and read no clock, because workers replay their input.
3. Add the struct to `Feed` below. The settings, the workers, `pliant send --feed` and
   `pliant dead-letters --resend` then all accept the format.
4. Describe the keys in docs/reference/feeds.md, and add cases to tests/adapters/test_feeds.py.
"""

import msgspec

from pliant.adapters.feeds import debezium, neo4j, rasa
from pliant.models.errors import InputError
from pliant.streams.events.codec import check_depth
from pliant.streams.log.topics import Topic

Feed = debezium.DebeziumFeed | neo4j.Neo4jFeed | rasa.RasaFeed


def translate(feed: Feed, event: object) -> list[tuple[Topic, object]]:
    """Return all the events that one event of the feed becomes, or else raise `InputError`."""
    check_depth(event)
    translated: list[tuple[Topic, object]]
    try:
        translated = [(feed.output_topic, output) for output in feed.translate(event)]
        msgspec.msgpack.encode(translated)  # text that is not Unicode must fail here
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, ArithmeticError) as error:
        is_missing_key = isinstance(error, KeyError)
        cause = f"it has no `{error.args[0]}`" if is_missing_key else ascii(str(error))[1:-1]
        raise InputError(
            f"not a {feed.__struct_config__.tag} event that can be read: {cause:.200}"
        ) from None
    return translated
