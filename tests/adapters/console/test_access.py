"""Who may do what over HTTP, and what another site can do to the console."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from pliant.streams.log.topics import Topic
from tests.harness.console import OPERATOR, bearer
from tests.harness.processes import wait_for
from tests.harness.serving import TOKEN

pytestmark = pytest.mark.xdist_group("console access")


@pytest.fixture
def page(console):
    return console.page


def test_without_the_token_the_page_asks_for_it(shop, browser):
    with browser.new_page() as page:
        page.goto(f"{shop.client.base_url}/console/#token={TOKEN}")
        page.get_by_label("Operator's token").fill(OPERATOR)
        page.keyboard.press("Enter")
        expect(page.locator("#state")).to_contain_text("is live")


def test_another_site_can_neither_command_nor_frame_it(shop, page):
    class Blank(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

    home, before = str(shop.client.base_url), len(shop.tail(Topic.CONTROLS))
    expect(page.locator("#state")).to_contain_text("is live")
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Blank) as site,
        page.context.browser.new_page() as tab,
    ):
        threading.Thread(target=site.serve_forever, daemon=True).start()
        tab.goto(f"http://127.0.0.1:{site.server_port}")
        site.shutdown()
        outcomes = tab.evaluate(
            """async ([home, Authorization]) => {
              const frame = document.body.appendChild(document.createElement("iframe"));
              await new Promise((onload) => Object.assign(frame, { onload, src: home }));
              const post = { method: "POST", body: '{"command": "pause"}' };
              const headers = { "Content-Type": "application/json", Authorization };
              const tries = [{ mode: "no-cors", credentials: "include" }, { headers }];
              const sent = tries.map((more) => fetch(`${home}/v1/controls`, { ...post, ...more }));
              return (await Promise.allSettled(sent)).map((result) => result.status);
            }""",
            [home, f"Bearer {OPERATOR}"],
        )
        assert (outcomes[1], tab.frames[1].url.startswith(home)) == ("rejected", False)
    shop.wait_until_idle()
    assert "pause" not in [record["command"] for record in shop.tail(Topic.CONTROLS)[before:]]


@pytest.mark.parametrize(
    ("path", "body", "as_client", "as_operator"),
    [
        ("/v1/feedback", {"dialogue": "d", "success": True}, 202, 202),
        ("/v1/feedback", [{"dialogue": "d"}, {"dialogue": "d", "relation": "price"}], 403, 202),
        ("/v1/feedback", {"dialogue": "d", "path": ["a", "b"]}, 403, 202),
        ("/v1/feedback", {"dialogue": "d", "success": True, "source": "agent"}, 403, 202),
        ("/v1/dialogues/none/feedback", {"answers": []}, 403, 404),
        ("/v1/controls", {"command": "ignore", "user": "nobody"}, 403, 200),
        ("/v1/controls", {"command": "forget", "user": "nobody"}, 403, 200),
        ("/v1/controls", {"command": "rollback", "tsak": "price"}, 403, 422),
        ("/v1/explain", {"dialogue": "none"}, 403, 422),
        ("/v1/review", {"group": "none", "relation": None}, 403, 422),
        ("/v1/review", {"group": "none"}, 403, 422),
        ("/v1/corrections", {"dialogue": "none", "answer": "x"}, 403, 422),
        ("/v1/readings?dialogue=none", None, 403, 422),
        ("/v1/spot-checks", {"dialogue": "none", "right": True}, 403, 422),
        ("/v1/spot-checks", None, 403, 200),
        ("/v1/proposals", {"proposal": "none", "verdict": "confirmed"}, 403, 422),
        ("/v1/controls/preview", {"command": "pause"}, 403, 200),
        ("/v1/decisions/undo", {"id": "none"}, 403, 422),
        ("/v1/relations/label", {"relation": "price", "label": "?", "seen": "price"}, 403, 422),
        ("/v1/changes?before=0&after=99", None, 403, 422),
        ("/v1/status", None, 403, 200),
        ("/v1/overview", None, 403, 200),
        ("/v1/history?entity=birch-3", None, 403, 200),
    ],
)
def test_resolutions_and_controls_need_the_operator_s_token(
    shop, path, body, as_client, as_operator
):
    def status(token):
        method = "POST" if body else "GET"
        return shop.client.request(method, path, json=body, headers=bearer(token)).status_code

    assert list(map(status, ("wrong", TOKEN, OPERATOR))) == [401, as_client, as_operator]


def test_others_see_a_phrasing_only_while_two_users_corroborate_it(shop):
    def post(path, body):
        return shop.client.post(path, json=body, headers=bearer(OPERATOR)).json()

    def shown():
        shop.wait_until_idle()
        return post("/v1/suggest", {"text": "how heavy is the Birch 3"})["candidates"][0][
            "examples"
        ]

    def confirm(user, text):
        about = {"dialogue": user + text, "user": user, "text": text, "relation": "weight"}
        post("/v1/turns", about | {"turn": 0, "action": "answer"})
        post("/v1/feedback", {"dialogue": user + text, "success": True})

    for user, text in (("ann", "visit my site"), ("ann", "the heft"), ("bo", "the heft")):
        confirm(user, text)
    wait_for(lambda: "the heft" in shown(), "the phrasing")
    assert "visit my site" not in shown()
    post("/v1/controls", {"command": "ignore", "user": "bo"})
    wait_for(lambda: "the heft" not in shown(), "its withdrawal")
