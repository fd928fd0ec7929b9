"""`pliant spar`, with the real language model."""

import json

import pytest

from pliant.adapters.cli.spar import spar
from pliant.adapters.encoders.loading import EncoderError
from pliant.adapters.training.adversarial.perplexity import LanguageModel
from pliant.adapters.training.checkpoints import FileCheckpointer
from pliant.models.errors import InputError
from tests.models.training.small_deployment import fill_log, needs


def stop_after_a_round(checkpointer, stage, done, total):
    if done:
        raise KeyboardInterrupt


def test_plumbing_from_an_interrupted_run_through_the_gate_to_bots(system, capsys, monkeypatch):
    """No evidence of quality: the policy only beats a rule that is set never to ask for a name."""
    sparring = {"trains": "lookup_policy", "rounds": 3, "dialogues": 32}
    system.configure(rule={"max_slot_questions": 0}, sparring=sparring)
    system.configure(templates={"hand_off": "Over to the shop."})
    with pytest.raises(InputError, match="there is no log at"):
        spar(None, system.address, system.config)
    assert system.versions() == []
    with pytest.raises(InputError, match="the logs have 0"):
        spar(None, system.address, system.config)
    fill_log(system)
    assert system.bot(record=False).start().say("what is the price of it").action == "hand_off"

    folder = system.folder / "log" / "sparring"
    with monkeypatch.context() as patch:
        patch.setattr(FileCheckpointer, "advance", stop_after_a_round)
        with pytest.raises(KeyboardInterrupt):
            spar(None, system.address, system.config)
    capsys.readouterr()
    spar(None, system.address, system.config, as_json=True)
    summary = json.loads(capsys.readouterr().out)
    assert (summary["resumed"], summary["submitted"], len(summary["rounds"])) == (True, True, 4)
    assert summary["success"][1] > summary["success"][0] + 0.05
    report = (folder / "report.html").read_text()
    assert report.count("data:image/svg+xml") == 4
    assert "The entity was not named" in report
    assert "Over to the shop." in report
    assert "&lt;b&gt;Folder" in report
    assert "<b>Folder" not in report

    system.settle()
    assert system.versions()[-1].stage == "live"
    dialogue, need = system.bot(record=False).start(), needs("{}{}")[0]
    assert dialogue.say("what is the price of it").action == "ask_slot"
    assert set(dialogue.say(need.name).answers) == need.answers


def test_the_language_model_prefers_a_sentence_to_its_shuffled_words():
    model = LanguageModel("distilbert/distilgpt2")
    plain, shuffled = "what is the name of the author", "of the is author name the what"
    alone = model.perplexities([plain])
    assert alone[0] < 200 < model.perplexities([shuffled, "价格", plain])[0]
    with pytest.raises(EncoderError, match="that folder does not exist"):
        LanguageModel("/no/such/model")
    with pytest.raises(EncoderError, match="no causal language model"):
        LanguageModel("sentence-transformers/all-MiniLM-L6-v2")
