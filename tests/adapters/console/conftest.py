import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import skip_unless_ci
from tests.harness.console import opened, served
from tests.harness.processes import ROOT
from tests.harness.system import System


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop in this thread, so it must end before other tests begin."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        skip_unless_ci("the console's tests need Chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as launched,
    ):
        yield launched


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with System(tmp_path_factory.mktemp("shop")) as system:
        system.open_shop()
        with system.running(), served(system):
            yield system


@pytest.fixture
def console(shop, browser):
    with opened(browser, shop, "History") as console:
        yield console


@pytest.fixture(scope="session")
def node_packages(tmp_path_factory):
    """A copy of infra/console, with its packages installed."""
    if not shutil.which("npm"):
        skip_unless_ci("the console's libraries and axe-core need Node.js")
    folder = tmp_path_factory.mktemp("node") / "console"
    shutil.copytree(ROOT / "infra/console", folder, ignore=shutil.ignore_patterns("node_modules"))
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts"], cwd=folder, check=True)
    return folder
