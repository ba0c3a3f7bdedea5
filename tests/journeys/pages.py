"""What a person does in the browser."""

import re

from playwright.sync_api import expect

PASSWORD = "a long enough phrase"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, *titles):
    """Opens a place in the side bar, and then perhaps one of its sections."""
    for title in titles:
        side = page.get_by_role("navigation", name="Project")
        with page.expect_navigation():
            side.get_by_role("link", name=re.compile(rf"^\s*{title}\b")).first.click()


def start_empty_project(page, name):
    page.get_by_text("Start an empty project").click()
    page.get_by_label("Name of a new project").fill(name)
    press(page, "Create project")


def download_csv(page, name):
    """Opens the shelf of the Downloads page that has this export, and gives the file's path."""
    link = f'a[href$="/downloads/{name}.csv"]'
    page.locator(f"details:has({link}):not([open]) > summary").evaluate_all(
        "closed => closed.forEach((each) => each.click())"
    )
    with page.expect_download() as started:
        page.locator(link).click()
    return started.value.path()


def pair_on(page, form=".question:visible"):
    card = page.locator(form)
    return tuple(
        tuple(card.locator(f"[name={side}_{part}]").input_value() for part in ("source", "id"))
        for side in ("left", "right")
    )


def desk_key(page, key):
    """As a person who has had time to look."""
    page.wait_for_load_state()
    expect(page.locator("[data-just-shown], form.htmx-request")).to_have_count(0)
    page.keyboard.press(key)


def expect_answers(page, count):
    expect(page.get_by_text(f"You have answered {count}.")).to_be_visible()


def page_key(page, key):
    with page.expect_navigation():
        desk_key(page, key)
