"""A charity removes its duplicate donors and loads the result back, with no code of its own."""

import subprocess
import sys
from collections import defaultdict
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from zipfile import ZipFile

import pyarrow.csv
import pytest
from playwright.sync_api import expect

from benchmarks.evaluation.donors import generate_donors
from tests.journeys.pages import download_csv, go_to, press, start_empty_project
from tests.loading_back import Database, rows_of

pytestmark = pytest.mark.slow

GIFTS = [("gifts", "gift_id", "donor_id")]
TOTAL = "total amount in gifts"


@pytest.fixture(scope="module")
def donors():
    return generate_donors(400, seed=7)


@pytest.fixture
def folder(donors, tmp_path):
    for name in ("donors", "gifts"):
        pyarrow.csv.write_csv(getattr(donors, name), tmp_path / f"{name}.csv")
    return tmp_path


def cents(text):
    digits = Decimal("".join(x for x in text or "0" if x in "0123456789."))
    return int(100 * digits) * (-1 if {*(text or "")} & {*"-("} else 1)


def says_yes(text):
    return (text or "").upper() in ("Y", "YES", "TRUE", "1", "X")


def check_results(donors, folder, files):
    truth, merges = donors.truth, rows_of(files["merge-list.csv"])
    right = sum(truth[x["keep_id"]].entity == truth[x["drop_id"]].entity for x in merges)
    duplicates = len(truth) - len({each.entity for each in truth.values()})
    assert right / len(merges) >= 0.98
    assert right / duplicates >= 0.7
    retired = {row["id"]: row["survivor_id"] for row in rows_of(files["donors-retire.csv"])}
    assert retired == {row["drop_id"]: row["keep_id"] for row in merges}
    assert {row["right_id"] for row in rows_of(files["evidence.csv"])} == retired.keys()

    merged = defaultdict(list)
    for key, donor in truth.items():
        merged[retired.get(key, key)].append(donor)
    tables = {name: (folder / f"{name}.csv").read_text() for name in ("donors", "gifts")}
    with closing(Database(**tables)) as database:
        originals = database.contents()
        orphans = {x["gift_id"] for x in database.rows("gifts") if x["donor_id"] not in truth}
        assert (
            orphans == {row["gift_id"] for row in rows_of(files["gifts-unknown-ids.csv"])} != set()
        )

        database.apply(files, "donors", GIFTS)
        survivors, gifts = {x["id"]: x for x in database.rows("donors")}, database.rows("gifts")
        assert survivors.keys() == merged.keys()
        assert {x["gift_id"] for x in gifts if x["donor_id"] not in survivors} == orphans
        given = defaultdict(int)
        for gift in gifts:
            given[gift["donor_id"]] += cents(gift["amount"])
        assert sum(given.values()) == sum(donors.cents_of_gift.values())
        for key, row in survivors.items():
            assert cents(row["total_given"]) == given[key] == sum(x.cents for x in merged[key])
            assert says_yes(row["do_not_mail"]) == any(x.do_not_mail for x in merged[key])
            assert says_yes(row["deceased"]) == any(x.deceased for x in merged[key])
            if any(each.opt_in is False for each in merged[key]):
                assert row["email_opt_in"]
                assert not says_yes(row["email_opt_in"])

        database.reverse(files, "donors", GIFTS)
        assert database.contents() == originals

    everything = sum(each.cents for each in truth.values())
    golden, mailing = rows_of(files["golden.csv"]), rows_of(files["mailing-list.csv"])
    assert len(mailing) < len(golden) == len(merged)
    for table in (golden, mailing):
        assert sum(cents(row[TOTAL]) for row in table) == everything
        assert sum(cents(row["total_given"]) for row in table) == everything


def test_the_job_by_one_command(donors, folder):
    options = "--id-column id --related-table gifts.csv --groups consumer --merge-list --evidence"
    command = [
        sys.executable,
        Path(__file__).parents[2] / "manage.py",
        "resolve",
        "donors.csv",
        "--out",
        "out",
    ]
    subprocess.run([*command, *options.split()], cwd=folder, check=True)
    out = folder / "out"
    files = {x.name: x.read_text() for x in (*out.glob("*.csv"), *out.glob("load-back/*"))}
    check_results(donors, folder, files)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    return started.value.path()


def finish_job(page, button):
    press(page, button)
    page.wait_for_load_state()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)


def test_the_job_in_the_browser(server, sign_in, donors, folder):
    page = sign_in("admin", server.password)
    start_empty_project(page, "Donors")
    page.get_by_label("Files", exact=True).set_input_files(folder / "donors.csv")
    press(page, "Upload")
    finish_job(page, "Import")
    page.get_by_role("link", name="Related tables").click()
    page.get_by_label("File", exact=True).set_input_files(folder / "gifts.csv")
    finish_job(page, "Attach")
    files = {"gifts-unknown-ids.csv": download(page, "Download these rows").read_text("utf-8-sig")}

    go_to(page, "Match")
    finish_job(page, "Suggest a model")
    finish_job(page, "Generate pairs")
    go_to(page, "Graded rules")
    press(page, "Consumer rules")
    page.get_by_label("How to use the rules").select_option("groups")
    finish_job(page, "Save and cluster")

    go_to(page, "Results", "Merge list")
    page.get_by_role("link", name="Files for your system").click()
    with ZipFile(download(page, "Download the load-back files")) as archive:
        files |= {name: archive.read(name).decode() for name in archive.namelist()}
    go_to(page, "Downloads")
    for name in ("merge-list", "evidence", "golden", "mailing-list"):
        files[f"{name}.csv"] = download_csv(page, name).read_text()
    check_results(donors, folder, files)
