"""Decisions in the console apply once, to what the person saw, and can be undone."""

import re

import pytest
from playwright.sync_api import expect

from pliant.streams.client.admin import read_controller
from pliant.streams.client.proposals import decide, read_proposals
from pliant.streams.log.topics import Topic
from tests.harness.console import MARKUP, propose, send_answer, send_hand_offs
from tests.harness.processes import wait_for

pytestmark = [pytest.mark.fault, pytest.mark.xdist_group("console decisions")]


def status_of(system, proposal):
    return read_proposals(system.log)[proposal].status


def makers(system, subject):
    system.wait_until_idle()
    facts = system.cli_json("facts", subject, "maker")
    return [fact["object"] for fact in facts]


def examples(system, task):
    system.wait_until_idle()
    return [e.question for e in read_controller(system.log).state.task(task).examples.values()]


def test_a_double_click_confirms_one_proposal_and_undo_takes_the_fact_back(shop, console):
    for subject in ("birch-3", "heron-city"):
        propose(shop, subject, f"{subject} is made by Acme", (MARKUP,))
    console.go("Proposals")
    card = console.card("birch-3 is made")
    expect(card).to_contain_text(MARKUP)
    console.button("Confirm", card).dblclick(delay=150)
    expect(card).to_contain_text("Done")
    assert [status_of(shop, key) for key in ("birch-3", "heron-city")] == ["confirmed", "proposed"]
    assert makers(shop, "birch-3") == ["acme"]

    console.go("History")
    row = console.main.get_by_role("row", name="Confirm “birch-3 is made by Acme”")
    expect(row).to_have_count(1)
    record = shop.client.get("/v1/decisions").json()["entries"][0]["id"]
    console.button("Undo", row).click()
    expect(console.dialog).to_contain_text("The fact ends now")
    console.confirm()
    expect(row.last).to_contain_text("Undone")
    assert (status_of(shop, "birch-3"), makers(shop, "birch-3")) == ("proposed", [])
    assert shop.client.post("/v1/decisions/undo", json={"id": record}).status_code == 409


def test_a_proposal_that_a_colleague_or_the_source_has_settled_shows_a_conflict(shop, console):
    for subject in ("pylon-volt", "dunlin-fold"):
        propose(shop, subject, f"{subject} is made by Acme")
    console.go("Proposals")
    rejected, answered = console.card("pylon-volt"), console.card("dunlin-fold")
    expect(rejected).to_be_visible()
    decide(shop.log, ["pylon-volt"], "rejected", "it is not")
    console.button("Confirm", rejected).click()
    expect(rejected.get_by_role("alert")).to_have_text(
        "Conflict. It has been rejected since you looked: it is not."
    )

    console.button("Confirm", answered).hover()
    shop.send_graph({"op": "set", "subject": "dunlin-fold", "relation": "maker", "object": "Zed"})
    wait_for(lambda: "Zed" in shop.client.get("/v1/proposals").text, "the source's fact")
    console.button("Confirm", answered).click()
    expect(answered.get_by_role("alert")).to_contain_text("now says: Zed")
    assert [status_of(shop, key) for key in ("pylon-volt", "dunlin-fold")] == [
        "rejected",
        "proposed",
    ]
    console.button("Confirm anyway", answered).click()
    expect(answered).to_contain_text("Done")


def test_a_double_click_labels_one_group_and_undo_returns_it_to_review(shop, console):
    first, second = "damage for the Birch 3", "are you open on Sundays"
    send_hand_offs(shop, first, second)
    shop.wait_until_idle()
    console.go("Review")
    card = console.card(first)
    expect(card.get_by_role("option", name="country of origin")).to_have_count(1)
    expect(console.main).not_to_contain_text("factory")
    card.get_by_label("the relation that all").select_option(label="frame material")
    console.button("Label", card).dblclick(delay=150)
    expect(card).to_contain_text("DoneLabelled 1 as frame material.")
    assert first in examples(shop, "frame")
    assert [group["leader"] for group in shop.client.get("/v1/review").json()] == [second]

    console.button("Undo", card).click()
    console.confirm()
    expect(card).to_contain_text("Undone")
    assert first not in examples(shop, "frame")
    card.get_by_role("button", name="Teach this: price of Birch 3").click()
    expect(card).to_contain_text("Labelled 1 as price of Birch 3.")
    assert first in examples(shop, "price")

    (group,) = shop.client.get("/v1/review").json()
    shop.client.post("/v1/review", json={"group": group["group"], "relation": "colour"})
    console.button("Dismiss", console.card(second)).click()
    expect(console.card(second).get_by_role("alert")).to_contain_text("decided these questions")
    assert second in examples(shop, "colour")


