"""The feeds that the settings can name."""

import msgspec

from pliant.adapters.feeds import debezium, neo4j, rasa
from pliant.models.errors import InputError
from pliant.streams.events.codec import check_depth
from pliant.streams.log.topics import Topic

Feed = debezium.DebeziumFeed | neo4j.Neo4jFeed | rasa.RasaFeed


def translate(feed: Feed, event: object) -> list[tuple[Topic, object]]:
    """All that the event means, or an `InputError`: never a part of it."""
    check_depth(event)
    translated: list[tuple[Topic, object]]
    try:
        if isinstance(feed, rasa.RasaFeed):
            translated = [(Topic.CONVERSATION_LOG, each) for each in rasa.translate(feed, event)]
        elif isinstance(feed, neo4j.Neo4jFeed):
            translated = [(Topic.GRAPH_DELTAS, each) for each in neo4j.translate(feed, event)]
        else:
            translated = [(Topic.GRAPH_DELTAS, each) for each in debezium.translate(feed, event)]
        msgspec.msgpack.encode(translated)  # text that is not Unicode must fail here
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, ArithmeticError) as error:
        cause = (
            f"it has no `{error.args[0]}`"
            if isinstance(error, KeyError)
            else ascii(str(error))[1:-1]
        )
        raise InputError(
            f"not a {feed.__struct_config__.tag} event that can be read: {cause:.200}"
        ) from None
    return translated
