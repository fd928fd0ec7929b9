"""The commands of docs/how-to/incident.md undo one user's false labels, and erase another user."""

import re

from pliant.adapters.demo.simulated_user import ask
from pliant.streams.log.topics import Topic
from tests.harness.pages import blocks, run_script
from tests.harness.processes import wait_for
from tests.harness.system import SHOP

QUESTION = "how heavy is the Birch 3"


def test_the_runbook_closes_the_incident(system, tmp_path):
    # With the quotas and the gate on, one user could not have made the bot worse.
    system.configure(controller={"shifts": {"user_share": 1}, "gate": {"slack": 100}})
    system.open_shop()
    with system.running():
        bot = system.bot()
        private = bot.start("customer-42")
        ask(private, *SHOP.needs(SHOP.known[0], ["I am Quillfeather: how much is the $bike"]))
        private.feedback(success=True)
        bot.flush()
        night = [{"dialogue": f"night-{n}", "user": "customer-13"} for n in range(40)]
        answer = {"turn": 0, "action": "answer", "entity": "birch-3", "relation": "weight"}
        wordings = [text.replace("$bike", "Birch 3") for text in SHOP.known[2].asked]
        system.send(
            Topic.DIALOGUE_TURNS,
            [ids | answer | {"text": wordings[n % 6], "version": 1} for n, ids in enumerate(night)],
        )
        system.send(Topic.FEEDBACK, [ids | {"relation": "price"} for ids in night])
        wait_for(lambda: bot.suggest(QUESTION).action != "answer", "the harm", 20)

        script = "".join(blocks("docs/how-to/incident.md", "sh"))
        environment = {"PLIANT_LOG": system.address, "PLIANT_CONFIG": str(system.config)}
        printed = run_script(script, tmp_path, **environment)
        wait_for(lambda: bot.version == system.versions()[-1].live > 1, "the swap")
        assert bot.start().say(QUESTION).answers == [11.2]

    for expected in (
        r"Live version: 1\nPaused",
        r"customer-13 +40 +40 +40 +False +night-39",
        r"version +1\n.*label +price\nreward +-0\.",
        r"Scores\n.*?\nbirch-3 +weight +0\.\d+",
        r"Facts\n.*?\nbirch-3 +weight +11\.2 kg",
        r"Dialogues found: 1\. Examples dropped: 1\.",
    ):
        assert re.search(expected, printed, re.DOTALL), expected
    commands = ["pause", "rollback", "explain", "ignore", "forget", "resume"]
    assert re.findall(r"command=(\w+) +time=20\S+ +reason=\w", printed) == commands
    assert "Quillfeather" not in str(system.tail(Topic.DIALOGUE_TURNS))
