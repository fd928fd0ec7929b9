"""Driving the console in a real browser."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from pliant.streams.client.proposals import publish_proposals
from pliant.streams.events.outputs import FactProposal
from pliant.streams.log.topics import Topic
from tests.harness.serving import TOKEN, serving

OPERATOR = "the-operator-s-own-token"
TOKENS = {"PLIANT_TOKEN": TOKEN, "PLIANT_OPERATOR_TOKEN": OPERATOR}
MARKUP = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"

expect.set_options(timeout=40_000)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@contextmanager
def served(system, **options):
    """Run a server, whose client has the operator's token and becomes `system.client`."""
    with serving(system, **options, **TOKENS) as system.client:
        system.client.headers.update(bearer(OPERATOR))
        yield system


@contextmanager
def opened(browser, system, view="Overview", **options):
    """Yield the console. It may throw no error, run no user's markup, and load nothing foreign."""
    home, problems = str(system.client.base_url), []
    with browser.new_page(locale="en-US", **options) as page:
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: sent.url.startswith(home) or problems.append(sent.url))
        page.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
        page.goto(f"{home}/#token={OPERATOR}")
        console = Console(page)
        console.go(view)
        yield console
        assert (problems, page.title(), "token" in page.url) == ([], "Pliant", False)
        assert page.locator("main img, main script, dialog img").count() == 0


class Console:
    def __init__(self, page):
        self.page = page
        self.main, self.header = page.locator("main"), page.locator("#state")
        self.dialog, self.notice = page.get_by_role("dialog"), page.get_by_label("Last command")
        self.alerts = page.get_by_label("Alerts")

    def go(self, view):
        self.page.get_by_role("navigation").get_by_role("link", name=view).click()

    def card(self, title):
        return self.page.locator(".card", has=self.page.get_by_role("heading", name=title)).first

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True).first

    def preview(self, name, within=None):
        """Press a command's button, and return the effects that its dialog lists."""
        self.button(name, within).click()
        expect(self.button("Confirm", self.dialog)).to_be_enabled()
        return self.dialog.get_by_role("listitem").all_inner_texts()

    def confirm(self, reason=None):
        if reason:
            self.dialog.get_by_label("Reason").fill(reason)
        self.button("Confirm", self.dialog).click()
        expect(self.dialog).to_be_hidden()

    def give(self, name, within=None, reason=None):
        effects = self.preview(name, within)
        self.confirm(reason)
        return effects

    def ask(self, question):
        """Ask in the chat, and return the bot's message."""
        count = self.page.locator(".reply").count()
        self.page.get_by_label("Ask the bot").fill(question)
        self.page.keyboard.press("Enter")
        reply = self.page.locator(".reply").nth(count)
        expect(reply).to_be_visible()
        return reply

    def live_version(self):
        return int(re.search(r"Version (\d+) is live", self.header.inner_text())[1])


def propose(system, subject, text, paths=()):
    about = {"relation": "maker", "object": "acme", "belief": 0.95, "is_believed": True, "asked": 2}
    proposal = FactProposal(
        id="", proposal=subject, subject=subject, text=text, paths=paths, **about
    )
    publish_proposals(system.log, [proposal])


def send_hand_offs(system, *questions, **fields):
    turns = [
        {"dialogue": text, "turn": 0, "action": "hand_off", "text": text} for text in questions
    ]
    system.send(Topic.DIALOGUE_TURNS, [turn | fields for turn in turns])


def send_answer(system, dialogue, text, success=None, relation="price", **fields):
    about = {"dialogue": dialogue, "entity": "birch-3", "relation": relation, "version": 1}
    turn = about | {"turn": 0, "action": "answer", "text": text, "results": ["640"]}
    system.send(Topic.DIALOGUE_TURNS, [turn | fields])
    if success is not None:
        system.send(Topic.FEEDBACK, [{"dialogue": dialogue, "success": success}])
