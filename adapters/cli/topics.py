"""`pliant topics`."""

from typing import Annotated

import typer

from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note,
    opened,
    print_rows,
)
from pliant.adapters.log_factory import DEFAULT_LOG, is_kafka
from pliant.adapters.settings import Settings, load_settings
from pliant.models.errors import InputError
from pliant.streams.kafka.topic_specs import plan_acls, plan_topics


def topics(
    create: Annotated[bool, typer.Option("--create", help="Create the missing topics.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Check the cluster's topics.")] = False,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the Kafka topics and ACLs that Pliant needs. Only --create and --check connect."""
    if not (create or check):
        _print_plan(load_settings(config), as_json)
        return
    if not is_kafka(log):
        raise InputError("--create and --check need --log kafka://host:port")
    from pliant.streams.kafka.log import KafkaLog  # slow to import

    with opened(log, config) as (kafka, _):
        assert isinstance(kafka, KafkaLog)
        if create:
            note(f"Created {len(kafka.admin.create_missing())} topics.")
        problems = kafka.admin.problems()
    if not problems:
        note("The topics are as Pliant needs them.")
        return
    rows = [
        {"topic": name, "level": "error" if is_fatal else "warning", "problem": text}
        for name, text, is_fatal in problems
    ]
    print_rows(rows, ("topic", "level", "problem"), as_json)
    raise typer.Exit(int(any(problem.is_fatal for problem in problems)))


def _print_plan(settings: Settings, as_json: bool) -> None:
    planned = [
        {
            "topic": name,
            "partitions": partitions,
            "configs": configs if as_json else [f"{key}={value}" for key, value in configs.items()],
        }
        for _, name, partitions, configs in plan_topics(settings.kafka, settings.retention_days)
    ]
    print_rows(planned, ("topic", "partitions", "configs"), as_json)
    if not as_json:
        print()
    acls = [acl._asdict() for acl in plan_acls(settings.kafka, settings.live_feeds)]
    print_rows(acls, ("role", "resource", "name", "operations"), as_json)
