import csv

import pytest
from playwright.sync_api import expect

from tests.app.people import pair_query, record_json
from tests.journeys.pages import PASSWORD, desk_key, expect_answers, page_key, pair_on, press

pytestmark = pytest.mark.slow


@pytest.fixture
def project(api, customer_files):
    return api.project_with_pairs(customer_files[:1])


@pytest.fixture
def desk(server, sign_in, project):
    """Of someone who works alone, so that the labels show what was saved."""
    page = sign_in("admin", server.password)
    page.goto(f"/{project}label/")
    return page


def labels(api, project):
    rows = [*csv.reader(api.call("GET", f"{project}exports/labels.csv").text.splitlines())][1:]
    return {((row[0], row[1]), (row[2], row[3])): row[4] for row in rows}


def test_every_key_does_its_job_and_a_double_press_answers_once(desk, api, project):
    first = pair_on(desk)
    desk.keyboard.press("?")
    expect(desk.get_by_role("heading", name="Keys")).to_be_visible()
    for key in ("d", "Escape", "o"):
        desk_key(desk, key)
    expect(desk.get_by_text("What Samewise sees")).to_be_visible()
    desk.keyboard.type("cmust be us")
    desk.keyboard.press("Escape")
    desk.evaluate("""[1, 2].forEach(() =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "m", bubbles: true})))""")
    expect_answers(desk, 1)
    expect(desk.get_by_text("What Samewise sees")).to_be_hidden()

    skipped = pair_on(desk)
    desk_key(desk, "s")
    second = pair_on(desk)
    desk_key(desk, "d")
    expect_answers(desk, 2)
    assert labels(api, project) == {first: "match", second: "distinct"}
    assert skipped not in (first, second, pair_on(desk))

    desk.get_by_role("link", name="Change").last.click()
    expect(desk.locator("textarea:visible")).to_have_value("must be us")
    desk_key(desk, "d")
    expect(desk.locator("#progress .distinct")).to_have_count(2)
    desk.goto(f"/{project}verify/pairs/?answer=distinct&order=high")
    desk.locator(f"a.record[href*='{first[0][1]}'][href*='{first[1][1]}']").first.click()
    expect(desk.locator(".history")).to_contain_text("must be us")


def test_undo_brings_the_pair_back_also_after_a_reload(desk, api, project):
    first = pair_on(desk)
    desk_key(desk, "m")
    second = pair_on(desk)
    desk_key(desk, "m")
    desk_key(desk, "z")
    assert pair_on(desk) == second
    expect(desk.locator("#progress tr")).to_have_count(1)
    desk.wait_for_function("() => localStorage.length === 0")

    desk.reload()
    assert pair_on(desk) == second
    summary = f"your answer, match, on {' '.join(first[0])} and {' '.join(first[1])}"
    expect(desk.get_by_role("button", name=f"Undo {summary}")).to_be_visible()
    desk_key(desk, "z")
    expect(desk.get_by_text(f"Undone: {summary}.")).to_be_visible()
    assert (pair_on(desk), labels(api, project)) == (first, {})
    desk_key(desk, "y")
    expect_answers(desk, 1)
    assert (pair_on(desk), labels(api, project)) == (second, {first: "match"})


def test_neither_back_nor_a_second_tab_replaces_an_answer(desk, api, project):
    other = desk.context.new_page()
    other.goto(desk.url)
    given = {}
    for count in (1, 2):
        given[pair_on(desk)] = "match"
        desk_key(desk, "m")
        expect_answers(desk, count)
    desk.goto(f"/{project}downloads/")
    desk.go_back()
    assert pair_on(desk) not in given

    assert pair_on(other) in given
    other.locator("textarea:visible").fill("twins")
    press(other, "Distinct D")
    expect(other.locator("#refused")).to_contain_text("You have answered the pair already: match.")
    expect(other.locator("#refused")).to_contain_text("twins")
    assert pair_on(other) == pair_on(desk)
    assert labels(api, project) == given


