"""`pliant train`, from a log without actions to a dialogue policy that bots use."""

import json
import subprocess
from itertools import product

from pliant.adapters.demo.simulated_user import Need, ask
from pliant.models.dialogue.action_labelling import Labeller
from pliant.streams.log.topics import Topic
from tests.harness.processes import PLIANT, wait_for
from tests.harness.processor_driver import add

RELATIONS = ("price", "weight", "colour", "maker")
NAMES = [" ".join(pair) for pair in product(("Alder", "Birch", "Cedar", "Maple"), "PQRSTUVWXYZ")]


def needs(wording):
    return [
        Need(wording.format(relation, name), name, name, relation, frozenset([f"some {relation}"]))
        for name, relation in product(NAMES, RELATIONS)
    ]


def test_plumbing_from_a_killed_training_to_bots_and_a_fit_for_one_task(system):
    """No evidence of quality: the policy only beats a rule that is set to hand everything off."""
    never = {"answer_above": 1, "young_answer_above": 1, "max_clarifications": 0}
    system.configure(rule=never, trainer={"head_steps": 150})
    system.send_graph(*(add(n, r, f"some {r}") for n, r in product(NAMES, RELATIONS)))
    system.send_dialogues(needs("what is the {} of {}"))
    system.send_dialogues(needs("tell me the {} of {}"), "more-")
    system.settle()
    unseen = needs("i need the {} for {}")
    assert ask(system.bot(record=False).start(), unseen[0]).result == "handed_off"

    checkpoints = system.folder / "log" / "training" / "pliant-checkpoints"
    command = [*PLIANT, "train", "--log", system.address, "--config", system.config]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        wait_for((checkpoints / "head.safetensors").exists, "a checkpoint", pause=0.01)
        first.kill()
    (summary,) = system.cli_json("train")
    assert (summary["resumed"], summary["real_tasks"], summary["synthetic_tasks"]) == (True, 4, 2)
    assert summary["mean_return"][0] < 0.4 < 0.6 < summary["mean_return"][1]
    report = (checkpoints.parent / "report.html").read_text()
    assert "2 synthetic ones were added" in report
    assert "data:image/svg+xml" in report
    assert not checkpoints.exists()

    system.settle()
    bot = system.bot(record=False)
    assert {ask(bot.start(), need).result for need in unseen[:8]} == {"right"}
    system.send_dialogues(unseen[:64], "later-")
    system.settle()
    last = system.versions()[-1]
    assert last.tasks == ("type:one_hop/general",)
    # The shared policy already answers all these at once, so adapting it cannot gain anything.
    assert last.stage == "rejected"
    assert last.reason.startswith("its own dialogue policy")
    evidence = last.evidence["type:one_hop/general"]
    assert evidence["return_after"] == evidence["return_before"] > 0.6
    assert not system.manifest().heads


def test_turns_without_actions_are_labelled_on_request(system):
    turns = [
        {"text": "how much", "response": "Which bike is that about?"},
        {"text": "the Birch", "response": "Do you mean the Birch 3 or the Birch 5?"},
        {"text": "the first", "entity": "birch-3", "relation": "price"},
        {"response": "It costs 649 euros."},
        {},
    ]
    lines = [json.dumps(turn | {"dialogue": "d", "turn": n}) for n, turn in enumerate(turns)]
    done = system.cli("send", "turns", "-", "--label-actions", stdin="\n".join(lines), check=False)
    actions = [turn["action"] for turn in system.tail(Topic.DIALOGUE_TURNS)]
    assert actions == ["ask_slot", "clarify", "retrieve_relation", "answer"]
    assert "line 5" in done.stderr


def test_the_classifier_learns_a_log_s_own_phrases():
    labeller, farewell = Labeller(), "Ticket {} is open; expect a call from the depot."
    assert labeller.label({"response": farewell.format(1)}) != "hand_off"
    for n in range(3):
        labeller.label({"action": "hand_off", "response": farewell.format(n)})
    assert labeller.label({"response": farewell.format(99)}) == "hand_off"
