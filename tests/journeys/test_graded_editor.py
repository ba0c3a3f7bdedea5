import re

import pytest
from playwright.sync_api import expect

from tests.journeys.pages import press

pytestmark = pytest.mark.slow


def test_a_manager_edits_tries_and_runs_graded_rules(server, api, sign_in, customer_files):
    project = api.project_with_pairs(customer_files)
    page = sign_in("admin", server.password)
    page.goto(f"/{project}clustering/graded/")
    press(page, "Consumer rules")
    expect(page.get_by_text("It needs gender, which the project does not have.")).to_be_visible()

    page.get_by_label("birthdate in pattern 901").fill("Z")
    page.keyboard.press("Tab")
    expect(page.get_by_role("alert").get_by_text('"Z" is not a grade')).to_be_visible()
    page.get_by_label("birthdate in pattern 901").fill("0")
    page.get_by_role("button", name="Add a pattern").last.click()
    expect(page.get_by_text("Every pair that fits it is decided above it")).to_be_hidden()
    page.get_by_label("suffix in pattern 904").fill("")
    page.get_by_label("gender in pattern 904").fill("")
    page.get_by_label("national id in pattern 904").fill("")
    page.keyboard.press("Tab")
    expect(
        page.get_by_text("Every pair that fits it is decided above it, by P100.")
    ).to_be_visible()

    page.get_by_label("Routine to try").select_option("HOUSENO")
    page.get_by_label("A value").fill("103")
    page.get_by_label("Another value").fill("101-105")
    press(page, "Score two values")
    expect(page.get_by_text("HOUSENO scores them 98")).to_be_visible()

    press(page, "Save and cluster")
    page.get_by_role("link", name=re.compile("^All \\d")).click()
    page.locator("tbody .name a").first.click()
    page.get_by_role("link", name="G0000").click()
    expect(page.get_by_text("Each household with its entities")).to_be_visible()
