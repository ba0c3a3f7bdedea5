"""What a person does in the browser."""

import re

from playwright.sync_api import expect

PASSWORD = "a long enough phrase"
_LONGER_THAN_A_DOUBLE_PRESS_MS = 270


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, stage):
    page.get_by_role("navigation", name="Project").get_by_role(
        "link", name=re.compile(stage)
    ).click()
    page.wait_for_load_state()


def pair_on(page):
    card = page.locator(".question:visible")
    return tuple(
        tuple(card.locator(f"[name={side}_{part}]").input_value() for part in ("source", "id"))
        for side in ("left", "right")
    )


def desk_key(page, key):
    page.wait_for_timeout(_LONGER_THAN_A_DOUBLE_PRESS_MS)
    page.keyboard.press(key)


def expect_answers(page, count):
    expect(page.get_by_text(f"You have answered {count}.")).to_be_visible()


def page_key(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)