def test_on_verify_a_key_acts_once_on_what_is_shown_or_ticked(desk, api, project):
    listed = api.call("GET", f"{project}pairs/").json()["results"][:4]
    for each in listed:
        api.call("POST", f"{project}labels/", json={**each, "verdict": "match", "verified": False})
    desk.goto(f"/{project}verify/")
    first, other = pair_on(desk, "form[hx-post]"), desk.context.new_page()
    other.goto(desk.url)
    desk_key(desk, "c")
    desk.keyboard.type("a made-up drum")
    desk.keyboard.press("Escape")
    # The second press comes just as the next pair appears.
    desk.evaluate("""document.addEventListener("htmx:afterSettle", () =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "d", bubbles: true})),
        {once: true})""")
    desk_key(desk, "d")
    expect(desk.get_by_text("3 pairs are waiting")).to_be_visible()
    desk_key(desk, "o")
    expect(desk.get_by_text("What Samewise sees")).to_be_visible()
    assert labels(api, project) == {first: "distinct"}

    desk_key(other, "a")
    expect(other.get_by_text("admin has verified it as distinct")).to_be_visible()
    desk.goto(f"/{project}downloads/")
    desk.go_back()
    top = pair_on(desk, "form[hx-post]")
    assert top != first
    for box in desk.locator("[name=chosen]").all()[1:]:
        box.check()
    page_key(desk, "a")
    assert (len(labels(api, project)), top in labels(api, project)) == (3, False)
    page_key(desk, "z")
    expect(desk.get_by_text("Undone: your labels on 2 pairs.")).to_be_visible()
    assert labels(api, project) == {first: "distinct"}

    desk.goto(f"/{project}verify/pair/?{pair_query(top)}")
    desk.get_by_label("Comment").fill("kept")
    left, right = map(record_json, top)
    api.call("POST", f"{project}labels/", json={"left": left, "right": right, "verdict": "unsure"})
    press(desk, "Distinct D")
    expect(desk.get_by_text("Nothing was done")).to_be_visible()
    expect(desk.get_by_label("Comment")).to_have_value("kept")


def test_answers_outlast_a_lost_reply_a_dropped_connection_and_a_reload(desk, api, project):
    first = pair_on(desk)
    desk.route("**/answer/", lambda route: (route.fetch(), route.abort()), times=1)
    desk_key(desk, "m")
    expect(desk.locator("#unsaved")).to_contain_text("1 answer is not saved yet")
    desk.route("**/answer/", lambda route: route.abort())
    second = pair_on(desk)
    desk_key(desk, "d")
    expect(desk.locator("#unsaved")).to_contain_text("2 answers are not saved yet")

    desk.reload()
    assert pair_on(desk) not in (first, second)
    desk.unroute("**/answer/")
    expect_answers(desk, 2)
    expect(desk.locator("#unsaved")).to_be_hidden()
    assert labels(api, project) == {first: "match", second: "distinct"}


def test_an_answer_waits_through_an_expired_sign_in(desk, server, api, project):
    pair = pair_on(desk)
    desk.context.clear_cookies(name="samewise_session")
    desk_key(desk, "m")
    desk.get_by_role("link", name="Sign in again").click()
    desk.get_by_label("Username").fill("admin")
    desk.get_by_label("Password").fill(server.password)
    press(desk, "Sign in")
    expect_answers(desk, 1)
    assert labels(api, project) == {pair: "match"}


def test_two_people_at_once_get_different_pairs_and_one_uses_a_phone(desk, sign_in, api, project):
    desk.goto("/accounts/")
    desk.get_by_label("Username").fill("second")
    desk.get_by_label("First password").fill(PASSWORD)
    press(desk, "Add account")
    api.call("POST", f"{project}members/", json={"username": "second", "role": "curator"})
    phone = sign_in("second", PASSWORD)
    phone.set_viewport_size({"width": 360, "height": 640})
    for page in (desk, phone):
        page.goto(f"/{project}label/")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    expect(phone.get_by_role("button", name="Unsure")).to_be_in_viewport(ratio=1)

    asked = []
    for count in range(1, 4):
        asked += [pair_on(desk), pair_on(phone)]
        desk_key(desk, "u")
        press(phone, "Unsure")
        for page in (desk, phone):
            expect_answers(page, count)
    assert len(set(asked)) == 6

    api.call("POST", f"{project}archive/")
    desk_key(desk, "m")
    expect(desk.locator("#unsaved")).to_contain_text("The project is archived.")
    api.call("DELETE", f"{project}archive/")
    members = api.call("GET", f"{project}members/").json()["results"]
    second = next(each["id"] for each in members if each["username"] == "second")
    api.call("DELETE", f"{project}members/{second}/")
    press(phone, "Unsure")
    expect(phone.locator("#unsaved")).to_contain_text("You are no longer a member")
