import numpy as np
import pytest

from mastering.engine.identity.cluster_names import cluster_names
from tests.engine.made_up import records_of
from tests.engine.written import columns_of


@pytest.mark.parametrize(
    ("header", "rows", "name"),
    [
        ("Source|First name|Last name", ["a|Ann|Lee", "b|Anne|Leigh", "a|ANN|LEE"], "Ann Lee"),
        ("Job title|First name|Last name", ["Chef|A.|Lee", "Chef|Ann|Lee"], "Ann Lee"),
        ("Email|Full name", ["a@b.org|", "a@b.org|", "|Ann Lee"], "Ann Lee"),
        ("Zip|Email|Full name", ["60601|a@b.org|"], "a@b.org"),
        ("Zip|Site name|Contact name", ["60601|Little Oaks|Ann Lee"], "Little Oaks"),
        ("Price|Brand|Title", ["9.99|Acme|Anvil,\n large"], "Anvil, large"),
        ("Phone|Supplier|Contact name", ["312 555 0142|Acme Ltd|Ann Lee"], "Acme Ltd"),
        ("Employer|First name|Last name", ["Acme Ltd|Ann|Lee"], "Ann Lee"),
        ("Full name|City", ["|"], "0"),
    ],
)  # fmt: skip
def test_a_cluster_is_named_by_who_or_what_it_is(header, rows, name):
    records = records_of(a=columns_of(header, *rows))
    assert cluster_names(records, np.zeros(len(rows), int)).to_pylist() == [name]


def test_each_cluster_counts_only_its_own_records():
    records = records_of(
        a={"Full name": ["Bo Ng", "Ann Lee", "Bo Ng", "Ann Li", "Ann Li", "Bo Ng"]}
    )
    names = cluster_names(records, np.array([1, 0, 1, 0, 0, 0]))
    assert names.to_pylist() == ["Ann Li", "Bo Ng"]
