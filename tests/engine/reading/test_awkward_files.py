import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "options", "shape", "column", "first"),
    [
        ("DBLP2.csv", {}, (2616, 5), "year", "1999"),
        ("csv_example_messy_input.csv", {}, (3337, 32), "Address", "1 N Ogden Ave"),
        ("restaurant-1.csv", {}, (112, 5), "city", "los angeles"),
        ("dataset1.csv", {}, (1000, 11), "given_name", None),
        ("cora.csv", {}, (1295, 13), "year", "1995,"),
        ("RLdata500.tsv", {}, (500, 7), "by", "1949"),
        ("fodors.csv", {}, (533, 7), "name", "arnie morton's of chicago"),
        ("fodors.csv", {"quote": "'"}, (533, 7), "name", "arnie morton's of chicago"),
        ("acm.csv", {"separator": "%"}, (2294, 5), "year", "1999"),
    ],
)
def test_a_published_file_is_read_whole(bench_data, name, options, shape, column, first):
    values = read_source(bench_data / "awkward-files" / name, ReadOptions(**options)).table.values
    assert values.shape == shape
    assert values[column][0].as_py() == first


def test_percent_signs_have_to_be_named(bench_data):
    with pytest.raises(InputError, match='"%" between its columns'):
        read_source(bench_data / "awkward-files" / "acm.csv")