def test_a_group_is_labelled_as_it_was_listed_even_if_it_has_grown(shop):
    send_hand_offs(shop, "do you rent out helmets")
    shop.wait_until_idle()
    (group,) = shop.client.get("/v1/review").json()
    send_hand_offs(shop, "do you rent out helmets too")
    shop.wait_until_idle()
    dismissal = {"group": group["group"], "relation": None}
    assert shop.client.post("/v1/review", json=dismissal).json()["dialogues"] == 1
    (left,) = shop.client.get("/v1/review").json()
    assert left["questions"] == ["do you rent out helmets too"]


def test_a_spot_check_counts_once_and_leaves_the_scores_when_undone(shop, console):
    def checked():
        return shop.client.get("/v1/overview").json()["learning"]["checked"]

    send_answer(shop, "sampled", "the tag on the Birch 3")
    shop.wait_until_idle()
    console.go("Checks")
    card = console.card("the tag on")
    expect(card).to_contain_text("price of Birch 3")
    console.button("Wrong", card).click()
    expect(card).to_contain_text("Done")
    late = {"dialogue": "sampled", "right": True, "is_first": True}
    assert (shop.client.post("/v1/spot-checks", json=late).status_code, checked()) == (409, 1)
    console.button("Undo", card).click()
    console.confirm()
    expect(card).to_contain_text("Undone")
    assert checked() == 0
    assert "the tag on" not in shop.client.get("/v1/review").text


def test_one_click_on_another_reading_teaches_it_and_undo_withdraws_it(shop, console):
    question = "what colour is the Birch 3"
    console.go("Chat")
    reply = console.ask(question)
    expect(reply).to_contain_text("Read as colour of Birch 3")
    reply.get_by_label("the right answer").fill("|")
    console.page.keyboard.press("Enter")
    expect(reply.get_by_role("alert")).to_contain_text("The answer is empty")
    reply.get_by_role("button", name="Teach this: weight of Birch 3").click()
    expect(reply).to_contain_text(re.compile("is live|was held back"))
    feedback = shop.tail(Topic.FEEDBACK)[-1]
    assert (feedback["source"], feedback["success"]) == ("agent", False)
    assert question in examples(shop, "weight")
    console.button("Undo", reply).click()
    console.confirm()
    expect(reply).to_contain_text("Undone")
    assert question not in examples(shop, "weight")
    assert question not in shop.client.get("/v1/failures").text
    assert shop.client.get("/v1/overview").json()["learning"]["labelled"] == 0


def test_a_label_is_edited_and_an_example_added_from_the_schema(shop, console):
    console.go("Schema")
    row = console.main.locator(".relation", has_text=re.compile("^(warranty|cover)"))
    row.get_by_text("Label and examples").click()
    row.get_by_label("A question that asks for it").fill("is the Birch 3 insured")
    console.page.keyboard.press("Enter")
    expect(row.get_by_label("Examples")).to_have_text("is the Birch 3 insured")
    assert "is the Birch 3 insured" in examples(shop, "warranty")

    row.get_by_label("Label", exact=True).fill("cover")
    console.page.keyboard.press("Enter")
    expect(row.get_by_role("heading")).to_contain_text("cover")
    expect(row.get_by_label("Label", exact=True)).to_be_focused()
    stale = {"relation": "warranty", "label": "guarantee", "seen": "warranty"}
    assert shop.client.post("/v1/relations/label", json=stale).status_code == 409
    for _ in range(2):
        undone = row.get_by_text("Undone").count()
        console.button("Undo", row).click()
        console.confirm()
        expect(row.get_by_text("Undone")).to_have_count(undone + 1)
    expect(row.get_by_role("heading")).to_contain_text("warranty")
    assert "is the Birch 3 insured" not in examples(shop, "warranty")

    row.get_by_role("link", name="Birch 3").click()
    expect(console.card("Birch 3")).to_contain_text("2 years")
