import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from benchmarks.evaluation.pairwise import pairwise_accuracy

pytestmark = pytest.mark.slow


def test_three_clicks_reach_the_results_and_one_more_the_workbook(
    server, api, sign_in, customers, customer_files, tmp_path
):
    page, clicks = sign_in("admin", server.password), []
    # The browser counts, so that no step of the test can go uncounted.
    page.expose_function("countClick", clicks.append)
    page.add_init_script(
        "addEventListener('pointerdown', ({ target }) => countClick(target.tagName), true)"
    )
    page.reload()

    with page.expect_file_chooser() as chooser:
        page.get_by_label("Files to find duplicates in").click()
    chooser.value.set_files(customer_files)
    expect(page.get_by_role("checkbox", name="email", exact=True)).to_be_checked()
    expect(page.get_by_label("Kind of value in email")).to_have_value("email")
    page.get_by_role("button", name="Find duplicates").click()
    figures = page.locator(".figures dt + dd")
    expect(figures.first).to_have_text(f"{len(customers.person_of):,}")
    expect(page.get_by_role("heading", name="Overlap between files")).to_be_visible()
    to_results = len(clicks)
    assert 0 < to_results <= 3

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the workbook").click()
    assert len(clicks) == to_results + 1
    download.value.save_as(book := tmp_path / "results.xlsx")
    clean_list = CalamineWorkbook.from_path(book).get_sheet_by_name("Clean list").to_python()
    assert f"{len(clean_list) - 1:,}" == figures.nth(1).inner_text()

    project = page.url.removeprefix(f"{server.url}/").removesuffix("results/")
    lines = api.call("GET", f"{project}exports/clusters.csv").text.splitlines()[1:]
    rows = [line.split(",") for line in lines]
    truth = [customers.person_of[source, key] for source, key, *_ in rows]
    assert pairwise_accuracy([row[2] for row in rows], truth).f1 > 0.85
