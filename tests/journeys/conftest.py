import shutil

import psycopg
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.journeys.server import Server

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server.start("--demo")


@pytest.fixture(scope="package")
def api(server):
    return server.api()


@pytest.fixture
def database_url(postgres_url, tmp_path):
    name = tmp_path.name.lower()
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return postgres_url.removesuffix("postgres") + name


# Not for the whole session: Django refuses to query while Playwright's event loop is running.
@pytest.fixture(scope="module")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            # With none on the PATH, Playwright looks for the one that it installs itself.
            executable_path=next(filter(None, map(shutil.which, names)), None),
            args=["--disable-background-networking", "--disable-component-update"],
        )


@pytest.fixture
def sign_in(server, chromium):
    """Each person gets a browser of their own. A script error or a blocked asset fails the test."""
    contexts, faults = [], []

    def sign_in(username, password):
        contexts.append(chromium.new_context(base_url=server.url))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.goto("/")
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("heading", name="Projects")).to_be_visible()
        return page

    yield sign_in
    for context in contexts:
        context.close()
    assert not faults
