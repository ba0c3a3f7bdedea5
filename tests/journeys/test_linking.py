import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.app.test_linking import INVOICES, SUPPLIERS

pytestmark = pytest.mark.slow


def test_invoices_get_their_suppliers_in_ten_clicks_and_one_key(server, sign_in, tmp_path):
    page, clicks = sign_in("admin", server.password), ["Sign in"]

    def click(role, name):
        clicks.append(name)
        page.get_by_role(role, name=name, exact=True).click()

    clicks.append("Match a file to a master list")
    page.get_by_text(clicks[-1]).click()
    for label, text in (("Master list", SUPPLIERS), ("File to match", INVOICES)):
        (path := tmp_path / f"{label}.csv").write_text(text)
        clicks.append(label)
        page.get_by_label(label, exact=True).set_input_files(path)
    click("button", "Match")
    page.get_by_text("Review the doubtful ones").wait_for()
    click("link", "Review the doubtful ones")

    expect(page.get_by_text("Your answer settles 2 rows")).to_be_visible()
    expect(page.locator("[data-just-shown]")).to_have_count(0)
    page.keyboard.press(page.get_by_role("button", name="S2").get_attribute("aria-keyshortcuts"))
    expect(page.get_by_role("button", name="Undo my last answer")).to_be_visible()
    click("link", "See results")
    with page.expect_download() as download:
        click("link", "Download the workbook")

    download.value.save_as(book := tmp_path / "links.xlsx")
    header, *rows = CalamineWorkbook.from_path(book).get_sheet_by_name("Matched").to_python()
    assert [row[header.index("match_id")] for row in rows] == ["S1", "S3", "S2", "S2"]
    assert len(clicks) <= 10
