import re

from pliant.adapters.demo.simulated_user import ask
from pliant.streams.log.topics import Topic
from tests.harness.pages import blocks, run_script
from tests.harness.processes import wait_for
from tests.harness.system import SHOP

QUESTION = "how heavy is the Birch 3"


def test_the_runbook_closes_the_incident(system, tmp_path):
    # With the caps and the gate on, one user could not have made the bot worse.
    system.configure(controller={"shifts": {"user_share": 1}, "gate": {"slack": 100}})
    system.open_shop()
    with system.running():
        bot = system.bot()
        confided = bot.start("customer-42")
        ask(confided, *SHOP.needs(SHOP.known[0], ["I am Quillfeather: how much is the $bike"]))
        confided.feedback(success=True)
        bot.flush()
        night = [{"dialogue": f"night-{n}", "user": "customer-13"} for n in range(40)]
        answer = {"turn": 0, "action": "answer", "entity": "birch-3", "relation": "weight"}
        wordings = [each.replace("$bike", "Birch 3") for each in SHOP.known[2].asked]
        system.send(
            Topic.DIALOGUE_TURNS,
            [
                each | answer | {"text": wordings[n % 6], "version": 1}
                for n, each in enumerate(night)
            ],
        )
        system.send(Topic.FEEDBACK, [each | {"relation": "price"} for each in night])
        wait_for(lambda: bot.suggest(QUESTION).action != "answer", "the harm", 20)

        script = "".join(blocks("docs/how-to/incident.md", "sh"))
        where = {"PLIANT_LOG": system.address, "PLIANT_CONFIG": str(system.config)}
        printed = run_script(script, tmp_path, **where)
        wait_for(lambda: bot.version == system.versions()[-1].live > 1, "the swap")
        assert bot.start().say(QUESTION).answers == ["11.2 kg"]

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
