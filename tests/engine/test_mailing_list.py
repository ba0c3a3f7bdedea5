from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.evaluation.donors import generate_donors
from mastering.engine.core.decisions import Override
from mastering.engine.mailing_list.members import Layout, members_of
from mastering.engine.mailing_list.stage import mailing_list
from mastering.engine.settings import Outputs
from tests.engine.test_golden_values import apart
from tests.engine.written import columns_of

HEADER = "full name|address|zip|deceased|do_not_mail|opt_in|total_giving"


def rows_of(entities):
    layout = Layout.of(entities.originals.schema, Outputs())
    members = members_of(entities, layout, np.arange(len(entities.ids)))
    return mailing_list(members, layout)[1].to_pylist()


def at_home(*names):
    """A name that ends in + is of someone who has died."""
    rows = (f"{x.strip('+')}|12 Oak St|60608|{'NY'[x.endswith('+')]}|||" for x in names)
    return apart(a=columns_of(HEADER, *rows))


@pytest.mark.parametrize(
    ("names", "addressees"),
    [
        (["John Jones", "Meghan Jones"], ["John and Meghan Jones"]),
        (["Dr. Al B. de Wit", "de Wit, Bo", "Cy de Wit Jr."], ["Al, Bo and Cy de Wit"]),
        (["Bob Jones", "Robert & Meghan Jones", "Meghan Jones"], ["Robert and Meghan Jones"]),
        (["John Jones", "Meg Lee", "John Jones and Meg Lee"], ["John Jones and Meg Lee"]),
        (["John Jones", "Mr. and Mrs. John Jones"], ["Mr. and Mrs. John Jones"]),
        (["John Jones+", "Meghan Jones"], ["Meghan Jones"]),
        (["John Jones+", "John & Meghan Jones"], ["Meghan Jones"]),
        (["Jim Thomas", "Mr. and Mrs. James Thomsa"], ["Mr. and Mrs. James Thomsa"]),
        (["JOHN MCKAY", "meghan mckay", "AL O'DAY III"], ["John and Meghan McKay", "Al O'Day III"]),
        (["Al Chen", "Bo Chan"], ["Al Chen", "Bo Chan"]),
        (["John Jones", "Meg Lee"], ["John Jones", "Meg Lee"]),
        (["John Jones", "The Jones Foundation"], ["John Jones", "The Jones Foundation"]),
    ],
    ids=str,
)
def test_a_household_is_addressed_by_its_living_people(names, addressees):
    assert [row["addressee"] for row in rows_of(at_home(*names))] == addressees


def test_the_residents_of_a_care_home_are_no_household():
    assert len(rows_of(at_home(*(f"{x}{y}ra Jones" for x in "BCDFGHJ" for y in "aeiouy")))) == 42


def test_a_household_has_its_members_one_address_their_total_and_every_refusal():
    columns = columns_of(
        HEADER,
        "John Jones|12 Oak St|60608|Y|N|Y|$1,000.10",
        "Meghan Jones|12 Oak Street|60608|N|Yes|no|0.20-",
        "Tom Jones|12 Oak St Apt 2|60608|Y|||5",
        "Sam Jones|12 Oak St|10001||||",
    )
    entities = apart(a=columns)
    home, flat, far = rows_of(entities)
    assert home == {
        "group_id": "G-0",
        "addressee": "Meghan Jones",
        "members": "0 | 1",
        "member_names": "John Jones | Meghan Jones",
        "address": "12 Oak Street",
        "zip": "60608",
        "total_giving": "999.90",
        "deceased": "N",
        "do_not_mail": "Y",
        "opt_in": "N",
    }
    assert (flat["addressee"], flat["deceased"], far["members"]) == ("Tom Jones", "Y", "3")

    tom = (entities.originals.ref(2),)
    overrides = [Override(tom, "address", "12 oak st."), Override(tom, "total_giving", "$7")]
    moved, _ = rows_of(replace(entities, overrides=overrides))
    assert (moved["members"], moved["total_giving"]) == ("0 | 1 | 2", "1006.90")


def test_the_runs_own_groups_take_the_address_that_most_members_have():
    rows = ("Acme West Inc|9 Elm St", "Acme Inc|1 Oak St", "Acme East Inc|1 Oak St", "Bolt Ltd|")
    entities = apart(a=columns_of("company|address", *rows))
    grouped = rows_of(replace(entities, group_ids=pa.array(["G1", "G1", "G1", "G2"])))
    assert [(x["group_id"], x["addressee"], x["address"]) for x in grouped] == [
        ("G1", "Acme Inc", "1 Oak St"),
        ("G2", "Bolt Ltd", None),
    ]


@pytest.mark.parametrize("one_name_column", [False, True])
def test_a_donor_files_list_has_every_cent_and_opt_out_and_mixes_no_homes(one_name_column):
    donors = generate_donors(150, seed=1, one_name_column=one_name_column)
    entities = apart(a=donors.donors.to_pydict())
    truths = [donors.truth[each] for each in entities.ids.to_pylist()]
    ids = pa.array([str(each.entity) for each in truths]).dictionary_encode()
    rows = rows_of(replace(entities, cluster_of=ids.indices.to_numpy(), ids=ids.dictionary))

    row_of, homes = (
        {int(x): row for row in rows for x in row["members"].split(" | ")},
        defaultdict(set),
    )
    for each in truths:
        homes[row_of[each.entity]["group_id"]].add(each.household)
        assert not each.do_not_mail or row_of[each.entity]["do_not_mail"] == "Y"
    assert sum(Decimal(row["total_given"]) for row in rows) * 100 == sum(x.cents for x in truths)
    assert all(len(each) == 1 for each in homes.values())
    assert len(rows) < 1.2 * len({each.household for each in truths})
    assert all(row["addressee"] for row in rows)
