import csv
import re

import pytest
from playwright.sync_api import expect

from benchmarks.evaluation.pairwise import pairwise_accuracy
from tests.journeys.pages import (
    PASSWORD,
    desk_key,
    download_csv,
    expect_answers,
    go_to,
    pair_on,
    press,
    start_empty_project,
)

pytestmark = pytest.mark.slow

ANSWERS = 20


def download(page, name):
    with download_csv(page, name).open(newline="") as file:
        return list(csv.DictReader(file))


def set_up_project(manager, files):
    manager.get_by_role("link", name="Accounts").click()
    for role in ("curator", "verifier"):
        manager.get_by_label("Username").fill(role)
        manager.get_by_label("First password").fill(PASSWORD)
        press(manager, "Add account")
    manager.goto("/")
    start_empty_project(manager, "Customers")
    go_to(manager, "Settings", "Invite people")
    for role in ("curator", "verifier"):
        manager.get_by_label("Username").fill(role)
        manager.get_by_label("Role").select_option(role)
        press(manager, "Add member")

    go_to(manager, "Data")
    manager.get_by_label("Files", exact=True).set_input_files(files)
    press(manager, "Upload")
    manager.get_by_label("Separator").fill(";")
    manager.keyboard.press("Tab")
    expect(manager.locator("#preview th")).to_have_count(1)
    expect(manager.get_by_label("Separator")).to_have_attribute("placeholder", ";")
    manager.get_by_label("Separator").fill("")
    manager.keyboard.press("Tab")
    expect(manager.get_by_label("Separator")).to_have_attribute("placeholder", ",")
    manager.get_by_label("Id column").select_option("id")
    for path in files:
        expect(manager.get_by_label("Name of the source")).to_have_value(path.stem)
        expect(manager.locator("#preview th").first).to_have_text("id ids")
        press(manager, "Import")
    expect(manager.get_by_label("Duplicates within")).to_have_count(len(files))
    expect(manager.get_by_role("button", name="Cancel")).to_have_count(0)
    press(manager, "Save and check the columns")
    expect(manager.get_by_label("Kind of value in email")).to_have_value("email")
    go_to(manager, "Cleaning")
    expect(manager.locator(".prepared").first).to_be_visible()
    expect(manager.get_by_role("button", name="Cancel")).to_have_count(0)
    go_to(manager, "Match")


def block(manager):
    """Returns the estimated number of pairs."""
    manager.set_viewport_size({"width": 1280, "height": 2000})  # Playwright cannot scroll a drag
    press(manager, "Suggest a model")
    clauses = manager.locator("#estimate tbody tr")
    expect(clauses.first).to_be_visible()
    suggested = clauses.count()

    press(manager, "Add clause")
    term = manager.get_by_role("group", name=f"Clause {suggested + 1}, term 1")
    term.get_by_label("Column").select_option("last_name")
    term.get_by_label("Comparison").select_option("prefix")
    term.get_by_label("characters").fill("4")
    term.get_by_role("button", name="Move", exact=True).press("ArrowUp")
    expect(manager.locator(".clauses > li")).to_have_count(suggested)
    manager.locator(":focus").drag_to(
        manager.locator(".term").first, target_position={"x": 9, "y": 2}
    )
    expect(manager.locator(".term").first.get_by_label("characters")).to_have_value("4")
    manager.get_by_role("button", name="AND: split").first.click()
    expect(manager.locator(".clauses > li")).to_have_count(suggested + 1)
    press(manager, "Save and estimate")
    expect(clauses.first).to_contain_text("same first 4 of last_name")
    total = manager.locator("#estimate tfoot td").first.inner_text()

    press(manager, "Generate pairs")
    expect(manager.get_by_text(f"{total} pairs generated")).to_be_visible()
    return int(total.replace(",", ""))


def test_a_manager_a_curator_and_a_verifier_go_from_upload_to_approved_clusters(
    server, sign_in, customers, customer_files
):
    manager = sign_in("admin", server.password)
    set_up_project(manager, customer_files)
    estimated = block(manager)

    curator = sign_in("curator", PASSWORD)
    curator.get_by_role("link", name="Customers", exact=True).click()
    expect(curator.locator("td mark").first).to_be_visible()
    answers = {}
    for count in range(1, ANSWERS + 1):
        left, right = pair = pair_on(curator)
        same = customers.person_of[left] == customers.person_of[right]
        answers[pair] = "unsure" if count == 1 else "match" if same else "distinct"
        desk_key(curator, answers[pair][0])
        expect_answers(curator, count)
    assert len(answers) == ANSWERS

    verifier = sign_in("verifier", PASSWORD)
    verifier.get_by_role("link", name="Customers", exact=True).click()
    for waiting in range(ANSWERS, 0, -1):
        expect(verifier.get_by_role("link", name=re.compile("Verify.*waiting"))).to_contain_text(
            f"{waiting} waiting"
        )
        # The unsure answer comes first, and has no verdict to confirm.
        desk_key(verifier, "u" if waiting == ANSWERS else "a")
    press(verifier, "Update the groups")
    expect(verifier.get_by_text(f"with {ANSWERS - 1} labels")).to_be_visible()
    entity = verifier.locator("tbody .name .help").first.inner_text()
    verifier.get_by_role("link", name="Review them one by one").click()
    verifier.wait_for_load_state()
    desk_key(verifier, "a")
    expect(verifier.get_by_text(f"{entity} is approved.")).to_be_visible()
    expect(verifier.get_by_role("navigation", name="Project")).to_contain_text("1 approved")

    go_to(curator, "Results", "Downloads")
    assert len(download(curator, "pairs")) == estimated
    labels = {
        ((row["left_source"], row["left_id"]), (row["right_source"], row["right_id"])): row[
            "verdict"
        ]
        for row in download(curator, "labels")
    }
    assert labels == {pair: verdict for pair, verdict in answers.items() if verdict != "unsure"}
    clusters = download(curator, "clusters")
    truth = [customers.person_of[row["source"], row["id"]] for row in clusters]
    assert pairwise_accuracy([row["entity_id"] for row in clusters], truth).f1 > 0.85
