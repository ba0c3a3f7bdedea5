import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.journeys.pages import desk_key, page_key, press

pytestmark = pytest.mark.slow

PAIR = "left_source=crm&left_id=C10001&right_source=crm&right_id=C10002"
PAGES = [
    *("overview/", "dashboard/", "dashboard/audits/", "dashboard/team/", "members/", "settings/"),
    *("../../", "columns/", "results/", "name/"),
    *("sources/", "attributes/", "cleaning/", "cleaning/bad-values/", "cleaning/lookups/"),
    *("blocking/", "blocking/estimates/", "blocking/versions/", "label/", f"verify/pair/?{PAIR}"),
    *("verify/", "verify/pairs/", "verify/contradictions/", "verify/import/", "clusters/"),
    *("clusters/E0000001/", f"clustering/why/?{PAIR}", "clustering/model/", "clustering/runs/"),
    *("upkeep/", "upkeep/webhook/", "upkeep/erasure/?entity_id=E0000001", "look-up/"),
    *("clustering/rules/", "clustering/comparisons/", "golden/", "publish/", "downloads/"),
    *("log/", "archive/", "../../accounts/", "../../accounts/1/", "../../tokens/"),
    *("clustering/graded/", "merge-list/", "merge-list/patterns/", "merge-list/settings/"),
    *("merge-list/suppressed/", "merge-list/files/", "golden/overrides/"),
    *("golden/warnings/", "golden/mailing-list/", "inbox/"),
]


@pytest.fixture(scope="module")
def project(api, customer_files):
    project = api.project_with_pairs(customer_files)
    api.job(f"{project}cluster-runs/")
    return project


@pytest.fixture
def page(server, sign_in):
    return sign_in("admin", server.password)


def test_a_verifier_splits_merges_and_undoes_by_keyboard(page, api, project):
    def clusters():
        return api.call("GET", f"{project}exports/clusters.csv").text

    before = clusters()
    listed = api.call("GET", f"{project}clusters/?lowest=0.99").json()["results"]
    entity = next(each["entity_id"] for each in listed if each["size"] == 3)
    page.goto(f"/{project}clusters/{entity}/?unfolded=1")
    page.keyboard.press("2")
    desk_key(page, "a")  # it would approve the unticked records too
    page_key(page, "x")
    expect(page.get_by_text(f"You split 1 record from {entity}.")).to_be_visible()
    assert clusters() != before

    page_key(page, "j")
    expect(page.get_by_role("heading", name="Replace earlier decisions?")).to_be_visible()
    page_key(page, "p")
    expect(page.get_by_text("Are these 3 records all the same?")).to_be_visible()
    for key in "zzyyzz":
        page_key(page, key)
    assert clusters() == before

    page.locator(".golden summary").first.click()
    page.get_by_label("Golden first_name").fill("Augusta")
    press(page, "Use this value")
    expect(page.locator(".golden summary").first).to_contain_text("Augusta Set by hand")


def test_one_key_settles_a_doubtful_cluster_and_shows_the_next(page, api, project):
    def doubtful():
        listed = api.call("GET", f"{project}clusters/?show=doubtful").json()["results"]
        return {each["entity_id"]: each["size"] for each in listed}

    before = doubtful()
    first, second, *_ = before
    page.goto(f"/{project}clustering/doubtful/")
    expect(page.get_by_text(f"Groups / {first}")).to_be_visible()
    page_key(page, "a")
    expect(page.get_by_text(f"Groups / {second}")).to_be_visible()
    assert before.keys() - doubtful().keys() == {first}
    page_key(page, "z")

    pair = next(entity for entity, size in before.items() if size == 2)
    page.goto(f"/{project}clusters/{pair}/?unfolded=1")
    expect(page.get_by_role("row").filter(has_text="Weakest")).to_have_count(1)
    page_key(page, "x")
    expect(page.get_by_text(f"{len(before) - 1} doubtful groups left")).to_be_visible()
    assert pair not in page.url
    assert before.keys() - doubtful().keys() == {pair}
    page_key(page, "z")
    assert doubtful() == before


def test_the_editors_preview_as_a_manager_types(page, project):
    page.goto(f"/{project}clustering/rules/")
    page.get_by_label("Equality rules").fill("email AND phon")
    expect(page.get_by_text('Did you mean "phone"?').first).to_be_visible()
    page.get_by_label("Equality rules").fill("email AND phone")
    page.get_by_label("How sure Samewise must be").fill("0.95")
    expect(page.get_by_text(re.compile(r"At 0.95 there would be \d+ groups"))).to_be_visible()
    expect(page.get_by_label("Let Samewise choose")).not_to_be_checked()

    page.goto(f"/{project}golden/")
    press(page, "Add a column rule")
    page.get_by_label("What the record must have").select_option("shortest")
    expect(page.locator("td.golden", has_text="column rule 1: shortest").first).to_be_visible()


def test_a_change_made_while_an_editor_is_drawn_again_is_kept(page, project):
    page.goto(f"/{project}golden/")
    held = []
    page.route("**/golden/", held.append, times=1)
    page.get_by_label("Fill blanks from the other records").click()
    page.get_by_label("Preferred source").select_option("shop")
    expect(page.get_by_label("Preferred source 1")).to_have_value("shop")
    expect(page.locator("#request-failed")).to_be_hidden()
    assert len(held) == 1


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    serious = (each for each in found if each["impact"] in ("serious", "critical"))
    return [(page.url, each["id"], each["nodes"][0]["html"]) for each in serious]


@pytest.mark.parametrize("scheme", ["light", pytest.param("dark", marks=pytest.mark.long)])
def test_axe_finds_no_serious_fault(page, project, scheme):
    page.emulate_media(color_scheme=scheme)
    faults = []
    for path in PAGES:
        assert page.goto(f"/{project}{path}").ok
        faults += serious_faults(page)
    assert not faults, "\n".join(map(str, faults))
