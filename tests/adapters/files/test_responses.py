"""Libraries, and the three corpora. The samples are made up, in each corpus's format."""

import json
import zipfile

import pytest

from pliant.adapters.files.corpora.events import Corpus, read_corpus
from pliant.adapters.files.source import Source
from pliant.models.errors import InputError
from pliant.streams.log.topics import Topic

BABI = """1 hi\thello there
2 <SILENCE>\tapi_call thai rome two cheap
3 lotus_1 R_phone lotus_1_phone
4 its number?\tcall lotus_1 on lotus_1_phone

1 hey\thello there
"""


def sgd_turn(speaker, utterance, actions=(), slots=()):
    return {
        "speaker": speaker,
        "utterance": utterance,
        "frames": [{"actions": actions, "slots": slots}],
    }


SGD = [
    {
        "dialogue_id": "1_0",
        "services": services,
        "turns": [
            sgd_turn("USER", "a cab"),
            sgd_turn(
                "SYSTEM",
                "A Pool ride to Soma. When?",
                [
                    {"act": "REQUEST", "slot": "time"},
                    {"act": "CONFIRM", "slot": "kind", "values": ["pool"]},
                ],
                [{"slot": "place", "start": 15, "exclusive_end": 19}],
            ),
        ],
    }
    for services in (["Cabs_1"], ["Cabs_1", "Inns_1"])
]
MULTIWOZ = {
    name: {
        "goal": {"hotel": {"info": 1}, "taxi": taxi, "message": ["find one"]},
        "log": [
            {"text": "a room", "dialog_act": {}},
            {
                "text": "Try  the Old Mill . Shall I book ?",
                "dialog_act": {
                    "Hotel-Recommend": [["Name", "Old Mill"]],
                    "Booking-Inform": [["none", "none"]],
                },
                "span_info": [["Hotel-Recommend", "Name", "Old Mill", 2, 3]],
            },
            {"text": "hm", "dialog_act": {}},
            {"text": "Well?", "dialog_act": {}},
        ],
    }
    for name, taxi in (("SNG1", {}), ("MUL1", {"info": 1}))
}


def read(corpus, path, by_slot=False, domain=None):
    events = list(read_corpus(corpus, Source(str(path)), domain, None, by_slot))
    library = {n["reply"]: n["text"] for topic, n in events if topic is Topic.GRAPH_DELTAS}
    turns = [(n["text"], n.get("reply")) for topic, n in events if topic is Topic.DIALOGUE_TURNS]
    return library, turns


def test_sgd_is_grouped_by_acts_and_loses_its_values(tmp_path):
    (path := tmp_path / "d.json").write_text(json.dumps(SGD))
    wording = "A {kind} ride to {place}. When?"
    assert read(Corpus.SGD, path) == ({"confirm+request": wording}, [("a cab", "confirm+request")])
    assert read(Corpus.SGD, path, by_slot=True)[0] == {"confirm+request(time)": wording}
    with pytest.raises(InputError, match="no dialogues of Inns_1; it has Cabs_1"):
        read(Corpus.SGD, path, domain="Inns_1")


def test_multiwoz_is_read_from_its_zip_and_a_turn_without_acts_is_a_hand_off(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "val.json.zip", "w") as archive:
        archive.writestr("val.json", json.dumps(MULTIWOZ))
        archive.writestr("__MACOSX/._val.json", "")
    assert read(Corpus.MULTIWOZ, path) == (
        {"offerbook+recommend": "Try the {name} . Shall I book ?"},
        [("a room", "offerbook+recommend"), ("hm", None)],
    )
    with pytest.raises(InputError, match="is not a file of Schema-Guided Dialogue"):
        read(Corpus.SGD, path)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_babi_takes_its_values_from_its_own_lookups(tmp_path, newline):
    (path := tmp_path / "trn.txt").write_text(BABI, "utf-8-sig", newline=newline)
    assert read(Corpus.BABI, path)[1] == [
        ("hi", "hello there"),
        ("", "api_call {cuisine} {location} {number} {price}"),
        ("its number?", "call {name} on {phone}"),
        ("hey", "hello there"),
    ]


def test_a_corpus_that_is_sent_twice_counts_once(system, tmp_path):
    (path := tmp_path / "trn.txt").write_text(BABI)
    for _ in range(2):
        system.cli("send", "turns", path, "--corpus", "babi", "--domain", "tables")
        system.settle()
    assert [version.tasks for version in system.versions()] == [("domain:tables",)]
    assert system.tail(Topic.DEAD_LETTERS) == []


def test_a_library_names_each_row_that_it_refuses_and_sends_the_rest(system, tmp_path):
    rows = "Reply;Text;Domain\nhi;Hello;shop\nbye;;shop\nhi;Hey;shop\nok;Fine;\n"
    (path := tmp_path / "replies.csv").write_text(rows)
    refusals = system.cli("send", "replies", path, check=False).stderr
    for part in ("3: Missing required field `text`", "4: gives another text", "5: names no domain"):
        assert f"line {part}" in refusals
    assert [each["text"] for each in system.tail(Topic.GRAPH_DELTAS)] == ["Hello"]
