"""The dialogue joiner's job, written in Quix Streams and in plain Faust for comparison.

    python -m benchmarks.speed.peers quix|faust SERVER PREFIX

Both deliver at least once, and keep their state in a changelog. In their favour, they validate
nothing, expire nothing and gather no examples.
"""

import sys
import tempfile
from collections.abc import Iterator
from typing import Any

Event = dict[str, Any]

PARTITIONS = 4


def step(dialogue: Event, event: Event) -> Iterator[Event]:
    """Update a dialogue's state with one event, and yield the rewards and limits that follow."""
    dialogue_id, turns = event["dialogue"], dialogue.setdefault("turns", [])
    if "turn" not in event:
        dialogue["success"] = event["success"]
    elif event["turn"] < len(turns):
        return
    elif event["action"] == "answer":
        turns.append(None)
    else:
        pair, results = [event["entity"], event["relation"]], set(event["results"])
        share_new = len(results.difference(*(turn[1] for turn in turns))) / len(results)
        turns.append([pair, event["results"], share_new])
        yield {"dialogue": dialogue_id, "turn": event["turn"], "reward": share_new, "revision": 0}
        if sum(turn[0] == pair for turn in turns) == 2:
            yield {"dialogue": dialogue_id, "entity": pair[0], "relation": pair[1]}
    if turns and turns[-1] is None:
        reward, revision = None, dialogue.get("revision", -1) + 1
        if "success" in dialogue:
            novelty = sum(turn[2] > 0 for turn in turns[:-1]) / (len(turns) - 1)
            reward = round((0.6 if dialogue["success"] else -1) + 0.25 * 5 / 6 + 0.15 * novelty, 9)
        dialogue["revision"] = revision
        yield {"dialogue": dialogue_id, "turn": None, "reward": reward, "revision": revision}


def run_quix(server: str, prefix: str, scratch: str) -> None:
    from quixstreams import Application

    def score(event: Event, state: Any) -> list[Event]:
        dialogue = state.get("dialogue", {})
        outputs = list(step(dialogue, event))
        state.set("dialogue", dialogue)
        return outputs

    app = Application(
        broker_address=server,
        consumer_group=f"{prefix}quix",
        auto_offset_reset="earliest",
        state_dir=scratch,
        producer_extra_config={"linger.ms": 100},
        loglevel="WARNING",
    )
    turns, feedback, rewards, limits = (
        app.topic(prefix + name)
        for name in ("dialogue-turns", "feedback", "rewards", "retrieval-limits")
    )
    scored = app.dataframe(turns).concat(app.dataframe(feedback))
    scored = scored.apply(score, stateful=True, expand=True)
    scored.to_topic(lambda value, *_: rewards if "reward" in value else limits)
    app.run()


def run_faust(server: str, prefix: str, scratch: str) -> None:
    import faust

    app = faust.App(
        f"{prefix}faust",
        broker=f"kafka://{server}",
        datadir=scratch,
        web_enabled=False,
        topic_partitions=PARTITIONS,
        topic_disable_leader=True,
        stream_recovery_delay=0,
        producer_linger=0.1,
        producer_max_batch_size=500_000,
        broker_max_poll_records=5000,
    )
    dialogues = app.Table("dialogues", partitions=PARTITIONS)
    rewards, limits = (app.topic(prefix + name) for name in ("rewards", "retrieval-limits"))

    @app.agent(app.topic(f"{prefix}dialogue-turns", f"{prefix}feedback"))
    async def score(events: Any) -> None:
        async for event in events:
            dialogue = dialogues.get(event["dialogue"], {})
            for output in list(step(dialogue, event)):
                topic = rewards if "reward" in output else limits
                await topic.send(key=event["dialogue"], value=output)
            dialogues[event["dialogue"]] = dialogue

    sys.argv[1:] = ["worker", "--without-web"]
    app.main()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"quix": run_quix, "faust": run_faust}[sys.argv[1]](sys.argv[2], sys.argv[3], folder)
