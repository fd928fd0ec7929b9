"""The commands in the how-to guides, and the examples, run as they are written."""

import json
import re
import shutil
import subprocess

import pytest

from pliant.adapters.cli.serve import SCHEMAS
from tests.conftest import skip_unless_ci
from tests.harness.pages import blocks, run_script
from tests.harness.processes import PLIANT, ROOT, free_port
from tests.harness.processor_driver import add


def test_the_spreadsheet_guide_works_without_the_hub(tmp_path):
    script = "".join(blocks("docs/how-to/spreadsheet.md", "sh"))
    printed = run_script(script, tmp_path, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path))
    for line in (
        "20 would begin",
        "青松14 Pro的电池容量：4880 毫安时",
        "星河2的价格：8999 元",
        "星河2的重量：239 克",
    ):
        assert line in printed


def test_the_own_bot_guide_works_with_the_typescript_example(tmp_path, english):
    if not shutil.which("npm"):
        skip_unless_ci("the TypeScript example needs Node.js")
    script = "".join(blocks("docs/how-to/own-bot.md", "sh")) + "pliant tail feedback"
    printed = run_script(script, tmp_path, PORT=str(free_port()))
    assert '{"action":"answer","candidates":[{"relation":"price"' in printed
    assert "3 days. Did that help?" in printed
    assert "success=True" in printed
    assert re.search(r"\(all\) +4 +4 ", printed)


@pytest.mark.kafka
def test_the_java_example_follows_versions(on_kafka, broker, tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "java", tmp_path / "java")
    fetch = re.search(r"//   (mvn .*)", (folder / "FollowVersions.java").read_text())[1]
    subprocess.run(fetch.split(), cwd=folder, check=True, capture_output=True)
    on_kafka.start_worker()
    on_kafka.send_graph(add("a", "r", "x"))
    topic = on_kafka.settings.kafka.prefix + "policy-versions"
    command = ["java", "-cp", "target/dependency/*", "FollowVersions.java", broker.server, topic]
    with subprocess.Popen(
        ["timeout", "90", *command], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as java:
        try:
            assert java.stdout.readline() == "version 1 is live; serve 1\n"
            on_kafka.send_graph(add("a", "s", "x"))
            assert java.stdout.readline() == "version 2 is live; serve 2\n"
        finally:
            java.terminate()


@pytest.mark.parametrize("topic", SCHEMAS)
def test_the_published_schemas_match_the_code(topic):
    """If this fails, `make schemas` regenerates the published files."""
    published = json.loads((ROOT / "docs" / "schemas" / f"{topic}.json").read_text())
    assert json.loads(subprocess.check_output([*PLIANT, "schema", topic])) == published
