import json

import pytest

from pliant.streams.log.topics import Topic
from tests.harness.processor_driver import add
from tests.harness.serving import TOKEN, serving
from tests.harness.system import System


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with System(tmp_path_factory.mktemp("shop")) as system:
        system.open_shop()
        with system.running(), serving(system) as system.client:
            yield system


def test_a_dialogue_over_http_is_recorded_even_if_the_server_stops_at_once(system):
    system.open_shop()
    with serving(system) as client:
        started = client.post("/v1/dialogues", json={"user": 7, "text": "the Birch 3?"}).json()
        path, options = f"/v1/dialogues/{started['dialogue']}", started["reply"]["options"]
        assert client.post(f"{path}/choose", json={"option": 3}).status_code == 422
        reply = client.post(f"{path}/choose", json={"option": 1}).json()
        assert (reply["action"], reply["relation"]) == ("answer", options[1]["relation"])
        assert "has ended" in client.post(f"{path}/say", json={"text": "more"}).json()["detail"]
        assert client.post("/v1/dialogues/other/say", json={"text": "x"}).status_code == 404
        assert client.post(f"{path}/feedback", json={"success": True}).status_code == 204
    assert system.tail(Topic.FEEDBACK)[-1]["dialogue"] == started["dialogue"]


def test_suggest_ranks_with_confirmed_phrasings_and_records_nothing(shop):
    turns = len(shop.tail(Topic.DIALOGUE_TURNS))
    found = shop.client.post("/v1/suggest", json={"text": "how heavy is the Birch 3"}).json()
    best, confidences = found["candidates"][0], [hit["confidence"] for hit in found["candidates"]]
    assert (found["action"], found["mention"], best["relation"], best["entity"]) == (
        "answer",
        "Birch 3",
        "weight",
        "birch-3",
    )
    assert "how much does a [entity] weigh" in best["examples"]
    assert confidences == sorted(confidences, reverse=True)
    assert 0.72 < confidences[0] < sum(confidences) <= 1.001
    assert len(shop.tail(Topic.DIALOGUE_TURNS)) == turns


@pytest.mark.parametrize(
    ("text", "best"),
    [("how heavy is the Zeta", "weight"), ("what is the voltage of Zeta", "voltage")],
)
def test_with_relations_given_suggest_needs_no_facts(shop, text, best):
    asked = {"text": text, "entity": "Zeta", "relations": ["price", "weight", "voltage"]}
    found = shop.client.post("/v1/suggest", json=asked).json()
    assert (found["action"], found["candidates"][0]["relation"], len(found["candidates"])) == (
        "answer",
        best,
        3,
    )


def test_posted_deltas_lead_to_a_version_on_the_stream(shop):
    with shop.client.stream("GET", "/v1/versions") as stream:
        versions = (
            json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:")
        )
        latest = next(versions)
        posted = shop.client.post("/v1/deltas", json=[{"op": "add"}, add("a", "gears", "x")])
        assert (
            posted.status_code,
            posted.json()["accepted"],
            posted.json()["refused"][0]["index"],
        ) == (422, 1, 0)
        following = next(versions)
    assert (following["sequence"], following["tasks"]) == (
        latest["sequence"] + 1,
        ["relation:gears"],
    )


JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize("path", ["/v1/suggest", "/v1/feedback"])
@pytest.mark.parametrize(
    ("headers", "content", "statuses"),
    [
        (JSON, b" " * 1_000_001, {413}),
        (JSON, b"{broken", {422}),
        (JSON, b"[" * 100_000, {400, 422}),
        (JSON, b'{"text": "\\ud800", "dialogue": "\\ud800"}', {422}),
        (JSON, b'{"text": NaN}', {422}),
        ({"Content-Type": "text/plain"}, b"{}", {415}),
        (JSON | {"Host": "shop.example"}, b"{}", {403}),
    ],
    ids=range(7),
)
def test_a_bad_request_is_refused_with_a_reason(shop, path, headers, content, statuses):
    response = shop.client.post(path, headers=headers, content=content)
    assert response.status_code in statuses
    assert response.json().keys() & {"detail", "refused"}


def test_openapi_describes_every_route_and_resolves(shop):
    document = shop.client.get("/openapi.json")
    assert {"/v1/suggest", "/v1/deltas", "/v1/versions", "/v1/dialogues"} <= document.json()[
        "paths"
    ].keys()
    referred = {part.partition('"')[0] for part in document.text.split("#/components/schemas/")[1:]}
    assert "AddEvent" in referred <= document.json()["components"]["schemas"].keys()


def test_a_token_guards_the_routes_and_the_rate_is_limited(system):
    system.configure(server={"requests_a_second": 5})
    with serving(system, PLIANT_TOKEN=TOKEN) as client:
        statuses = [
            client.post("/v1/suggest", json={"text": "x"}, headers=headers).status_code
            for headers in (
                {},
                {"Authorization": "Bearer wrong"},
                {"Authorization": f"Bearer {TOKEN}"},
            )
        ]
        assert statuses == [401, 401, 200]
        assert 429 in {client.get("/healthz").status_code for _ in range(100)}


def test_another_address_is_refused_without_a_token(system):
    done = system.cli("serve", "--host", "0.0.0.0", check=False)
    assert (done.returncode, "PLIANT_TOKEN" in done.stderr) == (1, True)
