"""The console's commands: it shows only what was published, and says beforehand what they do."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.harness.challenger import send_base
from tests.harness.console import MARKUP, opened, propose, send_answer, served
from tests.harness.marks import kafka_if_exhaustive
from tests.harness.processes import free_port, running_worker, wait_for

pytestmark = [pytest.mark.fault, pytest.mark.xdist_group("console commands")]


def open_shop_with_canary(system):
    """Leave version 2 live, in which `colour` has learned from one user, and a canary."""
    system.configure(controller={"shifts": {"user_share": 1}})
    with running_worker(system.address, system.config, system.output):
        system.send_shop()
        system.wait_until_idle()
        for number in range(4):
            text = f"tint {number} of Birch 3"
            send_answer(system, f"m{number}", text, True, "colour", user="mal")
        send_answer(system, "down", "how much is the Birch 3", False, user="mal")
        system.wait_until_idle()
        send_base(system, unknown=0.1)
        system.wait_until_idle()
    assert system.versions()[-1].stage == "canary"
    return system.versions()[-1].live


def served_version(system):
    return system.client.get("/healthz").json()["version"]


@kafka_if_exhaustive
def test_with_no_worker_every_command_waits_and_the_screen_agrees_with_healthz(either, browser):
    system, live = either, open_shop_with_canary(either)
    propose(system, "birch-3", "Birch 3 is made by Acme")
    with served(system), opened(browser, system) as console:
        expect(console.alerts).to_contain_text("No worker is running")
        expect(console.header).to_contain_text("Worker stopped")

        def waits(title, button, within=None):
            console.preview(button, within)
            expect(console.dialog).to_contain_text("Nothing of this happens until one takes")
            console.confirm()
            expect(console.notice).to_contain_text(re.compile(f"Waiting for a worker{title}"))
            assert console.live_version() == served_version(system) == live
            expect(console.header).not_to_contain_text(re.compile("Paused|on hold"))

        waits("Approve version", "Approve now")
        expect(console.main).to_contain_text("is in canary")
        waits("Pause releases", "Pause")
        waits("Undo: Pause releases", "Undo", console.notice)
        console.go("Failures")
        waits("Ignore mal", "Ignore")
        waits("Stop ignoring mal", "Stop ignoring")
        console.go("Versions")
        waits("Roll back to version 1", "Roll back to version 1")
        expect(console.main.locator(".badge", has_text="Live since")).to_have_count(1)
        expect(console.card(f"Version {live} updated")).to_contain_text("Live since")
        console.go("Tasks")
        waits("Roll back price", "Roll back task", console.card("Price"))
        console.go("Proposals")
        console.button("Confirm").click()
        expect(console.card("made by Acme")).to_contain_text("Waiting for a worker")
        console.go("History")
        expect(console.main.get_by_text("Waiting for a worker")).to_have_count(8)
        expect(console.alerts).to_contain_text("8 commands or decisions are waiting")
        expect(console.main).not_to_contain_text("Rolled back")
        assert console.live_version() == served_version(system) == live
        status = system.cli_json("status")[0]
        assert (status["live"], status["is_paused"], status["held"]) == (live, False, [])
        assert status["waiting_commands"][:2] == ["promote", "pause"]

        system.start_worker()
        expect(console.main.get_by_text(re.compile("^(Done|Undone)$"))).to_have_count(8)
        expect(console.header).to_contain_text(re.compile("Paused1 task on hold1 worker, heard"))
        expect(console.alerts).to_have_text("")
        final = system.versions()[-1].live
        expect(console.header).to_contain_text(f"1 bot serves version {final}")
        assert console.live_version() == served_version(system) == final != live


def test_a_dialog_says_all_that_its_command_does_and_applies_only_to_that_state(system, browser):
    live = open_shop_with_canary(system)
    with system.running(), served(system), opened(browser, system, "Tasks") as console:
        effects = console.give("Roll back task", console.card("Weight"))
        assert "in which weight is as in version 0" in effects[0]
        assert re.match(r"The canary of version \d+ ends", effects[1])
        assert effects[2] == "On hold, and not refitted until you resume: weight."
        expect(console.card("Weight")).to_contain_text("on hold")

        console.go("Failures")
        effects = console.give("Ignore")
        assert effects[1] == "Examples that are dropped for good: 4."
        assert effects[2].startswith("Refitted at once, from the current examples: colour")
        expect(console.notice).to_contain_text("Models to be refitted: ")
        expect(console.notice).not_to_contain_text("once resumed")
        system.wait_until_idle()
        assert "relation:colour" in {task for v in system.versions()[-2:] for task in v.tasks}

        console.give("Pause")
        expect(console.notice).to_contain_text("Paused on version")
        assert console.give("Undo", console.notice) == ["The pause ends."]
        expect(console.header).not_to_contain_text("Paused")
        assert console.give("Resume")[0] == "No longer on hold: weight."
        expect(console.header).not_to_contain_text("on hold")
        system.wait_until_idle()
        latest = system.versions()[-1].live

        console.go("Versions")
        console.preview("Roll back to version 1")
        system.client.post("/v1/controls", json={"command": "rollback", "version": live})
        console.button("Confirm", console.dialog).click()
        expect(console.dialog.get_by_role("alert")).to_contain_text("Conflict")
        expect(console.dialog).to_contain_text(f"from version {live} to version 1")
        console.dialog.get_by_label("Reason").fill(MARKUP)
        console.button("Confirm", console.dialog).dblclick()
        expect(console.notice).to_contain_text(f"Rolled back from version {live} to 1")
        rollbacks = [v.live for v in system.versions() if v.sequence > latest]
        assert rollbacks == [live, 1]

        newest = console.card(f"Rolled back from version {live} to version 1")
        expect(newest).to_contain_text(f"By an operator (“{MARKUP}”)")
        since = newest.locator(".badge time")
        expect(since).to_have_attribute("datetime", system.versions()[-1].time)
        expect(console.card("Version 1 updated")).to_contain_text("Live again since")
        console.card(f"Version {live} updated").get_by_text("The tests before release").click()
        expect(console.main).to_contain_text("questions taken from other relations")
        expect(console.main).not_to_contain_text(
            re.compile(r"theft|user_removed|rolled_back|\bH\b")
        )

        console.go("History")
        effects = console.give("Undo", console.main)
        assert effects[0] == f"All bots change from version 1 to version {live}."
        wait_for(lambda: served_version(system) == live, "the swap")
        expect(console.main.get_by_role("row", name="Roll back to version 1").last).to_contain_text(
            "Undone"
        )
        assert "The pause ends." in console.give("Undo", console.main)
        expect(console.header).not_to_contain_text("Paused")


def test_the_page_says_when_its_figures_are_old_and_the_chat_outlasts_a_restart(system, browser):
    system.open_shop()
    port = free_port()
    with served(system, port=port):
        page = opened(browser, system, "Chat", viewport={"width": 800, "height": 300})
        console = system.enter_context(page)
        option = console.ask("the Birch 3?").get_by_role("button", name="of Birch 3").first
        pid = next(beat.pid for beat in system.log.heartbeats() if beat.role == "bot")
        os.kill(pid, signal.SIGSTOP)
        try:
            expect(console.alerts).to_contain_text("The figures on this page are old")
        finally:
            os.kill(pid, signal.SIGCONT)
        expect(console.alerts).not_to_contain_text("old")

    expect(console.alerts).to_contain_text("The server did not answer. The figures")
    assert console.page.evaluate("scrollY") > 0
    expect(console.alerts).to_be_in_viewport()
    expect(console.header).to_contain_text("Version 1 was live")
    expect(console.card("Chat")).to_have_css("filter", "grayscale(1)")
    console.page.get_by_label("Ask the bot").fill("the price")
    console.page.keyboard.press("Enter")
    expect(console.main).to_contain_text("The message was not answered")
    expect(console.page.get_by_label("Ask the bot")).to_have_value("the price")

    with served(system, port=port):
        expect(console.header).to_contain_text("Version 1 is live")
        expect(console.alerts).not_to_contain_text("old")
        option.click()
        expect(console.main).to_contain_text("no longer holds that dialogue")
        console.page.locator(".reply").nth(1).get_by_role("button", name="of Birch 3").first.click()
        expect(console.page.locator(".reply").nth(2)).to_contain_text("Read as")
        expect(console.main).to_contain_text("no worker is reading it")
