"""What the console's views show, on a desktop and on a phone, and that they stay current."""

import re
import subprocess
import time

import pytest
from playwright.sync_api import expect

from pliant.streams.log.topics import Topic
from tests.harness.console import MARKUP, opened, propose, send_answer, send_hand_offs, served
from tests.harness.processes import ROOT
from tests.harness.system import SHOP, System

pytestmark = [pytest.mark.fault, pytest.mark.xdist_group("console views")]

LONG_NAME = "青松十四代超长续航旗舰折叠电动助力自行车典藏纪念版"
LONG_LABELS = [f"{'在标准实验室条件下连续骑行测得的' * 2}{end}" for end in ("最长里程", "平均里程")]
PHONE = {"viewport": {"width": 390, "height": 780}}
FAILURES = 45


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A shop with a relation that was learned late, long names, markup, and a day of dialogues."""
    with System(tmp_path_factory.mktemp("shop"), timezone="Asia/Shanghai") as system:
        system.open_shop()
        fact = {"op": "set", "subject": "long"}
        system.send_graph(
            *SHOP.deltas(SHOP.arriving),
            {"op": "entity", "entity": "long", "name": LONG_NAME},
            *({"op": "relation", "relation": f"r{n}", "label": LONG_LABELS[n]} for n in (0, 1)),
            fact | {"relation": "r0", "value": 90, "valid_from": "2024-03-01"},
            fact | {"relation": "r0", "value": 95, "valid_from": "2025-03-01T09:30"},
            fact | {"relation": "r1", "value": MARKUP},
            fact | {"relation": "maker", "object": "Acme Works"},
        )
        system.settle()
        arriving = SHOP.arriving
        system.send_dialogues(SHOP.needs(arriving, arriving.asked))
        system.settle()
        system.learned_in = next(v for v in system.versions()[::-1] if "relation:" in v.tasks[0])
        system.send_dialogues(SHOP.needs(arriving, arriving.unseen), "later")
        started = time.time() - 25 * 3600
        for number in range(FAILURES - 2):
            send_hand_offs(system, f"old question {number}", time=started + number, version=1)
        for number in range(90):
            send_answer(
                system, f"good{number}", "price of Birch 3", True, time=started + 900 * number
            )
        send_answer(system, MARKUP, MARKUP, False, user=MARKUP)
        offers = [{"entity": "long", "relation": relation} for relation in ("r0", "r1")]
        asked = {"turn": 0, "action": "clarify", "text": f"{LONG_NAME}的里程", "options": offers}
        refused = {"turn": 1, "action": "hand_off", "chosen": -1}
        system.send(
            Topic.DIALOGUE_TURNS, [turn | {"dialogue": "none"} for turn in (asked, refused)]
        )
        propose(system, "long", f"{LONG_NAME}的制造商是{MARKUP}", (LONG_NAME,))
        with system.running(), served(system):
            system.wait_until_idle()
            system.client.post("/v1/controls", json={"command": "pause", "reason": LONG_NAME})
            yield system


def test_overview_s_figures_are_of_the_stated_period_and_its_axis_has_dates(shop, console):
    console.page.evaluate("""() => {
      const draw = CanvasRenderingContext2D.prototype.fillText;
      window.drawn = [];
      CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        drawn.push(text);
        draw.call(this, text, ...rest);
      };
    }""")
    console.go("Overview")
    past = sum(len(known.asked) for known in SHOP.known)
    recent = past + len(SHOP.arriving.asked) + len(SHOP.arriving.unseen) + 2
    total = recent + 90 + FAILURES - 2
    expect(console.main).to_contain_text(f"whole period, which has {total} dialogues")
    success = console.card("Success").locator(".figure")
    expect(success).to_have_text(f"{1 - FAILURES / total:.0%}")
    expect(console.card("getting better")).to_contain_text("Yes. Over all dialogues")
    console.page.wait_for_function("() => drawn.some((text) => /^[A-Z][a-z]+ \\d+$/.test(text))")

    console.page.get_by_label("Period").select_option(label="The last hour")
    expect(console.main).to_contain_text(f"which has {recent} dialogues")
    expect(success).to_have_text(f"{1 - 2 / recent:.0%}")


def test_a_version_shows_the_questions_whose_answer_it_changed(shop, console):
    console.go("Versions")
    card = console.card(f"Version {shop.learned_in.version} updated {SHOP.arriving.label}")
    expect(card).to_contain_text("Because enough new examples came.")
    card.get_by_text("What it changed for users").click()
    expect(card).to_contain_text("that it was not trained on")
    before, after = re.search(
        r"not trained on: right at once (\d+) → (\d+)", card.inner_text()
    ).groups()
    assert int(after) >= int(before) + 3
    console.button(re.compile("Show all"), card).click()
    gains = card.get_by_role("row", name=re.compile("asked back Which do you mean.* right .*days"))
    assert gains.count() >= 3


def test_a_view_stays_current_and_keeps_focus_text_scroll_and_open_rows(shop, browser):
    with opened(browser, shop, "Tasks", viewport={"width": 900, "height": 400}) as console:
        search = console.page.get_by_label("Find a task")
        search.press_sequentially("weigh")
        expect(console.page.locator(".card")).to_have_count(1)
        expect(console.card("Weight")).to_contain_text("No dialogues.")
        send_answer(shop, "heft", "heft of the Birch 3", False, "weight", time=time.time() - 7200)
        expect(console.card("Weight")).to_contain_text("(1 dialogue;")
        expect(search).to_be_focused()
        expect(search).to_have_value("weigh")

        console.go("Versions")
        card = console.card("Version 1 updated")
        summary = card.get_by_text("The tests before release")
        summary.press("Enter")
        top = summary.bounding_box()["y"]
        shop.client.post("/v1/controls", json={"command": "rollback", "version": 1})
        expect(card).to_contain_text("Live again since")
        expect(summary).to_be_focused()
        expect(card.locator("details[open]")).to_have_count(1)
        assert summary.bounding_box()["y"] == pytest.approx(top, abs=40)

        latest = shop.learned_in.version
        console.button(f"Roll back to version {latest}").press("Enter")
        expect(console.button("Confirm", console.dialog)).to_be_enabled()
        for key in ("Tab", "Enter"):
            console.page.keyboard.press(key)
        expect(console.card(f"Version {latest} updated")).to_contain_text("Live again")
        expect(console.card(f"Version {latest} updated")).to_be_focused()


def test_every_task_and_every_failure_can_be_reached(console):
    console.go("Tasks")
    expect(console.main).to_contain_text(re.compile(r"1 to 12 of 1\d"))
    titles = console.page.locator(".card h2").all_inner_texts()
    console.button("Next").click()
    expect(console.page.locator(".card h2").first).not_to_have_text(titles[0])
    titles += console.page.locator(".card h2").all_inner_texts()
    assert {*LONG_LABELS, "Maker", "The query parser", "No task"} <= set(titles)

    console.go("Failures")
    console.page.get_by_label("Find a question").fill("old question")
    questions, seen = console.card("Failed dialogues").locator("td:first-child"), []
    for first in (FAILURES - 3, FAILURES - 23, FAILURES - 43):
        expect(questions.first).to_have_text(f"old question {first}")
        seen += questions.all_inner_texts()
        console.button("Older").click(force=True)
    assert seen == [f"old question {number}" for number in reversed(range(FAILURES - 2))]


def test_explain_shows_the_options_and_the_answer_in_words(console):
    console.go("Failures")
    console.button("Explain", console.main.get_by_role("row", name="的里程")).click()
    lines = console.dialog.locator(".bubble")
    expect(lines.nth(1).get_by_role("listitem")).to_have_text(
        [f"{label} of {LONG_NAME}" for label in LONG_LABELS]
    )
    expect(lines.nth(2)).to_have_text("user: None of these")
    expect(lines.nth(3)).to_contain_text("pass you to a person")
    expect(console.dialog).not_to_contain_text("-1")
    console.page.keyboard.press("Escape")
    console.button("Explain", console.main.get_by_role("row", name="onerror")).click()
    expect(lines).to_have_text([f"user: {MARKUP}", "bot: price of Birch 3: 640."])


def test_an_entity_is_found_by_a_part_of_its_name_or_as_an_object_and_has_dated_facts(console):
    console.go("Entity")
    search, matches = (
        console.page.get_by_label("Find an entity"),
        console.page.get_by_label("Matches"),
    )
    search.fill("折叠电动")
    matches.get_by_role("link").click()
    rows = console.main.get_by_role("row")
    expect(rows.filter(has_text=LONG_LABELS[0])).to_have_text(
        [
            re.compile(r"90 endedMar 1, 2024Mar 1, 2025, 9:30\sAM$"),
            re.compile(r"95Mar 1, 2025, 9:30\sAMno end$"),
        ]
    )
    expect(rows.filter(has_text=LONG_LABELS[1])).to_contain_text(MARKUP)
    for text, name, subject in (
        ("cme wor", "Acme Works", LONG_NAME),
        ("moss", "moss green", "Birch 3"),
    ):
        search.fill(text)
        matches.get_by_role("link", name=name).click()
        expect(console.card(name).get_by_role("link", name=subject)).to_be_visible()


def test_the_schema_says_what_is_new_and_how_well_each_relation_is_answered(console):
    console.go("Schema")
    relation = console.main.locator(".relation")
    expect(relation.filter(has_text=SHOP.arriving.label)).to_contain_text("New, since")
    price = relation.filter(has_text=re.compile("^price"))
    expect(price).to_contain_text("→ number, EUR")
    expect(price).to_contain_text(re.compile(r"99% ±\d right at once, 1% wrong \(91 dialogues"))
    expect(price).not_to_contain_text("New")


def test_the_chat_shows_reading_table_and_facts_and_keeps_its_conversation(shop, browser):
    with opened(browser, shop, "Chat", **PHONE) as console:
        suggested = console.page.get_by_label("Suggested questions").get_by_role("button").first
        suggested.click()
        expect(console.page.locator(".reply")).to_contain_text("Read as")
        reply = console.ask("how much is the Birch 3")
        expect(reply.get_by_role("cell")).to_have_text("640 EUR")
        graph = reply.get_by_role("group", name="Facts: Birch 3, price: 640 EUR")
        expect(graph.locator("path")).to_have_count(1)
        expect(reply.locator(".bubble")).to_be_in_viewport()
        expect(console.ask("how heavy is it")).to_contain_text("weight of Birch 3")

        console.page.get_by_label("Ask the bot").fill("half a thought")
        graph.get_by_role("link", name="Birch 3").click()
        expect(console.card("Birch 3")).to_be_visible()
        console.go("Chat")
        console.page.reload()
        expect(console.page.locator(".reply")).to_have_count(3)
        expect(console.page.get_by_label("Ask the bot")).to_have_value("half a thought")
        console.button("New topic").click()
        expect(console.ask("how heavy is it")).not_to_contain_text("Birch 3")


def visit_every_view(console):
    """Yield each view's name once it is filled with all that it can show."""
    page = console.page

    def visit(view, text):
        console.go(view)
        expect(console.main).to_contain_text(text)

    visit("Overview", re.compile("What did version .*recent questions"))
    yield "Overview"
    visit("Chat", "Try:")
    reply = console.ask(LONG_NAME)
    reply.get_by_role("button", name=LONG_LABELS[0]).click()
    expect(page.locator(".reply").nth(1)).to_contain_text(re.compile("Read as.*Teach.*Undo"))
    yield "Chat"
    visit("Schema", LONG_LABELS[0])
    page.locator(".relation", has_text=LONG_LABELS[0]).get_by_text("Label and examples").click()
    yield "Schema"
    page.get_by_role("link", name=LONG_NAME).first.click()
    expect(console.main).to_contain_text("Mar 1, 2024")
    yield "Entity"
    visit("Versions", "Version 1 updated")
    console.card("Version 1 updated").get_by_text("The tests before release").click()
    yield "Versions"
    console.preview("Roll back to version 1")
    yield "a command's dialog"
    page.keyboard.press("Escape")
    visit("Tasks", "Roll back task")
    yield "Tasks"
    visit("Failures", LONG_NAME)
    yield "Failures"
    console.button("Explain", console.main.get_by_role("row", name="的里程")).click()
    expect(console.dialog).to_contain_text("None of these")
    yield "Explain"
    page.keyboard.press("Escape")
    for view, text in (
        ("Review", re.compile(f"{LONG_NAME}.*Label as")),
        ("Checks", "Read as"),
        ("Proposals", LONG_NAME),
        ("History", LONG_NAME),
    ):
        visit(view, text)
        yield view


