"""What browsers do to a form: a double click, a reload, Back, a second tab and a job's end."""

import pytest
from playwright.sync_api import expect

from tests.journeys.pages import press
from tests.journeys.server import connect

pytestmark = pytest.mark.slow

PEOPLE = "id,name,city\n" + "".join(f"{n},Ann Lee{'abc'[n % 3]},Oslo\n" for n in range(12))


@pytest.fixture(scope="module")
def project(api, tmp_path_factory):
    path = tmp_path_factory.mktemp("forms") / "people.csv"
    path.write_text(PEOPLE)
    project = api.project_with_pairs([path])
    same_city = {"clauses": [{"terms": [{"kind": "equal", "attribute": "city"}]}]}
    api.call("PUT", f"{project}blocking-model/", json=same_city)
    api.job(f"{project}estimates/")
    return project


@pytest.fixture
def page(server, sign_in):
    return sign_in("admin", server.password)


def expect_refusal(page, text):
    refusal = page.get_by_role("alert").filter(has_text=text)
    expect(refusal).to_be_focused()
    expect(refusal).to_be_in_viewport()


def test_a_double_click_a_reload_and_back_do_it_once(page, api):
    def named(route):
        return [x for x in api.call("GET", route).json()["results"] if x["name"] == "Once"]

    page.get_by_text("Start an empty project").click()
    page.get_by_label("Name of a new project").fill("Once")
    page.get_by_role("button", name="Create project").dblclick()
    expect(page.get_by_role("heading", name="Files")).to_be_visible()
    page.go_back()
    page.locator("details", has_text="Start an empty").evaluate("each => each.open = true")
    press(page, "Create project")
    expect(page.get_by_text("sent more than once, and done once")).to_be_visible()
    assert len(named("projects/")) == 1

    page.goto("/tokens/")
    page.get_by_label("What a new token is for").fill("Once")
    page.get_by_role("button", name="Create token").dblclick()
    secret = page.get_by_label("Copy the token").input_value()
    page.reload()
    assert page.get_by_label("Copy the token").input_value() == secret
    assert len(named("tokens/")) == 1


def test_an_older_tab_and_back_are_refused_and_keep_what_was_typed(page, api, project):
    def guidelines():
        return api.call("GET", f"{project}team/").json()["guidelines"]

    older = page.context.new_page()
    for tab, text in ((older, "Older"), (page, "Newer")):
        tab.goto(f"/{project}dashboard/team/")
        tab.get_by_label("Guidelines").fill(text)
    for tab in (page, older):
        press(tab, "Save")
        tab.wait_for_load_state()
    expect_refusal(older, "the guidelines (last by admin)")
    expect(older.get_by_label("Guidelines")).to_have_value("Older")
    assert guidelines() == "Newer"
    press(older, "Save")
    expect(older.get_by_text("Saved.")).to_be_visible()

    page.go_back()
    expect(page.get_by_label("Guidelines")).to_have_value("Newer")
    page.get_by_label("Guidelines").fill("After Back")
    press(page, "Save")
    expect_refusal(page, "the guidelines")
    assert guidelines() == "Older"

    # A button's refusal comes after a redirect.
    page.goto(f"/{project}cleaning/bad-values/")
    page.get_by_label("Value", exact=True).fill("Bergen")
    schema = api.call("GET", f"{project}schema/").json()
    api.call(
        "PUT",
        f"{project}schema/",
        json=schema | {"value_rules": [{"attribute": None, "value": "Nowhere"}]},
    )
    press(page, "Mark as bad")
    expect_refusal(page, "the value rules")
    expect(page.get_by_label("Value", exact=True)).to_have_value("Bergen")


def test_unsaved_clauses_outlast_other_buttons_and_their_jobs(page, project):
    page.set_viewport_size({"width": 1280, "height": 500})
    page.goto(f"/{project}blocking/")
    clauses = page.locator(".clauses > li")
    count = clauses.count() + 1
    press(page, "Add clause")
    expect(clauses).to_have_count(count)
    page.get_by_label("Most pairs to generate").fill("many")
    page.locator("#blocks").evaluate("(details) => (details.open = true)")
    for name in ("Mark as bad", "Suggest again"):
        with page.expect_navigation():
            page.get_by_role("button", name=name).first.click()
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
        expect(page.get_by_label("Most pairs to generate")).to_have_value("many")
        expect(clauses).to_have_count(count)
    press(page, "Save and estimate")
    expect_refusal(page, "needs a whole number")


def test_jobs_that_end_together_draw_the_page_once(page, project):
    page.goto(f"/{project}blocking/")
    methods, clauses = [], page.locator(".clauses > li")
    before = clauses.count()
    page.on("request", lambda x: x.url.endswith("/blocking/") and methods.append(x.method))
    page.evaluate("""() => {
        for (const bar of [1, 2].map(() => document.createElement("progress"))) {
            document.getElementById("editor").append(bar);
            bar.dispatchEvent(new Event("job-ended", { bubbles: true }));
        }
    }""")
    expect(page.locator("#editor progress")).to_have_count(0)
    press(page, "Add clause")
    expect(clauses).to_have_count(before + 1)
    assert methods == ["GET", "POST"]


def test_typing_and_a_chosen_file_outlast_a_job(server, page, api, project):
    more = {"name": "more.csv", "mimeType": "text/csv", "buffer": PEOPLE.encode()}
    with connect(server) as holding_the_job:
        holding_the_job.execute("SELECT FROM projects_project FOR NO KEY UPDATE")
        api.call("POST", f"{project}sources/", data={"name": "two"}, files={"file": PEOPLE})
        page.goto(f"/{project}sources/")
        page.get_by_label("Files", exact=True).set_input_files(more)
        within = page.get_by_label("Duplicates within people")
        (chosen,) = within.select_option(index=1)
        within.focus()
    expect(page.get_by_label("Duplicates within two")).to_be_visible()
    expect(within).to_have_value(chosen)
    expect(within).to_be_focused()
    press(page, "Upload")
    expect(page.get_by_role("heading", name="Files / more")).to_be_visible()
