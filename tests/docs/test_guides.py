"""The commands in the guides and the README, and the examples, run as they are written."""

import json
import re
import shutil
import subprocess

import pytest

from pliant import Settings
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


def test_the_readme_bot_is_the_example_and_answers(tmp_path, english):
    assert blocks("README.md", "python") == [(ROOT / "examples" / "bot.py").read_text()]
    script = "".join(block for block in blocks("README.md", "sh") if "examples/bot.py" in block)
    printed = run_script(f"({script.replace('. .venv/bin/activate', '')}) < <(yes)", tmp_path)
    for line in blocks("README.md", "text")[0].splitlines():
        assert line.removesuffix("…") in printed
    assert "Films whose year is 1995: Heat." in printed
    assert "under 2000: Alien, Blade Runner." in printed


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
def test_the_published_schemas_are_the_codes(topic):
    """`make schemas` writes them again."""
    published = json.loads((ROOT / "docs" / "schemas" / f"{topic}.json").read_text())
    assert json.loads(subprocess.check_output([*PLIANT, "schema", topic])) == published


def test_every_setting_is_documented():
    def keys(section):
        for name in getattr(section, "__struct_fields__", ()):
            yield name
            yield from keys(getattr(section, name))

    page = (ROOT / "docs" / "reference" / "settings.md").read_text()
    assert [key for key in keys(Settings()) if not re.search(rf"\b{key}\b", page)] == []