OFF_THE_SIDE_OR_TINY = """() => [...document.querySelectorAll("body *")]
  .filter((element) => element.checkVisibility() && !element.closest(".unseen, .skip, .chart, svg"))
  .filter((element) => {
    const { left, right } = element.getBoundingClientRect();
    const isCut = element.matches("button, td") && element.scrollWidth > element.clientWidth + 1;
    const isTiny = parseFloat(getComputedStyle(element).fontSize) < 12;
    return left < 0 || right > innerWidth || isCut || isTiny;
  })
  .map((element) => element.outerHTML.slice(0, 120))"""

CONTROLS = """() => {
  const scope = document.querySelector("dialog[open]") ?? document;
  const controls = [...scope.querySelectorAll("a, button, input, select, summary")];
  return controls.filter((element) => element.checkVisibility());
}"""


@pytest.mark.parametrize(
    "options", [PHONE, {"color_scheme": "dark"}], ids=["phone", "dark desktop"]
)
def test_every_view_is_accessible_and_fits(shop, browser, node_packages, options, tmp_path):
    """It leaves a screenshot of each view in `tmp_path`, for a person to look at."""
    axe = (node_packages / "node_modules/axe-core/axe.min.js").read_text()
    with opened(browser, shop, "History", **options) as console:
        page, problems = console.page, {}
        page.evaluate(axe)
        for view in visit_every_view(console):
            page.screenshot(path=tmp_path / f"{view}.png")
            found = page.evaluate("() => axe.run({ resultTypes: ['violations'] })")["violations"]
            problems[view] = [(rule["id"], rule["nodes"][0]["html"][:120]) for rule in found]
            problems[view] += page.evaluate(OFF_THE_SIDE_OR_TINY)
        assert {view: found for view, found in problems.items() if found} == {}


def test_tab_reaches_every_control_of_every_view(shop, browser):
    with opened(browser, shop, "History") as console:
        page, unreached = console.page, {}
        page.evaluate(
            "() => addEventListener('focusin', ({ target }) => window.reached?.add(target))"
        )
        for view in visit_every_view(console):
            page.evaluate("() => { window.reached = new Set(); }")
            for _ in range(page.evaluate(f"({CONTROLS})().length") + 3):
                page.keyboard.press("Tab")
            missed = f"({CONTROLS})().filter((e) => !reached.has(e)).map((e) => e.outerHTML)"
            unreached[view] = page.evaluate(missed)
        assert {view: found for view, found in unreached.items() if found} == {}


def test_the_bundled_libraries_are_those_that_the_build_gives(node_packages, tmp_path):
    subprocess.run(["node", "build.js", tmp_path], cwd=node_packages, check=True)
    shipped = ROOT / "adapters/http/console/static/lib"
    built = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert {file.name: file.read_bytes() for file in shipped.iterdir()} == built
